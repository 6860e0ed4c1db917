package reach

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Entries lists the ephemerons whose holder and key are both alive. Paths and
// dominators hang the value of such an entry from its key, because that is the
// one that a program lets go of.
type Entries struct {
	keys    hs.Set
	byKey   map[hs.ObjectID][]hs.Ephemeron
	byValue map[hs.ObjectID][]hs.Ephemeron
}

var entriesIndex = hs.NewIndex(func(ctx context.Context, g *hs.Graph) (*Entries, error) {
	entries := &Entries{keys: g.NewSet(), byKey: map[hs.ObjectID][]hs.Ephemeron{}, byValue: map[hs.ObjectID][]hs.Ephemeron{}}
	if len(g.Ephemerons()) == 0 {
		return entries, nil // without waiting for the marking
	}
	live, err := Live(ctx, g)
	if err != nil {
		return nil, err
	}
	for _, e := range g.Ephemerons() {
		if live.Has(e.Holder) && live.Has(e.Key) {
			entries.keys.Add(e.Key)
			entries.byKey[e.Key] = append(entries.byKey[e.Key], e)
			entries.byValue[e.Value] = append(entries.byValue[e.Value], e)
		}
	}
	return entries, nil
})

// EntriesOf returns the live ephemerons of g.
func EntriesOf(ctx context.Context, g *hs.Graph) (*Entries, error) { return entriesIndex.Of(ctx, g) }

// WithKey lists the entries that hang from key.
func (e *Entries) WithKey(key hs.ObjectID) []hs.Ephemeron {
	if len(e.byKey) == 0 || !e.keys.Has(key) {
		return nil
	}
	return e.byKey[key]
}

// WithValue lists the entries that hold value.
func (e *Entries) WithValue(value hs.ObjectID) []hs.Ephemeron { return e.byValue[value] }
