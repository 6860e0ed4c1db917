package dart

import (
	"cmp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A ContextScope has this many references for each variable that its closure uses.
const (
	scopeEntry = 10
	scopeName  = 2
	scopeSlot  = 7
	scopeLevel = 8
)

// maxNesting bounds walks up contexts and functions, which a damaged file can make cyclic.
const maxNesting = 64

// closureLink reads a reference of a closure or of a context.
func (r *runtime) closureLink(owner, holder hs.ObjectID, slot int) hs.Link {
	target := r.g.Target(holder, slot)
	if l := r.layout(holder); l.role == roleClosure {
		if slot != l.store || r.isNull(target) {
			return r.internalLink(holder, slot)
		}
		// A tear-off has its receiver in place of a context.
		return hs.Link{Kind: hs.LinkCaptured, Name: "this", Scope: r.closureTitle(holder)}
	}
	switch {
	case slot == 0 && r.isNull(target):
		return r.internalLink(holder, slot)
	case r.role(target) == roleSuspendState:
		return hs.Link{Kind: hs.LinkPhrase, Name: "awaited by " + cmp.Or(r.suspendedIn(target), "an async function")}
	case r.role(owner) != roleClosure:
		return hs.Link{Kind: hs.LinkCaptured}
	}
	link := hs.Link{Kind: hs.LinkCaptured, Scope: r.closureTitle(owner)}
	link.Name, link.Idle = r.variable(owner, holder, slot-1)
	return link
}

// variable names a slot of one of a closure's contexts. idle says that the
// closure is known not to use it.
func (r *runtime) variable(closure, context hs.ObjectID, index int) (name string, idle bool) {
	g := r.g
	var level int64
	for at := r.store(closure); at != context; at = g.Target(at, 0) {
		if level--; level < -maxNesting {
			return "", false
		}
	}
	scope := g.Follow(g.Follow(g.Follow(closure, "function_"), "data_"), "context_scope_")
	size := len(g.Refs(scope))
	if size%scopeEntry != 0 || g.Class(scope).Origin != hs.OriginMetadata {
		return "", false
	}
	for first := 0; first < size; first += scopeEntry {
		slot, slotKnown := r.integer(g.Target(scope, first+scopeSlot))
		depth, levelKnown := r.integer(g.Target(scope, first+scopeLevel))
		if !slotKnown || !levelKnown {
			return "", false
		}
		if slot == int64(index) && depth == level {
			return g.Value(g.Target(scope, first+scopeName)).Text, false
		}
	}
	return "", true
}

func (r *runtime) closureTitle(closure hs.ObjectID) string {
	return r.functionNames(r.g.Follow(closure, "function_")).closure
}
