package leaktrace

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Unowned is memory that the snapshot does not count, and whose handles are held in the same way.
type Unowned struct {
	Kind    string
	Route   route.ID
	Handles []hs.ObjectID
	// Shares is by handle, and Bytes their sum.
	Shares []int64
	Bytes  int64
}

// Estimate charges each piece of memory outside the snapshot to one holder. What only
// mistakes keep goes into their EstimatedBytes, and the rest is returned. Call it once.
func (t *Tracer) Estimate(ctx context.Context) ([]*Unowned, error) {
	estimates, err := t.source.Estimates(ctx, t.program)
	if err != nil {
		return nil, err
	}
	var byRoute bulk.Grouping[route.ID, Unowned]
	for _, estimate := range estimates {
		handle := t.bestHandle(estimate.Handles)
		if m := t.MistakeOf(handle); m != nil {
			m.EstimatedBytes += estimate.Bytes
		}
		if t.stranded.Has(handle) {
			continue
		}
		id := t.Routes.Of(handle)
		u, _ := byRoute.At(id)
		u.Kind = estimate.Kind
		u.Route = id
		u.Handles = append(u.Handles, handle)
		u.Shares = append(u.Shares, estimate.Bytes)
		u.Bytes += estimate.Bytes
	}
	return byRoute.Groups, nil
}

// bestHandle prefers one that the framework needs, since then letting go of the others frees nothing.
func (t *Tracer) bestHandle(handles []hs.ObjectID) hs.ObjectID {
	if len(handles) == 1 {
		return handles[0]
	}
	rank := func(o hs.ObjectID) int {
		if t.stranded.Has(o) {
			return 0
		}
		return 1 + rankOf(t.Trace(o).IsFrameworks)
	}
	return slices.MaxFunc(handles, func(a, b hs.ObjectID) int { return rank(a) - rank(b) })
}

// Message describes the memory. trace is that of one of the handles.
func (u *Unowned) Message(trace *Trace) string {
	count := int64(len(u.Handles))
	if u.Kind == cause.KindImages {
		return words.Count(count, "decoded image") + trace.tracer.MadeIn(u.Handles) + ", whose pixels the snapshot does not count"
	}
	return "Native memory that the snapshot charges to no object, likely behind " +
		words.Count(count, trace.tracer.Reader.BareTitle(u.Handles[0])+" object")
}

// Advice says how to free the memory.
func (u *Unowned) Advice(trace *Trace) string {
	switch {
	case u.Kind != cause.KindImages:
		return "It is freed only with its owner. Remove from " + trace.container() + " what is done with, or free it yourself."
	case trace.IsFrameworks:
		return "They are on screen or in the image cache. Decode them at the size shown, with cacheWidth or ResizeImage, or lower imageCache.maximumSizeBytes."
	}
	return "Call dispose() on each Image that is done with, and remove it from " + trace.container() + "."
}

// IsSetApart reports whether the memory is no more than a framework is meant to keep.
func (u *Unowned) IsSetApart(trace *Trace) bool {
	// Flutter's image cache holds this much by default.
	const usual = 100 << 20
	return trace.IsDebugOnly || trace.IsFrameworks && u.Bytes <= usual
}

// MadeIn is like " made in Gallery.share()" if one function of the program is known to
// have made all of some objects, and else "".
func (t *Tracer) MadeIn(objects []hs.ObjectID) string {
	var maker string
	for _, o := range objects {
		stack := t.source.CreationStack(o)
		i := slices.IndexFunc(stack, func(code cause.Code) bool { return t.authors.OfLibrary(code.Library) == author.Own })
		if i < 0 || maker != "" && maker != stack[i].Function() {
			return ""
		}
		maker = stack[i].Function()
	}
	return " made in " + maker
}
