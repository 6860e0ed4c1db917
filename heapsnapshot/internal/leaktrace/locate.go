package leaktrace

import (
	"cmp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// Focus says which objects the next traces stand for, or nil if that is not known.
// Those traces name a local only if all of them are held through it.
func (t *Tracer) Focus(objects []hs.ObjectID) { t.focus = objects }

// isSoleVariable reports whether a hop reads a variable that has rivals, but all objects in focus lie behind it.
func (t *Tracer) isSoleVariable(h route.Hop) bool {
	if len(t.focus) == 0 || h.IsFromKey() {
		return false
	}
	if link := t.g.Runtime().Link(h.Holder, h.Holder, int(h.Slot)); !t.g.Variable(link).HasRivals {
		return false
	}
	behind := t.g.NewSet(h.Target)
	for _, o := range t.focus {
		for ; !behind.Has(o); o = cmp.Or(t.anchored.Parent(o), t.rooted.Parent(o)) {
			if o == hs.None {
				return false
			}
			behind.Add(o)
		}
	}
	return true
}

// Locate finds a subject in the source. Without one, it finds the trace's callback.
func (tr *Trace) Locate(subject, library string) sites.Location {
	declarations := tr.tracer.g.Declarations()
	// Functions can share a name, or have none.
	if tr.callback != hs.None && (subject == "" || subject == tr.Callback.Function()) {
		return declarations.LocateObject(tr.callback)
	}
	return declarations.LocateName(library, subject)
}

// LocateCulprit finds the field or variable to undo or, if that is not the program's, the
// function that it holds.
func (tr *Trace) LocateCulprit() sites.Location {
	declarations := tr.tracer.g.Declarations()
	var location sites.Location
	if len(tr.steps) > 0 && tr.ID == "" && !tr.isVariableVague {
		culprit := tr.steps[tr.culprit]
		location = declarations.LocateLink(culprit.Owner, culprit.Link)
	}
	if location == "" && tr.callback != hs.None {
		return declarations.LocateObject(tr.callback)
	}
	return location
}
