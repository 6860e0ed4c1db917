// Package growth finds the holders that gain objects over a series of snapshots, and
// follows each mistake through it. Its answers are data, as those of leaktrace are.
package growth

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// The kinds of leak.
const (
	// KindGrowth is a holder that has more at every step.
	KindGrowth = "growth"
	// KindSurvivor is objects that stay, at a holder that does not keep growing: those
	// of the first step, or those whose life has ended.
	KindSurvivor = "survivor"
	// KindLate is a holder that has much more in the end, though not at every step.
	KindLate = "late"
)

// The least bytes of a leak, unless the user sets them.
const (
	// QuietBytes is for growth that involves nothing of the program's own. The SDK
	// fills a few caches when it is first used.
	QuietBytes = 100_000
	// LateBytes is for a KindLate.
	LateBytes = 1_000_000
)

// Growth is a holder that leaks.
type Growth struct {
	Kind   string
	Manner Manner
	// From and To are the length or the storage in the first and the last snapshot, if that is what has grown.
	From, To int64
	// Steps is, for each snapshot, the objects at the holder, and their bytes along with all that lies below them.
	Steps []hs.Total
	// Lengths is, for each snapshot, the length of the objects, if they are what Lengthens.
	Lengths []int64

	// Objects is what has leaked, in the last snapshot. Bytes is what they keep there, and
	// EstimatedBytes what they keep outside of it.
	Objects               []hs.ObjectID
	Selection             Selection
	Bytes, EstimatedBytes int64

	// Trace is that of one of the objects, and Heaviest where most of its bytes lie.
	Trace    *leaktrace.Trace
	Heaviest hs.ObjectID
	// Holders has that of the objects, and then those that grow along with it, as a map's keys do with its values.
	Holders []Holder
	// IsSetApart says that the program's authors can do nothing about it.
	IsSetApart bool
	// IsInUse says that the objects have not multiplied since the first step, and that mounted widgets use them.
	IsInUse bool
	// IsTree says that it stands for a widget tree that grows, and GrowsTree that it is the cause of one.
	IsTree, GrowsTree bool
	// Unowned is set if most of it is memory outside the snapshot.
	Unowned *leaktrace.Unowned
	// View is set if most of it is only what such a view pins. ViewAdvice is the runtime's for that.
	View       hs.ObjectID
	ViewAdvice string
}

// Manner is what there is more of at every step.
type Manner uint8

// The manners.
const (
	Uneven Manner = iota
	// Multiplies is more objects, and Lengthens more elements or characters in the same ones.
	Multiplies
	Lengthens
	// Outgrows is more storage, for entries that the snapshots do not list.
	Outgrows
)

// Selection says which of a holder's objects are meant.
type Selection uint8

// The selections.
const (
	All Selection = iota
	// Survivors were made between the first two snapshots, and Added since the first.
	Survivors
	Added
)

// Growths is the holders that leak, one for each change that would mend them.
func (s *Series) Growths() (growths []*Growth) {
	var candidates []*candidate
	for _, whole := range s.joinTree(s.findCandidates()) {
		for _, c := range s.splitByCallback(whole) {
			if c.trace = s.traceOf(c); !s.isBookkeepingOfPile(c) {
				candidates = append(candidates, c)
			}
		}
	}
	for _, group := range s.groupByChange(candidates) {
		for _, c := range joinSameKind(group) {
			g := s.newGrowth(c)
			if len(c.joined) == len(group)-1 {
				g.Bytes += s.storageOf(g)
			}
			growths = append(growths, g)
		}
	}
	return growths
}

func (s *Series) traceOf(c *candidate) *leaktrace.Trace {
	if multiplies := gain(c.steps).Count > 0; multiplies {
		return s.last.Trace(c.example)
	}
	return s.last.TraceWaste(c.example)
}

// culpritPlace is where the object lies that a trace's culprit leads to.
func (s *Series) culpritPlace(trace *leaktrace.Trace) placeID {
	if held := trace.CulpritTarget(); s.last.graph.Bytes(held) > 0 {
		return s.headOf(s.last, held)
	}
	return 0
}

// joinSameKind makes one leak of candidates with one culprit, such as a map's keys and
// its values. The heaviest stands for it. Those of another kind stay as they are.
func joinSameKind(group []*candidate) (left []*candidate) {
	lead := slices.MaxFunc(group, func(a, b *candidate) int { return slices.Compare(a.rank(), b.rank()) })
	for _, other := range group {
		switch {
		case other == lead:
		case other.kind != lead.kind && (!other.isAccessory || lead.kind != KindGrowth):
			left = append(left, other)
		default:
			lead.add(other, 1)
			lead.joined = append(lead.joined, other)
		}
	}
	return append(left, lead)
}

// rank puts a growth above a survivor of any size, and lets a map's values stand for its
// entries unless the keys are much heavier.
func (c *candidate) rank() []int64 {
	weight := c.weight()
	if c.trace.IsInKeys() {
		weight /= 4
	}
	if c.kind == KindGrowth {
		return []int64{1, weight}
	}
	return []int64{0, weight}
}

func (s *Series) newGrowth(c *candidate) *Growth {
	g := &Growth{Kind: c.kind, Steps: c.steps, Trace: c.trace, Heaviest: s.heaviestBelow(c), IsTree: c.isTree, GrowsTree: c.growsTree}
	g.Objects, g.Selection = s.leakedObjects(c)
	g.Bytes, g.EstimatedBytes = c.leakedBytes()
	for _, part := range slices.Concat([]*candidate{c}, c.joined) {
		g.Holders = append(g.Holders, part.holder)
	}
	first, last := s.snapshots[0].lengths.At(c.place), s.last.lengths.At(c.place)
	switch {
	case c.kind != KindGrowth:
	case rises(c.steps, countOf):
		g.Manner = Multiplies
	case s.lengthens(c.place):
		g.Manner = Lengthens
		g.From, g.To = first.Count, last.Count
		for _, at := range s.snapshots {
			g.Lengths = append(g.Lengths, at.lengths.At(c.place).Count)
		}
	case s.outgrows(c.place):
		g.Manner = Outgrows
		g.From, g.To = first.Bytes, last.Bytes
	}
	g.IsInUse = s.isInUse(c)
	g.IsSetApart = c.trace.IsSetApartWith(s.last.graph.Class(g.Heaviest).Kind, gain(c.steps).Bytes)
	for _, u := range s.last.unowned {
		if u.Route == s.last.Routes.Of(c.example) && g.EstimatedBytes > g.Bytes {
			g.Unowned = u
		}
	}
	if !g.IsTree && !g.IsSetApart && !c.trace.Rule.KnowsFix && g.Heaviest != c.example {
		g.View, g.ViewAdvice = s.last.Pinner(g.Heaviest)
	}
	return g
}

// isAllLeaked reports whether all that a holder has counts as leaked, as all of a mistake's objects
// do. The rounds before the first snapshot leak too. But a holder that began with far more than it
// has gained has its ordinary content as well, and so has a widget tree.
func (c *candidate) isAllLeaked() bool {
	const mostTimesTheGain = 4
	first, gained := c.steps[0], gain(c.steps)
	if c.kind != KindGrowth || c.isTree || c.growsTree || gained.Count > 0 && first.Count > mostTimesTheGain*gained.Count {
		return false
	}
	return first.Bytes+c.estimates[0].Bytes <= mostTimesTheGain*(gained.Bytes+gain(c.estimates).Bytes)
}

// leakedBytes is what the leaked objects keep in the last snapshot.
func (c *candidate) leakedBytes() (bytes, estimated int64) {
	switch last := len(c.steps) - 1; {
	case c.isAllLeaked():
		return max(0, c.steps[last].Bytes), max(0, c.estimates[last].Bytes)
	case c.kind == KindSurvivor:
		return c.bytes, c.estimated
	}
	return max(0, gain(c.steps).Bytes), max(0, gain(c.estimates).Bytes)
}

func (s *Series) leakedObjects(c *candidate) ([]hs.ObjectID, Selection) {
	isOneStep := len(c.steps) == 2 && len(c.objects) == len(c.all)
	switch {
	case c.areSurvivors && (c.kind == KindSurvivor || isOneStep):
		return c.objects, Survivors
	case !c.isAllLeaked() && len(c.added) > 0 && (c.kind == KindLate || rises(c.steps, countOf)):
		return c.added, Added
	}
	return c.all, All
}

// storageOf is the bytes of the collection itself, if it has nothing but leaked data. An accumulation
// in one snapshot counts them too. A registry of callbacks is meant to stay.
func (s *Series) storageOf(g *Growth) int64 {
	steps := g.Trace.FromCulprit()
	isData := g.Trace.Callback == nil && !g.Trace.Rule.KnowsPile && g.EstimatedBytes == 0
	if !isData || len(steps) != 2 || !steps[1].IsEntry || g.Manner != Multiplies || g.Bytes != g.Steps[len(g.Steps)-1].Bytes {
		return 0
	}
	return s.last.counts.At(s.culpritPlace(g.Trace)).Bytes
}

// Multiply reports whether there are more objects at every step.
func Multiply(steps []hs.Total) bool { return rises(steps, countOf) }

// rises reports whether a figure is greater at every step.
func rises[T any](steps []T, figure func(T) int64) bool {
	for i := 1; i < len(steps); i++ {
		if figure(steps[i]) <= figure(steps[i-1]) {
			return false
		}
	}
	return true
}

func countOf(t hs.Total) int64 { return t.Count }

func bytesOf(t hs.Total) int64 { return t.Bytes }

// gain is the last step less the first.
func gain(steps []hs.Total) hs.Total { return steps[len(steps)-1].Minus(steps[0]) }
