package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// node is a JSON value. Unlike a map, it keeps the order of keys and the digits of numbers.
type node struct {
	kind nodeKind
	// text is a string's contents, or a literal as JSON spells it.
	text     string
	children []*node
	// keys has the key of each child of an object.
	keys []string
}

type nodeKind uint8

const (
	// A literal is a number, a boolean or null.
	literal nodeKind = iota
	text
	list
	object
)

func stringNode(contents string) *node { return &node{kind: text, text: contents} }

func stringsNode(all []string) *node {
	n := &node{kind: list}
	for _, contents := range all {
		n.children = append(n.children, stringNode(contents))
	}
	return n
}

func (n *node) add(key string, child *node) { n.insert(len(n.keys), key, child) }

func (n *node) insert(at int, key string, child *node) {
	n.keys = slices.Insert(n.keys, at, key)
	n.children = slices.Insert(n.children, at, child)
}

// removeAll takes a key out of every object at and below n.
func (n *node) removeAll(key string) {
	if i := slices.Index(n.keys, key); i >= 0 {
		n.keys = slices.Delete(n.keys, i, i+1)
		n.children = slices.Delete(n.children, i, i+1)
	}
	for _, child := range n.children {
		child.removeAll(key)
	}
}

// hasString reports whether an object has a string under a key.
func (n *node) hasString(key string) bool {
	i := slices.Index(n.keys, key)
	return i >= 0 && n.children[i].kind == text
}

func parse(data []byte) (*node, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return parseValue(decoder)
}

// parseValue recurses on the depth of a result, which views.MaxDepth bounds.
func parseValue(decoder *json.Decoder) (*node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		if token == '{' {
			return parseChildren(decoder, &node{kind: object})
		}
		return parseChildren(decoder, &node{kind: list})
	case string:
		return stringNode(token), nil
	case nil:
		return &node{kind: literal, text: "null"}, nil
	default:
		return &node{kind: literal, text: fmt.Sprint(token)}, nil
	}
}

func parseChildren(decoder *json.Decoder, parent *node) (*node, error) {
	for decoder.More() {
		if parent.kind == object {
			key, err := parseValue(decoder)
			if err != nil {
				return nil, err
			}
			parent.keys = append(parent.keys, key.text)
		}
		child, err := parseValue(decoder)
		if err != nil {
			return nil, err
		}
		parent.children = append(parent.children, child)
	}
	_, err := decoder.Token() // The closing bracket.
	return parent, err
}

// MarshalJSON implements json.Marshaler.
func (n *node) MarshalJSON() ([]byte, error) { return n.appendTo(nil), nil }

func (n *node) appendTo(out []byte) []byte {
	brackets := "[]"
	switch n.kind {
	case literal:
		return append(out, n.text...)
	case text:
		return append(out, quote(n.text)...)
	case object:
		brackets = "{}"
	case list:
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == object {
			out = append(out, quote(n.keys[i])...)
			out = append(out, ':')
		}
		out = child.appendTo(out)
	}
	return append(out, brackets[1])
}

// quote spells a string as JSON, with all the escapes that any encoder would use.
func quote(contents string) []byte {
	quoted, _ := json.Marshal(contents) // A string cannot fail.
	return quoted
}
