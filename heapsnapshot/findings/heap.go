package findings

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holder"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Heap is what a detector works with.
type Heap struct {
	*paths.Routes
	Ctx  context.Context
	Tree *dominator.Tree
	// Program is the live objects that are not the runtime's own. Only they make findings.
	Program hs.Set
	// MinBytes is the least waste that makes a finding.
	MinBytes int64

	cancel   *parallel.CancelCheck
	perClass []hs.Total
	kind     string
	findings []Finding
	skipped  []Skipped
}

func newHeap(ctx context.Context, r paths.Reader, minBytes int64) (h *Heap, err error) {
	// It is needed below, and another core can grow it while this one finds the dominators.
	// On a huge heap, the memory of both at once costs more than the time that it saves.
	const huge = 30_000_000
	if r.Graph.Len() < huge {
		go func() { _, _ = paths.Preferred(ctx, r.Graph) }()
	}
	h = &Heap{Ctx: ctx, cancel: parallel.NewCancelCheck(ctx), MinBytes: minBytes, findings: []Finding{}, skipped: []Skipped{}}
	if h.Tree, err = dominator.Of(ctx, r.Graph); err != nil {
		return nil, err
	}
	if h.Program, err = reach.Program(ctx, r.Graph); err != nil {
		return nil, err
	}
	if h.perClass, err = census.PerClass(ctx, r.Graph, h.Program); err != nil {
		return nil, err
	}
	forest, err := paths.Preferred(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	h.Routes = paths.NewRoutes(r, forest)
	return h, nil
}

// Instances is the program's objects whose class passes keep. If the search is
// cancelled it is incomplete, and the detector's findings are thrown away.
func (h *Heap) Instances(keep func(*hs.Class) bool) hs.Set {
	return h.InstancesByID(func(class hs.ClassID) bool { return keep(&h.Graph.Classes()[class]) })
}

// InstancesByID is Instances for a test of the class's id.
func (h *Heap) InstancesByID(keep func(hs.ClassID) bool) hs.Set {
	// Most detectors ask for classes without objects, and then nothing is scanned.
	passes := make([]bool, len(h.perClass))
	for class, total := range h.perClass {
		passes[class] = total.Count > 0 && keep(hs.ClassID(class))
	}
	set, _ := h.Graph.SelectByClassID(h.Ctx, h.Program, passes)
	return set
}

// Cluster is objects that are held in the same way, and what they waste together.
type Cluster struct {
	Objects []hs.ObjectID
	// Worst is the object that wastes most.
	Worst hs.ObjectID
	Bytes int64

	most int64
}

// Add puts an object into the cluster.
func (c *Cluster) Add(o hs.ObjectID, waste int64) {
	c.Objects = append(c.Objects, o)
	if c.Bytes += waste; c.Worst == hs.None || waste > c.most {
		c.Worst, c.most = o, waste
	}
}

// Count is the number of objects.
func (c *Cluster) Count() int64 { return int64(len(c.Objects)) }

// Others is like " (and 3 more like it)", or "" for a single object.
func (c *Cluster) Others() string {
	if c.Count() == 1 {
		return ""
	}
	return " (and " + words.Number(c.Count()-1) + " more like it)"
}

// Clusters sorts the objects that waste anything by route, and returns the
// clusters that waste enough for a finding.
func (h *Heap) Clusters(objects iter.Seq[hs.ObjectID], waste func(hs.ObjectID) int64) []*Cluster {
	return slices.DeleteFunc(h.allClusters(objects, waste), func(c *Cluster) bool { return c.Bytes < h.MinBytes })
}

func (h *Heap) allClusters(objects iter.Seq[hs.ObjectID], waste func(hs.ObjectID) int64) []*Cluster {
	wasteful := func(yield func(hs.ObjectID, int64) bool) {
		for o := range objects {
			bytes := waste(o)
			if h.cancel.Requested() || bytes > 0 && !yield(o, bytes) {
				return
			}
		}
	}
	var clusters []*Cluster
	for _, group := range holder.Objects(wasteful, h.Of, h.cancel) {
		clusters = append(clusters, &Cluster{Objects: group.Objects, Worst: group.Largest, Bytes: group.Bytes, most: group.LargestBytes})
	}
	return clusters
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
	base := h.kind + "-" + h.Signature(h.Of(c.Worst))
	signature := base
	for n := 2; slices.ContainsFunc(h.findings, func(f Finding) bool { return f.Signature == signature }); n++ {
		signature = base + "-" + strconv.Itoa(n)
	}
	h.findings = append(h.findings, Finding{
		Kind: h.kind, Signature: signature, Bytes: c.Bytes, Count: c.Count(), Message: message, Advice: advice,
		Holder: h.Forest().PathTo(h.Reader, c.Worst, c.Count() > 1).String(), Select: newSelector(h.Graph, c.Objects),
	})
}

// Skip says that the current check did not run.
func (h *Heap) Skip(reason string) {
	h.skipped = append(h.skipped, Skipped{Kind: h.kind, Reason: reason})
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
