package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// HasModules reports whether a heap's runtime keeps modules in tables of its own.
func HasModules(g *hs.Graph) bool { return g.Capabilities().ExportLink != nil }

// ExportAsStatic is link or, if that leads to what a module exports, a static in its place.
// Routes themselves still go through the tables, because stored signatures digest that way.
func ExportAsStatic(g *hs.Graph, owner hs.ObjectID, link hs.Link) hs.Link {
	if !HasModules(g) {
		return link
	}
	if static, found := g.Capabilities().ExportLink(owner, link); found {
		return static
	}
	return link
}
