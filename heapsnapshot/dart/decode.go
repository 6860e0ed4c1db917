// Package dart decodes the heap snapshots of the Dart VM, versions 2.17 to 3.12,
// and knows what their objects mean.
package dart

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
)

// Magic is how every Dart snapshot starts.
const Magic = "dartheap"

// maxSlots bounds the slots that all classes name together. A field states its
// own slot, so that one damaged number could otherwise ask for gigabytes.
const maxSlots = 1 << 26

type decoder struct {
	input
	builder *hs.Builder
	options hs.DecodeOptions
	info    hs.Info
	layouts []layout
	objects uint64
	slots   uint64
	// lengthsLost says that the lengths of long strings are estimates.
	lengthsLost bool
	// needsHashes says that the VM is too new to end the file before the identity hashes.
	needsHashes bool
	// declarations is the Field objects, which know the classes of the statics.
	declarations []hs.ObjectID
	// classObjects is the Class objects, which know their subclasses.
	classObjects []hs.ObjectID
	// originals is nil unless an obfuscation map is being applied.
	originals originals
	// text is scratch space for converting a string to UTF-8.
	text []byte
	// fields is scratch space for those of a class.
	fields []hs.Field
	// oneByOne does without batches, for tests to compare with.
	oneByOne bool
}

// Decode reads a snapshot. A fault in the data is a *heapsnapshot.FormatError.
func Decode(ctx context.Context, r io.Reader, options hs.DecodeOptions) (*hs.Graph, error) {
	return (&decoder{options: options}).decode(ctx, r)
}

func (d *decoder) decode(ctx context.Context, r io.Reader) (*hs.Graph, error) {
	d.Window = window.New(ctx, r)
	d.builder = hs.NewBuilder()
	defer d.Close()
	for _, section := range []struct {
		name string
		read func()
	}{
		{"the header", d.readHeader},
		{"the classes", d.readClasses},
		{"the objects", d.readObjects},
		{"the external sizes", d.readExternals},
		{"the identity hashes", d.readHashes},
		{"the last block", d.readPadding},
	} {
		d.section = section.name
		section.read()
		if !d.ok() {
			return nil, d.err
		}
	}
	d.restoreMetadata()
	return d.builder.Build(ctx, d.info, func(g *hs.Graph, info *hs.Info) hs.Runtime {
		return newRuntime(g, info, d)
	})
}

func (d *decoder) readHeader() {
	if string(d.bytes(uint64(len(Magic)))) != Magic {
		d.damaged("it does not start with %q", Magic)
	}
	d.number() // flags
	d.info = hs.Info{Runtime: "Dart", Name: d.string(), NoValues: true}
	d.number() // the used bytes, which only approximate the sum over the objects
	d.number() // the capacity
	// What the objects turn out to own is taken off later.
	d.info.UnownedExternalBytes = int64(min(d.number(), hs.MaxHeapBytes))
}

// declaredClass is a class as the file has it, with its fields by slot.
type declaredClass struct {
	hs.Class
	fields []hs.Field
}

func (d *decoder) readClasses() {
	// The count is only a claim, so there is a limit.
	count := d.number()
	expected := int(min(count, 1<<14))
	classes := make([]declaredClass, 0, expected)
	d.names = make(map[string]string, expected)
	for left := count; left > 0 && d.ok(); left-- {
		d.number() // flags
		class := hs.Class{Name: d.keep(d.bytes(d.number()))}
		d.skipString() // the library's name
		class.Library = d.name()
		d.skipString() // reserved
		classes = bulk.Append(classes, declaredClass{class, d.readFields()})
	}
	d.restoreClasses(classes)
	d.addClasses(classes)
}

func (d *decoder) addClasses(classes []declaredClass) {
	named := 0
	for _, declared := range classes {
		for _, field := range declared.fields {
			named += int(bulk.OneIf(field.Name != ""))
		}
	}
	// One array for the slots of all classes is quicker to make, and for the collector to go through.
	ids := make([]hs.FieldID, d.slots)
	d.builder.ExpectClasses(1+len(classes), named)
	d.builder.AddClass(hs.Class{Origin: hs.OriginRuntime})
	d.layouts = make([]layout, 1, 1+len(classes))
	for _, declared := range classes {
		class, fields := declared.Class, declared.fields
		class.Fields, ids = ids[:len(fields):len(fields)], ids[len(fields):]
		for slot, field := range fields {
			if field.Name != "" {
				class.Fields[slot] = d.builder.AddField(field)
			}
		}
		layout := classify(&class, fields)
		d.builder.AddClass(class)
		d.layouts = append(d.layouts, layout)
		if layout.role == roleSuspendState || layout.role == roleRootSlice && class.Name == rootSliceClass {
			d.needsHashes = true
		}
	}
}

// readFields returns a class's fields by slot.
func (d *decoder) readFields() []hs.Field {
	fields := d.fields[:0]
	for left := d.number(); left > 0 && d.ok(); left-- {
		d.number() // flags, which call every field strong
		slot := d.number()
		name := d.name()
		d.skipString() // reserved
		if have := uint64(len(fields)); slot >= have {
			if slot >= 1<<20 || d.slots+slot-have >= maxSlots {
				d.damaged("field %q is said to be reference %d of its class", name, slot)
				return nil
			}
			d.slots += slot - have + 1
			fields = append(fields, make([]hs.Field, slot-have+1)...)
		}
		if field := &fields[slot]; field.Name == "" {
			field.Name = name
		} else if field.Name != name {
			field.Alias = name
		}
	}
	d.fields = fields
	return slices.Clone(fields)
}

func (d *decoder) readExternals() {
	for left := d.number(); left > 0 && d.ok(); left-- {
		o := d.number()
		size := d.number()
		d.skipString() // the finalizer's name
		if o > d.objects {
			d.damaged("external bytes belong to object %d, but there are only %d", o, d.objects)
		} else if o != 0 {
			d.builder.AddExternal(hs.ObjectID(o), size)
			d.info.UnownedExternalBytes -= int64(min(size, uint64(d.info.UnownedExternalBytes)))
		}
	}
}

func (d *decoder) readHashes() {
	// Old VMs stop here. A new one that does was cut.
	if len(d.Rest()) == 0 && !d.needsHashes {
		return
	}
	// Only a comparison needs them, so they stay packed until then. Each ends with
	// its first byte below 0x80, and counting those is all the check that they need.
	var packed [][]byte
	for left := d.objects; left > 0; {
		rest := d.Rest()
		if len(rest) == 0 {
			d.cut()
			return
		}
		n := 0
		for ; left >= 8 && n+8 <= len(rest); n += 8 {
			left -= uint64(bits.OnesCount64(^binary.LittleEndian.Uint64(rest[n:]) & 0x8080808080808080))
		}
		for ; left > 0 && n < len(rest); n++ {
			left -= uint64(^rest[n] >> 7)
		}
		packed = append(packed, bytes.Clone(rest[:n]))
		d.Pos += n
	}
	d.builder.DeferIdentities(func(identities []uint32) { unpackHashes(packed, identities[hs.Root:]) })
}

func unpackHashes(packed [][]byte, hashes []uint32) {
	var hash uint32
	i, shift := 0, 0
	for _, block := range packed {
		for _, b := range block {
			if i == len(hashes) {
				return
			}
			// Most hashes are 0 and the others long, in no order. So it does without a branch.
			goesOn := int(b >> 7)
			hash |= uint32(b&0x7f) << shift
			hashes[i] = hash
			i += 1 - goesOn
			hash *= uint32(goesOn)
			shift = (shift + 7) * goesOn
		}
	}
}

// readPadding accepts the zeros that DevTools appends. Reading to the very end
// also makes a decompressor check its checksum.
func (d *decoder) readPadding() {
	for rest := d.Rest(); len(rest) > 0; rest = d.Rest() {
		if i := slices.IndexFunc(rest, func(b byte) bool { return b != 0 }); i >= 0 {
			d.Pos += i
			d.damaged("more data follows the end of the snapshot")
			return
		}
		d.Pos += len(rest)
	}
	if d.Err() != nil {
		d.cut()
	}
}
