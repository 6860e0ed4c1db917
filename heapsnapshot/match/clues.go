package match

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// The most objects that a class may have in any snapshot, to be among the clues.
const (
	// mostToCount only saves time.
	mostToCount = 20_000
	// mostToTrust is for clues in which one object decides. In a larger class some hashes collide.
	mostToTrust = 256
)

// hashes is how many identity hashes there are, at the least.
const hashes = 1 << 30

// A snapshot is the later of two if it has leastNewCode objects of code that the other lacks, and
// codeRatio times as many as the other way round: a VM also drops some code that it has optimized.
const (
	leastNewCode = 20
	codeRatio    = 5
)

// mark is an object's class and identity, which are the same in all snapshots of a run.
type mark uint64

// clues is what a snapshot tells of when it was taken. Its lists are sorted.
type clues struct {
	// taken is zero unless the file says it.
	taken time.Time
	// newestID is 0 unless the runtime numbers its objects as it first sees them. Then there is no further clue.
	newestID uint32
	// code is the live objects that describe code and classes.
	code []mark
	// present is objects of any kind, dead or alive.
	present []mark
	// live and dead are without code, which a VM can find again when nothing in the snapshot holds it.
	live, dead []mark
	// lost is those of dead that not even a weak reference could bring back. It takes a walk of the heap.
	lost func() []mark
}

// compareClues is negative if a was taken before b, positive if after, and 0 if they do not tell.
func compareClues(a, b *clues) int {
	if !a.taken.IsZero() && !b.taken.IsZero() {
		return a.taken.Compare(b.taken)
	}
	if a.newestID != 0 || b.newestID != 0 {
		return cmp.Compare(a.newestID, b.newestID)
	}
	byCode := compareCode(a, b)
	byDeaths := compareDeaths(a, b, a.dead, b.dead)
	if byDeaths == 0 || byDeaths == byCode {
		return byCode
	}
	// Losing much code, as in a hot reload, is possible. Coming back to life is not.
	return cmp.Or(compareDeaths(a, b, a.lost(), b.lost()), byCode)
}

func compareCode(a, b *clues) int {
	common := countCommon(a.code, b.code)
	onlyInA, onlyInB := len(a.code)-common, len(b.code)-common
	if max(onlyInA, onlyInB) < max(leastNewCode, codeRatio*min(onlyInA, onlyInB)) {
		return 0
	}
	return cmp.Compare(onlyInA, onlyInB)
}

// compareDeaths goes by the objects that are alive in one snapshot and dead in the other.
func compareDeaths(a, b *clues, deadInA, deadInB []mark) int {
	return count(countCommon(b.live, deadInA) > 0) - count(countCommon(a.live, deadInB) > 0)
}

// overlap is how many objects two snapshots share. A few may only seem to, by a collision of hashes.
type overlap struct{ least, most int }

func overlapOf(a, b *clues) overlap {
	common := countCommon(a.present, b.present)
	collisions := float64(len(a.present)-common) * float64(len(b.present)-common) / hashes
	if collisions < 0.001 {
		return overlap{common, common}
	}
	// More than this many happen about once in a thousand times.
	return overlap{common - int(2*collisions) - 3, common}
}

func countCommon(a, b []mark) (n int) {
	for len(a) > 0 && len(b) > 0 {
		order := cmp.Compare(a[0], b[0])
		n += count(order == 0)
		if order <= 0 {
			a = a[1:]
		}
		if order >= 0 {
			b = b[1:]
		}
	}
	return n
}

func gatherClues(ctx context.Context, graphs []*hs.Graph) (all []*clues, err error) {
	if len(graphs) > 0 && graphs[0].Info().IdentitiesAreIDs {
		for _, g := range graphs {
			all = append(all, &clues{taken: g.Info().Taken, newestID: newestID(g)})
		}
		return all, nil
	}
	sides := make([]*side, len(graphs))
	for i, g := range graphs {
		s, err := newSide(ctx, g, false)
		if err != nil {
			return nil, err
		}
		sides[i] = &s
	}
	numberClasses(sides...)
	// A class that is large in one snapshot is left out of all, or its objects would seem to come and go.
	largest := map[uint32]int{}
	for _, s := range sides {
		s.measureClasses(largest)
	}
	for i := range sides {
		one, err := sides[i].clues(ctx, largest)
		if err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, nil
}

// newestID counts only odd ids: V8 gives the even ones to the host's objects, afresh each time.
func newestID(g *hs.Graph) (newest uint32) {
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if id := g.Identity(o); id%2 == 1 {
			newest = max(newest, id)
		}
	}
	return newest
}

// measureClasses raises largest, which is by class key, to the sizes of this snapshot's classes.
func (s *side) measureClasses(largest map[uint32]int) {
	sizes := make([]int, len(s.classKey))
	for o := hs.Root; int(o) <= s.Len(); o++ {
		sizes[s.ClassID(o)]++
	}
	for id, size := range sizes {
		largest[s.classKey[id]] = max(largest[s.classKey[id]], size)
	}
}

// clues needs a side of the live objects.
func (s *side) clues(ctx context.Context, largest map[uint32]int) (*clues, error) {
	isCounted := func(id hs.ClassID) bool { return largest[s.classKey[id]] <= mostToCount }
	isTrusted := func(id hs.ClassID) bool {
		return largest[s.classKey[id]] <= mostToTrust && s.Classes()[id].Origin != hs.OriginMetadata
	}
	counted, err := s.SelectByClassID(ctx, s.Everything(), isCounted)
	if err != nil {
		return nil, err
	}
	trusted, err := s.SelectByClassID(ctx, counted, isTrusted)
	if err != nil {
		return nil, err
	}
	code, err := s.SelectClasses(ctx, s.all, func(class *hs.Class) bool { return class.Origin == hs.OriginMetadata })
	if err != nil {
		return nil, err
	}
	dead := trusted.Minus(s.all)
	if s.Info().NoStack {
		dead = s.NewSet() // Its locals only look dead.
	}
	return &clues{
		code: s.marks(code), present: s.marks(counted), live: s.marks(trusted.Intersect(s.all)), dead: s.marks(dead),
		lost: sync.OnceValue(func() []mark { return s.marks(dead.Minus(withWeaklyHeld(ctx, s.Graph, s.all))) }),
	}, nil
}

func (s *side) marks(set hs.Set) (marks []mark) {
	for o := range set.All() {
		if identity := s.Identity(o); identity != 0 {
			marks = append(marks, mark(s.class(o))<<32|mark(identity))
		}
	}
	slices.Sort(marks)
	return marks
}

// withWeaklyHeld adds to the live objects all that they lead to, by references of any strength.
func withWeaklyHeld(ctx context.Context, g *hs.Graph, live hs.Set) hs.Set {
	cancel := parallel.NewCancelCheck(ctx)
	reached := live.Clone()
	reached.Add(hs.None)
	var pending []hs.ObjectID
	for start := range live.All() {
		pending = append(pending, start)
		for len(pending) > 0 && !cancel.Requested() {
			o := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, ref := range g.Refs(o) {
				if target := ref.Target(); !reached.Has(target) {
					reached.Add(target)
					pending = append(pending, target)
				}
			}
		}
		if cancel.Err() != nil {
			break
		}
	}
	return reached
}
