package engine

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	groupingOption = valueOption(optionSpec{long: "by", placeholder: "class|library|package|VALUE", fallback: "class", help: "What a row stands for"})
	bucketsOption  = switchOption(optionSpec{long: "buckets", help: "Group numbers as 0, 1, 2, 3–4, 5–8 and so on"})
)

// valueOption takes one value, such as .items.length. It needs a placeholder in its spec.
func valueOption(spec optionSpec) *option[values.Term] {
	spec.isValue = true
	return &option[values.Term]{spec, func(text string) (values.Term, error) {
		terms, err := values.ParseTerms(text, 0)
		if err != nil {
			return values.Term{}, err
		}
		if len(terms) > 1 {
			return values.Term{}, lex.Errorf(len(terms[0].Text), "it takes only one value")
		}
		return terms[0], nil
	}}
}

// classGrouping is --by if all objects of a class have that value in common, which
// makes for a quicker count and for rows with a library and a package.
func (c *call) classGrouping() (_ census.Grouping, ok bool) {
	by := groupingOption.of(c).Attribute
	return census.Grouping(by), !bucketsOption.of(c) && (by == values.Class || by == values.Library || by == values.Package)
}

// group sorts a set by --by, and warns of what could not be read.
func (c *call) group(set hs.Set) (*values.Groups, error) {
	by, buckets := groupingOption.of(c), bucketsOption.of(c)
	if buckets && by.Attribute != "" && !by.Attribute.IsNumber() {
		return nil, bucketsOption.errorf(c, "--buckets groups numbers, and %s is text; try --by length or --by bytes", by.Text)
	}
	reader, err := c.valueReader(by)
	if err != nil {
		return nil, err
	}
	groups, err := values.Group(c.ctx, reader, set, buckets)
	if err != nil {
		return nil, err
	}
	return groups, c.env().WarnOfGaps(c.ctx, by, set, groups.Gaps)
}

func runStatsByValue(c *call) (result.Result, error) {
	groups, err := c.group(c.set)
	if err != nil {
		return nil, err
	}
	answer := &result.Groups{By: groupingOption.of(c).Text, Total: groups.Total, Rows: groups.Largest(maxOption.of(c), byCountOption.of(c))}
	answer.Omitted = result.Omit(answer.Total, int64(groups.Len()), answer.Rows, func(row values.Row) hs.Total { return row.Total })
	if c.showsHistogram() {
		slices.SortStableFunc(answer.Rows, func(a, b values.Row) int { return a.Value.Compare(b.Value) })
	}
	return answer, nil
}

// showsHistogram reports whether the rows that are shown go in the order of their keys.
func (c *call) showsHistogram() bool {
	return bucketsOption.of(c) && !byCountOption.of(c) && !sortOption.given(c)
}

func runTypesByValue(c *call) (result.Result, error) {
	rows, all, err := views.Groups(c.ctx, c.reader(), c.set, c.group, c.viewOptions())
	if err != nil {
		return nil, err
	}
	answer := &result.RetainingGroups{By: groupingOption.of(c).Text, Total: all.Total, Rows: rows}
	answer.Omitted = result.Omit(answer.Total, int64(all.Rows), rows, func(row views.Group) hs.Total { return row.Total })
	if c.showsHistogram() {
		slices.SortStableFunc(rows, func(a, b views.Group) int { return a.Value.Compare(b.Value) })
	}
	return answer, nil
}
