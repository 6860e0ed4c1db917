package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// scope is how much a pattern gets to see, and so which keys it can have.
type scope int

const (
	ofClass scope = iota
	ofObject
	ofStep
)

func (r *reader) steps(n *yaml.Node) (patterns []*Pattern) {
	for _, item := range r.list(n) {
		patterns = append(patterns, r.pattern(item, ofStep))
	}
	return patterns
}

// pattern reads a mapping, or just the names of classes.
func (r *reader) pattern(n *yaml.Node, sees scope) *Pattern {
	p := &Pattern{}
	if n = r.resolve(n); n == nil {
		return p
	}
	if n.Kind != yaml.MappingNode {
		p.name = r.names(n)
		return p
	}
	known := keys{
		"name":      func(n *yaml.Node) { p.name = r.names(n) },
		"library":   func(n *yaml.Node) { p.library = r.names(n) },
		"extends":   func(n *yaml.Node) { p.extends = r.names(n) },
		"fields":    func(n *yaml.Node) { p.fields = r.fieldNames(n) },
		"any-field": func(n *yaml.Node) { p.anyField = r.fieldNames(n) },
		"from":      func(n *yaml.Node) { p.from = r.oneOf(n, fromSDK, fromFramework, fromProgram) },
	}
	if sees >= ofObject {
		known["if"] = func(n *yaml.Node) { p.test = r.condition(n) }
	}
	if sees >= ofStep {
		known["field"] = func(n *yaml.Node) { p.field = r.fieldNames(n) }
		known["function"] = func(n *yaml.Node) {
			for _, name := range r.names(n) {
				p.function = append(p.function, strings.TrimSuffix(name, "()"))
			}
		}
	}
	if len(r.mapping(n, "this pattern", known)) == 0 {
		r.failf(n.Line, "this pattern is empty")
	}
	return p
}

func (p *Pattern) tellsClass() bool {
	return len(p.name)+len(p.library)+len(p.extends)+len(p.fields)+len(p.anyField) > 0
}

// plainName is the one class that the pattern names, or "".
func (p *Pattern) plainName() string {
	names := slices.Concat(p.extends, p.name)
	if len(names) != 1 || strings.Contains(names[0], "*") {
		return ""
	}
	return names[0]
}
