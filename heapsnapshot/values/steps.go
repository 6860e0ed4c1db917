package values

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// boundStep is a Step whose name has been looked up in every class, so that taking
// it from an ordinary object compares no text.
type boundStep struct {
	Step
	// name is what a field must be called. A key has one too, since in JavaScript
	// o["x"] is o.x.
	name string
	// slots has, by class, the slot of the field, or noSlot or amongMembers.
	slots []int32
	// isNamed says, by FieldID, which have the name. It is for graphs whose fields vary.
	isNamed []bool
	// found has where the key leads, as a Kind and an Object.
	found *memo
	// lacking has the code of closures that captured no such name.
	lacking *recentObjects
}

const (
	noSlot       = -1
	amongMembers = -2
)

func (r *Reader) bind(step Step) boundStep {
	g := r.g
	bound := boundStep{Step: step, name: step.Name, slots: make([]int32, len(g.Classes()))}
	bound.found = &memo{}
	bound.lacking = &recentObjects{}
	if step.Key.Kind == String {
		bound.name = step.Key.Text
	}
	fields, classes := g.Fields(), g.Classes()
	isNamed := func(id hs.FieldID) bool {
		return bound.name != "" && (fields[id].Name == bound.name || fields[id].Alias == bound.name)
	}
	if g.FieldsVary() {
		bound.isNamed = make([]bool, len(fields))
		for id := range fields {
			bound.isNamed[id] = isNamed(hs.FieldID(id))
		}
	}
	for id := range classes {
		bound.slots[id] = noSlot
		if r.source.HasNamedMembers(hs.ClassID(id)) {
			bound.slots[id] = amongMembers
		}
		// The last one wins: it is that of the subclass, if two have a field of the name.
		for slot, field := range classes[id].Fields {
			if isNamed(field) {
				bound.slots[id] = int32(slot)
			}
		}
	}
	return bound
}

// take follows a step from o. kind is Reference if it leads to an object, and
// otherwise says why it does not.
func (r *Reader) take(step *boundStep, o hs.ObjectID) (target hs.ObjectID, kind Kind) {
	if step.Name != "" {
		return r.takeName(step, o)
	}
	if class := r.g.Class(o); step.name != "" && !class.Kind.IsCollection() {
		if target, kind = r.takeName(step, o); kind != Missing {
			return target, kind
		}
	}
	if known, found := step.found.load(o); found {
		return known.Object, known.Kind
	}
	length, certainty := r.g.Runtime().Length(o)
	target, kind = r.takeKey(step.Key, o, length, certainty)
	if length >= worthRemembering && r.g.Class(o).Kind != hs.KindString {
		step.found.store(o, Datum{Kind: kind, Object: target})
	}
	return target, kind
}

func reached(target hs.ObjectID) (hs.ObjectID, Kind) {
	if target == hs.None {
		return hs.None, NotNull
	}
	return target, Reference
}

func (r *Reader) takeName(step *boundStep, o hs.ObjectID) (hs.ObjectID, Kind) {
	g := r.g
	slot := step.slots[g.ClassID(o)]
	if slot >= 0 {
		return reached(g.Target(o, int(slot)))
	}
	if g.FieldsVary() {
		for slot, ref := range g.Refs(o) {
			// The runtime's own references can have any name that a program uses.
			if id := g.FieldID(o, slot); id.IsListed() && step.isNamed[id] && g.Runtime().Link(o, o, slot).Kind.IsVisible() {
				return reached(ref.Target())
			}
		}
	}
	code := hs.None
	if slot == amongMembers {
		code = r.source.SharedCode(o)
		if step.lacking.has(code) {
			return hs.None, Missing
		}
		if target, kind := r.takeMember(step.name, o); kind != Missing {
			return target, kind
		}
	}
	if g.FieldsVary() && slices.Contains(r.source.OmittedNames(o), step.name) {
		return hs.None, NotNull
	}
	step.lacking.add(code)
	return hs.None, Missing
}

// takeMember prefers the variable of the innermost scope, which hides the others.
func (r *Reader) takeMember(name string, o hs.ObjectID) (target hs.ObjectID, kind Kind) {
	// Members lists the part that leads to a scope before the variables of that scope.
	scopes := make([]hs.ObjectID, 0, 8)
	innermost := -1
	for m := range r.g.Members(o) {
		if m.Kind == hs.LinkPart {
			scopes = append(scopes, m.Ref.Target())
		}
		if m.Name != name || !isNamed(m.Link) {
			continue
		}
		if depth := slices.Index(scopes, m.Holder); kind == Missing || depth < innermost {
			innermost = depth
			target, kind = reached(m.Ref.Target())
		}
	}
	return target, kind
}

// isNamed reports whether a link's Name is one that the program's source has.
func isNamed(link hs.Link) bool {
	return link.Name != "" && (link.Kind == hs.LinkField || link.Kind == hs.LinkCaptured || link.Kind == hs.LinkStatic)
}

// takeKey finds an element by its index, or the value of an entry by its key.
func (r *Reader) takeKey(key Datum, o hs.ObjectID, length int64, certainty hs.Certainty) (hs.ObjectID, Kind) {
	g := r.g
	class := g.Class(o)
	switch {
	case certainty == hs.Absent && !g.FieldsVary(), class.Kind == hs.KindString, class.Kind == hs.KindSet:
		return hs.None, Missing
	case class.Kind == hs.KindList && !g.FieldsVary() && key.Kind != Int:
		return hs.None, Missing
	}
	// The answer if no member has the key.
	otherwise := Missing
	for m := range g.Members(o) {
		switch m.Kind {
		case hs.LinkElement:
			if key.Kind == Int && int64(m.Index) == key.Int {
				return reached(m.Ref.Target())
			}
		case hs.LinkValue:
			match := r.matchKey(m.Key, key)
			if match == Reference {
				return reached(m.Ref.Target())
			}
			otherwise = max(otherwise, match)
		case hs.LinkKey:
			// Its value follows, unless the file leaves that out.
			if r.matchKey(m.Ref.Target(), key) == Reference {
				otherwise = Unknown
			}
		default:
		}
	}
	isWithin := key.Kind == Int && key.Int >= 0 && (key.Int < length || certainty == hs.Unknown)
	switch {
	case class.Kind == hs.KindMap && key.Kind != String && certainty != hs.Exact:
		return hs.None, Unknown // The file may lack the whole entry.
	case isWithin && (class.Kind == hs.KindBytes || class.Kind == hs.KindOther && certainty == hs.Unknown):
		return hs.None, NotNull
	case class.Kind == hs.KindList && isWithin:
		return hs.None, Unknown
	}
	return hs.None, otherwise
}

// matchKey is Reference if an entry's key is the wanted one, Missing if it is
// not, and Unknown if the file does not tell.
func (r *Reader) matchKey(key hs.ObjectID, wanted Datum) Kind {
	have := r.Value(key)
	switch {
	case have.Kind == NotNull && (r.g.Class(key).Kind == hs.KindString) == (wanted.Kind == String):
		return Unknown
	case have.Kind == Prefix && len(wanted.Text) > len(have.Text) && wanted.Text[:len(have.Text)] == have.Text:
		return Unknown
	case wanted.Kind == Reference && key == r.g.Lookup(uint32(wanted.Int)):
		return Reference
	case have.Kind == wanted.Kind && have.Kind != Reference && have.Int == wanted.Int && have.Text == wanted.Text:
		return Reference
	case wanted.Kind == Name && have.Kind == String && have.Text == wanted.Text:
		return Reference
	}
	return Missing
}
