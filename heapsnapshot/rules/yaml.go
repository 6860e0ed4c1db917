package rules

// This file reads YAML node by node, so that each fault has its line.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Error is a fault in a file of rules. Its message can quote the file.
type Error struct {
	Place
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Place, e.Message) }

// mostNodes bounds the work on a file whose aliases repeat each other.
const mostNodes = 200_000

// reader keeps the first fault. After that, what it returns does not matter.
type reader struct {
	file      string
	isBuiltIn bool
	err       *Error
	nodes     int
}

func (r *reader) failf(line int, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Place{r.file, line}, fmt.Sprintf(format, args...)}
	}
}

// document is the one document of a file, or nil.
func (r *reader) document(text []byte) (document *yaml.Node) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return document
		case err != nil:
			r.failSyntax(text, err)
			return nil
		case next.Content[0].Tag == "!!null":
		case document != nil:
			r.failf(next.Line, "a second document starts here; put all rules in one list")
			return nil
		default:
			document = next.Content[0]
		}
	}
}

var (
	// syntaxError matches any text.
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)'`)
)

func (r *reader) failSyntax(text []byte, err error) {
	parts := syntaxError.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	problem := parts[2]
	// The library gives no line for these faults, nor for any in the first.
	find := func(isFaulty func(line []byte) bool) int {
		return 1 + slices.IndexFunc(bytes.Split(text, []byte("\n")), isFaulty)
	}
	switch anchor := unknownAnchor.FindStringSubmatch(problem); {
	case strings.Contains(problem, "UTF-8"):
		r.failf(find(func(line []byte) bool { return !utf8.Valid(line) }), "this is not UTF-8; save the file in that encoding")
		return
	case bytes.Contains(text, []byte(":\u00a0")):
		r.failf(find(func(line []byte) bool { return bytes.Contains(line, []byte(":\u00a0")) }), "the colon needs a plain space after it, and not a no-break space")
		return
	case anchor != nil:
		line = find(func(line []byte) bool { return bytes.Contains(line, []byte("*"+anchor[1])) })
	case line == 0 && !strings.Contains(problem, "control characters"):
		line = 1
	}
	r.failf(line, `this is not YAML: %s. Indent with spaces, and put quotes around a value that has ": " or starts with one of * { [ & ! @`, problem)
}

// resolve follows an alias. It is nil once there is a fault, which ends all loops.
func (r *reader) resolve(n *yaml.Node) *yaml.Node {
	r.nodes++
	switch {
	case r.nodes > mostNodes:
		r.failf(n.Line, "the file has more than %d values", mostNodes)
	case n.Tag != "" && !strings.HasPrefix(n.Tag, "!!"):
		r.failf(n.Line, "YAML takes %s for a tag; to negate a condition, write not before it", n.Tag)
	}
	if r.err != nil {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// keys has a function for each key that a mapping may have.
type keys map[string]func(value *yaml.Node)

// mapping reads each entry of what a message calls what, and returns the keys in their order.
func (r *reader) mapping(n *yaml.Node, what string, known keys) (found []*yaml.Node) {
	if n = r.resolve(n); n == nil {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.failf(n.Line, "%s is written as key: value, with keys such as %s", what, strings.Join(known.names(), ", "))
		return nil
	}
	for entry := range slices.Chunk(n.Content, 2) {
		key, value := entry[0], entry[1]
		read, isKnown := known[key.Value]
		switch {
		case !isKnown:
			r.failf(key.Line, "%s has no key %q%s", what, key.Value, known.hintFor(key.Value))
		case slices.ContainsFunc(found, func(earlier *yaml.Node) bool { return earlier.Value == key.Value }):
			r.failf(key.Line, "%s is given twice; is the - of a new rule missing, or should it be a list?", key.Value)
		case value.Tag == "!!null":
			r.failf(key.Line, "%s has no value", key.Value)
		}
		if r.err != nil {
			return nil
		}
		read(value)
		found = append(found, key)
	}
	return found
}

// list is the items of a sequence. Anything else counts as a list of one.
func (r *reader) list(n *yaml.Node) []*yaml.Node {
	switch n = r.resolve(n); {
	case n == nil:
		return nil
	case n.Kind != yaml.SequenceNode:
		return []*yaml.Node{n}
	case len(n.Content) == 0:
		r.failf(n.Line, "this list is empty")
	}
	return n.Content
}

func (r *reader) text(n *yaml.Node) string {
	if n = r.resolve(n); n == nil {
		return ""
	}
	text := strings.TrimSpace(n.Value)
	switch {
	case n.Kind != yaml.ScalarNode:
		r.failf(n.Line, `text is expected here; put quotes around it if it has ": " or starts with { or [`)
	case text == "":
		r.failf(n.Line, "this value is empty")
	}
	return text
}

// names reads a name or a list of them.
func (r *reader) names(n *yaml.Node) (names []string) {
	for _, item := range r.list(n) {
		name := r.text(item)
		if strings.Contains(name, ",") {
			r.failf(item.Line, "write several names as a list: [%s]", name)
		}
		names = append(names, name)
	}
	return names
}

func (r *reader) oneOf(n *yaml.Node, choices ...string) string {
	text := r.text(n)
	if !slices.Contains(choices, text) {
		r.failf(n.Line, "%q is none of %s", text, strings.Join(choices, ", "))
	}
	return text
}

func (r *reader) boolean(n *yaml.Node) bool { return r.oneOf(n, "true", "false") == "true" }

func spellNode(n *yaml.Node) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	// What was read as YAML can be written as that.
	_ = encoder.Encode(n)
	return text.String()
}

func (k keys) names() []string { return slices.Sorted(maps.Keys(k)) }

// hintFor says which key may have been meant, or else which there are.
func (k keys) hintFor(unknown string) string {
	return cmp.Or(lex.Suggest(unknown, k.names()), "; it has "+strings.Join(k.names(), ", "))
}
