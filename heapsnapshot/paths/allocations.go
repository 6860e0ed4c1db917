package paths

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// Allocated says where some objects were allocated, as far as that was traced.
type Allocated struct {
	// Count is the objects that this is about. Each is at a site, or in one of the other counts.
	Count int64 `json:"count"`
	// HeldClass is set if they are not the objects that were asked about, but those of
	// this class that these hold.
	HeldClass string `json:"held_class,omitempty"`
	// Sites has the most frequent first.
	Sites []AllocationSite `json:"sites"`
	// NotTraced are of other classes. NoIdentity have nothing to be recognised by, as strings
	// and collections, and Collided share their identity. NotRecorded were made before the
	// tracing or, if Lost, may have fallen out of the runtime's buffer.
	NotTraced   int64 `json:"not_traced"`
	NoIdentity  int64 `json:"no_identity"`
	Collided    int64 `json:"collided"`
	NotRecorded int64 `json:"not_recorded"`
	Lost        bool  `json:"lost"`
	// ClassSite is set for objects without identity: where most of the ClassCount traced
	// allocations of their class were made, which need not include them.
	ClassSite  *AllocationSite `json:"class_site,omitempty"`
	ClassCount int64           `json:"class_count,omitempty"`
}

// AllocationSite is the innermost call of the program's own code, or else of a dependency
// or the framework. Function is empty if the stack had only the SDK's.
type AllocationSite struct {
	Function string `json:"function"`
	Location string `json:"location"`
	Count    int64  `json:"count"`
}

// Allocated tells where objects were allocated. If none of them can be joined to a trace, it
// tells that of the objects in held, which may be nil. It is nil if there is nothing to say.
func (r Reader) Allocated(objects []hs.ObjectID, held iter.Seq[hs.ObjectID]) *Allocated {
	traces := r.Graph.Traces()
	if traces == nil {
		return nil
	}
	own := r.join(traces, objects)
	if len(own.Sites) == 0 && held != nil {
		if below := r.mostJoined(traces, held); len(below) > 0 {
			found := r.join(traces, below)
			found.HeldClass = r.BareTitle(below[0])
			return found
		}
	}
	if own.NotTraced == own.Count {
		return nil
	}
	return own
}

// mostJoined is those of some objects that are of the class with the most joins.
func (r Reader) mostJoined(traces hs.Traces, objects iter.Seq[hs.ObjectID]) []hs.ObjectID {
	byClass := map[hs.ClassID][]hs.ObjectID{}
	joins := map[hs.ClassID]int{}
	best := hs.ClassID(0)
	for o := range objects {
		_, join := traces.SiteOf(o)
		if join == sites.NotTraced || join == sites.NoIdentity {
			continue
		}
		class := r.Graph.ClassID(o)
		byClass[class] = append(byClass[class], o)
		if join == sites.Joined {
			joins[class]++
		}
		if joins[class] > joins[best] {
			best = class
		}
	}
	return byClass[best]
}

func (r Reader) join(traces hs.Traces, objects []hs.ObjectID) *Allocated {
	found := &Allocated{Count: int64(len(objects)), Lost: traces.HasLost()}
	counts := map[*sites.Site]int64{}
	withoutIdentity := map[hs.ClassID]bool{}
	for _, o := range objects {
		switch site, join := traces.SiteOf(o); join {
		case sites.Joined:
			counts[site]++
		case sites.NotTraced:
			found.NotTraced++
		case sites.NoIdentity:
			found.NoIdentity++
			withoutIdentity[r.Graph.ClassID(o)] = true
		case sites.Collided:
			found.Collided++
		case sites.NotRecorded:
			found.NotRecorded++
		}
	}
	found.Sites = r.rankSites(counts)

	clear(counts)
	for class := range withoutIdentity {
		for _, site := range traces.SitesOf(class) {
			counts[site] = site.Count
			found.ClassCount += site.Count
		}
	}
	if ranked := r.rankSites(counts); len(ranked) > 0 {
		found.ClassSite = &ranked[0]
	}
	return found
}

// rankSites joins the stacks that have the same call of the program.
func (r Reader) rankSites(counts map[*sites.Site]int64) []AllocationSite {
	authors := author.Of(r.Graph, r.Packages)
	byCall := map[sites.Call]AllocationSite{}
	for site, count := range counts {
		var call sites.Call
		if len(site.Stack) > 0 {
			// Of equals, MaxFunc takes the first, which is the innermost.
			call = slices.MaxFunc(site.Stack, func(a, b sites.Call) int {
				return cmp.Compare(authors.OfLibrary(a.Library), authors.OfLibrary(b.Library))
			})
		}
		byCall[call] = AllocationSite{Function: call.Function, Location: call.Location, Count: byCall[call].Count + count}
	}
	ranked := slices.AppendSeq([]AllocationSite{}, maps.Values(byCall))
	slices.SortFunc(ranked, func(a, b AllocationSite) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Location, b.Location), cmp.Compare(a.Function, b.Function))
	})
	return ranked
}
