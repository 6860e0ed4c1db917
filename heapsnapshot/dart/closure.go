package dart

import (
	"cmp"
	"context"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// scopeShape says how a ContextScope lists the variables that its closure uses.
type scopeShape struct {
	// size is the number of references for each variable. The others are places among them.
	size, slot, level int
}

// scopeName is the place of a variable's name, in every shape.
const scopeName = 2

// scopeShapes has the newest first.
var scopeShapes = []scopeShape{{size: 10, slot: 7, level: 8}, {size: 8, slot: 6, level: 7}}

// maxNesting bounds walks up contexts and functions, which a damaged file can make cyclic.
const maxNesting = 64

// awaitedBy starts the phrase for the link from a future to the call that waits for it.
const awaitedBy = "awaited by "

// closureLink reads a reference of a closure or of a context.
func (r *runtime) closureLink(owner, holder hs.ObjectID, slot int) hs.Link {
	target := r.g.Target(holder, slot)
	if r.role(holder) == roleClosure {
		if slot != r.storeSlot(holder) || r.isNull(target) {
			return r.internalLink(holder, slot)
		}
		// A tear-off has its receiver in place of a context.
		return hs.Link{Kind: hs.LinkCaptured, Name: "this", Scope: r.closureTitle(holder)}
	}
	switch {
	case slot == 0 && r.isNull(target):
		return r.internalLink(holder, slot)
	case r.role(target) == roleSuspendState:
		return hs.Link{Kind: hs.LinkPhrase, Name: awaitedBy + cmp.Or(r.suspendedIn(target), "an async function")}
	case r.role(owner) != roleClosure:
		return hs.Link{Kind: hs.LinkCaptured, Index: r.variableAt[place{holder, slot}]}
	}
	link := hs.Link{Kind: hs.LinkCaptured, Scope: r.closureTitle(owner)}
	link.Name, link.Idle = r.variable(owner, holder, slot-1)
	return link
}

// variable names a slot of one of a closure's contexts. idle says that the
// closure is known not to use it.
func (r *runtime) variable(closure, context hs.ObjectID, index int) (name string, idle bool) {
	level, found := r.contextLevel(r.store(closure), context)
	if !found {
		return "", false
	}
	scope := r.contextScope(closure)
	shape, known := r.shapeOf(scope)
	if !known {
		return "", false
	}
	return r.findVariable(scope, shape, level, index)
}

// contextLevel is 0 if context is innermost, -1 if it is that one's parent, and so on.
func (r *runtime) contextLevel(innermost, context hs.ObjectID) (level int64, found bool) {
	for at := innermost; at != context; at = r.g.Target(at, 0) {
		level--
		if level < -maxNesting {
			return 0, false
		}
	}
	return level, true
}

// contextScope is the list of the variables that a closure uses.
func (r *runtime) contextScope(closure hs.ObjectID) hs.ObjectID {
	return r.functionScope(r.g.Follow(closure, "function_"))
}

func (r *runtime) functionScope(function hs.ObjectID) hs.ObjectID {
	return r.g.Follow(r.g.Follow(function, "data_"), "context_scope_")
}

// shapeOf finds the shape that puts a string where each name belongs. The size
// alone does not tell: forty references are four variables or five.
func (r *runtime) shapeOf(scope hs.ObjectID) (scopeShape, bool) {
	g := r.g
	if g.Class(scope).Origin != hs.OriginMetadata {
		return scopeShape{}, false
	}
	size := len(g.Refs(scope))
	for _, shape := range scopeShapes {
		fits := size%shape.size == 0
		for first := 0; fits && first < size; first += shape.size {
			fits = g.Class(g.Target(scope, first+scopeName)).Kind == hs.KindString
		}
		if fits {
			return shape, true
		}
	}
	return scopeShape{}, false
}

func (r *runtime) findVariable(scope hs.ObjectID, shape scopeShape, level int64, index int) (name string, idle bool) {
	g := r.g
	for first := 0; first < len(g.Refs(scope)); first += shape.size {
		slot, slotKnown := r.integer(g.Target(scope, first+shape.slot))
		depth, levelKnown := r.integer(g.Target(scope, first+shape.level))
		if !slotKnown || !levelKnown {
			return "", false
		}
		if slot == int64(index) && depth == level {
			return g.Value(g.Target(scope, first+scopeName)).Text, false
		}
	}
	return "", true
}

// IdleName implements heapsnapshot.DartLayout.
// Only another closure of the same function has that name, and counts its levels from
// a context of its own. So it is known only if no two variables have that slot.
func (r *runtime) IdleName(ctx context.Context, closure, value hs.ObjectID) string {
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
