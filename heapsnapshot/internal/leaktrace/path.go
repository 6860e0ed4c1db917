package leaktrace

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// WholePath is the hops from a root to a traced object, or to another that lies on the
// way to it. Those from firstSuspect on come after the last needed object.
func (t *Tracer) WholePath(tr *Trace, o hs.ObjectID) (hops []route.Hop, firstSuspect int) {
	last := t.anchored.HopTo(o)
	if o == tr.Object && len(tr.Steps) > 0 {
		last = tr.Steps[len(tr.Steps)-1].Hop
	}
	if last.Holder == hs.None {
		hops = t.rooted.HopsTo(o)
		return hops, len(hops)
	}
	suspect := append(t.anchored.HopsTo(last.Holder), last)
	innocent := t.rooted.HopsTo(suspect[0].Holder)
	return slices.Concat(innocent, suspect), len(innocent)
}

// AllPass reports whether the paths of some objects all go through o.
func (t *Tracer) AllPass(objects []hs.ObjectID, o hs.ObjectID) bool {
	behind := t.g.NewSet(o)
	for _, at := range objects {
		for ; !behind.Has(at); at = cmp.Or(t.anchored.Parent(at), t.rooted.Parent(at)) {
			if at == hs.None {
				return false
			}
			behind.Add(at)
		}
	}
	return true
}

// HangsFrom reports whether the path of o goes through an object not far above it.
func (t *Tracer) HangsFrom(o, above hs.ObjectID) bool {
	const farthest = 64
	for range farthest {
		if o == above {
			return true
		}
		o = t.anchored.Parent(o)
	}
	return false
}

// TableOf traces the weak table, such as an Expando, whose entry a step from its key reads.
func (t *Tracer) TableOf(s Step) *Trace {
	table := t.anchored.Table(t.Reader, t.anchored.Entry(s.Hop))
	return t.newTrace(t.anchored.HopTo(table), true)
}

// Pinner finds a view right above o that pins far more than it shows. It is None if there is none.
func (t *Tracer) Pinner(o hs.ObjectID) (view hs.ObjectID, advice string) {
	view = t.Routes.Above(o)
	if advice = t.known.CopyAdvice(view); advice == "" {
		return hs.None, ""
	}
	return view, advice
}
