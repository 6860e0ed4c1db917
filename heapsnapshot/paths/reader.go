// Package paths explains why objects are alive, in steps that read like the
// program's source. It has the wording, and asks the internal packages route
// and holds for the searching.
package paths

import (
	"iter"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Reader puts objects and references into words. All heap text that reaches a
// result passes through it.
type Reader struct {
	Graph *hs.Graph
	// Raw shows every reference as the file has it, and folds nothing.
	Raw bool
	// Redact leaves out the contents of strings and the keys of maps.
	Redact bool
	// Packages names the program's own packages, with commas between them. If it is
	// empty, the runtime guesses.
	Packages string
}

// IsPart is Runtime.IsPart, unless the reader is raw.
func (r Reader) IsPart(owner, o hs.ObjectID) bool {
	return !r.Raw && r.Graph.Runtime().IsPart(owner, o)
}

// Link is Runtime.Link, unless the reader is raw.
func (r Reader) Link(owner, holder hs.ObjectID, slot int) hs.Link {
	// A Link is large, and routes read one for each object, so the usual case copies it least.
	if !r.Raw && !r.Redact {
		return r.Graph.Runtime().Link(owner, holder, slot)
	}
	return r.redacted(r.link(owner, holder, slot), holder, slot)
}

// hiddenName stands for the name of a reference that may be data.
const hiddenName = "…"

// redacted takes a name or an index that may be data out of a link. A field stays a field, so
// that the search for a leak's culprit ends where it would with the name.
func (r Reader) redacted(link hs.Link, holder hs.ObjectID, slot int) hs.Link {
	switch {
	case !r.Redact || !r.Graph.NameMayBeData(holder, slot):
	case link.Kind == hs.LinkElement:
		return hs.Link{Kind: hs.LinkValue}
	case link.Kind != hs.LinkPart && link.Name != "":
		link.Name = hiddenName
	}
	return link
}

// Unredacted reads the same heap with nothing left out. It is for what must come out the
// same with and without Redact, such as a signature, and never for what is shown.
func (r Reader) Unredacted() Reader {
	r.Graph = r.Graph.Unredacted()
	r.Redact = false
	return r
}

func (r Reader) link(owner, holder hs.ObjectID, slot int) hs.Link {
	if !r.Raw {
		return r.Graph.Runtime().Link(owner, holder, slot)
	}
	if name := r.Graph.FieldName(holder, slot); name != "" {
		return hs.Link{Kind: hs.LinkField, Name: name}
	}
	return hs.Link{Kind: hs.LinkInternal, Index: slot}
}

// Members is Graph.Members, unless the reader is raw.
func (r Reader) Members(o hs.ObjectID) iter.Seq[hs.Member] {
	if !r.Raw && !r.Redact {
		return r.Graph.Members(o)
	}
	if !r.Raw {
		return func(yield func(hs.Member) bool) {
			for m := range r.Graph.Members(o) {
				m.Link = r.redacted(m.Link, m.Holder, m.Slot)
				if !yield(m) {
					return
				}
			}
		}
	}
	return func(yield func(hs.Member) bool) {
		for slot, ref := range r.Graph.Refs(o) {
			if !yield(hs.Member{Link: r.Link(o, o, slot), Holder: o, Slot: slot, Ref: ref}) {
				return
			}
		}
	}
}

// Slots is Graph.Slots, unless the reader is raw. A kind is that before redaction.
func (r Reader) Slots(o hs.ObjectID) iter.Seq[hs.Slot] {
	if !r.Raw {
		return r.Graph.Slots(o)
	}
	return func(yield func(hs.Slot) bool) {
		for m := range r.Members(o) {
			if !yield(hs.Slot{Kind: m.Kind, Holder: m.Holder, Slot: m.Slot, Ref: m.Ref}) {
				return
			}
		}
	}
}

// Title is o's type as the source spells it, or its class if the reader is raw.
func (r Reader) Title(o hs.ObjectID) string {
	if r.Raw {
		return r.Graph.Class(o).Name
	}
	return r.Graph.TypeOf(o)
}

// BareTitle is Title without type arguments.
func (r Reader) BareTitle(o hs.ObjectID) string {
	title := r.Graph.Class(o).Name
	if !r.Raw {
		title = r.Graph.Runtime().Title(o)
	}
	if i := strings.IndexByte(title, '<'); i > 0 && strings.HasSuffix(title, ">") {
		return title[:i]
	}
	return title
}
