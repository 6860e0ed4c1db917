// Package compare tells what changed between snapshots, and what keeps growing.
package compare

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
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

// Leak is a finding of Leaks. Its objects are in the last snapshot.
type Leak struct {
	findings.Finding
	// Survivors says that the objects are those at the holder that were made between
	// the first two snapshots, and Added that they are those made since the first.
	// Otherwise they are all that it has.
	Survivors, Added bool
	// Steps is, for each snapshot, the objects at the holder, and their bytes along
	// with all that lies below them.
	Steps []hs.Total
}

// LeakResults is leaks, each list ranked by weight.
type LeakResults struct {
	Leaks []Leak
	// Framework is what only a framework's authors could mend, and what only a debug build keeps.
	Framework []Leak
	Accepted  []Leak
	Skipped   []findings.Skipped
	// SameRun is false if the snapshots are not of one run, so that only growth can be found.
	SameRun bool
	// Doubts is what is wrong with the series.
	Doubts []Doubt
	// Uncounted names the program's large collections whose entries the snapshots do not
	// list. They have not outgrown their storage, but may have grown within it.
	Uncounted []string
}

// The least bytes of a finding, unless the user sets them.
const (
	// QuietBytes is for growth that involves nothing of the program's own. The SDK
	// fills a few caches when it is first used.
	QuietBytes = 100_000
	// LateBytes is for a KindLate.
	LateBytes = 1_000_000
)

// FindLeaks looks at two or more snapshots, in the order in which they were taken.
func FindLeaks(ctx context.Context, readers []paths.Reader, options findings.Options) (*LeakResults, error) {
	s, err := newSeries(ctx, readers, options)
	defer s.close()
	if err != nil {
		return nil, err
	}
	drafts := slices.Concat(s.mistakeLeaks(), s.growthLeaks())
	drafts = slices.DeleteFunc(drafts, func(d *draft) bool { return d.Weight() < options.MinBytes })
	slices.SortStableFunc(drafts, func(a, b *draft) int {
		return cmp.Or(cmp.Compare(excusedRank(a), excusedRank(b)), cmp.Compare(b.Weight(), a.Weight()))
	})
	if err := s.accept(ctx, drafts); err != nil {
		return nil, err
	}
	results := &LeakResults{SameRun: s.sameRun, Doubts: s.doubts(), Skipped: s.skipped(), Uncounted: s.uncounted()}
	for _, d := range drafts {
		s.locate(d)
		list := &results.Leaks
		switch {
		case d.isAccepted:
			list = &results.Accepted
		case d.isSetApart:
			list = &results.Framework
		default:
			d.Fails = d.Excuse == ""
		}
		*list = append(*list, d.Leak)
	}
	return results, ctx.Err()
}

// excusedRank puts what fails nothing last.
func excusedRank(d *draft) int {
	if d.Excuse != "" {
		return 1
	}
	return 0
}

// draft is a leak in the making.
type draft struct {
	Leak
	trace *leaktrace.Trace
	// aliases is the other signatures that it answers to.
	aliases []string
	// objects is what it counts.
	objects []hs.ObjectID
	// entries is objects that lie at the holder, for finding it by a stored signature.
	entries                []hs.ObjectID
	isSetApart, isAccepted bool
}

// newDraft has the short form of its signature if that is unique.
func newDraft(kind string, trace *leaktrace.Trace, digests leaktrace.Digests, isUnique bool) *draft {
	path := trace.Path(true)
	d := &draft{trace: trace, aliases: []string{signaturePrefix + digests.Short, signaturePrefix + digests.Long}, isSetApart: trace.IsSetApart()}
	d.Finding = findings.Finding{
		Kind: kind, Signature: signaturePrefix + digests.Long, Holder: path.String(), Path: path,
		Culprit: trace.Culprit, Subject: trace.Subject, Library: trace.Library,
	}
	if isUnique {
		d.Signature = signaturePrefix + digests.Short
	}
	return d
}

// locate adds what is known of a leak's places in the source.
func (s *series) locate(d *draft) {
	d.Location = d.trace.Locate(d.Subject, d.Library)
	if d.Culprit == d.trace.Culprit {
		d.CulpritLocation = d.trace.LocateCulprit()
	}
	d.Allocated = s.last.Reader.Allocated(d.objects, func(yield func(hs.ObjectID) bool) {
		seen := s.last.graph.NewSet()
		isWanted := true
		for _, o := range d.objects {
			s.walkBelow(s.last, o, func(below hs.ObjectID) {
				isWanted = isWanted && (seen.Has(below) || yield(below))
				seen.Add(below)
			})
		}
	})
}

// accept marks the drafts that a signature covers, or that are about the holder
// for which the first release printed it.
func (s *series) accept(ctx context.Context, drafts []*draft) error {
	if len(s.Accept) == 0 {
		return nil
	}
	storedByKind := map[string]hs.Set{}
	for _, d := range drafts {
		d.isAccepted = s.Accept.Cover(d.Kind, d.aliases...)
		if d.isAccepted {
			continue
		}
		stored, known := storedByKind[d.Kind]
		if !known {
			var err error
			stored, err = storedHeld(ctx, s.last.graph, func(signature string) bool { return s.Accept.Cover(d.Kind, signature) })
			if err != nil {
				return err
			}
			storedByKind[d.Kind] = stored
		}
		d.isAccepted = slices.ContainsFunc(d.entries, stored.Has)
	}
	return nil
}

func (s *series) skipped() []findings.Skipped {
	skipped := []findings.Skipped{}
	if !s.sameRun {
		skipped = append(skipped, findings.Skipped{Kind: KindSurvivor, Reason: "the snapshots are of different runs", Gap: hs.GapOtherRun})
	}
	for _, at := range s.snapshots {
		if gap, reason := life.Blindness(at.graph); gap != "" {
			return append(skipped, findings.Skipped{Kind: "ended objects", Reason: reason, Gap: gap})
		}
	}
	return skipped
}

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
