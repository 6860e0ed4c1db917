package dart

import (
	"encoding/binary"
	"math"
	"unicode/utf16"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
)

// The tags of an object's data.
const (
	tagNone = iota
	tagNull
	tagBool
	tagInt
	tagDouble
	tagLatin1
	tagUTF16
	tagLength
	tagName
)

// keptUnits is how much of a string the VM writes.
const keptUnits = 128

// refBatch is how many references fit in the window's margin along with the
// numbers that precede them.
const refBatch = window.Margin/maxVarint - 8

// readObjects is where loading spends its time. It keeps the window in locals
// and leans on its margin, so that a number costs no check and no call.
func (d *decoder) readObjects() {
	if !d.readCounts() {
		return
	}
	b, objects, layouts := d.builder, d.objects, d.layouts
	buf, pos := d.Buf, d.Pos
	for range objects {
		if pos > d.Safe {
			if d.Pos = pos; !d.ok() {
				return
			}
			buf, pos = d.Buf, d.Pos
		}
		var class, size, tag, left uint64
		class, pos = uvarint(buf, pos)
		size, pos = uvarint(buf, pos)
		tag, pos = uvarint(buf, pos)
		if class-1 >= uint64(len(layouts)-1) {
			d.Pos = pos
			d.damaged("an object has class %d, but there are only %d", class, len(layouts)-1)
			return
		}
		o, role := b.AddObject(hs.ClassID(class), size), layouts[class].role
		if tag == tagLength {
			var length uint64
			length, pos = uvarint(buf, pos)
			b.SetNumber(o, hs.ValueLength, int64(length&math.MaxInt64))
		} else if tag != tagNone {
			d.Pos = pos
			if d.readData(o, role, tag, size); !d.ok() {
				return
			}
			buf, pos = d.Buf, d.Pos
		}
		for left, pos = uvarint(buf, pos); left > 0; {
			refs := b.AddRefs(o, int(min(left, refBatch)))
			for i := range refs {
				var target uint64
				if target, pos = uvarint(buf, pos); target > objects {
					d.Pos = pos
					d.damaged("object %d refers to object %d, but there are only %d", o, target, objects)
					return
				}
				refs[i] = hs.Ref(target)
			}
			if left -= uint64(len(refs)); left > 0 {
				if d.Pos = pos; !d.ok() {
					return
				}
				buf, pos = d.Buf, d.Pos
			}
		}
		if role >= firstWeakRole {
			d.weaken(o, role)
		}
	}
	d.Pos = pos
}

func (d *decoder) readCounts() bool {
	refs := min(d.number(), hs.MaxReferences)
	d.objects = d.number()
	if d.objects > hs.MaxObjects {
		d.damaged("it claims %d objects, and the limit is %d", d.objects, hs.MaxObjects)
	}
	if d.ok() && d.options.OnCounts != nil {
		d.err = d.options.OnCounts(int64(d.objects), int64(refs))
	}
	if !d.ok() {
		return false
	}
	// Objects and references take about four bytes each, at the least.
	d.builder.Expect(int(d.objects), int(refs), int(d.options.SizeHint/4))
	return true
}

func (d *decoder) readData(o hs.ObjectID, role role, tag, size uint64) {
	b := d.builder
	d.info.NoValues = false
	switch tag {
	case tagNull:
		b.SetNumber(o, hs.ValueNull, 0)
	case tagBool:
		b.SetNumber(o, hs.ValueBool, int64(min(d.number(), 1)))
	case tagInt:
		b.SetNumber(o, hs.ValueInt, d.integer(role == roleMint))
	case tagDouble:
		if bits := d.bytes(8); bits != nil {
			b.SetFloat(o, math.Float64frombits(binary.LittleEndian.Uint64(bits)))
		}
	case tagLatin1:
		length, units := d.number()&math.MaxInt64, d.number()
		b.SetString(o, d.fromLatin1(d.bytes(units)), int64(length), units < length)
	case tagUTF16:
		length, units := d.number()&math.MaxInt64, min(d.number(), maxString)
		b.SetString(o, d.fromUTF16(d.bytes(2*units), units < length), int64(length), units < length)
	case tagName:
		name := d.bytes(d.number())
		if role != roleOneByteString && role != roleTwoByteString {
			b.SetName(o, name)
			return
		}
		// DevTools writes a string that it imported as a name, and loses its length.
		units := int64(len(utf16.Encode([]rune(string(name)))))
		if units < keptUnits {
			b.SetString(o, name, units, false)
		} else {
			d.lengthsLost = true
			b.SetString(o, name, max(units, stringCapacity(role, int64(size&math.MaxInt64))), true)
		}
	default:
		d.damaged("object %d has the data tag %d, which no known VM writes", o, tag)
	}
}

// integer reads a _Mint as signed LEB128, and a _Smi as its two's complement.
func (d *decoder) integer(signed bool) int64 {
	if !d.ok() {
		return 0
	}
	start := d.Pos
	n := int64(d.number())
	if unused := 64 - 7*(d.Pos-start); signed && unused > 0 {
		return n << unused >> unused
	}
	return n
}

func (d *decoder) fromLatin1(units []byte) []byte {
	var all byte
	for _, unit := range units {
		all |= unit
	}
	if all < utf8.RuneSelf {
		return units
	}
	d.text = d.text[:0]
	for _, unit := range units {
		d.text = utf8.AppendRune(d.text, rune(unit))
	}
	return d.text
}

// fromUTF16 turns a lone surrogate into U+FFFD, but drops one that the cut made.
func (d *decoder) fromUTF16(units []byte, truncated bool) []byte {
	d.text = d.text[:0]
	for len(units) >= 2 {
		r := rune(binary.LittleEndian.Uint16(units))
		units = units[2:]
		if utf16.IsSurrogate(r) && len(units) >= 2 {
			if pair := utf16.DecodeRune(r, rune(binary.LittleEndian.Uint16(units))); pair != utf8.RuneError {
				r, units = pair, units[2:]
			}
		} else if utf16.IsSurrogate(r) && truncated {
			break
		}
		d.text = utf8.AppendRune(d.text, r)
	}
	return d.text
}

// weaken marks the weak references of o. The file flags every field as strong,
// and 2.17 names none of a finalizer's, so this goes by slot.
func (d *decoder) weaken(o hs.ObjectID, role role) {
	refs := d.builder.Refs(o)
	for slot, ref := range refs {
		var weak bool
		switch role {
		case roleFinalizerEntry:
			weak = slot == 0 || slot == 1 || slot == 3
		case roleWeakArray:
			weak = slot > 0
		default:
			weak = slot == 0
		}
		if weak {
			refs[slot] = ref.Weakened()
		}
	}
	if role == roleWeakProperty && len(refs) >= 2 {
		d.builder.MakeEphemeron(o, 1, refs[0].Target())
	}
}
