package views

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
)

// adoptedIndex is the objects of the SDK's classes that count as the program's: those that
// its statics and locals point at, and the nodes of its DOM.
var adoptedIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (hs.Set, error) {
	held := g.NewSet()
	for m := range g.Members(hs.Root) {
		// A frame of the SDK that the program has called works for it, as an encoder with its buffer does.
		isPrograms := m.Kind == hs.LinkStatic && m.App || m.Kind == hs.LinkLocal && (m.App || m.Scope != "")
		if !isPrograms || !m.Ref.IsStrong() || m.Ref.Target() == hs.None {
			continue
		}
		if class := g.Class(m.Ref.Target()); class.Origin == hs.OriginSDK && class.Kind != hs.KindScalar {
			held.Add(m.Ref.Target())
		}
	}
	program, err := programIndex.Of(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	if builtIns := g.Capabilities().BuiltIns; builtIns != nil {
		_, own := builtIns()
		for o := range own.All() {
			if _, isFunction := g.Runtime().Program().Code(o); !isFunction && g.Class(o).Origin == hs.OriginSDK {
				held.Add(o)
			}
		}
	}
	return held.Intersect(program), nil
})

// adoptedByOwnCode is what adoptedIndex is to Options.Mine: the objects of other people's classes that
// the statics and locals of the user's own libraries point at.
func (v *view) adoptedByOwnCode() hs.Set {
	g := v.Graph
	held := g.NewSet()
	for m := range g.Members(hs.Root) {
		o := m.Ref.Target()
		if m.Kind != hs.LinkStatic && m.Kind != hs.LinkLocal || !m.Ref.IsStrong() || v.isValue(o) || g.Class(o).Origin >= hs.OriginRuntime {
			continue
		}
		library := g.Runtime().Program().RootLibrary(m.Holder, m.Slot)
		isOwn := library == "" && m.App || library != "" && v.authors.OfLibrary(library) == author.Own
		if isOwn && v.authors.OfClass(g.ClassID(o)) != author.Own {
			held.Add(o)
		}
	}
	return held
}

// hiding is how many of a class's objects a view hides.
type hiding uint8

const (
	hidesNone hiding = iota
	hidesAll
	hidesUnlessAdopted
)

func (v *view) hidingByClass() []hiding {
	byClass := make([]hiding, len(v.Graph.Classes()))
	for id, class := range v.Graph.Classes() {
		if v.Mine && v.authors.OfClass(hs.ClassID(id)) != author.Own || !v.Mine && class.Origin != hs.OriginApp {
			byClass[id] = hidesAll
		}
	}
	for o := range v.adopted.All() {
		if class := v.Graph.ClassID(o); byClass[class] == hidesAll {
			byClass[class] = hidesUnlessAdopted
		}
	}
	return byClass
}

func (v *view) hides(o hs.ObjectID) bool {
	if v.hiding == nil {
		return false
	}
	hiding := v.hiding[v.Graph.ClassID(o)]
	return hiding == hidesAll || hiding == hidesUnlessAdopted && !v.adopted.Has(o)
}

func (v *view) hidesClass(class hs.ClassID) bool {
	return v.hiding != nil && v.hiding[class] != hidesNone
}
