package heapsnapshot

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Builder is how a decoder makes a Graph. Objects are added in the order of
// their ids, starting with Root, and references in the order of their holders.
type Builder struct {
	g Graph
	// objects counts None too. The per-object columns are longer, to save appends.
	objects int
	// holder is the object whose references are being added.
	holder                  ObjectID
	wantObjects, wantRefs   int
	totalBytes              int64
	highestClass            ClassID
	tooManyBytes, arenaFull bool
}

// NewBuilder starts an empty graph.
func NewBuilder() *Builder {
	b := &Builder{objects: 1}
	b.g.fields = []Field{{}}
	b.g.fillIdentities = func() {}
	b.g.class.wide = map[ObjectID]int64{}
	b.g.bytes.wide = map[ObjectID]int64{}
	b.g.external = map[ObjectID]int64{}
	b.resize(2)
	return b
}

// Expect tells how many objects and references the input claims to hold. A claim
// costs nothing to make, so only as many objects as backed, and twice as many references,
// are allocated ahead; beyond that the columns grow as the data arrives.
func (b *Builder) Expect(objects, refs, backed int) {
	b.wantObjects = objects + 1
	b.wantRefs = refs
	b.resize(max(b.objects, min(objects, backed)+1))
	b.g.refs = bulk.Grow(b.g.refs, min(refs, 2*backed), refs)
}

func (b *Builder) resize(n int) {
	g := &b.g
	g.class.narrow = resized(g.class.narrow, n)
	g.bytes.narrow = resized(g.bytes.narrow, n)
	g.value = resized(g.value, n)
	g.identity = resized(g.identity, n)
	g.firstRef = resized(g.firstRef, n+1)
}

func resized[T bulk.Word](column []T, n int) []T {
	return bulk.Grow(column, n-len(column), n)[:n]
}

// ExpectClasses makes room for so many more classes and fields.
func (b *Builder) ExpectClasses(classes, fields int) {
	b.g.classes = slices.Grow(b.g.classes, classes)
	b.g.fields = slices.Grow(b.g.fields, fields)
}

// AddField names a reference, for Class.Fields or SetRefFields.
func (b *Builder) AddField(f Field) FieldID {
	b.g.fields = bulk.Append(b.g.fields, f)
	return FieldID(len(b.g.fields) - 1)
}

// AddClass adds a class. None belongs to the first, which should be a blank.
func (b *Builder) AddClass(c Class) ClassID {
	b.g.classes = bulk.Append(b.g.classes, c)
	return ClassID(len(b.g.classes) - 1)
}

// AddObject adds an object of the given shallow size.
func (b *Builder) AddObject(class ClassID, size uint64) ObjectID {
	o := ObjectID(b.objects)
	if b.objects == len(b.g.value) {
		b.grow()
	}
	if b.objects++; o%prefaultStride == 0 {
		b.prefault()
	}
	b.highestClass = max(b.highestClass, class)
	b.g.class.set(o, int64(class))
	b.g.bytes.set(o, b.count(size))
	return o
}

func (b *Builder) grow() {
	n := 2 * len(b.g.value)
	if len(b.g.value) < b.wantObjects {
		n = min(n, b.wantObjects)
	}
	b.resize(n)
}

// BatchObject is one object for AddBatch.
type BatchObject struct {
	Class ClassID
	Bytes uint32
	// Length is its ValueLength, which is below MaxObjects, or else -1.
	Length int32
	// FirstRef is the number of references that the batch has before its own.
	FirstRef uint32
}

// AddBatch adds one or more objects along with all their references, and returns the first.
func (b *Builder) AddBatch(objects []BatchObject, refs []Ref) ObjectID {
	g := &b.g
	first := ObjectID(b.objects)
	b.objects += len(objects)
	for b.objects > len(g.value) {
		b.grow()
	}
	if int(first)/prefaultStride != b.objects/prefaultStride {
		b.prefault()
	}
	refsBefore := uint32(len(g.refs))
	copy(b.AddRefs(first, len(refs)), refs)
	b.holder = ObjectID(b.objects - 1)

	classes, sizes := g.class.narrow[first:][:len(objects)], g.bytes.narrow[first:][:len(objects)]
	values, firstRefs := g.value[first:][:len(objects)], g.firstRef[first:][:len(objects)]
	var bytes uint64
	var highestClass ClassID
	for i, object := range objects {
		classes[i] = uint16(object.Class)
		sizes[i] = uint16(object.Bytes)
		firstRefs[i] = refsBefore + object.FirstRef
		var value valueHandle
		if object.Length >= 0 {
			value = inlineBit | valueHandle(object.Length)
		}
		values[i] = value
		bytes += uint64(object.Bytes)
		highestClass = max(highestClass, object.Class)
		if object.Class >= isWide || object.Bytes >= isWide {
			g.class.set(first+ObjectID(i), int64(object.Class))
			g.bytes.set(first+ObjectID(i), int64(object.Bytes))
		}
	}
	b.count(bytes)
	b.highestClass = max(b.highestClass, highestClass)
	return first
}

const prefaultStride = 1 << 18

// prefault has another core map the pages that the next objects will fill. The
// kernel's work on them is a fifth of a load.
func (b *Builder) prefault() {
	g := &b.g
	from, to := min(b.objects+prefaultStride, len(g.value)), min(b.objects+3*prefaultStride, len(g.value))
	class, bytes, value, firstRef := g.class.narrow[from:to], g.bytes.narrow[from:to], g.value[from:to], g.firstRef[from:to]
	refs := g.refs[len(g.refs):min(len(g.refs)+12*prefaultStride, cap(g.refs))]
	go func() {
		bulk.Populate(refs)
		bulk.Populate(firstRef)
		bulk.Populate(value)
		bulk.Populate(class)
		bulk.Populate(bytes)
	}()
}

// SetClass moves o to another class, for formats that name a class after its objects.
func (b *Builder) SetClass(o ObjectID, class ClassID) {
	b.highestClass = max(b.highestClass, class)
	b.g.class.set(o, int64(class))
}

func (b *Builder) count(size uint64) int64 {
	if size > uint64(MaxHeapBytes-b.totalBytes) {
		b.tooManyBytes = true
		return 0
	}
	b.totalBytes += int64(size)
	return int64(size)
}

// AddExternal charges o with bytes that lie outside the managed heap.
func (b *Builder) AddExternal(o ObjectID, size uint64) {
	bytes := b.count(size)
	b.g.external[o] += bytes
	b.g.bytes.set(o, b.g.bytes.at(o)+bytes)
}

// AddRefs gives holder n more references, which the caller fills in before the
// next call. Holders must come in ascending order.
func (b *Builder) AddRefs(holder ObjectID, n int) []Ref {
	g := &b.g
	first := len(g.refs)
	for b.holder < holder {
		b.holder++
		g.firstRef[b.holder] = uint32(first)
	}
	if first+n > cap(g.refs) {
		g.refs = bulk.Grow(g.refs, n, b.wantRefs)
	}
	g.refs = g.refs[:first+n]
	return g.refs[first:]
}

// Refs lists the references added to o so far. The caller may change them.
func (b *Builder) Refs(o ObjectID) []Ref {
	switch {
	case o < b.holder:
		return b.g.Refs(o)
	case o == b.holder:
		return b.g.refs[b.g.firstRef[o]:]
	}
	return nil
}

// SetRefFields names every reference, in the order in which they were added.
func (b *Builder) SetRefFields(fields []FieldID) { b.g.refFields = fields }

// MakeEphemeron makes a reference that was added conditional on key.
func (b *Builder) MakeEphemeron(holder ObjectID, slot int, key ObjectID) {
	ref := &b.Refs(holder)[slot]
	if key != None && ref.Target() != None && !ref.IsConditional() {
		*ref = StrongRef(ref.Target()) | conditionalBit
		b.g.ephemerons = append(b.g.ephemerons, Ephemeron{Holder: holder, Key: key, Value: ref.Target(), Slot: slot})
	}
}

// SetIdentity gives o its identity.
func (b *Builder) SetIdentity(o ObjectID, identity uint32) { b.g.identity[o] = identity }

// DeferIdentities has fill set the identities, by object, when one is first asked
// for. Until then their column takes no memory. It does not go with IdentitiesAreIDs.
func (b *Builder) DeferIdentities(fill func(identities []uint32)) {
	g := &b.g
	g.fillIdentities = sync.OnceFunc(func() { fill(g.identity) })
}

// SetNumber gives o a value of type ValueNull, ValueBool, ValueInt or ValueLength.
func (b *Builder) SetNumber(o ObjectID, t ValueType, n int64) {
	switch small := uint64(n) <= maxInline; {
	case small && t == ValueLength:
		b.g.value[o] = inlineBit | valueHandle(n)
	case small && t == ValueInt:
		b.g.value[o] = inlineBit | inlineIntBit | valueHandle(n)
	default:
		b.store(o, t, uint64(n), nil, false)
	}
}

// SetFloat gives o a ValueFloat.
func (b *Builder) SetFloat(o ObjectID, f float64) {
	b.store(o, ValueFloat, math.Float64bits(f), nil, false)
}

// SetString gives o a ValueString. The text is UTF-8, and is copied.
func (b *Builder) SetString(o ObjectID, text []byte, length int64, truncated bool) {
	b.store(o, ValueString, uint64(length), text, truncated)
}

// SetName gives o a ValueName. The name is UTF-8, and is copied.
func (b *Builder) SetName(o ObjectID, name []byte) { b.store(o, ValueName, 0, name, false) }

func (b *Builder) store(o ObjectID, t ValueType, number uint64, text []byte, truncated bool) {
	handle := b.g.values.add(t, number, text, truncated)
	b.g.value[o] = handle
	b.arenaFull = b.arenaFull || handle == 0
}

// MarkExternal says that all of o's bytes lie outside the managed heap.
func (b *Builder) MarkExternal(o ObjectID) { b.g.external[o] = b.g.bytes.at(o) }

// Draft ends the adding of objects and references, and lets a decoder read them
// while it still sets classes and values. It is unchecked, and has no Runtime.
func (b *Builder) Draft() *Graph {
	b.resize(b.objects)
	b.AddRefs(ObjectID(b.objects), 0)
	return &b.g
}

// Build checks the graph and returns it. newRuntime sees it complete but for
// its Runtime, and may still fill in info and the entries of Graph.Fields.
func (b *Builder) Build(ctx context.Context, info Info, newRuntime func(*Graph, *Info) Runtime) (*Graph, error) {
	g := b.Draft()
	if err := b.check(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(g.ephemerons, byHolder)
	g.info = info
	g.totalBytes = b.totalBytes
	g.setRuntime(newRuntime(g, &g.info))
	return g, nil
}

func (b *Builder) check(ctx context.Context) error {
	g := &b.g
	switch {
	case g.Len() == 0:
		return errors.New("the snapshot has no objects")
	case g.Len() > MaxObjects || len(g.refs) > MaxReferences:
		return fmt.Errorf("the snapshot is past the limit of %d objects or %d references", MaxObjects, MaxReferences)
	case b.tooManyBytes:
		return errors.New("the sizes of the objects add up to more than any machine holds")
	case b.arenaFull:
		return errors.New("the snapshot is past the limit of 8 GiB of text and numbers")
	case int(b.highestClass) >= len(g.classes):
		return fmt.Errorf("an object has class %d, which does not exist", b.highestClass)
	case g.refFields != nil && len(g.refFields) != len(g.refs):
		return errors.New("the references and their names differ in number")
	case slices.ContainsFunc(g.ephemerons, func(e Ephemeron) bool { return int(e.Key) > g.Len() }):
		return errors.New("the key of a weak entry does not exist")
	}
	var stray atomic.Bool
	err := parallel.Each(ctx, len(g.refs), func(from, to int) {
		last := ObjectID(g.Len())
		for _, ref := range g.refs[from:to] {
			if ref.Target() > last {
				stray.Store(true)
			}
		}
	})
	if stray.Load() {
		return errors.New("a reference points to an object that does not exist")
	}
	return err
}
