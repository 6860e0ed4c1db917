package explorer

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// How much of why a page shows for the objects of a row.
const (
	rowSample = 1000
	rowGroups = 3
	rowHolds  = 3
	// objectHolds is for a row of one object.
	objectHolds = 5
)

// explainRow is why for the objects of a row. To keep that quick, it groups at most an
// even sample of them, and explains one of each group. The sample has the row's example,
// which retains most, since that may be all that matters of a million.
func (r *request) explainRow(s *Snapshot, objects hs.Set, example hs.ObjectID, noun string) (*report.Why, error) {
	count := objects.Len()
	caption := "Why its " + words.Count(int64(count), noun) + " are alive"
	options := paths.WhyOptions{Groups: rowGroups, Holds: rowHolds, OneOfEach: true}
	switch {
	case count == 1:
		caption = "Why the " + noun + " is alive"
		options.Holds = objectHolds
	case count > rowSample:
		caption += ", from a sample of " + words.Number(rowSample)
		objects = spreadSample(s.graph(), objects, example, rowSample)
	}
	explanation, err := paths.Why(r.ctx, s.Reader, objects, options)
	if err != nil {
		return nil, err
	}
	return report.NewWhy(caption, explanation), nil
}

// spreadSample is size objects of a larger set, with example among them if the set has it.
func spreadSample(g *hs.Graph, objects hs.Set, example hs.ObjectID, size int) hs.Set {
	sample := g.NewSet()
	count := int64(objects.Len())
	var place, taken int64
	for o := range objects.All() {
		if place*int64(size) >= taken*count {
			sample.Add(o)
			taken++
		}
		place++
	}
	if objects.Has(example) && !sample.Has(example) {
		sample.Remove(sample.First())
		sample.Add(example)
	}
	return sample
}
