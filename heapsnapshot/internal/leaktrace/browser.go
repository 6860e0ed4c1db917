package leaktrace

// A page's listeners, timers and observers all hang from its window, through objects that only pass a hold on.
// This file tells them apart all the same.

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// browser is nil for Dart's VM, and in the graph AsReleased, whose traces old signatures digest.
func (t *Tracer) browser() hs.JSObjects {
	if t.g.Capabilities().Ownership == nil {
		return nil
	}
	return t.g.Capabilities().JavaScript
}

// leavesHost reports whether the step to o leaves what the browser keeps in any case: the window, a node
// in the document, or its list of the objects that may still get an event. The culprit lies no further up.
func (t *Tracer) leavesHost(o hs.ObjectID) bool {
	js := t.browser()
	if js == nil {
		return false
	}
	owner := t.Routes.Above(o)
	role := js.JavaScriptRole(owner)
	if !role.IsHosts() || t.anchored.Parent(owner) == hs.None {
		return false
	}
	switch way := t.Routes.Route(t.Routes.Of(owner)); {
	case js.JavaScriptRole(o) == hs.JSNode && route.StandingOf(t.g, t.anchored.HopTo(o)) == hs.OfHost:
		return false
	case role == hs.JSNode:
		return route.StandingOf(t.g, t.anchored.HopTo(owner)) == hs.OfHost
	case way.Kind() == hs.LinkHandle:
		return js.JavaScriptRole(o) == hs.JSNative && t.g.Class(o).Origin == hs.OriginSDK
	default:
		return way.Kind() == hs.LinkStatic && t.StepTo(owner).Link.OfWindow
	}
}

// isBrowsersEntry reports whether a step picks from one of the browser's lists, such as that of listeners.
func (t *Tracer) isBrowsersEntry(s Step) bool {
	js := t.browser()
	return js != nil && s.Link.Kind == hs.LinkPhrase && s.Hop.Holder != s.Owner && js.JavaScriptRole(s.Hop.Holder) == hs.JSNative
}

// RemovedEntry is the index of the step to a node that is out of the document and that the culprit
// has among its entries, or -1. If an ended object hangs from such a node, the entry is what was left behind, and not the node's listener.
func (t *Tracer) RemovedEntry(tr *Trace) int {
	js, isEntry := t.browser(), false
	for i := tr.Culprit; js != nil && tr.Ended != nil && i < len(tr.Steps)-1 && !t.IsCallback(tr.Steps[i].Owner); i++ {
		s := tr.Steps[i]
		if isEntry = isEntry || s.IsEntry && t.g.Class(s.Owner).Kind.IsCollection(); isEntry && js.DetachedNodes().Has(s.Target) {
			return i
		}
	}
	return -1
}

// callbackCode is CodeOf for a function that was registered. One of JavaScript often has no name, and
// never a class, so it goes by the class of the program's object that it has as its this, or else by its first variable.
func (t *Tracer) callbackCode(closure hs.ObjectID) (hs.Code, bool) {
	code, ok := t.CodeOf(closure)
	if !ok || code.Class != "" || t.browser() == nil {
		return code, ok
	}
	first := ""
	for m := range t.g.Members(closure) {
		if receiver := m.Ref.Target(); m.Kind == hs.LinkCaptured && m.Name == "this" && t.authors.OfObject(receiver) == author.Own {
			code.Class = t.Reader.BareTitle(receiver)
			code.Title += " of " + code.Class
			return code, true
		}
		if m.Kind == hs.LinkCaptured && first == "" {
			first = m.Name
		}
	}
	if code.Member == "" && first != "" {
		code.Title += " that captures " + first
		code.Nickname = code.Title
	}
	return code, true
}
