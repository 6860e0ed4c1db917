package findings

import (
	"cmp"
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Options says what makes a finding.
type Options struct {
	// MinBytes is the least waste. An ended State and the like is a finding at any
	// size, unless MinIsFirm.
	MinBytes  int64
	MinIsFirm bool
	// Accept is the findings that are known already.
	Accept Signatures
	// Sources finds the program's files, for the lines of findings. It may be nil.
	Sources hs.Sources
}

// Results is findings, each list ranked by weight. Those that fail nothing come after the
// others, and folded ones last.
type Results struct {
	Findings []Finding
	// Framework is what only a framework's authors could mend, and what only debug fields or effects keep.
	Framework []Finding
	Accepted  []Finding
	Skipped   []Skipped
	// Misfits is the source files that gave no line, because they do not fit the heap.
	Misfits []string
}

// detectors lists those with the more specific diagnosis first: of two findings about
// the same bytes, the later one is folded into the earlier.
func detectors(g *hs.Graph) []Detector {
	all := []Detector{
		{Kind: "bytes-as-json", NeedsValues: true, Encodes: true, Find: bytesAsJSON},
	}
	if dart := dartmodel.Of(g); dart != nil {
		all = append(all, dartDetectors{dart}.list()...)
	}
	if js := g.Capabilities().JavaScript; js != nil {
		all = append(all, jsDetectors{js, g}.list()...)
	}
	return append(all,
		Detector{Kind: kindDuplicates, NeedsValues: true, Find: duplicateStrings},
		Detector{Kind: kindGiant, Find: giantObjects},
		Detector{Kind: kindAccumulation, Find: accumulations},
		Detector{Kind: kindEmpty, Find: emptyCollections, worksApart: true},
		Detector{Kind: kindSlots, Find: wastedFields, worksApart: true},
		Detector{Kind: kindCopies, NeedsValues: true, Find: duplicateObjects, worksApart: true},
		Detector{Kind: kindGarbage, Find: garbage},
	)
}

// Find looks for mistakes and runs every detector.
func Find(ctx context.Context, r paths.Reader, options Options) (*Results, error) {
	h, err := examine(ctx, r, options, detectors(r.Graph))
	if err != nil {
		return nil, err
	}
	defer h.close()
	results, err := h.conclude(ctx, options, h.retainedBy)
	if err != nil {
		return nil, err
	}
	results.Skipped = h.skipped
	return results, nil
}

// examine returns a Heap whose drafts are complete and signed.
func examine(ctx context.Context, r paths.Reader, options Options, detectors []Detector) (*Heap, error) {
	// Another core can find the dominators while this one does all that needs none. On a
	// huge heap, the memory of both at once costs more than the time that it saves.
	const huge = 30_000_000
	if r.Graph.Len() >= huge || !dominator.BuildAhead(ctx, r.Graph, route.ForestBytes) {
		if _, err := dominator.Of(ctx, r.Graph); err != nil {
			return nil, err
		}
	}
	h, err := newHeap(ctx, r.Graph, options.MinBytes)
	if err != nil {
		return nil, err
	}
	// The detectors that need these ask again, and see to any error. The table of strings
	// comes first, so that it is gone by the time that the tree takes the most memory.
	if !r.Graph.Info().NoValues {
		_, _ = h.stringContents()
	}
	_, _ = h.large()
	if h.tracer, err = leaktrace.New(ctx, r); err != nil {
		return nil, err
	}
	h.leaked = h.tracer.RetainedByMistakes()
	h.Reader = r
	h.Routes = r.NewRoutes(h.tracer.Rooted())
	_, _ = h.sample()
	if h.Tree, err = dominator.Of(ctx, r.Graph); err != nil {
		return nil, err
	}
	h.claimExplained()
	h.topLevel = sync.OnceValue(h.fork().findTopLevel)
	go h.topLevel()
	if err := cmp.Or(h.draftMistakes(options), h.run(detectors)); err != nil {
		h.close()
		return nil, err
	}
	h.skipped = append(h.skipped, unseen(r.Graph)...)
	h.settle()
	h.chargeSuspected()
	h.foldAppendages()
	h.sign()
	return h, ctx.Err()
}

func (h *Heap) close() {
	h.Close()
	h.tracer.Close()
}
