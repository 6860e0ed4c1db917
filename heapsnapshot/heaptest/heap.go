// Package heaptest makes heaps for tests: small ones by hand, random ones with a
// naive model to check against, and real ones by running Dart.
package heaptest

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// AppLibrary is where the classes of Object are declared.
const AppLibrary = "package:app/app.dart"

// Heap is a Dart heap under construction. The ids that it hands out are those of
// the graph.
type Heap struct {
	classes []*class
	classOf map[string]*class
	objects []*object
	// Null is the one null object.
	Null hs.ObjectID
	// isolates all have one class, whose fields are the statics.
	isolates []hs.ObjectID
	smis     map[int64]hs.ObjectID
}

type class struct {
	id            int
	name, library string
	fields        []string
}

type object struct {
	class          *class
	size, external int64
	hash           uint32
	// data is the tag and the data, as the file has them.
	data []byte
	refs []hs.ObjectID
}

// Field is a named reference.
type Field struct {
	Name   string
	Target hs.ObjectID
}

// F makes a Field.
func F(name string, target hs.ObjectID) Field { return Field{name, target} }

// New starts a heap with one isolate and no statics. Heaps with the same run
// count as snapshots of one run of a program.
func New(run string) *Heap {
	h := &Heap{classOf: map[string]*class{}, objects: []*object{nil}, smis: map[int64]hs.ObjectID{}}
	root := h.Raw("Root", "", 0, nil)
	isolate := h.addIsolate(run)
	h.Null = h.Raw("Null", "dart:core", 0, nil)
	h.objects[h.Null].data = []byte{tagNull}
	h.objects[root].refs = []hs.ObjectID{isolate, h.Raw("Root slice", "", 0, nil, h.Null)}
	return h
}

// Raw adds an object of any class. The first object of a class names its fields.
func (h *Heap) Raw(name, library string, size int64, fields []string, refs ...hs.ObjectID) hs.ObjectID {
	c := h.classOf[library+" "+name]
	if c == nil {
		c = &class{id: len(h.classes) + 1, name: name, library: library, fields: fields}
		h.classes = append(h.classes, c)
		h.classOf[library+" "+name] = c
	}
	h.objects = append(h.objects, &object{class: c, size: size, data: []byte{tagNone}, refs: refs})
	return hs.ObjectID(len(h.objects) - 1)
}

// Object adds an object of one of the program's classes.
func (h *Heap) Object(class string, size int64, fields ...Field) hs.ObjectID {
	var names []string
	var refs []hs.ObjectID
	for _, field := range fields {
		names = append(names, field.Name)
		refs = append(refs, field.Target)
	}
	return h.Raw(class, AppLibrary, size, names, refs...)
}

// Set points a field of o at target.
func (h *Heap) Set(o hs.ObjectID, field string, target hs.ObjectID) {
	h.objects[o].refs[slices.Index(h.objects[o].class.fields, field)] = target
}

// Static adds a static field that holds o, and returns o.
func (h *Heap) Static(name string, o hs.ObjectID) hs.ObjectID {
	h.objects[h.isolates[0]].refs[h.addStatic(name)] = o
	return o
}

// StaticIn sets a static field in the isolate with the given port, and returns o.
// It adds the isolate and the field if they are new.
func (h *Heap) StaticIn(port, name string, o hs.ObjectID) hs.ObjectID {
	data := appendString([]byte{tagName}, port)
	i := slices.IndexFunc(h.isolates, func(o hs.ObjectID) bool { return slices.Equal(h.objects[o].data, data) })
	if i < 0 {
		i = len(h.isolates)
		root := h.objects[hs.Root]
		root.refs = append(root.refs, h.addIsolate(port))
	}
	isolate := h.objects[h.isolates[i]]
	slot := slices.Index(isolate.class.fields, name)
	if slot < 0 {
		slot = h.addStatic(name)
	}
	isolate.refs[slot] = o
	return o
}

func (h *Heap) addIsolate(port string) hs.ObjectID {
	o := h.Raw("Isolate", "", 0, nil)
	isolate := h.objects[o]
	isolate.data = appendString([]byte{tagName}, port)
	isolate.refs = make([]hs.ObjectID, len(isolate.class.fields))
	h.isolates = append(h.isolates, o)
	return o
}

// addStatic adds a field that no isolate has set, and returns its slot.
func (h *Heap) addStatic(name string) int {
	class := h.objects[h.isolates[0]].class
	class.fields = append(class.fields, name)
	for _, o := range h.isolates {
		h.objects[o].refs = append(h.objects[o].refs, hs.None)
	}
	return len(class.fields) - 1
}

// Handle has native code hold o.
func (h *Heap) Handle(o hs.ObjectID) {
	root := h.objects[hs.Root]
	root.refs = append(root.refs, h.Name(h.Raw("Root slice", "", 0, nil, o), "api state"))
}

// Identify gives o an identity hash, and returns o.
func (h *Heap) Identify(o hs.ObjectID, hash uint32) hs.ObjectID {
	h.objects[o].hash = hash
	return o
}

// Int is the small integer n.
func (h *Heap) Int(n int64) hs.ObjectID {
	if h.smis[n] == hs.None {
		h.smis[n] = h.Raw("_Smi", "dart:core", 0, nil)
		h.objects[h.smis[n]].data = appendNumber([]byte{tagInt}, uint64(n))
	}
	return h.smis[n]
}

// Bool adds a boolean.
func (h *Heap) Bool(value bool) hs.ObjectID {
	o := h.Raw("bool", "dart:core", 0, nil)
	h.objects[o].data = []byte{tagBool, 0}
	if value {
		h.objects[o].data[1] = 1
	}
	return o
}

// Name gives a name to an object of the VM, such as a Function or a Class, and returns o.
func (h *Heap) Name(o hs.ObjectID, name string) hs.ObjectID {
	h.objects[o].data = appendString([]byte{tagName}, name)
	return o
}

// String adds a string, of which the file keeps the first 128 code units.
func (h *Heap) String(text string) hs.ObjectID {
	units := utf16.Encode([]rune(text))
	name, tag, width := "_OneByteString", byte(tagLatin1), int64(1)
	if strings.ContainsFunc(text, func(r rune) bool { return r > 0xff }) {
		name = "_TwoByteString"
		tag = tagUTF16
		width = 2
	}
	o := h.Raw(name, "dart:core", 16+width*int64(len(units)), nil)
	kept := units[:min(len(units), 128)]
	data := appendNumber(appendNumber([]byte{tag}, uint64(len(units))), uint64(len(kept)))
	for _, unit := range kept {
		data = append(data, []byte{byte(unit), byte(unit >> 8)}[:width]...)
	}
	h.objects[o].data = data
	return o
}

func (h *Heap) withLength(o hs.ObjectID, length int) hs.ObjectID {
	h.objects[o].data = appendNumber([]byte{tagLength}, uint64(length))
	return o
}

// Buffer adds a Uint8List. If external, its bytes lie outside the heap.
func (h *Heap) Buffer(length int, external bool) hs.ObjectID {
	if !external {
		return h.withLength(h.Raw("_Uint8List", "dart:typed_data", 24+int64(length), nil), length)
	}
	o := h.withLength(h.Raw("_ExternalUint8Array", "dart:typed_data", 32, nil), length)
	h.objects[o].external = int64(length)
	return o
}

// Array adds a list of fixed length.
func (h *Heap) Array(elements ...hs.ObjectID) hs.ObjectID {
	refs := append([]hs.ObjectID{h.Null, h.Int(int64(len(elements)))}, elements...)
	return h.withLength(h.Raw("_List", "dart:core", 8*int64(len(refs)+1), []string{"type_arguments_", "length_"}, refs...), len(elements))
}

// List adds a growable list with one spare slot.
func (h *Heap) List(elements ...hs.ObjectID) hs.ObjectID {
	data := h.Array(append(slices.Clip(elements), h.Null)...)
	fields := []string{"type_arguments_", "length_", "data_"}
	return h.withLength(h.Raw("_GrowableList", "dart:core", 32, fields, h.Null, h.Int(int64(len(elements))), data), len(elements))
}

// Map adds a map of alternating keys and values, with one spare entry.
func (h *Heap) Map(pairs ...hs.ObjectID) hs.ObjectID {
	data := h.Array(append(slices.Clip(pairs), h.Null, h.Null)...)
	return h.withLength(h.Raw("_Map", "dart:_compact_hash", 64, []string{"type_arguments_", "data_"}, h.Null, data), len(pairs))
}

// Weak adds a WeakReference.
func (h *Heap) Weak(target hs.ObjectID) hs.ObjectID {
	return h.Raw("_WeakReference", "dart:core", 32, []string{"target_"}, target)
}

// Ephemeron adds one entry of an Expando.
func (h *Heap) Ephemeron(key, value hs.ObjectID) hs.ObjectID {
	return h.Raw("_WeakProperty", "dart:core", 32, []string{"key_", "value_"}, key, value)
}

// Graph encodes the heap and decodes it again.
func (h *Heap) Graph(t testing.TB) *hs.Graph {
	t.Helper()
	return Decode(t, h.Encode())
}
