package compare

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// The kinds of leak.
const (
	// KindGrowth is a holder that has more at every step.
	KindGrowth = "growth"
	// KindSurvivor is objects of the first step that stay, at a holder that does not keep growing.
	KindSurvivor = "survivor"
)

// Leak is a finding of Leaks. Its objects are in the last snapshot.
type Leak struct {
	findings.Finding
	// Survivors says that the objects are those at the holder that were made between
	// the first two snapshots. Otherwise they are all that it has.
	Survivors bool
	// Steps is, for each snapshot, the objects at the holder, and their bytes along
	// with all that lies below them.
	Steps []hs.Total
}

// quietBytes is what it takes for a finding that involves nothing of the program's
// own. The SDK fills a few caches when it is first used.
const quietBytes = 100_000

// Leaks looks at two or more snapshots, in the order in which they were taken.
// sameRun is false if they are not of one run, so that only growth can be found.
func Leaks(ctx context.Context, readers []paths.Reader, minBytes int64) (leaks []Leak, sameRun bool, err error) {
	s := &series{placeTable: newPlaceTable()}
	if s.survivors, sameRun, err = survivors(ctx, readers); err != nil {
		return nil, false, err
	}
	for _, r := range readers {
		if s.last != nil {
			s.last.Close()
		}
		if s.last, err = s.addSnapshot(ctx, r); err != nil {
			return nil, false, err
		}
		counts, err := s.last.tally(ctx, s.last.program)
		if err != nil {
			return nil, false, err
		}
		s.counts, s.lengths = append(s.counts, counts), append(s.lengths, s.last.lengths(ctx))
	}
	defer s.last.Close()
	if s.survived, err = s.last.tally(ctx, s.survivors.Intersect(s.last.program)); err != nil {
		return nil, false, err
	}
	s.sum()
	leaks = slices.DeleteFunc(s.find(), func(leak Leak) bool { return leak.Bytes < minBytes })
	slices.SortStableFunc(leaks, func(a, b Leak) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return leaks, sameRun, ctx.Err()
}

func survivors(ctx context.Context, readers []paths.Reader) (_ hs.Set, sameRun bool, err error) {
	last := readers[len(readers)-1].Graph
	for _, r := range readers {
		if err := match.Comparable(r.Graph, last); err != nil {
			return hs.Set{}, false, err
		}
	}
	sinceFirst, err := match.Pair(ctx, readers[0].Graph, last, false)
	if err != nil {
		return hs.Set{}, false, err
	}
	sinceSecond, err := match.Pair(ctx, readers[1].Graph, last, false)
	if err != nil {
		return hs.Set{}, false, err
	}
	if !sinceFirst.SameRun || !sinceSecond.SameRun {
		return last.NewSet(), false, nil
	}
	return sinceFirst.Added.Intersect(sinceSecond.Kept), true, nil
}

func grows(steps []tally, figure func(tally) int64) bool {
	for i := 1; i < len(steps); i++ {
		if figure(steps[i]) <= figure(steps[i-1]) {
			return false
		}
	}
	return true
}

// leaps finds storage that doubles or more when it is full, and so stands still at
// some steps. One leap alone must be large.
func (s *series) leaps(id placeID) bool {
	rises, first, last := 0, s.counts[0].At(id).Bytes, s.counts[len(s.counts)-1].At(id).Bytes
	for i := 1; i < len(s.counts); i++ {
		if change := s.counts[i].At(id).Bytes - s.counts[i-1].At(id).Bytes; change < 0 {
			return false
		} else if change > 0 {
			rises++
		}
	}
	return rises >= min(2, len(s.counts)-1) && last-first >= quietBytes || first > 0 && last-first >= 10*quietBytes
}

// lengthens reports whether what lies at a place is longer at every step. Text
// must be so by more than a counter's digits.
func (s *series) lengthens(id placeID) bool {
	const fewestChars = 1000
	length := func(t tally) int64 { return t.At(id).Count }
	return grows(s.lengths, length) &&
		(s.places[id].class().Kind != hs.KindString || length(s.lengths[len(s.lengths)-1])-length(s.lengths[0]) >= fewestChars)
}

// find reports the outermost places that leak, since all below them comes along.
func (s *series) find() (leaks []Leak) {
	kinds := make([]string, len(s.places))
	growsBelow, leaksBelow := make([]bool, len(s.places)), make([]bool, len(s.places))
	for id := placeID(len(s.places) - 1); id > garbagePlace; id-- {
		count := func(t tally) int64 { return t.At(id).Count }
		first, last := s.counts[0], s.counts[len(s.counts)-1]
		switch {
		case growsBelow[id] && !grows(s.counts, count), leaksBelow[id] && count(last) == 1 && s.places[id].class().Kind.IsCollection():
			// A holder that was made in the first step is not the leak: what it gathers is.
		case grows(s.counts, count):
			kinds[id] = KindGrowth
		case s.lengthens(id), s.leaps(id):
			kinds[id] = KindGrowth // numbers in a list, or one string or buffer that gets longer
		case count(s.survived) > 0 && count(last) > count(first):
			kinds[id] = KindSurvivor
		}
		parent := s.places[id].parent
		growsBelow[parent] = growsBelow[parent] || growsBelow[id] || kinds[id] == KindGrowth
		leaksBelow[parent] = leaksBelow[parent] || leaksBelow[id] || kinds[id] != ""
	}
	byPlace, covered := map[placeID]int{}, map[placeID]bool{rootPlace: false}
	var cover func(id placeID) bool
	cover = func(id placeID) bool {
		if _, known := covered[id]; !known {
			if covered[id] = cover(s.above(id)); !covered[id] && kinds[id] != "" && s.places[id].snapshot == s.last {
				if leak := s.leak(id, kinds[id]); s.matters(id, leak) {
					covered[id], byPlace[id], leaks = true, len(leaks), append(leaks, leak)
				}
			}
		}
		return covered[id]
	}
	for id := garbagePlace + 1; int(id) < len(s.places); id++ {
		cover(id)
	}
	return s.joinEntries(leaks, byPlace)
}

func (s *series) matters(id placeID, leak Leak) bool {
	if s.hasApp[id] || leak.Bytes >= quietBytes {
		return true
	}
	for s.places[id].parent != rootPlace {
		id = s.places[id].parent
	}
	// With two snapshots, any new local or any one new object would pass for growth.
	root := s.last.LinkTo(s.places[id].example())
	repeated := len(leak.Steps) > 2 || leak.Count > 1 && root.Kind == hs.LinkStatic
	return leak.Kind == KindGrowth && repeated && root.App
}

// joinEntries folds the finding for a map's keys into that for its values.
func (s *series) joinEntries(leaks []Leak, byPlace map[placeID]int) []Leak {
	kindAt := func(id placeID) hs.LinkKind { return s.places[id].kind() }
	values := map[placeID]int{}
	for id, i := range byPlace {
		if known, found := values[s.places[id].parent]; kindAt(id) == hs.LinkValue && (!found || i < known) {
			values[s.places[id].parent] = i
		}
	}
	for id, i := range byPlace {
		if into, found := values[s.places[id].parent]; found && kindAt(id) == hs.LinkKey {
			leaks[into].Bytes += leaks[i].Bytes
			for step, total := range leaks[i].Steps {
				leaks[into].Steps[step].Bytes += total.Bytes
			}
			leaks[i].Kind = ""
		}
	}
	return slices.DeleteFunc(leaks, func(leak Leak) bool { return leak.Kind == "" })
}
