package census

import (
	"cmp"
	"context"
	"hash/maphash"
	"math/bits"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
)

// Content is the objects of one class that have the same length and, for
// strings, the same text as far as the file has it.
type Content struct {
	Class   string `json:"class"`
	Library string `json:"library"`
	Length  int64  `json:"length"`
	Text    string `json:"text"`
	// HasText tells an empty string from an object that has only a length.
	HasText bool `json:"has_text"`
	// Truncated says that only a prefix is known, so the strings may differ.
	Truncated bool `json:"truncated"`
	Estimated bool `json:"length_estimated"`
	hs.Total
	// Wasted is the bytes of all copies of a string but one.
	Wasted int64       `json:"wasted_bytes"`
	First  hs.ObjectID `json:"-"`
}

// Contents is a census by content of the objects that have a length.
type Contents struct {
	hs.Total
	Distinct int64 `json:"distinct"`
	// Wasted covers all rows, and WastedIfEqual the part of it that rests on a prefix.
	Wasted        int64     `json:"wasted_bytes"`
	WastedIfEqual int64     `json:"wasted_bytes_prefix_only"`
	Rows          []Content `json:"rows"`
	// Copies is all objects but the first of each row, listed or not.
	Copies hs.Set `json:"-"`
}

// Ranking is the order of the rows of Contents.
type Ranking uint8

// The rankings.
const (
	MostBytes Ranking = iota
	MostObjects
	MostWaste
)

type contentKey struct {
	class  hs.ClassID
	length int64
	text   string
}

func contentOf(g *hs.Graph, o hs.ObjectID) (contentKey, hs.Certainty) {
	key := contentKey{class: g.ClassID(o)}
	if v := g.Value(o); v.Type == hs.ValueString {
		key.length = v.Int
		key.text = v.Text
		return key, hs.Exact
	}
	var certainty hs.Certainty
	key.length, certainty = g.Runtime().Length(o)
	return key, certainty
}

type group struct {
	first hs.ObjectID
	count uint32
	bytes int64
}

// contentTable is a hash table of groups that stores no keys, since the first
// object of a group has them. Most strings are distinct, and a Go map of
// millions of them takes several times the time and the memory.
type contentTable struct {
	g    *hs.Graph
	seed maphash.Seed
	// A slot has the top of the hash, and below it the group's index plus one.
	slots []uint64
	// The groups are in columns, whose memory can be handed back at once.
	firsts []hs.ObjectID
	counts []uint32
	bytes  []uint64
	copies hs.Set
}

func newContentTable(g *hs.Graph, size int) *contentTable {
	return &contentTable{
		g: g, seed: maphash.MakeSeed(), slots: bulk.Make[uint64](size + size/2 + 1), copies: g.NewSet(),
		firsts: make([]hs.ObjectID, 0, size), counts: make([]uint32, 0, size), bytes: make([]uint64, 0, size),
	}
}

func (t *contentTable) close() {
	bulk.Release(t.slots)
	bulk.Release(t.firsts)
	bulk.Release(t.counts)
	bulk.Release(t.bytes)
}

// hashed is an object that is about to be added.
type hashed struct {
	object hs.ObjectID
	hash   uint64
}

func (t *contentTable) hash(key contentKey) uint64 {
	const spread = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(maphash.String(t.seed, key.text)^uint64(key.length)^uint64(key.class)<<40, spread)
	return high ^ low
}

func (t *contentTable) start(hash uint64) int {
	return int(uint64(uint32(hash)) * uint64(len(t.slots)) >> 32)
}

// addAll first fetches the slots of a whole batch, so that their cache misses overlap.
func (t *contentTable) addAll(batch []hashed) {
	var sum uint64
	for _, next := range batch {
		sum += t.slots[t.start(next.hash)]
	}
	bulk.Consume(sum)
	for _, next := range batch {
		t.add(next.object, next.hash)
	}
}

func (t *contentTable) add(o hs.ObjectID, hash uint64) {
	for i := t.start(hash); ; i++ {
		if i == len(t.slots) {
			i = 0
		}
		slot := t.slots[i]
		if slot == 0 {
			t.firsts = append(t.firsts, o)
			t.counts = append(t.counts, 1)
			t.bytes = append(t.bytes, uint64(t.g.Bytes(o)))
			t.slots[i] = hash>>32<<32 | uint64(len(t.firsts))
			return
		}
		if slot>>32 != hash>>32 {
			continue
		}
		found := uint32(slot) - 1
		key, _ := contentOf(t.g, o)
		if other, _ := contentOf(t.g, t.firsts[found]); other == key {
			t.copies.Add(o)
			t.counts[found]++
			t.bytes[found] += uint64(t.g.Bytes(o))
			return
		}
	}
}

// CountContents groups a set by content, and returns the first limit rows.
func CountContents(ctx context.Context, g *hs.Graph, set hs.Set, limit int, ranking Ranking) (*Contents, error) {
	size := set.Len()
	// Each object of the set takes one and a half slots, and room for a group.
	const tableBytes = 12 + 16
	if err := g.CheckMemory(tableBytes*int64(size)/int64(g.Len()), 0); err != nil {
		return nil, err
	}
	table := newContentTable(g, size)
	defer table.close()
	cancel := parallel.NewCancelCheck(ctx)
	batch := make([]hashed, 0, 256)
	for o := range set.All() {
		if key, certainty := contentOf(g, o); certainty >= hs.Estimated {
			batch = append(batch, hashed{o, table.hash(key)})
			if len(batch) == cap(batch) {
				table.addAll(batch)
				batch = batch[:0]
			}
		}
		if cancel.Requested() {
			return nil, cancel.Err()
		}
	}
	table.addAll(batch)

	best := top.New(limit, func(a, b group) int {
		if ranking == MostWaste && a.waste(g) != b.waste(g) {
			return cmp.Compare(b.waste(g), a.waste(g))
		}
		if order := a.total().Order(b.total(), ranking == MostObjects); order != 0 {
			return order
		}
		return cmp.Compare(a.first, b.first)
	})
	contents := &Contents{Distinct: int64(len(table.firsts)), Rows: []Content{}, Copies: table.copies}
	for i, first := range table.firsts {
		group := group{first: first, count: table.counts[i], bytes: int64(table.bytes[i])}
		best.Offer(group)
		contents.Total = contents.Plus(group.total())
		if waste := group.waste(g); waste > 0 {
			contents.Wasted += waste
			if g.Value(group.first).Truncated {
				contents.WastedIfEqual += waste
			}
		}
	}
	for _, group := range best.Sorted() {
		contents.Rows = append(contents.Rows, group.row(g))
	}
	return contents, nil
}

func (c group) total() hs.Total { return hs.Total{Count: int64(c.count), Bytes: c.bytes} }

// waste is 0 for anything but strings: nothing says that equal lengths hold equal data.
func (c group) waste(g *hs.Graph) int64 {
	if c.count == 1 || g.Value(c.first).Type != hs.ValueString {
		return 0
	}
	return c.bytes - c.bytes/int64(c.count)
}

func (c group) row(g *hs.Graph) Content {
	class, value := g.Class(c.first), g.Value(c.first)
	length, certainty := g.Runtime().Length(c.first)
	row := Content{
		Class: class.Name, Library: class.Library, Length: length, Estimated: certainty == hs.Estimated,
		Total: c.total(), Wasted: c.waste(g), First: c.first,
	}
	if value.Type == hs.ValueString {
		row.HasText = true
		row.Text = value.Text
		row.Truncated = value.Truncated
	}
	return row
}
