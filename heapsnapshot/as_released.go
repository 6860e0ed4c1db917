package heapsnapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
)

// AsReleased is the same heap as the first two releases read it, since their signatures are digests of
// its paths. It is AsCompiled and has no Ownership, so a path starts at whichever root is nearest.
// It is never redacted, and is Unredacted itself if the runtime has no Ownership anyway.
func (g *Graph) AsReleased() *Graph {
	return releasedIndex.Must(g.Unredacted())
}

var releasedIndex = NewIndex(func(_ context.Context, g *Graph) (*Graph, error) {
	if g.capabilities.Ownership == nil {
		return g, nil
	}
	g = cmp.Or(g.compiled, g)
	released := g.twin()
	if g.capabilities.Misreading != nil {
		released.misread(g.capabilities.Misreading())
	}
	released.capabilities.Ownership = nil
	if len(g.onceStrong) > 0 {
		released.strengthen(g.onceStrong)
	}
	return released, nil
})

// Misreading is the objects that the releases gave a wrong class.
type Misreading struct {
	Classes map[ObjectID]ClassID
	// Runtime makes the runtime of a graph in which they have that.
	Runtime func(released *Graph) Runtime
}

// misread gives some objects of a twin their former classes.
func (g *Graph) misread(m Misreading) {
	if len(m.Classes) == 0 {
		return
	}
	g.class = narrowColumn{narrow: slices.Clone(g.class.narrow), wide: maps.Clone(g.class.wide)}
	for o, class := range m.Classes {
		g.class.set(o, int64(class))
	}
	g.setRuntime(m.Runtime(g))
}

// NoteOnceStrong is for the two references to an ephemeron's value if the releases failed to pair them.
func (b *Builder) NoteOnceStrong(holder ObjectID, slot int) {
	b.g.onceStrong = append(b.g.onceStrong, b.g.FirstRef(holder)+slot)
}

// strengthen makes some references of a twin strong. It then has indexes of its own.
func (g *Graph) strengthen(places []int) {
	places = slices.Sorted(slices.Values(places))
	g.sharedWith = nil
	g.refs = slices.Clone(g.refs)
	for _, place := range places {
		g.refs[place] = StrongRef(g.refs[place].Target())
	}
	g.ephemerons = slices.DeleteFunc(slices.Clone(g.ephemerons), func(e Ephemeron) bool { return g.Refs(e.Holder)[e.Slot].IsStrong() })
	g.runtime = strengthenedRuntime{g.runtime, g, places}
}

// strengthenedRuntime reads those references by their names in the file.
type strengthenedRuntime struct {
	Runtime
	g *Graph
	// places is sorted.
	places []int
}

func (r strengthenedRuntime) Link(owner, holder ObjectID, slot int) Link {
	if _, found := slices.BinarySearch(r.places, r.g.FirstRef(holder)+slot); found {
		return Link{Kind: LinkInternal, Name: r.g.fields[r.g.FieldID(holder, slot)].Name}
	}
	return r.Runtime.Link(owner, holder, slot)
}
