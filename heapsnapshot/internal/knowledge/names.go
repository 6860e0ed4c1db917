package knowledge

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// Name is what the program's source calls an object of a package, and Library where.
type Name struct{ Text, Library string }

// NameOf names an object whose lifecycle says what it goes by, as a provider goes by the variable that has it.
func (h *Heap) NameOf(o hs.ObjectID, authors *author.Table) (_ Name, found bool) {
	for _, namesake := range h.rules.GoesBy(o) {
		class := h.g.Class(namesake)
		code, isCode := h.Code(namesake)
		switch static, isStatic := h.statics()[namesake]; {
		case isStatic && authors.OfLibrary(static.Library) == author.Own:
			return static, true
		case isCode && authors.OfLibrary(code.Library) == author.Own:
			return Name{strings.TrimSuffix(code.Declarer(), "()"), code.Library}, true
		case authors.OfObject(namesake) == author.Own:
			return Name{class.Name, class.Library}, true
		}
	}
	return Name{}, false
}

func (h *Heap) findStatics() map[hs.ObjectID]Name {
	statics := map[hs.ObjectID]Name{}
	for m := range h.g.Members(hs.Root) {
		if _, isTaken := statics[m.Ref.Target()]; m.Kind == hs.LinkStatic && m.App && m.Name != "" && !isTaken {
			statics[m.Ref.Target()] = Name{strings.TrimPrefix(m.Scope+"."+m.Name, "."), h.RootLibrary(m.Holder, m.Slot)}
		}
	}
	return statics
}

func (h *Heap) titleOf(o hs.ObjectID, authors *author.Table) string {
	if name, found := h.NameOf(o, authors); found {
		return name.Text
	}
	return h.g.Runtime().Title(o)
}
