package query

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// ClassMatch is what a list of patterns says about one class.
type ClassMatch struct {
	Class   string `json:"class"`
	Library string `json:"library"`
	// Selected and Excluded say that a positive, or a negative, class pattern matches.
	Selected       bool     `json:"selected"`
	Excluded       bool     `json:"excluded"`
	Fields         []string `json:"fields"`
	ExcludedFields []string `json:"excluded_fields"`
}

// Describe lists the classes and fields that the patterns in text mention, by name.
func (env *Env) Describe(ctx context.Context, text string) ([]ClassMatch, error) {
	items, err := parseItems(text)
	if err != nil {
		return nil, err
	}
	// The patterns are read as those of filter are.
	e := Expr{operator: LookupOperator("filter")}
	if err := e.parseTail(&cursor{text: text, items: items}); err != nil {
		return nil, err
	}
	m, err := (&evaluator{Env: env, ctx: ctx}).matcher(e.patterns)
	if err != nil {
		return nil, err
	}
	matches := []ClassMatch{}
	for id, fields := range m.fieldsByClass() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		class := &m.g.Classes()[id]
		match := ClassMatch{Class: class.Name, Library: class.Library, Fields: []string{}, ExcludedFields: []string{}}
		for _, p := range m.patterns {
			if p.field == nil && p.matchesClass(class) {
				match.Selected = match.Selected || !p.negated
				match.Excluded = match.Excluded || p.negated
			}
		}
		match.Selected = match.Selected && !match.Excluded
		for _, field := range fields {
			name := m.g.Field(field).Name
			if hits := m.hits(hs.ClassID(id), field); hits&m.unwanted != 0 {
				match.ExcludedFields = append(match.ExcludedFields, name)
			} else if hits != 0 {
				match.Fields = append(match.Fields, name)
			}
		}
		if match.Selected || match.Excluded || len(match.Fields)+len(match.ExcludedFields) > 0 {
			matches = append(matches, match)
		}
	}
	slices.SortStableFunc(matches, func(a, b ClassMatch) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Library, b.Library))
	})
	return matches, ctx.Err()
}

// fieldsByClass lists each class's fields. Where classes declare none, it
// gathers those that their objects have and that a pattern could match.
func (m *matcher) fieldsByClass() [][]hs.FieldID {
	g := m.g
	fields := make([][]hs.FieldID, len(g.Classes()))
	for id, class := range g.Classes() {
		fields[id] = class.Fields
	}
	if !g.FieldsVary() || !m.hasFields() {
		return fields
	}
	seen := map[[2]uint32]bool{}
	for o := hs.Root; int(o) <= g.Len(); o++ {
		for slot := range g.Refs(o) {
			class := g.ClassID(o)
			field := g.FieldID(o, slot)
			if key := [2]uint32{uint32(class), uint32(field)}; m.hits(class, field) != 0 && !seen[key] {
				seen[key] = true
				fields[class] = append(slices.Clip(fields[class]), field)
			}
		}
	}
	return fields
}
