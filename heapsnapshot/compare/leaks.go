package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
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
	s := &series{atlas: newAtlas()}
	if s.survivors, sameRun, err = survivors(ctx, readers); err != nil {
		return nil, false, err
	}
	for _, r := range readers {
		if s.last != nil {
			s.last.Close()
		}
		if s.last, err = s.survey(ctx, r); err != nil {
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

// find reports the outermost places that leak, since all below them comes along.
func (s *series) find() (leaks []Leak) {
	kinds, covered := make([]string, len(s.places)), make([]bool, len(s.places))
	growsBelow, leaksBelow := make([]bool, len(s.places)), make([]bool, len(s.places))
	for id := placeID(len(s.places) - 1); id > garbagePlace; id-- {
		count := func(t tally) int64 { return t.at(id).Count }
		bytes := func(t tally) int64 { return t.at(id).Bytes }
		first, last := s.counts[0], s.counts[len(s.counts)-1]
		switch {
		case growsBelow[id] && !grows(s.counts, count), leaksBelow[id] && count(last) == 1 && s.places[id].class().Kind.IsCollection():
			// A holder that was made in the first step is not the leak: what it gathers is.
		case grows(s.counts, count):
			kinds[id] = KindGrowth
		case grows(s.lengths, count), grows(s.counts, bytes) && bytes(last)-bytes(first) >= quietBytes:
			kinds[id] = KindGrowth // numbers in a list, or one string that gets longer
		case count(s.survived) > 0 && count(last) > count(first):
			kinds[id] = KindSurvivor
		}
		parent := s.places[id].parent
		growsBelow[parent] = growsBelow[parent] || growsBelow[id] || kinds[id] == KindGrowth
		leaksBelow[parent] = leaksBelow[parent] || leaksBelow[id] || kinds[id] != ""
	}
	byPlace := map[placeID]int{}
	for id := garbagePlace + 1; int(id) < len(s.places); id++ {
		if covered[id] = covered[s.places[id].parent]; !covered[id] && kinds[id] != "" && s.places[id].survey == s.last {
			if leak := s.leak(id, kinds[id]); s.matters(id, leak) {
				covered[id], byPlace[id], leaks = true, len(leaks), append(leaks, leak)
			}
		}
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
	kindAt := func(id placeID) hs.LinkKind { return s.last.LinkTo(s.places[id].example()).Kind }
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

const signaturePrefix = "leak-"

func (s *series) leak(id placeID, kind string) Leak {
	at := &s.places[id]
	leak := Leak{Finding: findings.Finding{Kind: kind, Signature: signaturePrefix + s.last.Signature(at.route), Holder: at.path()}}
	for i := range s.counts {
		leak.Steps = append(leak.Steps, hs.Total{Count: s.counts[i].at(id).Count, Bytes: s.below[i].at(id).Bytes})
	}
	first, last, title := leak.Steps[0], leak.Steps[len(leak.Steps)-1], s.last.BareTitle(at.example())
	leak.Advice = "Let go of each when it is done with. If the holder is a cache, give it a limit."
	if leak.Survivors = s.survived.at(id).Count > 0; leak.Survivors {
		leak.Count, leak.Bytes = s.survived.at(id).Count, s.ofSurvived.at(id).Bytes
		leak.Message = fmt.Sprintf("%s made in the first step and still alive", words.Count(leak.Count, title+" object"))
		if kind == KindSurvivor {
			leak.Advice = "If this is set up once and meant to stay, warm up before the first snapshot, or accept the signature."
		} else if len(leak.Steps) > 2 {
			leak.Message += ", with more at every step"
		}
		return leak
	}
	leak.Count, leak.Bytes = last.Count, max(0, last.Bytes-first.Bytes)
	switch lengths := s.lengths; {
	case last.Count > first.Count:
		leak.Message = fmt.Sprintf("More %s objects at every step, from %s to %s", title, words.Number(first.Count), words.Number(last.Count))
	case lengths[len(lengths)-1].at(id).Count > lengths[0].at(id).Count:
		leak.Message = fmt.Sprintf("A %s is longer at every step, from %s to %s", title,
			words.Number(lengths[0].at(id).Count), words.Number(lengths[len(lengths)-1].at(id).Count))
	default:
		leak.Message = fmt.Sprintf("A %s is larger at every step, from %s to %s", title, words.Bytes(first.Bytes), words.Bytes(last.Bytes))
	}
	return leak
}

// Held is the objects of a snapshot at the holder that a leak's signature stands for.
func Held(ctx context.Context, g *hs.Graph, signature string) (hs.Set, error) {
	a := newAtlas()
	s, err := a.survey(ctx, paths.Reader{Graph: g})
	if err != nil {
		return hs.Set{}, err
	}
	defer s.Close()
	if _, err := s.tally(ctx, s.program); err != nil {
		return hs.Set{}, err
	}
	wanted := make([]bool, len(a.places))
	for id, head := range a.heads() {
		wanted[id] = head > garbagePlace && signaturePrefix+s.Signature(a.places[head].route) == signature
	}
	held := g.NewSet()
	for o := range s.program.All() {
		if g.Bytes(o) > 0 {
			if id, isPart := s.placeOf(o); wanted[id] && !isPart {
				held.Add(o)
			}
		}
	}
	return held, ctx.Err()
}
