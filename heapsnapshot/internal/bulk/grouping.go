package bulk

// Grouping has one group of type G for each key K. The zero Grouping is empty.
type Grouping[K comparable, G any] struct {
	// Groups is in the order in which the keys were first seen.
	Groups []*G

	byKey map[K]*G
	// Neighbours in a heap mostly have the same key, which saves the look-up.
	lastKey K
	last    *G
}

// At returns the group of a key, and whether it was made by this call.
func (t *Grouping[K, G]) At(key K) (group *G, isNew bool) {
	if t.last != nil && key == t.lastKey {
		return t.last, false
	}
	group = t.byKey[key]
	isNew = group == nil
	if isNew {
		if t.byKey == nil {
			t.byKey = map[K]*G{}
		}
		group = new(G)
		t.byKey[key] = group
		t.Groups = append(t.Groups, group)
	}
	t.lastKey = key
	t.last = group
	return group, isNew
}

// Split sorts items by a key. The lists are in the order in which their keys were first seen.
func Split[T any, K comparable](items []T, keyOf func(T) K) (lists [][]T) {
	places := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, isKnown := places[key]; !isKnown {
			places[key] = len(lists)
			lists = append(lists, nil)
		}
		lists[places[key]] = append(lists[places[key]], item)
	}
	return lists
}
