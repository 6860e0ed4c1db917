package dart

import (
	"encoding/binary"
	"math"
	"math/bits"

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
const refBatch = (window.Margin-keptUnits)/maxVarint - 8

// readObjects is where loading spends its time. It keeps the window in locals
// and relies on its margin, so that reading a number needs no bounds check and no call.
func (d *decoder) readObjects() {
	if !d.readCounts() {
		return
	}
	b := d.builder
	objects := d.objects
	layouts := d.layouts
	buf := d.Buf
	pos := d.Pos
	for range objects {
		if pos > d.Safe {
			d.Pos = pos
			if !d.ok() {
				return
			}
			buf = d.Buf
			pos = d.Pos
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
		o := b.AddObject(hs.ClassID(class), size)
		role := layouts[class].role
		switch {
		case tag == tagNone:
		case tag == tagLength:
			var length uint64
			length, pos = uvarint(buf, pos)
			b.SetNumber(o, hs.ValueLength, int64(length&math.MaxInt64))
		case tag == tagLatin1 && buf[pos] < keptUnits && buf[pos] == buf[pos+1]:
			// A short string: its length and its number of units are one equal byte each.
			length := int(buf[pos])
			pos += 2 + length
			b.SetString(o, d.fromLatin1(buf[pos-length:pos]), int64(length), false)
			d.info.NoValues = false
		default:
			d.Pos = pos
			d.readData(o, role, tag, size)
			if !d.ok() {
				return
			}
			buf = d.Buf
			pos = d.Pos
		}
		for left, pos = uvarint(buf, pos); left > 0; {
			refs := b.AddRefs(o, int(min(left, refBatch)))
			var highest uint64
			pos, highest = readRefs(buf, pos, refs)
			if highest > objects {
				d.Pos = pos
				d.damaged("object %d refers to object %d, but there are only %d", o, highest, objects)
				return
			}
			left -= uint64(len(refs))
			if left > 0 {
				d.Pos = pos
				if !d.ok() {
					return
				}
				buf = d.Buf
				pos = d.Pos
			}
		}
		switch {
		case role < roleField:
		case role >= firstWeakRole:
			d.weaken(o, role)
		case role == roleField:
			d.declarations = append(d.declarations, o)
		case role == roleClass:
			d.classObjects = append(d.classObjects, o)
		}
	}
	d.Pos = pos
}

// readRefs fills refs, and returns the position after them and the highest. Ids
// have one to four bytes in no order that a processor could predict, so it finds
// each one's end without a branch.
func readRefs(buf []byte, pos int, refs []hs.Ref) (next int, highest uint64) {
	for i := range refs {
		word := binary.LittleEndian.Uint32(buf[pos : pos+4])
		var target uint64
		if last := ^word & 0x80808080; last != 0 {
			pos += bits.TrailingZeros32(last)/8 + 1
			word &= last ^ (last - 1)
			word = word&0x007f007f | word&0x7f007f00>>1
			target = uint64(word&0x3fff | word>>16<<14)
		} else {
			target, pos = uvarint(buf, pos)
		}
		refs[i] = hs.Ref(target)
		highest = max(highest, target)
	}
	return pos, highest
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
