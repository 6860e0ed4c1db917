package leaktrace

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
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
	estimates, err := t.known.Estimates(ctx, t.program)
	if err != nil {
		return nil, err
	}
	var byRoute bulk.Grouping[route.ID, Unowned]
	registries := t.registriesKeptByMistakes()
	for _, estimate := range estimates {
		if m := t.keeperOfAll(estimate.Handles, registries); m != nil {
			m.EstimatedBytes += estimate.Bytes
			continue
		}
		handle := t.bestHandle(estimate.Handles)
		if m := t.MistakeOf(handle); m != nil {
			m.EstimatedBytes += estimate.Bytes
		}
		if t.retainedByLeaks.Has(handle) {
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

// farthestRegistry is how many hops can lie between a registry and its entries or its data.
const farthestRegistry = 16

// registriesKeptByMistakes finds those that live only because a mistake has left a listener
// in them, as the completer of an image does.
func (t *Tracer) registriesKeptByMistakes() map[hs.ObjectID]*Mistake {
	registries := map[hs.ObjectID]*Mistake{}
	for _, m := range t.Mistakes {
		if !m.Rule.KeepsHolder {
			continue
		}
		class := t.g.ClassID(m.CulpritStep().Owner)
		for _, o := range m.holders {
			for hops := 0; hops < farthestRegistry && t.g.ClassID(o) != class; hops++ {
				o = t.anchored.Parent(o)
			}
			if t.g.ClassID(o) == class {
				registries[o] = m
			}
		}
	}
	return registries
}

// keeperOfAll is the mistake with one of the registries, if each handle hangs from that or has leaked itself. Else it is nil.
func (t *Tracer) keeperOfAll(handles []hs.ObjectID, registries map[hs.ObjectID]*Mistake) (keeper *Mistake) {
	for _, handle := range handles {
		o := handle
		for hops := 0; hops < farthestRegistry && registries[o] == nil; hops++ {
			o = t.anchored.Parent(o)
		}
		if registries[o] == nil && t.MistakeOf(handle) == nil {
			return nil
		}
		keeper = cmp.Or(keeper, registries[o])
	}
	return keeper
}

// bestHandle prefers one that the framework needs, since then letting go of the others frees nothing.
func (t *Tracer) bestHandle(handles []hs.ObjectID) hs.ObjectID {
	if len(handles) == 1 {
		return handles[0]
	}
	firstKept := hs.None
	for _, o := range handles {
		if t.retainedByLeaks.Has(o) {
			continue
		}
		if t.Trace(o).IsFrameworks {
			return o
		}
		firstKept = cmp.Or(firstKept, o)
	}
	return cmp.Or(firstKept, handles[0])
}

// IsSetApart reports whether the memory is no more than a framework is meant to keep.
func (u *Unowned) IsSetApart(trace *Trace) bool {
	return trace.IsBookkeeping || trace.IsFrameworks && u.Bytes <= knowledge.UsualCacheBytes
}

// MakerOf is the one function of the program that is known to have made all of some objects, if there is one.
func (t *Tracer) MakerOf(objects []hs.ObjectID) (maker hs.Code, found bool) {
	for _, o := range objects {
		stack := t.known.CreationStack(o)
		i := slices.IndexFunc(stack, func(code hs.Code) bool { return t.authors.OfLibrary(code.Library) == author.Own })
		if i < 0 || found && maker.Function() != stack[i].Function() {
			return hs.Code{}, false
		}
		maker = stack[i]
		found = true
	}
	return maker, found
}
