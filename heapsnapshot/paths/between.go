package paths

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Connection is a path from one object to another.
type Connection struct {
	From, To Object
	// Steps is empty if the two are one object.
	Steps Path
	// Dead says that From is garbage.
	Dead bool
	// ThroughRuntime says that every path takes a reference of the runtime's own.
	ThroughRuntime bool
}

// Between finds the path with the fewest steps by which an object of from keeps one
// of to alive. It avoids the runtime's own references. It is nil if there is none.
func Between(ctx context.Context, r Reader, from, to hs.Set) (*Connection, error) {
	f, arrival, err := route.Between(ctx, r.Graph, r, from, to)
	end := arrival.End
	if err != nil || end == hs.None {
		return nil, err
	}
	hops := f.HopsTo(end)
	// The search need not have passed the table of an entry, whose name is on that table's own path.
	if slices.ContainsFunc(hops, route.Hop.IsFromKey) {
		if f, err = route.Preferred(ctx, r.Graph); err != nil {
			return nil, err
		}
	}
	chain := f.Chain(r, hops, end)
	start, isDead := chain.Start()
	found := &Connection{From: r.Object(start), To: r.Object(end), Steps: Path{}, Dead: isDead, ThroughRuntime: arrival.ThroughRuntime}
	if chain.Len() > 0 {
		found.Steps = Spell(r, innerChain{chain}, func(int) bool { return false })
	}
	return found, nil
}

// innerChain is a chain that starts within the heap. Spell must neither announce a
// dead start, nor drop what comes before a static.
type innerChain struct{ Chain }

func (c innerChain) Start() (hs.ObjectID, bool) {
	start, _ := c.Chain.Start()
	return start, false
}

func (c innerChain) Link(i int, owner hs.ObjectID) hs.Link {
	link := c.Chain.Link(i, owner)
	if link.Kind == hs.LinkStatic && owner != hs.Root {
		link.Kind = hs.LinkField
	}
	return link
}
