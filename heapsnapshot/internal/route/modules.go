package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// ModuleSource is a heapsnapshot.Runtime that never unloads a module. It keeps them in tables
// of its own, and the way through those tells a programmer nothing, so an export reads as a
// static. Routes still take that way, because the signatures that users have stored digest it.
type ModuleSource interface {
	// ExportLink is a static in place of a link of owner, if that leads to an export.
	ExportLink(owner hs.ObjectID, link hs.Link) (static hs.Link, found bool)
}

// HasModules reports whether a heap's runtime can have any.
func HasModules(g *hs.Graph) bool {
	_, isSource := g.Runtime().(ModuleSource)
	return isSource
}

// ExportAsStatic is link, unless that leads to an export.
func ExportAsStatic(g *hs.Graph, owner hs.ObjectID, link hs.Link) hs.Link {
	if source, isSource := g.Runtime().(ModuleSource); isSource {
		if static, found := source.ExportLink(owner, link); found {
			return static
		}
	}
	return link
}
