package heapsnapshot

import (
	"cmp"
	"context"
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/bits-and-blooms/bitset"

	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Set is a set of objects of one graph, at one bit per object. Copies share
// their bits, and sets that come from an analysis or a query are shared too:
// Clone before you Add or Remove.
type Set struct {
	words []uint64
}

// NewSet returns a set that holds the given objects.
func (g *Graph) NewSet(objects ...ObjectID) Set {
	s := Set{words: make([]uint64, g.Len()/64+1)}
	for _, o := range objects {
		s.Add(o)
	}
	return s
}

// Everything returns the set of all objects, live and dead.
func (g *Graph) Everything() Set {
	s := g.NewSet()
	s.bits().FlipRange(1, uint(g.Len())+1)
	return s
}

func (s Set) bits() *bitset.BitSet { return bitset.From(s.words) }

// Has reports whether o is in the set.
func (s Set) Has(o ObjectID) bool { return s.words[o/64]&(1<<(o%64)) != 0 }

// Add puts o into the set.
func (s Set) Add(o ObjectID) { s.words[o/64] |= 1 << (o % 64) }

// AddAll puts the objects of t into the set.
func (s Set) AddAll(t Set) { s.bits().InPlaceUnion(t.bits()) }

// Remove takes o out of the set.
func (s Set) Remove(o ObjectID) { s.words[o/64] &^= 1 << (o % 64) }

// Claim is Add for several goroutines at once. It reports whether o was new.
func (s Set) Claim(o ObjectID) bool {
	word, bit := &s.words[o/64], uint64(1)<<(o%64)
	return atomic.LoadUint64(word)&bit == 0 && atomic.OrUint64(word, bit)&bit == 0
}

// Len is the number of objects in the set.
func (s Set) Len() int { return int(s.bits().Count()) }

// First is the lowest object in the set, or None.
func (s Set) First() ObjectID {
	first, _ := s.bits().NextSet(0)
	return ObjectID(first)
}

// Equal reports whether both sets hold the same objects.
func (s Set) Equal(t Set) bool { return slices.Equal(s.words, t.words) }

// Clone returns a copy that shares nothing.
func (s Set) Clone() Set { return Set{slices.Clone(s.words)} }

// Union returns the objects that are in s or t.
func (s Set) Union(t Set) Set { return Set{s.bits().Union(t.bits()).Words()} }

// Intersect returns the objects that are in both s and t.
func (s Set) Intersect(t Set) Set { return Set{s.bits().Intersection(t.bits()).Words()} }

// Minus returns the objects of s that are not in t.
func (s Set) Minus(t Set) Set { return Set{s.bits().Difference(t.bits()).Words()} }

// All yields the objects in ascending order.
func (s Set) All() iter.Seq[ObjectID] { return s.Between(0, 64*len(s.words)) }

// Between yields the objects in [from, to), both rounded up to a multiple of 64.
func (s Set) Between(from, to int) iter.Seq[ObjectID] {
	return func(yield func(ObjectID) bool) {
		for i := (from + 63) / 64; i < (to+63)/64; i++ {
			for word := s.words[i]; word != 0; word &= word - 1 {
				if !yield(ObjectID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Select returns the objects of set for which keep is true. It calls keep from
// several goroutines. keep may be slow, so the end of ctx is noticed after any object.
func (g *Graph) Select(ctx context.Context, set Set, keep func(ObjectID) bool) (Set, error) {
	var isInterrupted atomic.Bool
	defer context.AfterFunc(ctx, func() { isInterrupted.Store(true) })()
	kept := g.NewSet()
	return kept, parallel.Each(ctx, g.Len()+1, func(from, to int) {
		for o := range set.Between(from, to) {
			if isInterrupted.Load() {
				return
			}
			if keep(o) {
				kept.Add(o)
			}
		}
	})
}

// SelectClasses returns the objects of set whose class passes keep, which is
// asked once per class.
func (g *Graph) SelectClasses(ctx context.Context, set Set, keep func(*Class) bool) (Set, error) {
	return g.SelectByClassID(ctx, set, func(id ClassID) bool { return keep(&g.classes[id]) })
}

// SelectByClassID is SelectClasses for a test of the class's id.
func (g *Graph) SelectByClassID(ctx context.Context, set Set, keep func(ClassID) bool) (Set, error) {
	passes := make([]bool, len(g.classes))
	for id := range passes {
		passes[id] = keep(ClassID(id))
	}
	kept := g.NewSet()
	if !slices.Contains(passes, true) {
		return kept, nil
	}
	if len(g.class.wide) > 0 {
		return g.Select(ctx, set, func(o ObjectID) bool { return passes[g.ClassID(o)] })
	}
	// Not Select: a call for each object would take most of the time, and so would a
	// branch. It is quicker to test all 64 objects of a word, in the set or not.
	var bitOf [isWide + 1]uint8
	for class, passed := range passes[:min(len(passes), len(bitOf))] {
		if passed {
			bitOf[class] = 1
		}
	}
	return kept, parallel.Each(ctx, g.Len()+1, func(from, to int) {
		for i := from / 64; i < (to+63)/64; i++ {
			if set.words[i] != 0 {
				kept.words[i] = set.words[i] & bitsOf(g.class.narrow[i*64:min(i*64+64, to)], &bitOf)
			}
		}
	})
}

// bitsOf has the bit of the first class lowest. It takes four at a time, which do not wait for each other.
func bitsOf(classes []uint16, bitOf *[isWide + 1]uint8) (word uint64) {
	i := 0
	for ; i+4 <= len(classes); i += 4 {
		c := classes[i : i+4 : i+4]
		word |= uint64(bitOf[c[0]]|bitOf[c[1]]<<1|bitOf[c[2]]<<2|bitOf[c[3]]<<3) << (i & 63)
	}
	for ; i < len(classes); i++ {
		word |= uint64(bitOf[classes[i]]) << (i & 63)
	}
	return word
}

// Ranks numbers the objects of a set from 0, in the order of their ids. It is much
// smaller than an array by object. The set must not change any more.
type Ranks struct {
	words []uint64
	// before counts, by word, the objects of the earlier ones.
	before []uint32
}

// Ranks numbers the objects of the set.
func (s Set) Ranks() Ranks {
	before := make([]uint32, len(s.words)+1)
	for i, word := range s.words {
		before[i+1] = before[i] + uint32(bits.OnesCount64(word))
	}
	return Ranks{s.words, before}
}

// Of is the number of o, which must be in the set.
func (r Ranks) Of(o ObjectID) int {
	return int(r.before[o/64]) + bits.OnesCount64(r.words[o/64]&(1<<(o%64)-1))
}

// Total is a number of objects and their bytes.
type Total struct {
	Count int64 `json:"count"`
	Bytes int64 `json:"bytes"`
}

// Add counts one more object.
func (t *Total) Add(bytes int64) {
	t.Count++
	t.Bytes += bytes
}

// Plus is the sum of two totals.
func (t Total) Plus(u Total) Total { return Total{t.Count + u.Count, t.Bytes + u.Bytes} }

// Minus is the difference of two totals.
func (t Total) Minus(u Total) Total { return Total{t.Count - u.Count, t.Bytes - u.Bytes} }

// Total counts the objects of a set and their bytes.
func (g *Graph) Total(set Set) Total {
	var bytes atomic.Int64
	// Too quick to be worth cancelling, and so it cannot fail.
	_ = parallel.Each(context.Background(), g.Len()+1, func(from, to int) {
		var sum int64
		for o := range set.Between(from, to) {
			sum += g.Bytes(o)
		}
		bytes.Add(sum)
	})
	return Total{Count: int64(set.Len()), Bytes: bytes.Load()}
}

// Order ranks totals, the largest first: by bytes or, if byCount, by count.
func (t Total) Order(other Total, byCount bool) int {
	if t.Count != other.Count && (byCount || t.Bytes == other.Bytes) {
		return cmp.Compare(other.Count, t.Count)
	}
	return cmp.Compare(other.Bytes, t.Bytes)
}
