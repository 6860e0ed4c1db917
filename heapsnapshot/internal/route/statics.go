package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// HasInnerStatics reports whether a heap's runtime keeps in ordinary objects what a
// programmer takes for statics: the exports of modules, or the variables of a script.
func HasInnerStatics(g *hs.Graph) bool { return g.Capabilities().ExportLink != nil }

// AsStatic is link, which owner has from holder to target, or a static in its place if it is one of those.
// Routes themselves still go through the tables of modules, because stored signatures digest that way.
func AsStatic(g *hs.Graph, owner, holder, target hs.ObjectID, link hs.Link) hs.Link {
	if !HasInnerStatics(g) {
		return link
	}
	if static, found := g.Capabilities().ExportLink(owner, link); found {
		return static
	}
	if ownership := g.Capabilities().Ownership; ownership != nil {
		if static, found := ownership.AsStatic(holder, target, link); found {
			return static
		}
	}
	return link
}

// ShownLink is Link, or the static that AsStatic has in its place.
func (f *Forest) ShownLink(r LinkReader, owner hs.ObjectID, h Hop) hs.Link {
	return AsStatic(f.g, owner, h.Holder, h.Target, f.Link(r, owner, h))
}
