package compare

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// pathSide is one side of a difference by path, totalled by place.
type pathSide struct {
	routes *route.Placed
	// runtime is the live objects that only the runtime holds.
	runtime hs.Set
	// retained has, in Bytes, what the objects at each place retain together.
	all, unpaired, retained route.Totals[route.PlaceID]
}

func (d *differ) byPath() (Level, error) {
	places := route.NewPlaces(d.sameRun)
	var sides [2]pathSide
	for i, r := range d.readers {
		preferred, err := route.Preferred(d.ctx, r.Graph)
		if err != nil {
			return Level{}, err
		}
		sides[i].routes = places.Add(route.NewExact(preferred, r))
		if !d.KeepObjects {
			defer sides[i].routes.Close()
		}
		if err := sides[i].count(d.ctx, d.all[i], d.unpaired[i]); err != nil {
			return Level{}, err
		}
	}
	before, after := &sides[0], &sides[1]
	if d.By == ByTree {
		before.addBytesBelow(places)
		after.addBytesBelow(places)
	}
	rows := make([]*Row, len(places.All))
	for id := route.RuntimePlace; int(id) < len(rows); id++ {
		rows[id] = d.rowOf(places, id, sides[1].routes)
		rows[id].Change = d.change(
			[2]hs.Total{before.all.At(id), after.all.At(id)},
			[2]hs.Total{before.unpaired.At(id), after.unpaired.At(id)},
			after.retained.At(id).Bytes-before.retained.At(id).Bytes,
		)
		if d.KeepObjects {
			rows[id].objects = func(ctx context.Context, side int) (hs.Set, error) {
				return sides[side].objectsAt(ctx, id, d.all[side])
			}
		}
	}
	if d.By == ByPath {
		return d.level(rows[route.RuntimePlace:], d.Rows), nil
	}
	return d.nest(places, rows), nil
}

// count leaves out the objects without bytes, such as small integers. Parts add
// their bytes to their wholes, but are not counted.
func (s *pathSide) count(ctx context.Context, all, unpaired hs.Set) error {
	g := s.routes.Forest().Graph()
	live, err := reach.Live(ctx, g)
	if err != nil {
		return err
	}
	program, err := reach.Program(ctx, g)
	if err != nil {
		return err
	}
	s.runtime = live.Minus(program)
	cancel := parallel.NewCancelCheck(ctx)
	for o := range all.All() {
		if cancel.Requested() {
			return cancel.Err()
		}
		total := hs.Total{Count: 1, Bytes: g.Bytes(o)}
		if total.Bytes == 0 {
			continue
		}
		id, isPart := s.placeOf(o)
		if isPart {
			total.Count = 0
		}
		s.all.Add(id, total)
		if unpaired.Has(o) {
			s.unpaired.Add(id, total)
		}
	}
	return s.countRetained(ctx, g, all)
}

func (s *pathSide) countRetained(ctx context.Context, g *hs.Graph, all hs.Set) error {
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return err
	}
	// coveredUntil is, by place, the end of the last span that was added to it.
	coveredUntil := make([]int, len(s.all))
	cancel := parallel.NewCancelCheck(ctx)
	walk := domwalk.Below(tree, hs.Root, struct{}{}, cancel)
	for walk.Next() {
		if walk.Bytes() == 0 || !all.Has(walk.Object()) {
			continue
		}
		from, to := walk.Span()
		if id, isPart := s.placeOf(walk.Object()); !isPart && from >= coveredUntil[id] {
			s.retained.Add(id, hs.Total{Bytes: walk.Retained()})
			coveredUntil[id] = to
		}
	}
	return cancel.Err()
}

// objectsAt is those of all that count counted at a place, and their parts.
func (s *pathSide) objectsAt(ctx context.Context, id route.PlaceID, all hs.Set) (hs.Set, error) {
	g := s.routes.Forest().Graph()
	found := g.NewSet()
	cancel := parallel.NewCancelCheck(ctx)
	for o := range all.All() {
		if cancel.Requested() {
			break
		}
		if place, _ := s.placeOf(o); place == id && g.Bytes(o) > 0 {
			found.Add(o)
		}
	}
	return found, cancel.Err()
}

func (s *pathSide) placeOf(o hs.ObjectID) (id route.PlaceID, isPart bool) {
	if s.runtime.Has(o) {
		return route.RuntimePlace, false
	}
	return s.routes.PlaceOf(o)
}

// addBytesBelow adds up only the bytes down a tree: a count of mixed objects says little.
func (s *pathSide) addBytesBelow(places *route.Places) {
	for id := route.PlaceID(len(places.All) - 1); id > route.RootlessPlace; id-- {
		s.all.Add(places.All[id].Parent, hs.Total{Bytes: s.all.At(id).Bytes})
	}
}

func (d *differ) rowOf(places *route.Places, id route.PlaceID, after *route.Placed) *Row {
	switch id {
	case route.RuntimePlace:
		return &Row{Title: views.RuntimeHeading}
	case route.RootlessPlace:
		return &Row{Title: "garbage"}
	}
	place, r := places.All[id], d.readers[0]
	if place.Routes == after {
		r = d.readers[1]
	}
	return &Row{Key: census.ByClass.KeyOf(r.Graph.Class(place.Example)), describe: func(row *Row) {
		row.Title = r.BareTitle(place.Example)
		row.Steps = d.spellPlace(r, places, id)
		row.Path = row.Steps.String()
		if place.Routes == after {
			row.Example = &views.Node{Object: place.Example, ID: r.Graph.PublicID(place.Example)}
		}
	}}
}

// spellPlace is the whole path of a place or, in a tree, its last step.
func (d *differ) spellPlace(r paths.Reader, places *route.Places, id route.PlaceID) paths.Path {
	routes, example := places.All[id].Routes, places.All[id].Example
	label := func(owner hs.ObjectID, link hs.Link, id route.PlaceID) string {
		if places.All[id].CallersDiffer {
			link.Scope = ""
		}
		return r.Label(owner, link, true)
	}
	if above := routes.Above(example); d.By == ByTree && above != hs.None {
		return paths.Path{{Text: label(above, routes.LinkTo(example), id)}}
	}
	path := r.PathTo(routes.Forest(), example, true)
	if root := path[0].Source(); root.Link.Kind == hs.LinkLocal {
		first, _ := routes.PlaceOf(root.Target)
		path[0].Text = label(root.Owner, root.Link, first)
	}
	authors := author.Of(r.Graph, r.Packages)
	for i, step := range path {
		path[i].Mine = step.Mine || authors.OfObject(step.Source().Owner) == author.Own
	}
	return path
}

// nest puts the row of each place below that of its parent, and returns the top level.
func (d *differ) nest(places *route.Places, rows []*Row) Level {
	below := make([][]*Row, len(rows))
	depth := make([]int, len(rows))
	for id := route.RuntimePlace; int(id) < len(rows); id++ {
		parent := places.All[id].Parent
		below[parent] = append(below[parent], rows[id])
		depth[id] = depth[parent] + 1
	}
	for id := route.PlaceID(len(rows) - 1); id > route.RootPlace; id-- {
		if limit := d.depth(); depth[id] < limit {
			rows[id].Level = d.level(below[id], d.Rows)
		} else if depth[id] == limit {
			rows[id].Level = d.level(below[id], 0)
		}
	}
	return d.level(below[route.RootPlace], d.Rows)
}

func (d *differ) depth() int {
	if d.Depth < 0 {
		return views.MaxDepth
	}
	return min(d.Depth, views.MaxDepth)
}
