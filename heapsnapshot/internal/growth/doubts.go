package growth

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Doubt is a reason to think that a series of snapshots is not the one that was meant.
// Whether it is in order is for match.Chronological to tell.
type Doubt struct {
	// Gap is GapSameHeap for a snapshot that has the same contents as an earlier one, GapOtherRun
	// for one of another run among some that are of one, and GapOrder if a holder has less at every step.
	Gap hs.Gap
	// Index is that of the snapshot that it is about, and Other that of the one it was compared with.
	Index, Other int
}

// Doubts is what is wrong with the series.
func (s *Series) Doubts() (doubts []Doubt) {
	last := len(s.snapshots) - 1
	for i, at := range s.snapshots {
		if same := slices.IndexFunc(s.snapshots[:i], func(other *snapshot) bool { return match.SameHeap(at.graph, other.graph) }); same >= 0 {
			doubts = append(doubts, Doubt{Gap: hs.GapSameHeap, Index: i, Other: same})
		}
	}
	doubts = append(doubts, s.otherRuns()...)
	if len(doubts) == 0 && s.shrinks() {
		doubts = append(doubts, Doubt{Gap: hs.GapOrder, Index: last})
	}
	return doubts
}

// otherRuns has nothing against snapshots that are all of different runs, which is a way to look for growth.
func (s *Series) otherRuns() (doubts []Doubt) {
	last := len(s.snapshots) - 1
	if slices.ContainsFunc(s.snapshots[:last], func(at *snapshot) bool { return at.pairing.SameRun }) {
		for i, at := range s.snapshots {
			if !at.pairing.SameRun {
				doubts = append(doubts, Doubt{Gap: hs.GapOtherRun, Index: i, Other: last})
			}
		}
	} else if sameRun, _ := match.SameRun(s.snapshots[0].graph, s.snapshots[1].graph); sameRun {
		doubts = append(doubts, Doubt{Gap: hs.GapOtherRun, Index: last})
	}
	return doubts
}

// codeIn counts the live objects that describe code and classes. A program that runs on gains more of them.
func (s *Series) codeIn(at *snapshot) int64 {
	live, err := reach.Live(s.ctx, at.graph)
	if err != nil {
		return 0
	}
	code, _ := at.graph.SelectClasses(s.ctx, live, func(c *hs.Class) bool { return c.Origin == hs.OriginMetadata })
	return at.graph.Total(code).Count
}

// shrinks reports whether the program holds less at every step, and some holder of its own
// has fewer objects. Much less in the end will do, if it has less code then too.
func (s *Series) shrinks() bool {
	held := func(at *snapshot) int64 { return at.graph.Total(at.program.Union(at.RetainedByLeaks())).Bytes }
	if first := s.snapshots[0]; first.pairing.SameRun && held(first)-held(s.last) >= LateBytes && s.codeIn(s.last) < s.codeIn(first) {
		return true
	}
	if !falls(s.snapshots, held) {
		return false
	}
	for _, m := range s.snapshots[0].Mistakes {
		if falls(s.stepsOf(m), countOf) {
			return true
		}
	}
	for id := firstPlace; int(id) < len(s.places.All); id++ {
		if steps := s.steps(id); falls(steps, countOf) && (s.hasApp[id] && len(steps) > 2 || gain(steps).Bytes <= -QuietBytes) {
			return true
		}
	}
	return false
}

// falls reports whether a figure is less at every step.
func falls[T any](steps []T, figure func(T) int64) bool {
	return rises(steps, func(step T) int64 { return -figure(step) })
}
