package findings

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Heap is what a detector works with.
type Heap struct {
	pipeline
	paths.Reader
	*route.Routes
	Ctx  context.Context
	Tree *dominator.Tree
	// Program is the live objects that are not the runtime's own. Only they make findings.
	Program hs.Set
	// MinBytes is the least waste that makes a finding.
	MinBytes int64

	// graph is Graph, for the scans that run before there are Routes.
	graph    *hs.Graph
	cancel   *parallel.CancelCheck
	perClass []hs.Total
	// These are worked out once, for all detectors that ask.
	sample, large  func() (hs.Set, error)
	stringContents func() (*census.Contents, error)
	topLevel       func() topLevel
	// kinds is the titles that typicalBelow goes by.
	kinds *route.Titles
	likes growth.Likes
	// detector is the one that is running.
	detector Detector
	// dropped is the drafts that add nothing to others. An old signature may still ask for one.
	dropped []*draft
	skipped []Skipped
	// leaked is alive only through mistakes.
	leaked hs.Set
	// claimed has the positions in Tree whose bytes count in a finding.
	claimed dominator.Positions
	// describing is the work on messages that another core does while the drafts are settled.
	describing *errgroup.Group
}

// newHeap leaves it to the caller to set Routes, Tree and topLevel.
func newHeap(ctx context.Context, g *hs.Graph, minBytes int64) (h *Heap, err error) {
	h = &Heap{Ctx: ctx, graph: g, cancel: parallel.NewCancelCheck(ctx), MinBytes: max(minBytes, LowestMinBytes), skipped: []Skipped{}}
	if h.Program, err = reach.Program(ctx, g); err != nil {
		return nil, err
	}
	h.sample = sync.OnceValues(h.sampleRecords)
	h.large = sync.OnceValues(h.findLarge)
	h.stringContents = sync.OnceValues(h.countStrings)
	h.perClass, err = census.PerClass(ctx, g, h.Program)
	return h, err
}

// run collects the drafts of some detectors, in their order. Those that
// can work apart do so meanwhile, one after the other on another core.
func (h *Heap) run(detectors []Detector) error {
	apart := make([]*Heap, len(detectors))
	for i, detector := range detectors {
		if detector.worksApart {
			apart[i] = h.fork()
		}
	}
	var otherCore errgroup.Group
	otherCore.Go(func() error {
		for i, fork := range apart {
			if fork == nil {
				continue
			}
			if err := fork.detect(detectors[i]); err != nil {
				return err
			}
		}
		return nil
	})
	// drafted and skipped say where each detector's results belong.
	drafted := make([]int, len(detectors))
	skipped := make([]int, len(detectors))
	var err error
	for i, detector := range detectors {
		drafted[i] = len(h.drafts)
		skipped[i] = len(h.skipped)
		if apart[i] == nil && err == nil {
			err = h.detect(detector)
		}
	}
	if err := cmp.Or(err, otherCore.Wait()); err != nil {
		return err
	}
	for i, fork := range slices.Backward(apart) {
		if fork != nil {
			h.drafts = slices.Insert(h.drafts, drafted[i], fork.drafts...)
			h.skipped = slices.Insert(h.skipped, skipped[i], fork.skipped...)
		}
	}
	return nil
}

// fork is a Heap with results of its own, which shares the indexes.
func (h *Heap) fork() *Heap {
	fork := *h
	fork.cancel = parallel.NewCancelCheck(h.Ctx)
	fork.drafts = nil
	fork.skipped = nil
	return &fork
}

func (h *Heap) detect(detector Detector) error {
	h.detector = detector
	if detector.NeedsValues && h.Graph.Info().NoValues {
		h.Skip("the snapshot has no text, numbers or lengths")
		return nil
	}
	return cmp.Or(detector.Find(h), h.Ctx.Err())
}

// Instances is the program's objects whose class passes keep. If the search is
// cancelled it is incomplete, and the detector's findings are thrown away.
func (h *Heap) Instances(keep func(*hs.Class) bool) hs.Set {
	return h.InstancesByID(func(class hs.ClassID) bool { return keep(&h.graph.Classes()[class]) })
}

// InstancesByID is Instances for a test of the class's id.
func (h *Heap) InstancesByID(keep func(hs.ClassID) bool) hs.Set {
	// Most detectors ask for classes without objects, and then nothing is scanned.
	set, _ := h.graph.SelectByClassID(h.Ctx, h.Program, func(class hs.ClassID) bool { return h.perClass[class].Count > 0 && keep(class) })
	return set
}

// Cluster is objects that are held in the same way. Its Bytes is what they waste together,
// and its Largest the one that wastes most.
type Cluster = route.Group

// andOthers is like " (and 3 more like it)", or "" for a single object.
func andOthers(c *Cluster) string {
	if c.Count == 1 {
		return ""
	}
	return " (and " + words.Number(c.Count-1) + " more like it)"
}

// Clusters sorts the objects that waste anything by route, and returns the
// clusters that waste enough for a finding.
func (h *Heap) Clusters(objects iter.Seq[hs.ObjectID], waste func(hs.ObjectID) int64) []*Cluster {
	return slices.DeleteFunc(h.allClusters(objects, waste), func(c *Cluster) bool { return c.Bytes < h.MinBytes })
}

func (h *Heap) allClusters(objects iter.Seq[hs.ObjectID], waste func(hs.ObjectID) int64) []*Cluster {
	return route.GroupBy(h.wasteful(objects, waste), h.tracer.Routes.Of, h.cancel)
}

// wasteful yields the objects that waste anything, with how much. It asks about many before
// it yields any. An answer often waits for memory, and in a tight loop those waits overlap.
func (h *Heap) wasteful(objects iter.Seq[hs.ObjectID], waste func(hs.ObjectID) int64) iter.Seq2[hs.ObjectID, int64] {
	return func(yield func(hs.ObjectID, int64) bool) {
		const batchSize = 256
		batch := make([]hs.ObjectID, 0, batchSize)
		var bytes [batchSize]int64
		flush := func() (goOn bool) {
			for i, o := range batch {
				bytes[i] = waste(o)
			}
			h.tracer.Routes.Prefetch(batch)
			for i, o := range batch {
				if bytes[i] > 0 && !yield(o, bytes[i]) {
					return false
				}
			}
			batch = batch[:0]
			return true
		}
		for o := range objects {
			if !h.isRetainedByLeak(o) {
				batch = append(batch, o)
			}
			if h.cancel.Requested() || len(batch) == batchSize && !flush() {
				return
			}
		}
		flush()
	}
}

// isRetainedByLeak reports whether o is alive only through a mistake, which is all there is to say about it.
func (h *Heap) isRetainedByLeak(o hs.ObjectID) bool { return h.leaked.Has(o) }

// ByCulprit splits objects until one reference or registration, and one function of
// the program, is behind all of a group.
func (h *Heap) ByCulprit(objects []hs.ObjectID) [][]hs.ObjectID {
	return h.tracer.ByCulprit(slices.DeleteFunc(slices.Clone(objects), h.isRetainedByLeak))
}

// Retaining makes a cluster of objects, whatever their routes, whose Bytes is
// what they retain.
func (h *Heap) Retaining(objects []hs.ObjectID) *Cluster {
	cluster := &Cluster{}
	for o, share := range h.Tree.Shares(objects) {
		cluster.Add(o, share)
	}
	return cluster
}

// mostIDs is the most objects that a Selector lists by id.
const mostIDs = 6

// newSelector selects the given objects.
func newSelector(g *hs.Graph, objects []hs.ObjectID) Selector {
	selector := Selector{Objects: objects}
	if len(objects) <= mostIDs {
		for _, o := range objects {
			selector.IDs = append(selector.IDs, g.PublicID(o))
		}
		slices.Sort(selector.IDs)
	}
	return selector
}

// Report makes a finding of a cluster.
func (h *Heap) Report(c *Cluster, message, advice string) {
	d := h.newDraft(c)
	d.Message = message
	d.Advice = advice
}

// ReportPile makes a finding of the entries that have piled up in a cluster. They are
// called noun, unless the way in which they are held tells more.
func (h *Heap) ReportPile(c *Cluster, entries []hs.ObjectID, noun string) {
	d := h.newDraft(c)
	d.entries = entries
	d.describe = func() { h.describePile(d, h.storyOf(d, c.Largest), int64(len(entries)), noun) }
}

// Skip says that the current check did not run.
func (h *Heap) Skip(reason string) {
	h.skipped = append(h.skipped, Skipped{Kind: h.detector.Kind, Reason: reason})
}

const previewWidth = 40

// Brief is like `List<int> of 3 elements` or `String "text"`, for use in a sentence.
func (h *Heap) Brief(o hs.ObjectID) string {
	object := h.Object(o)
	detail := object.Detail(previewWidth)
	if object.Length != nil && strings.HasPrefix(detail, object.Extent()) {
		detail = "of " + detail
	}
	return strings.TrimSpace(object.Title + " " + detail)
}
