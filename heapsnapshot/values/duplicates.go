package values

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/equal"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Waste is copies, and what sharing one object of each group would free.
type Waste struct {
	// Copies is the objects that equal an earlier one. Of those, OnPrefix may differ in
	// the end of a long string, and OnMissing in what the file lacks. One can be both.
	Copies    int64 `json:"copies"`
	OnPrefix  int64 `json:"copies_prefix_only"`
	OnMissing int64 `json:"copies_contents_missing"`
	// WastedBytes is what the copies retain. SureBytes leaves out those that may differ.
	WastedBytes int64 `json:"wasted_bytes"`
	SureBytes   int64 `json:"sure_bytes"`
}

// Duplicate is the objects of one class.
type Duplicate struct {
	Class   string `json:"class"`
	Library string `json:"library"`
	hs.Total
	Distinct int64 `json:"distinct"`
	Waste
	// Example is the public id of a copy.
	Example uint32 `json:"example"`
}

// Duplicates is a census of the equal objects of a set.
type Duplicates struct {
	// Rows has the classes with copies, the most wasteful first. One's bytes can be in
	// another's too, but count once in Waste.
	Rows []Duplicate `json:"rows"`
	Waste
}

// FindDuplicates groups a set's objects that are equal field by field, to any depth.
// The storage of a collection or a closure counts for its owner, if that is in the set.
func FindDuplicates(ctx context.Context, g *hs.Graph, set hs.Set) (*Duplicates, error) {
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return nil, err
	}
	cancel := parallel.NewCancelCheck(ctx)
	owners := withoutParts(g, set, cancel)
	groups, err := equal.Find(ctx, g, owners, g.Everything())
	if err != nil {
		return nil, err
	}
	defer groups.Close()
	doubts, err := groups.Doubts()
	if err != nil {
		return nil, err
	}
	c := newCopyCounter(g, tree, groups, doubts)
	// In the order of the tree, no object comes before one that retains it. So the one
	// that is kept of a group is never held by a copy of itself.
	for position, end := tree.Span(hs.Root); position < end && !cancel.Requested(); position++ {
		if o, _ := tree.At(position); owners.Has(o) {
			owners.Remove(o)
			c.count(o)
		}
	}
	for garbage := range owners.All() {
		c.count(garbage)
	}
	return c.result(), ctx.Err()
}

func withoutParts(g *hs.Graph, set hs.Set, cancel *parallel.CancelCheck) hs.Set {
	parts := g.NewSet()
	var pending []hs.ObjectID
	for owner := range set.All() {
		if cancel.Requested() {
			break
		}
		if !g.FieldsVary() && g.Class(owner).Origin == hs.OriginApp {
			continue // Only the runtime's and the SDK's classes have storage then.
		}
		for pending = append(pending, owner); len(pending) > 0; {
			holder := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for _, ref := range g.Refs(holder) {
				if part := ref.Target(); !parts.Has(part) && g.Class(part).Kind != hs.KindString && g.Runtime().IsPart(owner, part) {
					parts.Add(part)
					pending = append(pending, part)
				}
			}
		}
	}
	return set.Minus(parts)
}

type copyCounter struct {
	g      *hs.Graph
	tree   *dominator.Tree
	groups *equal.Groups
	doubts equal.Doubts
	// rows is by class. Its last entry is for all classes together.
	rows []Duplicate
	// wasted and sure are by row.
	wasted, sure []regions
	// seen has the leaders of the groups that were met. Strings of several classes can
	// be equal, and seenElsewhere is for a class that is not the leader's.
	seen          hs.Set
	seenElsewhere map[classGroup]bool
}

type classGroup struct {
	class  hs.ClassID
	leader hs.ObjectID
}

func newCopyCounter(g *hs.Graph, tree *dominator.Tree, groups *equal.Groups, doubts equal.Doubts) *copyCounter {
	rows := len(g.Classes()) + 1
	return &copyCounter{
		g: g, tree: tree, groups: groups, doubts: doubts, seen: g.NewSet(), seenElsewhere: map[classGroup]bool{},
		rows: make([]Duplicate, rows), wasted: make([]regions, rows), sure: make([]regions, rows),
	}
}

func (c *copyCounter) isCopy(class hs.ClassID, leader hs.ObjectID) (isCopy bool) {
	if c.g.ClassID(leader) == class {
		isCopy = c.seen.Has(leader)
		c.seen.Add(leader)
		return isCopy
	}
	isCopy = c.seenElsewhere[classGroup{class, leader}]
	c.seenElsewhere[classGroup{class, leader}] = true
	return isCopy
}

func (c *copyCounter) count(o hs.ObjectID) {
	class, leader := c.g.ClassID(o), c.groups.Leader(o)
	isCopy := c.isCopy(class, leader)
	onPrefix, onMissing := c.doubts.Prefix.Has(leader), c.doubts.Missing.Has(leader)
	place := extent{bytes: c.g.Bytes(o)}
	if place.from, place.to = c.tree.Span(o); place.from != 0 {
		place.bytes = c.tree.Bytes(place.from, place.to)
	}
	for _, i := range [...]int{int(class), len(c.rows) - 1} {
		row := &c.rows[i]
		row.Add(c.g.Bytes(o))
		row.WastedBytes += c.wasted[i].enter(place, isCopy)
		row.SureBytes += c.sure[i].enter(place, isCopy && !onPrefix && !onMissing)
		if !isCopy {
			continue
		}
		row.Copies++
		row.Example = c.g.PublicID(o)
		if onPrefix {
			row.OnPrefix++
		}
		if onMissing {
			row.OnMissing++
		}
	}
}

func (c *copyCounter) result() *Duplicates {
	all := &Duplicates{Rows: []Duplicate{}, Waste: c.rows[len(c.rows)-1].Waste}
	for id, class := range c.g.Classes() {
		if row := c.rows[id]; row.Copies > 0 {
			row.Class = class.Name
			row.Library = class.Library
			row.Distinct = row.Count - row.Copies
			all.Rows = append(all.Rows, row)
		}
	}
	slices.SortStableFunc(all.Rows, func(a, b Duplicate) int { return cmp.Compare(b.WastedBytes, a.WastedBytes) })
	return all
}

// extent is an object's span in the dominator tree, and what it retains. Garbage has
// no span, and only its own bytes.
type extent struct {
	from, to int
	bytes    int64
}

// regions has the ends of the nested spans around the current position, which are by
// turns freed and kept, the outermost freed.
type regions []int

// enter takes objects in the order of the tree, and returns how each changes the freed bytes.
func (r *regions) enter(place extent, isFreed bool) int64 {
	for len(*r) > 0 && ((*r)[len(*r)-1] <= place.from || place.from == 0) {
		*r = (*r)[:len(*r)-1]
	}
	if isFreed == (len(*r)%2 == 1) {
		return 0
	}
	*r = append(*r, place.to)
	if isFreed {
		return place.bytes
	}
	return -place.bytes
}
