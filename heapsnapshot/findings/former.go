package findings

// The releases took whichever path was shortest, also through a prototype or the browser. Other
// paths make other groups, so an old signature for a V8 heap is worked out in a run of its own.

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// formerReader reads a heap as the releases did. differs is false if r does that already.
func formerReader(r paths.Reader) (former paths.Reader, differs bool) {
	former = r.Unredacted()
	former.Graph = r.Graph.WithoutOwnership()
	return former, former.Graph != r.Graph.Unredacted()
}

// acceptFormer marks the open drafts that are about the same objects as a finding which was accepted on the former paths.
func (p *pipeline) acceptFormer(ctx context.Context, options Options) error {
	isOpen := func(d *draft) bool { return !d.isAccepted && d.trace != nil }
	older := Signatures{}
	for entry := range options.Accept {
		signature := parseStored(entry).signature
		if !slices.ContainsFunc(p.drafts, func(d *draft) bool { return d.Signature == signature }) {
			older[entry] = true
		}
	}
	if _, differs := formerReader(p.tracer.Reader); !differs || len(older) == 0 || !slices.ContainsFunc(p.drafts, isOpen) {
		return nil
	}
	former, err := p.findFormer(ctx, Options{MinBytes: options.MinBytes, MinIsFirm: options.MinIsFirm, Accept: older, selectsAll: true})
	if err != nil {
		return err
	}
	for _, d := range p.drafts {
		if !isOpen(d) {
			continue
		}
		if signature, isAccepted := p.formerSignature(d, former); isAccepted {
			d.isAccepted = true
			d.AcceptedAs = signature
		}
	}
	return nil
}

// formerSignature goes by the former findings that share objects with a draft. A leak that shares
// none goes by those on its path, or else by those that hang from it. None of them may be open.
func (p *pipeline) formerSignature(d *draft, former *Results) (signature string, isAccepted bool) {
	objects := p.tracer.Reader.Graph.NewSet(d.Select.Objects...)
	onPath := p.tracer.Reader.Graph.NewSet()
	for _, s := range d.trace.Steps {
		onPath.Add(s.Target)
	}
	relations := []func(Finding) bool{func(f Finding) bool { return slices.ContainsFunc(f.Select.Objects, objects.Has) }}
	if d.isLeak {
		relations = append(relations,
			func(f Finding) bool { return slices.ContainsFunc(f.Select.Objects, onPath.Has) },
			func(f Finding) bool {
				return len(f.Select.Objects) > 0 && slices.ContainsFunc(p.tracer.Rooted().HopsTo(f.Select.Objects[0]), func(h route.Hop) bool { return objects.Has(h.Holder) })
			})
	}
	for _, isRelated := range relations {
		isSame := func(f Finding) bool {
			return (f.Kind == d.Kind || d.isLeak && parseStored(f.Signature).prefix == leakPrefix) && isRelated(f)
		}
		if slices.ContainsFunc(former.Findings, isSame) {
			break
		}
		for _, f := range former.Accepted {
			if f.AcceptedAs != "" && isSame(f) {
				return f.AcceptedAs, true
			}
		}
	}
	return "", false
}

// allObjectsOf adds to a draft's objects those of the growths that it has joined, or the object that retains its entries.
func (p *pipeline) allObjectsOf(d *draft) []hs.ObjectID {
	switch {
	case p.holders != nil && len(d.holders) > 1:
		return p.holders.Select(func(holder growth.Holder) bool { return slices.Contains(d.holders, holder) })
	case d.worst != hs.None:
		return append(slices.Clip(d.Select.Objects), d.worst)
	}
	return d.Select.Objects
}

func findFormerLeaks(ctx context.Context, readers []paths.Reader, options Options) (*Results, error) {
	former := make([]paths.Reader, len(readers))
	for i, r := range readers {
		former[i], _ = formerReader(r)
	}
	leaks, err := FindLeaks(ctx, former, options)
	if err != nil {
		return nil, err
	}
	return leaks.Results, nil
}
