package wasm

// The codes in the section of types.
const (
	recursiveGroup = 0x4E
	finalSubtype   = 0x4F
	openSubtype    = 0x50
	arrayType      = 0x5E
	structType     = 0x5F
	functionType   = 0x60
	i32Type        = 0x7F
)

// readTypes gives Module.StartsWithTag, in which the types of a group count one by one. A kind of type
// that is newer than this code gives nil, since the rest of the module is still of use.
func readTypes(r reader) (startsWithTag []bool) {
	readType := func() { startsWithTag = append(startsWithTag, r.definedType()) }
	r.repeat(func() {
		if r.isNext(recursiveGroup) {
			r.number()
			r.repeat(readType)
		} else {
			readType()
		}
	})
	if r.failed {
		return nil
	}
	return startsWithTag
}

func (r *reader) isNext(code byte) bool { return r.at < len(r.data) && r.data[r.at] == code }

func (r *reader) definedType() (startsWithTag bool) {
	code := r.number()
	if code == finalSubtype || code == openSubtype {
		r.repeat(func() { r.number() }) // its supertypes
		code = r.number()
	}
	switch code {
	case arrayType:
		r.field()
	case structType:
		isFirst := true
		r.repeat(func() {
			isTag := r.field()
			startsWithTag = startsWithTag || isFirst && isTag
			isFirst = false
		})
	case functionType:
		r.repeat(func() { r.skipValueType() }) // its parameters
		r.repeat(func() { r.skipValueType() }) // its results
	default:
		r.failed = true
	}
	return startsWithTag
}

func (r *reader) field() (isTag bool) {
	isI32 := r.isNext(i32Type)
	r.skipValueType()
	isFixed := r.number() == 0
	return isI32 && isFixed
}

// repeat reads a count, and then so many items.
func (r *reader) repeat(item func()) {
	for left := r.number(); left > 0 && !r.failed; left-- {
		item()
	}
}
