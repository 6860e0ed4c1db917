package findings

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Signatures is a set of accepted signatures. One with a kind and a colon before it,
// such as "survivor:leak-1a2b3c4d", accepts only findings of that kind.
type Signatures map[string]bool

// Cover reports whether a finding of a kind is accepted under one of its signatures.
func (s Signatures) Cover(kind string, signatures ...string) bool {
	return slices.ContainsFunc(signatures, func(signature string) bool { return s[signature] || s[kind+":"+signature] })
}

// accept marks the drafts that a signature covers, or that are about the holder
// for which the first release printed it.
func (h *Heap) accept(options Options) error {
	if len(options.Accept) == 0 {
		return nil
	}
	var open []*draft
	for _, d := range h.drafts {
		d.isAccepted = options.Accept.Cover(d.Kind, d.Signature) || options.Accept.Cover(d.Kind, d.aliases...)
		if !d.isAccepted && !d.Select.Dead {
			open = append(open, d)
		}
	}
	if len(open) == 0 {
		return nil
	}
	stored, err := storedFindings(h.Ctx, h.Reader, options.MinBytes, options.Accept)
	for _, old := range stored {
		objects := h.Graph.NewSet(old.Select.Objects...)
		for _, d := range open {
			d.isAccepted = d.isAccepted || h.succeeds(d, old, objects)
		}
	}
	return err
}

// succeeds reports whether d says what a finding of the first release did, which had the given objects.
func (h *Heap) succeeds(d, old *draft, objects hs.Set) bool {
	if old.Select.Dead {
		return false
	}
	if d.Kind == old.Kind && slices.ContainsFunc(d.Select.Objects, objects.Has) {
		return true
	}
	if d.mistake != nil && h.tracer.MistakeOf(old.worst) == d.mistake {
		return true
	}
	// The new finding is a better diagnosis of most of the old one's bytes.
	isBetter := d.mistake != nil || d.EstimatedBytes > 0 || d.accumulates && old.Kind == kindAccumulation
	isBelow := func(o hs.ObjectID) bool { return h.Tree.Dominates(old.worst, o) }
	return isBetter && d.Weight() >= old.Bytes/2 && slices.ContainsFunc(d.Select.Objects, isBelow)
}

// storedFindings runs detectors as the first release did, and returns those findings
// that have one of some signatures. Users have stored its signatures, which digest
// whole paths of the Preferred forest. The drafts have no words.
func storedFindings(ctx context.Context, r paths.Reader, minBytes int64, wanted Signatures) ([]*draft, error) {
	all := detectors(r.Graph)
	if source, ok := r.Graph.Runtime().(interface{ StoredDetectors() []Detector }); ok {
		all = append(all, source.StoredDetectors()...)
	}
	all = slices.DeleteFunc(all, func(d Detector) bool { return !wanted.mention(d.Kind) })
	if len(all) == 0 {
		return nil, nil
	}
	h, err := newHeap(ctx, r.Graph, minBytes)
	if err != nil {
		return nil, err
	}
	if h.Tree, err = dominator.Of(ctx, r.Graph); err != nil {
		return nil, err
	}
	forest, err := route.Preferred(ctx, r.Graph)
	if err != nil {
		return nil, err
	}
	h.Reader = r
	h.Routes = r.NewRoutes(forest)
	h.topLevel = h.findTopLevel
	defer h.Close()
	if err := h.run(all); err != nil {
		return nil, err
	}
	given := map[string]int{}
	return slices.DeleteFunc(h.drafts, func(d *draft) bool {
		if !d.Select.Dead {
			d.Signature = numbered(d.Kind+"-"+h.Signature(h.Of(d.worst)), given)
		}
		return !wanted.Cover(d.Kind, d.Signature)
	}), nil
}

func (s Signatures) mention(kind string) bool {
	for signature := range s {
		if strings.HasPrefix(signature, kind) {
			return true
		}
	}
	return false
}
