package dart

import (
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// traces joins traced allocations to objects, by class and identity hash. It implements heapsnapshot.Traces.
type traces struct {
	g       *hs.Graph
	hasLost bool
	// byClass has an entry for the name of each traced class.
	byClass map[string][]*sites.Site
	// byIdentity has nil for an identity that cannot tell one object or one site. It is made on first use.
	byIdentity func() map[identity]*sites.Site
}

// identity joins a trace to an object. A hash has 32 bits, so with a full buffer of 60,000 traces about one
// in 70,000 objects without a trace is taken for a dead one that had its hash.
type identity struct {
	class string
	hash  uint32
}

func newTraces(g *hs.Graph, notes *Notes) *traces {
	t := &traces{g: g, hasLost: notes.TracesLost, byClass: map[string][]*sites.Site{}}
	for _, pattern := range notes.Traced {
		t.byClass[pattern] = nil
	}
	byIdentity := map[identity]*sites.Site{}
	for _, noted := range notes.Sites {
		site := &sites.Site{Count: int64(max(0, min(noted.Count, hs.MaxObjects)))}
		for _, call := range noted.Stack {
			site.Stack = append(site.Stack, sites.Call{Function: call.Function, Library: call.Library, Location: sites.At(call.File, call.Line)})
		}
		t.byClass[noted.Class] = append(t.byClass[noted.Class], site)
		for _, hash := range noted.Hashes {
			id := identity{noted.Class, hash}
			if other, isTaken := byIdentity[id]; isTaken && other != site {
				byIdentity[id] = nil
			} else {
				byIdentity[id] = site
			}
		}
	}
	t.byIdentity = sync.OnceValue(func() map[identity]*sites.Site {
		t.voidShared(byIdentity)
		return byIdentity
	})
	return t
}

// voidShared finds the identities that several objects of the heap have.
func (t *traces) voidShared(byIdentity map[identity]*sites.Site) {
	isTraced := make([]bool, len(t.g.Classes()))
	for id, class := range t.g.Classes() {
		isTraced[id] = len(t.byClass[class.Name]) > 0
	}
	seen := map[identity]bool{}
	for o := hs.Root; int(o) <= t.g.Len(); o++ {
		if !isTraced[t.g.ClassID(o)] {
			continue
		}
		id := identity{t.g.Class(o).Name, t.g.Identity(o)}
		if seen[id] {
			byIdentity[id] = nil
		} else if byIdentity[id] != nil {
			seen[id] = true
		}
	}
}

func (t *traces) SiteOf(o hs.ObjectID) (*sites.Site, sites.Join) {
	class := t.g.Class(o).Name
	if _, isTraced := t.byClass[class]; !isTraced {
		return nil, sites.NotTraced
	}
	hash := t.g.Identity(o)
	site, isRecorded := t.byIdentity()[identity{class, hash}]
	switch {
	case hash == 0:
		return nil, sites.NoIdentity
	case !isRecorded:
		return nil, sites.NotRecorded
	case site == nil:
		return nil, sites.Collided
	}
	return site, sites.Joined
}

func (t *traces) SitesOf(class hs.ClassID) []*sites.Site { return t.byClass[t.g.Classes()[class].Name] }

func (t *traces) HasLost() bool { return t.hasLost }

// Traces is one of the Capabilities.
func (r *runtime) Traces() hs.Traces { return r.traces }
