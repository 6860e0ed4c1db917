package v8

import (
	"math"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
)

// backed is how many records of a width the input has room for, at a digit and a
// comma for each field. No more are allocated before they arrive.
func (d *decoder) backed(claimed, width int) int {
	return int(min(int64(claimed), d.options.SizeHint/int64(2*width)))
}

func push[T bulk.Word](column []T, value T, limit int) []T {
	if len(column) == cap(column) {
		column = bulk.Grow(column, 1, limit)
	}
	return append(column, value)
}

func (d *decoder) readNodes() {
	d.expect('[')
	if d.err != nil {
		return
	}
	l := &d.layout
	d.builder.Expect(l.nodes, l.edges, max(d.backed(l.nodes, l.node.width), d.backed(l.edges, l.edge.width)))
	ahead := d.backed(l.nodes, l.node.width) + 1
	limit := l.nodes + 1
	d.types = bulk.Make[nodeType](ahead)[:1]
	d.states = bulk.Make[domState](ahead)[:1]
	d.names = bulk.Make[uint32](ahead)[:1]
	d.edgeCounts = bulk.Make[uint32](ahead)[:1]

	record := make([]uint64, l.node.width)
	edges := uint64(0)
	for i := range l.nodes {
		if !d.record(record, i == 0) {
			d.damaged("the nodes end after %d, but node_count is %d", i, l.nodes)
			return
		}
		kind := record[l.node.kind]
		id := record[l.node.id]
		count := record[l.node.edgeCount]
		edges += count
		switch {
		case kind >= uint64(len(l.nodeTypes)):
			d.damaged("node @%d has type %d, which neither the header nor any known V8 has", id, kind)
		case id > math.MaxUint32:
			d.damaged("a node has the id %d, which is past 32 bits", id)
		case edges > uint64(l.edges):
			d.damaged("the nodes up to @%d have %d edges, but edge_count is %d", id, edges, l.edges)
		}
		if d.err != nil {
			return
		}
		state := stateUnknown
		if l.node.state >= 0 && record[l.node.state] <= uint64(stateDetached) {
			state = domState(record[l.node.state])
		}
		d.builder.SetIdentity(d.builder.AddObject(0, record[l.node.size]), uint32(id))
		d.types = push(d.types, l.nodeTypes[kind], limit)
		d.states = push(d.states, state, limit)
		d.names = push(d.names, d.useString(record[l.node.name]), limit)
		d.edgeCounts = push(d.edgeCounts, uint32(count), limit)
	}
	if d.more(']', false) {
		d.damaged("there are more nodes than the %d of node_count", l.nodes)
	} else if edges < uint64(l.edges) {
		d.damaged("the nodes have %d edges, but edge_count is %d", edges, l.edges)
	}
}

// useString notes an index for checking once the strings are read.
func (d *decoder) useString(index uint64) uint32 {
	if int64(index) >= d.highestName.count {
		d.highestName.count = int64(index) + 1
		d.highestName.offset = d.Offset()
	}
	return uint32(index)
}

// edgeBatch is the most references that are allocated at once, because a node's count may be damaged.
const edgeBatch = 4096

func (d *decoder) readEdges() {
	d.expect('[')
	if d.err != nil {
		return
	}
	l := &d.layout
	ahead := d.backed(l.edges, l.edge.width)
	d.edgeTypes = bulk.Make[edgeType](ahead)[:0]
	d.fields = bulk.Make[hs.FieldID](ahead)[:0]
	record := make([]uint64, l.edge.width)
	for o := hs.Root; int(o) <= l.nodes; o++ {
		for left := int(d.edgeCounts[o]); left > 0; left -= edgeBatch {
			if !d.readEdgesOf(o, min(left, edgeBatch), record) {
				return
			}
		}
	}
	if d.more(']', l.edges == 0) {
		d.damaged("there are more edges than the %d of edge_count", l.edges)
	}
	bulk.Release(d.edgeCounts)
}

func (d *decoder) readEdgesOf(holder hs.ObjectID, n int, record []uint64) bool {
	l := &d.layout
	done := len(d.fields)
	if done+n > cap(d.fields) {
		d.edgeTypes = bulk.Grow(d.edgeTypes, n, l.edges)
		d.fields = bulk.Grow(d.fields, n, l.edges)
	}
	d.edgeTypes = d.edgeTypes[:done+n]
	d.fields = d.fields[:done+n]
	refs := d.builder.AddRefs(holder, n)
	width := uint64(l.node.width)
	for i := range refs {
		if !d.record(record, done+i == 0) {
			d.damaged("the edges end after %d, but edge_count is %d", done+i, l.edges)
			return false
		}
		name := record[l.edge.name]
		place := record[l.edge.target]
		node := place / width
		switch {
		case record[l.edge.kind] >= uint64(len(l.edgeTypes)):
			d.damaged("an edge has type %d, but the header lists only %d", record[l.edge.kind], len(l.edgeTypes))
			return false
		case node >= uint64(l.nodes) || node*width != place:
			d.damaged("an edge points to place %d in the nodes, where none of the %d starts", place, l.nodes)
			return false
		case name > math.MaxUint32:
			d.damaged("an edge has the name or index %d, which is past 32 bits", name)
			return false
		}
		kind := l.edgeTypes[record[l.edge.kind]]
		if kind < edgeElement {
			d.useString(name)
		}
		refs[i] = hs.StrongRef(hs.ObjectID(node + 1))
		// A shortcut repeats a longer path, except that the root's are roots. A native
		// object seems to hold itself, because V8 has merged it with its wrapper.
		if kind == edgeWeak || kind == edgeShortcut && holder != hs.Root ||
			refs[i].Target() == holder && kind == edgeElement && d.types[holder] == nodeNative {
			refs[i] = refs[i].Weakened()
		}
		d.edgeTypes[done+i] = kind
		d.fields[done+i] = hs.FieldID(name)
	}
	return true
}

// stringTable packs the file's strings into blocks, so that growing never copies them.
type stringTable struct {
	blocks [][]byte
	// A place is a string's block, its start in that, and its size.
	places []uint64
}

const (
	firstStringBlock = 1 << 16
	stringBlock      = 4 << 20
)

func (t *stringTable) add(text []byte) {
	last := len(t.blocks) - 1
	if last < 0 || len(t.blocks[last])+len(text) > cap(t.blocks[last]) {
		size := min(firstStringBlock<<min(len(t.blocks), 10), stringBlock)
		t.blocks = append(t.blocks, bulk.Make[byte](size)[:0])
		last++
	}
	t.places = push(t.places, uint64(last)<<40|uint64(len(t.blocks[last]))<<16|uint64(len(text)), 0)
	t.blocks[last] = append(t.blocks[last], text...)
}

func (t *stringTable) at(index uint32) []byte {
	place := t.places[index]
	return t.blocks[place>>40][place>>16&(1<<24-1):][:uint16(place)]
}

func (t *stringTable) release() {
	for _, block := range t.blocks {
		bulk.Release(block)
	}
	bulk.Release(t.places)
}

func (d *decoder) readStringTable() {
	d.expect('[')
	var text []byte
	for first := true; d.more(']', first); first = false {
		text = d.string(text[:0])
		d.strings.add(text)
	}
}

func (d *decoder) checkNames() {
	if used := d.highestName; used.count > int64(len(d.strings.places)) {
		d.damagedAt(used.offset, "a name is string %d, but there are only %d", used.count-1, len(d.strings.places))
	}
}
