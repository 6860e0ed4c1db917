package values

import (
	"context"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// How many objects Names looks at. Closures, and all objects in JavaScript, differ
// within their class, so one of each would not do.
const (
	namedPerClass = 200
	namedMembers  = 2000
)

// Names lists what could follow some steps from the objects of a set: the fields
// and captured variables of what they lead to. It looks at only so many of each class.
func Names(ctx context.Context, g *hs.Graph, set hs.Set, steps []Step) ([]string, error) {
	r, err := NewReader(ctx, g, Term{})
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		r.steps = append(r.steps, r.bind(step))
	}
	names := map[string]bool{}
	seen := make([]int, len(g.Classes()))
	cancel := parallel.NewCancelCheck(ctx)
	for o := range set.All() {
		if cancel.Requested() {
			break
		}
		reached := r.Read(o).Object
		if reached == hs.None || seen[g.ClassID(reached)] == namedPerClass {
			continue
		}
		seen[g.ClassID(reached)]++
		r.addNames(names, reached)
	}
	return slices.Sorted(maps.Keys(names)), cancel.Err()
}

func (r *Reader) addNames(names map[string]bool, o hs.ObjectID) {
	if r.g.Class(o).Origin == hs.OriginMetadata {
		return
	}
	for _, name := range r.source.OmittedNames(o) {
		names[name] = true
	}
	members := 0
	for m := range r.g.Members(o) {
		if isNamed(m.Link) {
			names[m.Name] = true
		}
		members++
		if members == namedMembers {
			return
		}
	}
}
