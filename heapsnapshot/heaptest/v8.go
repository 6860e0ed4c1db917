package heaptest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The types of nodes and edges, in the order of their numbers.
var (
	V8NodeTypes = []string{
		"hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic",
		"concatenated string", "sliced string", "symbol", "bigint", "object shape",
	}
	V8EdgeTypes = []string{"context", "element", "property", "internal", "hidden", "shortcut", "weak"}
)

// V8File writes a small snapshot. Node i has the id 2i+1, and node 0 is the root.
type V8File struct {
	NodeFields []string
	Nodes      []V8Node
	// Global is the global object.
	Global int
}

// V8Node is one object of a V8File.
type V8Node struct {
	Kind, Name string
	Size       int
	Edges      []V8Edge
	// Detachedness is 1 for a node of the DOM in a document, and 2 for one in none.
	Detachedness int
}

// V8Edge is one reference of a V8Node.
type V8Edge struct {
	Kind, Name string
	To         int
}

// NewV8File has only a global object.
func NewV8File() *V8File {
	f := &V8File{NodeFields: []string{"type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"}}
	root, realm := f.Add("synthetic", "", 0), f.Add("hidden", "system / NativeContext", 800)
	f.Global = f.Add("object", "global", 40)
	f.Link(root, "shortcut", "1", realm)
	f.Link(realm, "internal", "global_object", f.Global)
	return f
}

// Add adds a node of one of V8's types.
func (f *V8File) Add(kind, name string, size int) int {
	f.Nodes = append(f.Nodes, V8Node{Kind: kind, Name: name, Size: size})
	return len(f.Nodes) - 1
}

// Link adds an edge, and returns its target.
func (f *V8File) Link(from int, kind, name string, to int) int {
	f.Nodes[from].Edges = append(f.Nodes[from].Edges, V8Edge{kind, name, to})
	return to
}

// Static makes a node a property of the global object, and returns it.
func (f *V8File) Static(name string, to int) int { return f.Link(f.Global, "property", name, to) }

func (f *V8File) String() string {
	var texts, nodes, edges []string
	places := map[string]int{}
	place := func(text string) int {
		if _, known := places[text]; !known {
			places[text], texts = len(texts), append(texts, text)
		}
		return places[text]
	}
	for i, n := range f.Nodes {
		values := map[string]int{
			"type": slices.Index(V8NodeTypes, n.Kind), "name": place(n.Name), "id": 2*i + 1,
			"self_size": n.Size, "edge_count": len(n.Edges), "detachedness": n.Detachedness,
		}
		var record []string
		for _, field := range f.NodeFields {
			record = append(record, strconv.Itoa(values[field]))
		}
		nodes = append(nodes, strings.Join(record, ","))
		for _, e := range n.Edges {
			name, _ := strconv.Atoi(e.Name)
			if e.Kind != "element" && e.Kind != "hidden" {
				name = place(e.Name)
			}
			edges = append(edges, fmt.Sprintf("%d,%d,%d", slices.Index(V8EdgeTypes, e.Kind), name, e.To*len(f.NodeFields)))
		}
	}
	list := func(texts []string) []byte {
		data, _ := json.Marshal(texts)
		return data
	}
	types := slices.Repeat([]string{`"number"`}, len(f.NodeFields))
	types[slices.Index(f.NodeFields, "type")] = string(list(V8NodeTypes))
	return fmt.Sprintf(`{"snapshot":{"meta":{"node_fields":%s,"node_types":[%s],"edge_fields":["type","name_or_index","to_node"],`+
		`"edge_types":[%s,"string_or_number","node"]},"node_count":%d,"edge_count":%d},`+"\n"+
		`"nodes":[%s],`+"\n"+`"edges":[%s],`+"\n"+`"trace_tree":[1,[2,[]],{"a":null}],"locations":[7,1,2,3],`+"\n"+`"strings":%s}`,
		list(f.NodeFields), strings.Join(types, ","), list(V8EdgeTypes), len(nodes), len(edges),
		strings.Join(nodes, "\n,"), strings.Join(edges, "\n,"), list(texts))
}
