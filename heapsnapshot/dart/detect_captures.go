package dart

import (
	"context"
	"fmt"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// unusedCaptures finds large variables that live only in a context, although no
// live closure uses them. The closures of one scope share one context, so a
// small callback keeps whatever a short-lived sibling captured.
func (r *runtime) unusedCaptures(h *findings.Heap) error {
	if r.lacksIntegers(h) {
		return nil
	}
	g := r.g
	contexts := r.g.NewSet()
	large := r.g.NewSet()
	for context := range r.withRole(h, roleContext).All() {
		for value := range h.Tree.Children(context) {
			if r.role(value) != roleContext && h.Tree.Retained(value) >= leastSlack {
				contexts.Add(context)
				large.Add(value)
			}
		}
	}
	if large.First() == hs.None {
		return nil
	}
	holder := map[hs.ObjectID]hs.ObjectID{}
	// All closures of one function use the same variables of a context.
	type use struct{ function, context hs.ObjectID }
	seen := map[use]bool{}
	for closure := range r.withRole(h, roleClosure).All() {
		var this use
		if !r.leadsTo(r.store(closure), func(context hs.ObjectID) bool {
			this.context = context
			return contexts.Has(context)
		}) {
			continue
		}
		this.function = g.Follow(closure, "function_")
		if seen[this] {
			continue
		}
		seen[this] = true
		for m := range g.Members(closure) {
			if value := m.Ref.Target(); m.Kind == hs.LinkCaptured && !m.Idle {
				large.Remove(value)
			} else if m.Idle && large.Has(value) {
				holder[value] = closure
			}
		}
	}
	// A function that is still running, or suspended, may yet use any of its variables.
	running, err := reach.Follow(h.Ctx, g, r.withRole(h, roleSuspendState), nil)
	if err != nil {
		return err
	}
	for context := range running.Union(reach.Roots(g, hs.LinkLocal)).All() {
		r.leadsTo(context, func(inUse hs.ObjectID) bool {
			contexts.Remove(inUse)
			return false
		})
	}
	for _, c := range h.Clusters(large.All(), func(value hs.ObjectID) int64 {
		if holder[value] == hs.None || !contexts.Has(h.Tree.Dominator(value)) {
			return 0
		}
		return h.Tree.Retained(value)
	}) {
		closure := holder[c.Worst]
		variable := "a variable that"
		if name := r.idleName(h.Ctx, closure, c.Worst); name != "" {
			variable = "the variable " + name + ", which"
		}
		h.Report(c, fmt.Sprintf("A %s holds %s it does not use: %s%s", r.closureTitle(closure), variable, h.Brief(c.Worst), c.Others()),
			"Closures of one scope share their variables. Make this one in a function of its own, or set the variable to null when done.")
	}
	return nil
}

// leadsTo reports whether a context or one of its parents passes found.
func (r *runtime) leadsTo(context hs.ObjectID, found func(hs.ObjectID) bool) bool {
	for depth := 0; r.role(context) == roleContext && depth <= maxNesting; depth++ {
		if found(context) {
			return true
		}
		context = r.g.Target(context, 0)
	}
	return false
}

// idleName names the variable through which a closure holds a value that it does not use.
// Only another closure of the same function has that name, and counts its levels from
// a context of its own. So it is known only if no two variables have that slot.
func (r *runtime) idleName(ctx context.Context, closure, value hs.ObjectID) string {
	g := r.g
	index := -1
	for m := range g.Members(closure) {
		if m.Idle && m.Ref.Target() == value {
			index = m.Slot - 1
		}
	}
	function := g.Follow(closure, "function_")
	outermost := r.outermostFunction(function)
	names := map[string]bool{}
	functions, _ := g.SelectClasses(ctx, g.Everything(), func(c *hs.Class) bool { return c == g.Class(function) })
	for other := range functions.All() {
		if r.outermostFunction(other) == outermost {
			for _, name := range r.namesInSlot(other, index) {
				names[name] = true
			}
		}
	}
	for _, used := range r.namesInSlot(function, index) {
		delete(names, used)
	}
	if len(names) != 1 {
		return ""
	}
	return slices.Collect(maps.Keys(names))[0]
}

// namesInSlot lists the variables that a closure's function uses in one slot of any of its contexts.
func (r *runtime) namesInSlot(function hs.ObjectID, index int) (names []string) {
	g := r.g
	scope := r.functionScope(function)
	shape, known := r.shapeOf(scope)
	for first := 0; known && first < len(g.Refs(scope)); first += shape.size {
		if slot, ok := r.integer(g.Target(scope, first+shape.slot)); ok && slot == int64(index) {
			names = append(names, g.Value(g.Target(scope, first+scopeName)).Text)
		}
	}
	return names
}
