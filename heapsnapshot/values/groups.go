package values

import (
	"cmp"
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Groups is a set sorted into groups by a value. The objects that lack it make one
// group, and so do those whose value is not in the file.
type Groups struct {
	hs.Total
	Gaps Gaps

	reader  *Reader
	buckets bool
	// A group stores no key, since its first object has that. There can be millions.
	groups []group
	// byKey has the index of each group, by the fingerprint of its key.
	byKey map[uint64]int32
}

type group struct {
	first hs.ObjectID
	count uint32
	bytes int64
}

func (g group) total() hs.Total { return hs.Total{Count: int64(g.count), Bytes: g.bytes} }

// Row is one group.
type Row struct {
	// Key is the value as text, and Kind says what it is, since "null" may be a string.
	Key  string `json:"key"`
	Kind string `json:"kind"`
	hs.Total
	// Value is the key. For a bucket, it is the end that is further from 0.
	Value Datum `json:"-"`
}

// Group sorts a set by what r reads. With buckets, numbers of like size share a group.
func Group(ctx context.Context, r *Reader, set hs.Set, buckets bool) (*Groups, error) {
	all := &Groups{reader: r, buckets: buckets, byKey: map[uint64]int32{}}
	batches := make([]batch, parallel.Workers(r.g.Len()))
	var merging sync.Mutex
	err := parallel.Ranges(ctx, r.g.Len()+1, len(batches), func(worker, from, to int) {
		b := &batches[worker]
		var gaps Gaps
		for o := range set.Between(from, to) {
			key := all.keyOf(o)
			gaps.Count(key)
			b.add(key.fingerprint(), o, r.g.Bytes(o))
		}
		merging.Lock()
		defer merging.Unlock()
		all.Gaps.add(gaps)
		all.merge(b)
	})
	return all, err
}

// batch is the groups of one range of objects. It looks for a key in one place
// only, so it may list a key twice.
type batch struct {
	keys   []uint64
	groups []group
	// recent has indices into keys, by the low bits of a key.
	recent [1 << 10]int32
}

func (b *batch) add(key uint64, o hs.ObjectID, bytes int64) {
	at := &b.recent[key%uint64(len(b.recent))]
	if int(*at) >= len(b.keys) || b.keys[*at] != key {
		*at = int32(len(b.keys))
		b.keys = append(b.keys, key)
		b.groups = append(b.groups, group{first: o})
	}
	b.groups[*at].count++
	b.groups[*at].bytes += bytes
}

// merge empties the batch.
func (all *Groups) merge(b *batch) {
	for i, more := range b.groups {
		all.Total = all.Plus(more.total())
		at, found := all.byKey[b.keys[i]]
		if !found {
			all.byKey[b.keys[i]] = int32(len(all.groups))
			all.groups = append(all.groups, more)
			continue
		}
		known := &all.groups[at]
		known.first = min(known.first, more.first)
		known.count += more.count
		known.bytes += more.bytes
	}
	b.keys = b.keys[:0]
	b.groups = b.groups[:0]
}

func (all *Groups) keyOf(o hs.ObjectID) Datum {
	d := all.reader.Read(o)
	if all.buckets && d.Kind.IsNumber() {
		return bucketOf(d)
	}
	return d
}

// Len is the number of groups.
func (all *Groups) Len() int { return len(all.groups) }

// IndexOf is the group of an object of the set. Indices differ from run to run.
func (all *Groups) IndexOf(o hs.ObjectID) int { return int(all.byKey[all.keyOf(o).fingerprint()]) }

// TotalAt is the objects of the group at an index.
func (all *Groups) TotalAt(index int) hs.Total { return all.groups[index].total() }

// CompareKeys orders two groups by their keys.
func (all *Groups) CompareKeys(a, b int) int {
	return all.keyOf(all.groups[a].first).Compare(all.keyOf(all.groups[b].first))
}

// Row spells the group at an index.
func (all *Groups) Row(index int) Row {
	key := all.keyOf(all.groups[index].first)
	row := Row{Key: key.Spell(all.reader.g), Kind: key.Kind.String(), Total: all.TotalAt(index), Value: key}
	if all.buckets && key.Kind.IsNumber() {
		row.Key = spellBucket(key)
	}
	return row
}

// Largest lists the limit groups with the most bytes or objects, or all if it is negative.
func (all *Groups) Largest(limit int, byCount bool) []Row {
	best := top.New(limit, func(a, b int) int {
		x, y := all.groups[a], all.groups[b]
		return cmp.Or(x.total().Order(y.total(), byCount), cmp.Compare(x.first, y.first))
	})
	for index := range all.groups {
		best.Offer(index)
	}
	rows := []Row{}
	for _, index := range best.Sorted() {
		rows = append(rows, all.Row(index))
	}
	return rows
}
