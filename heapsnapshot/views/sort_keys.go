package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// onAnotherCore is a copy with its own check for cancelling, which goroutines cannot share.
func (v *view) onAnotherCore(ctx context.Context) *view {
	copied := *v
	copied.cancel = parallel.NewCancelCheck(ctx)
	return &copied
}

// sortKeys gives the keys of objects, for pageOf. Those of one name keep their order.
func (v *view) sortKeys(ctx context.Context, order Order) keysFunc[hs.ObjectID] {
	if order == ByName {
		return v.nameKeys()
	}
	v = v.onAnotherCore(ctx)
	var totals []hs.Total
	return func(objects []hs.ObjectID, keys []sortKey) {
		totals = slices.Grow(totals[:0], len(objects))[:len(objects)]
		v.tree.Measure(objects, totals)
		for i, o := range objects {
			keys[i] = sortKey{retained: totals[i].Bytes}
			switch count := totals[i].Count; {
			case order == ByCount:
				keys[i].figure = count
			case order != ByBytes || o == hs.None:
			case count == 1: // All that a leaf retains is its own.
				keys[i].figure = keys[i].retained
			default:
				keys[i].figure = v.ownBytes(o)
			}
		}
	}
}

// nameKeys has the titles that the rows will show. Spelling one is slow, and most objects have that of an earlier one.
func (v *view) nameKeys() keysFunc[hs.ObjectID] {
	type spelled struct {
		object hs.ObjectID
		title  string
	}
	var latest []spelled // by route.TitleID
	bare, titles := route.NewTitles(v.Graph, v.Reader), v.Graph.Capabilities().Titles
	return oneByOne(func(o hs.ObjectID) sortKey {
		if o == hs.None {
			return sortKey{name: v.Object(o).Title}
		}
		id := bare.Of(o)
		for int(id) >= len(latest) {
			latest = append(latest, spelled{})
		}
		if like := latest[id].object; like == hs.None || titles != nil && !titles.ShareTypeArguments(like, o) {
			latest[id] = spelled{o, v.Title(o)}
		}
		return sortKey{name: latest[id].title}
	})
}
