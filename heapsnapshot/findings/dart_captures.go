package findings

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// unusedCaptures finds large variables that live only in a scope, although no
// live closure uses them. The closures of one block share one scope, so a
// small callback keeps whatever a short-lived sibling captured.
func (d dartDetectors) unusedCaptures(h *Heap) error {
	if d.lacksIntegers(h) {
		return nil
	}
	g := d.Graph
	scopes := d.Graph.NewSet()
	large := d.Graph.NewSet()
	heavy, err := g.Select(h.Ctx, d.withRole(h, hs.DartScope), func(scope hs.ObjectID) bool { return h.Tree.Retained(scope) >= leastSlack })
	if err != nil {
		return err
	}
	for scope := range heavy.All() {
		for value := range h.Tree.Children(scope) {
			if !d.Is(value, hs.DartScope) && h.Tree.Retained(value) >= leastSlack {
				scopes.Add(scope)
				large.Add(value)
			}
		}
	}
	if large.First() == hs.None {
		return nil
	}
	holder := map[hs.ObjectID]hs.ObjectID{}
	// All closures of one function use the same variables of a scope.
	type use struct{ function, scope hs.ObjectID }
	var seen bulk.Grouping[use, struct{}]
	for closure := range d.withRole(h, hs.DartClosure).All() {
		var this use
		if !d.leadsTo(d.Layout.OuterScope(closure), func(scope hs.ObjectID) bool {
			this.scope = scope
			return scopes.Has(scope)
		}) {
			continue
		}
		this.function = d.FunctionOf(closure)
		if _, isNew := seen.At(this); !isNew {
			continue
		}
		for m := range g.Members(closure) {
			if value := m.Ref.Target(); m.Kind == hs.LinkCaptured && !m.Idle {
				large.Remove(value)
			} else if m.Idle && large.Has(value) {
				holder[value] = closure
			}
		}
	}
	// A function that is still running, or suspended, may yet use any of its variables.
	running, err := reach.Follow(h.Ctx, g, d.withRole(h, hs.DartSuspendedCall), nil)
	if err != nil {
		return err
	}
	for scope := range running.Union(reach.Roots(g, hs.LinkLocal)).All() {
		d.leadsTo(scope, func(inUse hs.ObjectID) bool {
			scopes.Remove(inUse)
			return false
		})
	}
	for _, c := range h.Clusters(large.All(), func(value hs.ObjectID) int64 {
		if holder[value] == hs.None || !scopes.Has(h.Tree.Dominator(value)) {
			return 0
		}
		return h.Tree.Retained(value)
	}) {
		closure := holder[c.Largest]
		variable := "a variable that"
		if name := d.Layout.IdleName(h.Ctx, closure, c.Largest); name != "" {
			variable = "the variable " + name + ", which"
		}
		h.Report(c, fmt.Sprintf("A %s holds %s it does not use: %s%s", g.Runtime().Title(closure), variable, h.Brief(c.Largest), andOthers(c)),
			"Closures of one scope share their variables. Make this one in a function of its own, or set the variable to null when done.")
	}
	return nil
}

// leadsTo reports whether a scope or one of its parents passes found.
func (d dartDetectors) leadsTo(scope hs.ObjectID, found func(hs.ObjectID) bool) bool {
	for depth := 0; d.Is(scope, hs.DartScope) && depth <= dartmodel.DeepestNesting; depth++ {
		if found(scope) {
			return true
		}
		scope = d.Layout.OuterScope(scope)
	}
	return false
}
