package growth

// All that one culprit holds shares a short digest. This file picks the group that the digest stands for.

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// contest is the groups of some heads, which compete for the digests. A digest is costly
// on a long path, so they are signed in the order of their claims, and only as far as is needed.
type contest struct {
	heads    []int
	unsigned []*group
	// winners is by short digest, and nil until the first question.
	winners map[string]*group
}

// signedHeads is those that a short digest can stand for. That is never the collection
// itself, which stays when the leak is mended.
func (h *Holders) signedHeads() (heads []int) {
	for head, id := range h.tree.routeOf {
		if objects := h.objects[head]; len(objects) > 0 && (h.CulpritRoute(id) != id || !h.IsPlumbing(objects[0])) {
			heads = append(heads, head)
		}
	}
	return heads
}

// contestOf is that among all that has the culprit of a holder.
func (h *Holders) contestOf(holder Holder) *contest {
	if h.byCulprit == nil {
		h.byCulprit = map[string]*contest{}
		for _, head := range h.signedHeads() {
			key := h.CulpritKey(h.tree.routeOf[head])
			if h.byCulprit[key] == nil {
				h.byCulprit[key] = &contest{}
			}
			h.byCulprit[key].heads = append(h.byCulprit[key].heads, head)
		}
	}
	return cmp.Or(h.byCulprit[h.CulpritKey(holder.Route)], &contest{})
}

// mainGroup is the one that a short digest stands for, or nil.
func (h *Holders) mainGroup(c *contest, short string) *group {
	if c.winners == nil {
		c.winners = map[string]*group{}
		c.unsigned = h.byClaim(c.heads)
	}
	for ; c.winners[short] == nil && len(c.unsigned) > 0; c.unsigned = c.unsigned[1:] {
		digest := h.Digests(c.unsigned[0].Holder).Short
		c.winners[digest] = cmp.Or(c.winners[digest], c.unsigned[0])
	}
	return c.winners[short]
}

// byClaim lists the groups of some heads: the most numerous first, and a map's values before its
// keys. Stored queries rely on the rest of the order, which is forwards for values and backwards for keys.
func (h *Holders) byClaim(heads []int) []*group {
	var values, keys []*group
	for _, head := range heads {
		if h.Routes.Route(h.tree.routeOf[head]).Kind() == hs.LinkKey {
			keys = append(keys, h.groupsAt(head)...)
		} else {
			values = append(values, h.groupsAt(head)...)
		}
	}
	slices.Reverse(keys)
	all := slices.Concat(values, keys)
	slices.SortStableFunc(all, func(a, b *group) int { return len(b.objects) - len(a.objects) })
	return all
}
