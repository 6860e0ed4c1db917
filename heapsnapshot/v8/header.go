package v8

import (
	"encoding/json"
	"errors"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

type nodeType uint8

// A type that a later V8 adds reads as nodeHidden.
const (
	nodeHidden nodeType = iota
	nodeArray
	nodeString
	nodeObject
	nodeCode
	nodeClosure
	nodeRegExp
	nodeNumber
	nodeNative
	nodeSynthetic
	nodeRope
	nodeSlice
	nodeSymbol
	nodeBigInt
	nodeShape
	nodeWasm
)

var nodeTypes = map[string]nodeType{
	"array": nodeArray, "string": nodeString, "object": nodeObject, "code": nodeCode, "closure": nodeClosure,
	"regexp": nodeRegExp, "number": nodeNumber, "native": nodeNative, "synthetic": nodeSynthetic,
	"concatenated string": nodeRope, "sliced string": nodeSlice, "symbol": nodeSymbol, "bigint": nodeBigInt,
	"object shape": nodeShape, "wasm object": nodeWasm,
}

type edgeType uint8

// A type that a later V8 adds reads as edgeInternal.
const (
	edgeInternal edgeType = iota
	edgeProperty
	edgeContext
	edgeShortcut
	edgeWeak
	// These two have a number in place of a name.
	edgeElement
	edgeHidden
)

var edgeTypes = map[string]edgeType{
	"property": edgeProperty, "context": edgeContext, "shortcut": edgeShortcut, "weak": edgeWeak,
	"element": edgeElement, "hidden": edgeHidden,
}

// layout is where each field lies in the records of one file.
type layout struct {
	nodes, edges int
	// A file without detachedness has -1 for state.
	node struct{ width, kind, name, id, size, edgeCount, state int }
	edge struct{ width, kind, name, target int }
	// A file without locations has -1 for all but width.
	location struct{ width, object, line, column int }

	nodeTypes []nodeType
	edgeTypes []edgeType
}

type header struct {
	Meta struct {
		NodeFields     []string `json:"node_fields"`
		EdgeFields     []string `json:"edge_fields"`
		LocationFields []string `json:"location_fields"`
		// The type of each field: a word, or a list of the names of its values.
		NodeTypes []json.RawMessage `json:"node_types"`
		EdgeTypes []json.RawMessage `json:"edge_types"`
	} `json:"meta"`
	NodeCount *uint64 `json:"node_count"`
	EdgeCount *uint64 `json:"edge_count"`
	// ExtraNativeBytes is what the browser's heap has besides its objects.
	ExtraNativeBytes uint64 `json:"extra_native_bytes"`
	Stamp            Stamp  `json:"heapsh"`
}

func (d *decoder) readHeader() {
	d.peek()
	start := d.Offset()
	text := d.rawObject()
	var h header
	err := json.Unmarshal(text, &h)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		d.damagedAt(start+syntax.Offset-1, "the header is no JSON: %v", err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		d.damagedAt(start+mismatch.Offset, "the header's %s cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	switch {
	case h.NodeCount == nil || h.EdgeCount == nil:
		d.damagedAt(start, "the header has no node_count or no edge_count")
	case *h.NodeCount == 0:
		d.damagedAt(start, "its node_count is 0, so it has no root")
	case *h.NodeCount > hs.MaxObjects || *h.EdgeCount > hs.MaxReferences:
		d.damagedAt(start, "it claims %d nodes and %d edges, past the limit of %d and %d", *h.NodeCount, *h.EdgeCount, hs.MaxObjects, uint64(hs.MaxReferences))
	default:
		d.stamp = h.Stamp
		d.extraNativeBytes = int64(min(h.ExtraNativeBytes, hs.MaxHeapBytes))
		d.layout.nodes = int(*h.NodeCount)
		d.layout.edges = int(*h.EdgeCount)
		d.readLayout(&h, start)
	}
	if d.err == nil && d.options.OnCounts != nil {
		d.err = d.options.OnCounts(int64(d.layout.nodes), int64(d.layout.edges))
	}
}

func (d *decoder) readLayout(h *header, start int64) {
	find := func(list string, fields []string, name string) int {
		if len(fields) > maxRecord {
			d.damagedAt(start, "the header has %d %s", len(fields), list)
		} else if !slices.Contains(fields, name) {
			d.damagedAt(start, "the header's %s lack %q", list, name)
		}
		return slices.Index(fields, name)
	}
	values := func(list string, types []json.RawMessage, field int) (names []string) {
		if field < 0 || field >= len(types) || json.Unmarshal(types[field], &names) != nil {
			d.damagedAt(start, "the header's %s do not name the types", list)
		}
		return names
	}
	l := &d.layout
	meta := &h.Meta
	node := func(name string) int { return find("node_fields", meta.NodeFields, name) }
	l.node.width = len(meta.NodeFields)
	l.node.state = slices.Index(meta.NodeFields, "detachedness")
	l.node.kind = node("type")
	l.node.name = node("name")
	l.node.id = node("id")
	l.node.size = node("self_size")
	l.node.edgeCount = node("edge_count")
	edge := func(name string) int { return find("edge_fields", meta.EdgeFields, name) }
	l.edge.width = len(meta.EdgeFields)
	l.edge.kind = edge("type")
	l.edge.name = edge("name_or_index")
	l.edge.target = edge("to_node")
	l.location.width = len(meta.LocationFields)
	l.location.object = slices.Index(meta.LocationFields, "object_index")
	l.location.line = slices.Index(meta.LocationFields, "line")
	l.location.column = slices.Index(meta.LocationFields, "column")
	for _, name := range values("node_types", meta.NodeTypes, l.node.kind) {
		l.nodeTypes = append(l.nodeTypes, nodeTypes[name])
	}
	l.addOmittedTypes()
	for _, name := range values("edge_types", meta.EdgeTypes, l.edge.kind) {
		l.edgeTypes = append(l.edgeTypes, edgeTypes[name])
	}
}

// mostNodeTypes is twice as many as V8 has. A higher number is damage.
const mostNodeTypes = 32

// addOmittedTypes allows for a V8 that writes more types than its header lists.
// They have always been numbered in the order of nodeType.
func (l *layout) addOmittedTypes() {
	for number := len(l.nodeTypes); number < mostNodeTypes; number++ {
		kind := nodeType(number)
		if kind > nodeWasm || slices.Contains(l.nodeTypes, kind) {
			kind = nodeHidden
		}
		l.nodeTypes = append(l.nodeTypes, kind)
	}
}
