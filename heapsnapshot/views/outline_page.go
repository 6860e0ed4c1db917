package views

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Page is some of the rows below a row.
type Page struct {
	// Rows is negative for all.
	Offset, Rows int
	// Order may be "" for what suits the view.
	Order   Order
	Reverse bool

	// minBytes omits the rows of a tree that retain less.
	minBytes int64
	// foldsKeys leaves out the small keys of a map that its labels spell, and counts an omitted entry once.
	foldsKeys bool
}

// end is the place after the page.
func (p Page) end() int {
	if p.Rows < 0 {
		return math.MaxInt32
	}
	return p.Offset + p.Rows
}

func (p Page) has(place int) bool { return p.Offset <= place && place < p.end() }

// sortKey is what an Order looks at: a name, or else a figure and then the retained bytes.
type sortKey struct {
	// rank comes before all else.
	rank             int
	name             string
	figure, retained int64
}

// compare takes pointers, since copying the keys of millions takes longer than comparing them.
func (a *sortKey) compare(b *sortKey) int {
	if a.rank != b.rank {
		return a.rank - b.rank
	}
	if a.name != b.name {
		return CompareNames(a.name, b.name)
	}
	if a.figure != b.figure {
		return cmp.Compare(b.figure, a.figure)
	}
	return cmp.Compare(b.retained, a.retained)
}

// keysFunc fills in the key of each item of a batch.
type keysFunc[T any] func(batch []T, keys []sortKey)

func oneByOne[T any](keyOf func(T) sortKey) keysFunc[T] {
	return func(batch []T, keys []sortKey) {
		for i, item := range batch {
			keys[i] = keyOf(item)
		}
	}
}

// byObject gives items the keys of their objects.
func byObject[T any](objectOf func(*T) hs.ObjectID, keysOf keysFunc[hs.ObjectID]) keysFunc[T] {
	var objects []hs.ObjectID
	return func(batch []T, keys []sortKey) {
		objects = objects[:0]
		for i := range batch {
			objects = append(objects, objectOf(&batch[i]))
		}
		keysOf(objects, keys)
	}
}

// pageOf ranks items, and makes rows of those on a page. Ties keep their order. There
// can be millions, so keysOf runs on another core while items are being found.
func pageOf[T any](ctx context.Context, items iter.Seq[T], page Page, keysOf keysFunc[T], row func(T) *Node) *Node {
	best := newRanking[T](page)
	inBatches(ctx, items, func(batch []T) {
		if page.end() > 0 {
			best.offer(batch, keysOf)
		}
		best.count += len(batch)
	})
	node := &Node{}
	first := best.Sorted()
	for _, r := range first[min(page.Offset, len(first)):] {
		node.Children = append(node.Children, row(r.item))
	}
	node.omit(best.count-len(first), 0, false)
	return node
}

// ranking keeps the items up to the end of a page.
type ranking[T any] struct {
	*top.List[rankedItem[T]]
	reverse bool
	// count is all items so far, and keys room for those of a batch.
	count int
	keys  []sortKey
}

type rankedItem[T any] struct {
	sortKey
	item    T
	arrival int
}

func newRanking[T any](page Page) *ranking[T] {
	r := &ranking[T]{reverse: page.Reverse}
	r.List = top.New(page.end(), func(a, b rankedItem[T]) int {
		return cmp.Or(r.compare(a.sortKey, b.sortKey), a.arrival-b.arrival)
	})
	return r
}

func (r *ranking[T]) compare(a, b sortKey) int {
	if r.reverse {
		a, b = b, a
	}
	return a.compare(&b)
}

func (r *ranking[T]) offer(batch []T, keysOf keysFunc[T]) {
	r.keys = slices.Grow(r.keys[:0], len(batch))[:len(batch)]
	keysOf(batch, r.keys)
	cutoff, hasCutoff := r.Cutoff()
	direction := 1
	if r.reverse {
		direction = -1
	}
	// Each item of a rising batch would push out the one before, so that is taken from its end.
	i, step := 0, 1
	if last := len(batch) - 1; last > 0 && direction*r.keys[last].compare(&r.keys[0]) < 0 {
		i, step = last, -1
	}
	for ; 0 <= i && i < len(batch); i += step {
		key, arrival := &r.keys[i], r.count+i
		if hasCutoff && cmp.Or(direction*key.compare(&cutoff.sortKey), arrival-cutoff.arrival) > 0 {
			continue
		}
		r.Offer(rankedItem[T]{sortKey: *key, item: batch[i], arrival: arrival})
		cutoff, hasCutoff = r.Cutoff()
	}
}

// inBatches hands items to work, in order and on another goroutine, until ctx ends.
func inBatches[T any](ctx context.Context, items iter.Seq[T], work func([]T)) {
	const batchSize, batchesInUse = 4096, 4
	full, free := make(chan []T, batchesInUse), make(chan []T, batchesInUse)
	for range batchesInUse {
		free <- nil
	}
	var worker sync.WaitGroup
	worker.Go(func() {
		for batch := range full {
			work(batch)
			free <- batch[:0]
		}
	})
	// Writing item by item to memory that another core has just read is slow, so they go over in one copy.
	var found []T
	for item := range items {
		found = append(found, item)
		if len(found) < batchSize {
			continue
		}
		full <- append(<-free, found...)
		found = found[:0]
		if ctx.Err() != nil {
			break
		}
	}
	full <- append(<-free, found...)
	close(full)
	worker.Wait()
}

// keyOf picks what the order goes by.
func (order Order) keyOf(f figures) sortKey {
	switch order {
	case ByBytes:
		return sortKey{figure: f.Bytes, retained: f.retained}
	case ByCount:
		return sortKey{figure: f.Count, retained: f.retained}
	case ByName:
		return sortKey{name: f.name}
	}
	return sortKey{retained: f.retained}
}

// CompareNames is the order ByName. It goes by the alphabet before the letter case.
func CompareNames(a, b string) int {
	lower := func(c byte) byte {
		if 'A' <= c && c <= 'Z' {
			return c + 'a' - 'A'
		}
		return c
	}
	for i := range min(len(a), len(b)) {
		if order := cmp.Compare(lower(a[i]), lower(b[i])); order != 0 {
			return order
		}
	}
	return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
}
