package v8

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// rootLink reads a reference of the root or of one of its parts.
func (r *runtime) rootLink(holder hs.ObjectID, slot int) hs.Link {
	target := r.g.Target(holder, slot)
	kind, name := r.edge(holder, slot)
	switch role := r.roles[holder]; {
	case r.g.Class(target).Origin == hs.OriginMetadata:
		return hs.Link{Kind: hs.LinkTable, Name: "compiled code and object shapes"}
	case role == roleRootGroup:
		return r.groupLink(holder, target, name)
	case kind == edgeContext:
		return hs.Link{Kind: hs.LinkStatic, Name: name, App: name != "this"}
	case role == roleGlobal && name == "global_proxy":
		return hs.Link{Kind: hs.LinkStatic, Name: "globalThis"}
	case name == documentProperty:
		return hs.Link{Kind: hs.LinkStatic, Name: "document", OfWindow: true}
	case kind == edgeProperty || kind == edgeElement:
		return hs.Link{Kind: hs.LinkStatic, Scope: "globalThis", Name: r.g.FieldName(holder, slot), App: !r.builtins.Has(target)}
	case role == roleNativeContext:
		return hs.Link{Kind: hs.LinkTable, Name: cmp.Or(name, "built-in objects")}
	}
	return hs.Link{Kind: hs.LinkTable, Name: "global scope"}
}

// groupLink reads a reference of one of V8's categories of roots.
func (r *runtime) groupLink(group, target hs.ObjectID, edge string) hs.Link {
	switch name := r.g.Class(group).Name; {
	case name == "(Debugger)" || strings.Contains(edge, "DevTools console"):
		return hs.Link{Kind: hs.LinkDebugger}
	case name == "(Stack roots)" && r.roles[target] == roleOddball:
		return unused
	case name == "(Stack roots)":
		return hs.Link{Kind: hs.LinkLocal, App: true}
	case name == "(Micro tasks)":
		return hs.Link{Kind: hs.LinkHandle, Name: "a pending microtask"}
	case name == "(Handle scope)":
		return hs.Link{Kind: hs.LinkHandle, Name: "a handle of running native code"}
	case name == "(Global handles)" || name == "(Traced handles)":
		return hs.Link{Kind: hs.LinkHandle, Name: "a persistent handle of native code"}
	case group == hs.Root || !strings.HasPrefix(name, "("):
		return hs.Link{Kind: hs.LinkHandle, Name: "native code's " + r.Title(target)}
	default:
		return hs.Link{Kind: hs.LinkTable, Name: strings.ToLower(strings.Trim(name, "()"))}
	}
}

// IsWeakTable is one of the Capabilities. V8 lists its table of property names and
// literals among the roots, though that keeps none of them alive.
func (r *runtime) IsWeakTable(o hs.ObjectID) bool {
	return r.roles[o] == roleRootGroup && r.g.Class(o).Name == "(Internalized strings)"
}
