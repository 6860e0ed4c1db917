package v8_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	nodeTypes = []string{
		"hidden", "array", "string", "object", "code", "closure", "regexp", "number", "native", "synthetic",
		"concatenated string", "sliced string", "symbol", "bigint", "object shape",
	}
	edgeTypes = []string{"context", "element", "property", "internal", "hidden", "shortcut", "weak"}
)

// file writes a small snapshot. Node i has the id 2i+1, and node 0 is the root.
type file struct {
	nodeFields []string
	nodes      []node
	// global is the global object.
	global int
}

type node struct {
	kind, name  string
	size, state int
	edges       []edge
}

type edge struct {
	kind, name string
	to         int
}

func newFile() *file {
	f := &file{nodeFields: []string{"type", "name", "id", "self_size", "edge_count", "trace_node_id", "detachedness"}}
	root, realm := f.add("synthetic", "", 0), f.add("hidden", "system / NativeContext", 800)
	f.global = f.add("object", "global", 40)
	f.link(root, "shortcut", "1", realm)
	f.link(realm, "internal", "global_object", f.global)
	return f
}

func (f *file) add(kind, name string, size int) int {
	f.nodes = append(f.nodes, node{kind: kind, name: name, size: size})
	return len(f.nodes) - 1
}

func (f *file) link(from int, kind, name string, to int) int {
	f.nodes[from].edges = append(f.nodes[from].edges, edge{kind, name, to})
	return to
}

func (f *file) static(name string, to int) int { return f.link(f.global, "property", name, to) }

func (f *file) rope(first, second int) int {
	rope := f.add("concatenated string", "(concatenated string)", 32)
	f.link(rope, "internal", "first", first)
	f.link(rope, "internal", "second", second)
	return rope
}

func (f *file) String() string {
	var texts, nodes, edges []string
	places := map[string]int{}
	place := func(text string) int {
		if _, known := places[text]; !known {
			places[text], texts = len(texts), append(texts, text)
		}
		return places[text]
	}
	for i, n := range f.nodes {
		values := map[string]int{
			"type": slices.Index(nodeTypes, n.kind), "name": place(n.name), "id": 2*i + 1,
			"self_size": n.size, "edge_count": len(n.edges), "detachedness": n.state,
		}
		var record []string
		for _, field := range f.nodeFields {
			record = append(record, strconv.Itoa(values[field]))
		}
		nodes = append(nodes, strings.Join(record, ","))
		for _, e := range n.edges {
			name, _ := strconv.Atoi(e.name)
			if e.kind != "element" && e.kind != "hidden" {
				name = place(e.name)
			}
			edges = append(edges, fmt.Sprintf("%d,%d,%d", slices.Index(edgeTypes, e.kind), name, e.to*len(f.nodeFields)))
		}
	}
	list := func(texts []string) []byte {
		data, _ := json.Marshal(texts)
		return data
	}
	types := slices.Repeat([]string{`"number"`}, len(f.nodeFields))
	types[slices.Index(f.nodeFields, "type")] = string(list(nodeTypes))
	return fmt.Sprintf(`{"snapshot":{"meta":{"node_fields":%s,"node_types":[%s],"edge_fields":["type","name_or_index","to_node"],`+
		`"edge_types":[%s,"string_or_number","node"]},"node_count":%d,"edge_count":%d},`+"\n"+
		`"nodes":[%s],`+"\n"+`"edges":[%s],`+"\n"+`"trace_tree":[1,[2,[]],{"a":null}],"locations":[7,1,2,3],`+"\n"+`"strings":%s}`,
		list(f.nodeFields), strings.Join(types, ","), list(edgeTypes), len(nodes), len(edges),
		strings.Join(nodes, "\n,"), strings.Join(edges, "\n,"), list(texts))
}

// smallFile has the global "greeting", a rope of two strings.
func smallFile() *file {
	f := newFile()
	f.static("greeting", f.rope(f.add("string", "hello ", 24), f.add("string", "wörld\n", 24)))
	return f
}
