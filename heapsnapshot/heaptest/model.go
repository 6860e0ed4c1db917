package heaptest

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Random makes a heap of about n objects of the classes A, B and C, with the
// fields x, y and z, among lists, weak references, ephemerons and garbage.
func Random(seed uint64, n int) *Heap {
	random, h := rand.New(rand.NewPCG(seed, 0)), New("run")
	var open []hs.ObjectID
	for range n {
		switch kind := random.IntN(12); kind {
		case 0:
			open = append(open, h.Weak(hs.None))
		case 1, 2:
			open = append(open, h.Ephemeron(hs.None, hs.None))
		case 3:
			open = append(open, h.Array(make([]hs.ObjectID, random.IntN(5))...))
		default:
			size := int64(8 + 8*random.IntN(20))
			if random.IntN(20) == 0 {
				size <<= 25 // so that sums pass 32 bits
			}
			open = append(open, h.Object(string(rune('A'+kind%3)), size, F("x", hs.None), F("y", hs.None), F("z", hs.None)))
		}
	}
	// Sparse heaps have deep dominator trees, and dense ones tangled paths.
	density := 0.35 + 0.5*random.Float64()
	for _, o := range open {
		for slot, ref := range h.objects[o].refs {
			if ref == hs.None {
				h.objects[o].refs[slot] = h.Null
				if random.Float64() < density || h.isEphemeron(o) {
					h.objects[o].refs[slot] = open[random.IntN(n)]
				}
			}
		}
	}
	for i := range 1 + random.IntN(4) {
		h.Static("s"+strconv.Itoa(i), open[random.IntN(n)])
	}
	return h
}

// RandomIsolates is Random with two more isolates, which set the same statics.
func RandomIsolates(seed uint64, n int) *Heap {
	random, h := rand.New(rand.NewPCG(seed, 1)), Random(seed, n)
	var objects []hs.ObjectID
	for o := hs.Root; int(o) <= h.Len(); o++ {
		if h.objects[o].class.library == AppLibrary || h.ClassName(o) == "_List" {
			objects = append(objects, o)
		}
	}
	for _, port := range []string{"second", "third"} {
		for i := range min(len(objects), 1+random.IntN(2)) {
			h.StaticIn(port, "s"+strconv.Itoa(i), objects[random.IntN(len(objects))])
		}
	}
	return h
}

// Objects is a set of objects in the model.
type Objects map[hs.ObjectID]bool

// Sorted lists the objects in ascending order. It is nil if there are none.
func (s Objects) Sorted() []hs.ObjectID { return slices.Sorted(maps.Keys(s)) }

// Edge is one reference in the model.
type Edge struct {
	Holder, Target hs.ObjectID
	Slot           int
	// Field is "" for a slot without a name.
	Field string
	Weak  bool
	// Key is set if the reference is the value of an ephemeron.
	Key hs.ObjectID
}

func (h *Heap) isEphemeron(o hs.ObjectID) bool { return h.objects[o].class.name == "_WeakProperty" }

// Len is the number of objects.
func (h *Heap) Len() int { return len(h.objects) - 1 }

// ClassName is the name of o's class.
func (h *Heap) ClassName(o hs.ObjectID) string { return h.objects[o].class.name }

// Bytes sums the sizes of some objects.
func (h *Heap) Bytes(objects Objects) (sum int64) {
	for o := range objects {
		sum += h.objects[o].size + h.objects[o].external
	}
	return sum
}

// Edges lists all references.
func (h *Heap) Edges() (edges []Edge) {
	for o := hs.Root; int(o) <= h.Len(); o++ {
		object := h.objects[o]
		for slot, target := range object.refs {
			edge := Edge{Holder: o, Target: target, Slot: slot, Weak: slot == 0 && (h.isEphemeron(o) || object.class.name == "_WeakReference")}
			if slot < len(object.class.fields) {
				edge.Field = object.class.fields[slot]
			}
			if slot == 1 && h.isEphemeron(o) {
				edge.Key = object.refs[0]
			}
			if target != hs.None {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// Spread adds the target of each edge that crosses to reached, until none is left.
func Spread(reached Objects, edges []Edge, crosses func(Edge) bool) Objects {
	for grew := true; grew; {
		grew = false
		for _, e := range edges {
			if reached[e.Holder] && !reached[e.Target] && crosses(e) {
				reached[e.Target] = true
				grew = true
			}
		}
	}
	return reached
}

// Live is what a collector would keep if the edges that cut selects were gone.
// cut may be nil.
func (h *Heap) Live(cut func(Edge) bool) Objects {
	live := Objects{hs.Root: true}
	return Spread(live, h.Edges(), func(e Edge) bool {
		return !e.Weak && (e.Key == hs.None || live[e.Key]) && (cut == nil || !cut(e))
	})
}

// Freed is what would be collected if the edges that cut selects were gone.
func (h *Heap) Freed(cut func(Edge) bool) Objects {
	freed := h.Live(nil)
	for o := range h.Live(cut) {
		delete(freed, o)
	}
	return freed
}

// Dominated is what cannot be reached without o, where the value of a live
// ephemeron hangs from its key.
func (h *Heap) Dominated(o hs.ObjectID) Objects {
	dominated, edges := h.Live(nil), h.Edges()
	for i, e := range edges {
		if e.Key != hs.None {
			edges[i].Holder = e.Key
			edges[i].Weak = !dominated[e.Holder]
		}
	}
	if o != hs.Root {
		for reached := range Spread(Objects{hs.Root: true}, edges, func(e Edge) bool { return !e.Weak && e.Target != o }) {
			delete(dominated, reached)
		}
	}
	return dominated
}
