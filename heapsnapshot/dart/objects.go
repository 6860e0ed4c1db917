package dart

import (
	"encoding/binary"
	goruntime "runtime"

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

// refsAtOnce is how many references fit in the window's margin along with the
// numbers that precede them.
const refsAtOnce = (window.Margin-keptUnits)/maxVarint - 8

// readObjects is where loading spends its time. Nearly all objects come in batches,
// most of which other cores have decoded ahead: see batch. Such a batch counts only if
// this loop arrives at its very first byte, so a wrong guess costs time and nothing else.
func (d *decoder) readObjects() {
	if !d.readCounts() {
		return
	}
	within := d.limits()
	var own batch
	var ahead [window.Blocks]batch
	if goruntime.GOMAXPROCS(0) > 1 && !d.oneByOne {
		d.StartScouting(func(place int, buf []byte, from, safe int) { ahead[place].decodeByTrial(buf, from, safe, within) })
		defer d.StopScouting()
	}
	for left := int(d.objects); left > 0 && d.ok(); {
		next := &ahead[d.Place]
		isReady := next.start == d.Pos && len(next.objects) > 0 && len(next.objects) <= left
		if !isReady && !d.oneByOne {
			stop := d.Safe
			if next.start > d.Pos {
				stop = next.start
			}
			next = &own
			next.decode(d.Buf, d.Pos, stop, left, within)
		}
		if len(next.objects) == 0 {
			d.readObject()
			left--
		} else {
			d.addBatch(next)
			left -= len(next.objects)
		}
	}
}

func (d *decoder) limits() *limits {
	within := &limits{objects: d.objects}
	for _, l := range d.layouts {
		within.roles = append(within.roles, l.role)
	}
	return within
}

func (d *decoder) addBatch(b *batch) {
	first := d.builder.AddBatch(b.objects, b.refs)
	for _, rest := range b.unfinished {
		o := first + hs.ObjectID(rest.index)
		object := b.objects[rest.index]
		role := d.layouts[object.Class].role
		d.Pos = int(rest.tagAt) + 1
		d.readData(o, role, uint64(d.Buf[rest.tagAt]), uint64(object.Bytes))
		if role >= roleField {
			d.noteRole(o, role)
		}
	}
	d.Pos = b.end
}

// readObject reads an object of any size, wherever it lies. It alone reports damage.
func (d *decoder) readObject() {
	class := d.number()
	size := d.number()
	tag := d.number()
	if class-1 >= uint64(len(d.layouts)-1) {
		d.damaged("an object has class %d, but there are only %d", class, len(d.layouts)-1)
		return
	}
	o := d.builder.AddObject(hs.ClassID(class), size)
	role := d.layouts[class].role
	d.readData(o, role, tag, size)
	for left := d.number(); left > 0 && d.ok(); {
		refs := d.builder.AddRefs(o, int(min(left, refsAtOnce)))
		var highest uint64
		d.Pos, highest = readRefs(d.Buf, d.Pos, refs)
		if highest > d.objects {
			d.damaged("object %d refers to object %d, but there are only %d", o, highest, d.objects)
		}
		left -= uint64(len(refs))
	}
	d.noteRole(o, role)
}

// noteRole does what the roles from roleField on need, once o has its references.
func (d *decoder) noteRole(o hs.ObjectID, role role) {
	switch {
	case role >= firstWeakRole:
		d.weaken(o, role)
	case role == roleField:
		d.declarations = append(d.declarations, o)
	case role == roleClass:
		d.classObjects = append(d.classObjects, o)
	}
}

// readRefs fills refs, and returns the position after them and the highest.
func readRefs(buf []byte, pos int, refs []hs.Ref) (next int, highest uint64) {
	for i := range refs {
		var target uint64
		if word := binary.LittleEndian.Uint32(buf[pos : pos+4]); isShort(word) {
			short, size := shortNumber(word)
			target = uint64(short)
			pos += size
		} else {
			target, pos = uvarint(buf, pos)
		}
		refs[i] = hs.Ref(target)
		highest = max(highest, target)
	}
	return pos, highest
}

// isShort reports whether the number that starts in the lowest byte of word ends within it.
func isShort(word uint32) bool { return ^word&0x80808080 != 0 }

// shortNumber decodes a number that isShort. Ids have one to four bytes in no order
// that a processor could predict, so it finds the end without a branch.
func shortNumber(word uint32) (n uint32, size int) {
	last := ^word & 0x80808080
	own := last ^ (last - 1)
	word &= own
	word = word&0x007f007f | word&0x7f007f00>>1
	// The product sums one bit of each of the number's own bytes.
	return word&0x3fff | word>>16<<14, int(own & 0x01010101 * 0x01010101 >> 24)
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
	// An object takes four bytes at the least.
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
			weak = slot == valueOfEntry || slot == detachOfEntry || slot == finalizerOfEntry
		case roleWeakArray:
			weak = slot > 0
		default:
			weak = slot == 0
		}
		if weak {
			refs[slot] = ref.Weakened()
		}
	}
	if role == roleWeakProperty && len(refs) > valueOfProperty {
		d.builder.MakeEphemeron(o, valueOfProperty, refs[keyOfProperty].Target())
	}
}
