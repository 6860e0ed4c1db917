package dart

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// signedRuntime undoes each correction that would change a stored signature: the
// kind, name or scope of a link, and the title of an Expando, which is a scope.
type signedRuntime struct{ *runtime }

// Title has an Expando's type arguments as the file spells them.
func (r signedRuntime) Title(o hs.ObjectID) string {
	name := r.g.Value(r.g.Target(o, r.layout(o).typeArgs))
	if r.role(o) == roleExpando && name.Type == hs.ValueName && strings.HasPrefix(name.Text, "<") {
		return r.g.Class(o).Name + name.Text
	}
	return r.runtime.Title(o)
}

// Link implements heapsnapshot.Runtime.
func (r signedRuntime) Link(owner, holder hs.ObjectID, slot int) hs.Link {
	link := r.runtime.Link(owner, holder, slot)
	if link.Kind == hs.LinkPart {
		return link
	}
	link = r.withVMNames(link, owner, holder, slot)
	switch l := r.layout(holder); l.role {
	case roleIsolate:
		if link.Unmarked {
			return hs.Link{Kind: hs.LinkHandle, Name: vmHandle}
		}
		if field, ok := r.misnamed[slot]; ok && link.Kind == hs.LinkStatic {
			return hs.Link{Kind: hs.LinkStatic, Name: field.Name, Scope: field.Declarer}
		}
	case roleTypedData, roleView:
		if link.Kind == hs.LinkInternal {
			return r.internalLink(holder, slot)
		}
	case roleRecord:
		if slot > 0 && r.namesIndex(holder) != 0 {
			link.Name = numberedField(slot)
		}
	case roleSuspendState:
		if slot == suspendedCode {
			return r.internalLink(holder, slot)
		}
	case roleClosure:
		// A signature counts the first reference after the named ones as the receiver.
		if slot == l.store && !r.isNull(r.g.Target(holder, slot)) {
			return hs.Link{Kind: hs.LinkCaptured, Name: "this", Scope: r.closureNames(holder).vm.closure}
		}
		return r.internalLink(holder, slot)
	case roleContext:
		if link.Kind == hs.LinkCaptured && r.role(owner) == roleClosure {
			link.Name = r.variableName(owner, holder, slot-1)
		}
	default:
	}
	return link
}

// withVMNames spells the function in a link as the VM does, not as the source does.
func (r signedRuntime) withVMNames(link hs.Link, owner, holder hs.ObjectID, slot int) hs.Link {
	g := r.g
	target := g.Target(holder, slot)
	callOf := func(code hs.ObjectID, fallback string) string { return cmp.Or(r.codeNames(code).vm.call, fallback) }
	switch {
	case link.Kind == hs.LinkCaptured && r.role(owner) == roleClosure:
		link.Scope = r.closureNames(owner).vm.closure
	case link.Kind == hs.LinkSuspended:
		link.Scope = callOf(g.Target(holder, suspendedCode), link.Scope)
	case link.Kind == hs.LinkLocal && !link.Unmarked:
		link.Name = callOf(r.frameCode(holder, slot), link.Name)
	case link.Kind == hs.LinkPhrase && r.role(holder) == roleContext:
		if call := callOf(g.Target(target, suspendedCode), ""); call != "" {
			link.Name = awaitedBy + call
		}
	}
	return link
}

// variableName is the name that a signature has for a captured variable. It
// knows one shape of scope, and one place for a closure's context.
func (r signedRuntime) variableName(closure, context hs.ObjectID, index int) string {
	g := r.g
	level, found := r.contextLevel(g.Target(closure, r.layout(closure).store), context)
	scope, shape := r.contextScope(closure), scopeShapes[0]
	if !found || len(g.Refs(scope))%shape.size != 0 || g.Class(scope).Origin != hs.OriginMetadata {
		return ""
	}
	name, _ := r.findVariable(scope, shape, level, index)
	return name
}
