// Package leaktrace names the mistake that keeps an object alive.
//
// Some objects on a path are known to be needed, and some to have ended. The mistake
// lies between the last of the one and the first of the other, as in LeakCanary. Of the
// references there, the culprit is the last that a programmer can name: the
// collections, closures, timers and subscriptions after it only pass its hold on.
//
// Its answers are data: a Trace for any object, and the Mistakes of a heap.
package leaktrace

import (
	"context"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Tracer explains the objects of one heap. It is not safe for concurrent use.
type Tracer struct {
	*layout
	Reader paths.Reader
	// Routes groups objects by their paths from the last needed object. The paths
	// that start at one lie below route.Rootless, since they do not come from a root.
	Routes *route.Exact
	// Mistakes has one entry for each reference that keeps leaking objects, and for each pile.
	Mistakes []*Mistake

	program hs.Set
	cancel  *parallel.CancelCheck
	claims  claims
	// unclaimed is what a mistake could still be charged for. It is quicker to ask.
	unclaimed hs.Set
	ownFields func() map[hs.ObjectID]string
	// These remember what the digests of routes are made of.
	culprits, pathDigests map[route.ID]string
	culpritRoutes         []route.ID
}

// New finds the mistakes in a heap. Close the Tracer when done.
func New(ctx context.Context, r paths.Reader) (t *Tracer, err error) {
	t = &Tracer{Reader: r, cancel: parallel.NewCancelCheck(ctx), claims: newClaims(r.Graph), culprits: map[route.ID]string{}, pathDigests: map[route.ID]string{}}
	if t.layout, err = layoutOf(ctx, r.Graph, r.Packages); err != nil {
		return nil, err
	}
	if t.program, err = reach.Program(ctx, r.Graph); err != nil {
		return nil, err
	}
	t.ownFields = sync.OnceValue(t.findOwnFields)
	t.Routes = route.NewExact(t.anchored, r)
	t.Routes.KeyBy(r.Unredacted())
	t.Routes.StartAtStatics()
	t.findMistakes()
	return t, ctx.Err()
}

// Close frees the Tracer's memory early.
func (t *Tracer) Close() { t.Routes.Close() }

// Rooted has the whole path of each object.
func (t *Tracer) Rooted() *route.Forest { return t.rooted }

// RetainedByLeaks is the objects that are alive only through a mistake that is certain.
func (t *Tracer) RetainedByLeaks() hs.Set { return t.retainedByLeaks }

// RetainedBySuspected is the objects that are alive only through a pile that may be meant.
func (t *Tracer) RetainedBySuspected() hs.Set { return t.retainedBySuspected }

// Needed is the objects that are known to be in use.
func (t *Tracer) Needed() hs.Set { return t.lives.Needed }

// Knowledge is what the rules and the runtime tell of the heap.
func (t *Tracer) Knowledge() *knowledge.Heap { return t.known }

// Title is what the program calls o: the name that it has given it, or else that of its class.
func (t *Tracer) Title(o hs.ObjectID) string {
	if name, isNamed := t.known.NameOf(o, t.authors); isNamed {
		return name.Text
	}
	return t.Reader.BareTitle(o)
}

// IsOwnClass reports whether a class is the program's.
func (t *Tracer) IsOwnClass(class hs.ClassID) bool { return t.authors.OfClass(class) == author.Own }

// AuthorOf is the author of o's class or, if it is a closure or a suspended call, of its function.
func (t *Tracer) AuthorOf(o hs.ObjectID) author.Author {
	if code, ok := t.CodeOf(o); ok {
		return t.authors.OfLibrary(code.Library)
	}
	return t.authors.OfObject(o)
}

// AuthorOfClass is the author of o's class, whatever o is.
func (t *Tracer) AuthorOfClass(o hs.ObjectID) author.Author { return t.authors.OfObject(o) }

// IsPlumbing reports whether o only passes a hold on.
func (t *Tracer) IsPlumbing(o hs.ObjectID) bool {
	return t.known.Plumbing(t.g.ClassID(o)) != cause.NoPlumbing
}

// IsAnonymous reports whether o is plumbing whose fields the program has named, as those of a record.
func (t *Tracer) IsAnonymous(o hs.ObjectID) bool {
	return t.known.Plumbing(t.g.ClassID(o)) == cause.Anonymous
}

// LeadingTo is the objects on the paths to the leaking ones, and to the surplus of the
// suspected piles that isCertain, if it is not nil, selects. If they multiply, that is
// an effect of a mistake and not one of their own.
func (t *Tracer) LeadingTo(isCertain func(*Mistake) bool) hs.Set {
	leading := t.g.NewSet()
	climb := func(h route.Hop) {
		for o := h.Holder; o != hs.None && !leading.Has(o); o = t.anchored.Parent(o) {
			leading.Add(o)
		}
	}
	for _, h := range t.leakingRefs {
		climb(h)
	}
	for _, h := range t.suspectedRefs {
		if m := t.MistakeOf(h.Target); isCertain != nil && m != nil && isCertain(m) {
			climb(h)
		}
	}
	return leading
}

// Upkeep is what the runtime looks after by itself, with all that hangs from its records.
func (t *Tracer) Upkeep() hs.Set {
	all := t.upkeep.Room.Clone()
	for pending := slices.Collect(t.upkeep.Records.All()); len(pending) > 0 && !t.cancel.Requested(); {
		o := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		all.Add(o)
		for child := range t.anchored.Children(o) {
			if !t.upkeep.Records.Has(child) {
				pending = append(pending, child)
			}
		}
	}
	return all
}
