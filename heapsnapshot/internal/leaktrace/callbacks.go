package leaktrace

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// CodeOf describes a closure or a suspended call. A public method that a class of the
// program inherits counts as that class's, since it is the program that has passed it on.
func (t *Tracer) CodeOf(o hs.ObjectID) (hs.Code, bool) {
	code, ok := t.known.Code(o)
	if !ok || !code.IsMethod || strings.HasPrefix(code.Member, "_") || t.authors.OfLibrary(code.Library) == author.Own {
		return code, ok
	}
	if receiver := t.captured(o); t.authors.OfObject(receiver) == author.Own {
		return code.InheritedBy(t.Reader.BareTitle(receiver), t.g.Class(receiver).Library), true
	}
	return code, true
}

// captured is the first variable of a closure, which for a tear-off is its receiver, or None.
func (t *Tracer) captured(closure hs.ObjectID) hs.ObjectID {
	for m := range t.g.Members(closure) {
		if m.Kind == hs.LinkCaptured || m.Kind == hs.LinkSuspended {
			return m.Ref.Target()
		}
	}
	return hs.None
}

// IsCallback reports whether o is a closure or a suspended call of the program or a dependency.
func (t *Tracer) IsCallback(o hs.ObjectID) bool {
	code, ok := t.CodeOf(o)
	return ok && t.authors.OfLibrary(code.Library) >= author.Dependency
}

// CallbackOf is the nearest callback behind some plumbing, or the zero Code. A package's
// entry for an object of the program goes by the class of that, as if it were its callback.
func (t *Tracer) CallbackOf(o hs.ObjectID) hs.Code {
	// No later callback can beat such a one, and a query asks this of thousands of objects.
	found := t.lookUntil(o, func(callback hs.ObjectID) bool {
		return t.AuthorOf(callback) == author.Own && t.captured(callback) != hs.None
	})
	isOwnCallback := t.AuthorOf(found.callback) == author.Own
	switch {
	case !isOwnCallback && t.wraps(o, found.kept):
		return hs.Code{Class: t.nameOf(found.kept), Title: t.nameOf(found.kept)}
	case !isOwnCallback && !t.IsPlumbing(o):
		return hs.Code{}
	}
	code, _ := t.callbackCode(found.callback)
	return code
}

// wraps reports whether o is a package's entry for an object of the program.
func (t *Tracer) wraps(o, kept hs.ObjectID) bool {
	return t.authors.OfObject(o) == author.Dependency && t.authors.OfObject(kept) == author.Own && t.HangsFrom(kept, o)
}

// IsWrapper reports whether a traced object is only a package's entry for the one that is kept.
func (t *Tracer) IsWrapper(tr *Trace) bool { return tr.Callback == nil && t.wraps(tr.Object, tr.Kept) }

// WhenToUndo is where a rule says that the trace's callback is to be undone, or "".
func (t *Tracer) WhenToUndo(tr *Trace) string { return t.known.WhenToUndo(tr.Closure) }

// bestCallback is the first of those closest to the user, or None. One that has captured
// nothing cannot be what keeps anything, and is the last choice.
func (t *Tracer) bestCallback(callbacks []hs.ObjectID) hs.ObjectID {
	holding := slices.DeleteFunc(slices.Clone(callbacks), func(o hs.ObjectID) bool { return t.captured(o) == hs.None })
	if best := t.mostOwn(holding); t.AuthorOf(best) == author.Own {
		return best
	}
	return t.mostOwn(callbacks)
}

// chooseCallback prefers a function between the culprit and the traced object to one behind it.
func (t *Tracer) chooseCallback(tr *Trace, behind hs.ObjectID) {
	var candidates []hs.ObjectID
	for _, s := range tr.FromCulprit() {
		if t.IsCallback(s.Target) {
			candidates = append(candidates, s.Target)
		}
	}
	if behind != hs.None {
		candidates = append(candidates, behind)
	}
	best := t.mostOwn(candidates)
	if code, ok := t.callbackCode(best); ok {
		tr.Callback = &code
		tr.Closure = best
	}
}
