package engine

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	sortValueOption = valueOption(optionSpec{long: "sort", placeholder: "VALUE", help: "Sort by this value: the largest number first, and text in ascending order"})
	reverseOption   = switchOption(optionSpec{long: "reverse", short: "r", help: "Turn the order of --sort around"})
)

func selectCommand() *command {
	return &command{
		name: "select", arguments: "VALUE,VALUE… E", args: []argument{argValues, argExpression}, required: 2,
		options: []anyOption{showAtMost(20, "rows"), sortValueOption, reverseOption},
		summary: "A table with a row for each object, and a column for each value",
		details: "A cell is blank if its object lacks the value, and has a ? if the snapshot does not hold it.",
		example: "select --sort retained id,class,retained,.content.length app live", run: runSelect,
	}
}

func pathCommand() *command {
	return &command{
		name: "path", arguments: "(A) (B)", args: []argument{argExpression}, required: 1, takesPair: true, options: []anyOption{rawOption},
		summary: "The shortest path from an object of A to one of B",
		details: "It takes no weak reference, and goes through the runtime's own only if there is no other way.",
		example: "path (filter live Download) (filter live String)", run: runPath,
	}
}

func runSelect(c *call) (result.Result, error) {
	g := c.graph()
	objects, err := c.selectedObjects()
	if err != nil {
		return nil, err
	}
	answer := &result.Selection{Total: g.Total(c.set), Rows: make([][]result.Entry, len(objects))}
	answer.Omitted.Total = answer.Minus(g.Total(g.NewSet(objects...)))
	answer.Omitted.Rows = answer.Omitted.Count
	for _, term := range c.terms {
		answer.Columns = append(answer.Columns, term.Text)
		if err := c.addColumn(answer.Rows, objects, term); err != nil {
			return nil, err
		}
	}
	return answer, nil
}

// selectedObjects is those that get a row, in their order.
func (c *call) selectedObjects() (objects []hs.ObjectID, err error) {
	limit := maxOption.of(c)
	if !sortValueOption.given(c) {
		if reverseOption.of(c) {
			return nil, reverseOption.errorf(c, "--reverse needs --sort")
		}
		for o := range c.set.All() {
			if len(objects) == limit {
				break
			}
			objects = append(objects, o)
		}
		return objects, nil
	}
	by := sortValueOption.of(c)
	reader, err := c.valueReader(by)
	if err != nil {
		return nil, err
	}
	objects, gaps, err := values.First(c.ctx, reader, c.set, limit, reverseOption.of(c))
	if err != nil {
		return nil, err
	}
	return objects, c.env().WarnOfGaps(c.ctx, by, c.set, gaps)
}

func (c *call) addColumn(rows [][]result.Entry, objects []hs.ObjectID, term values.Term) error {
	g := c.graph()
	reader, err := c.valueReader(term)
	if err != nil {
		return err
	}
	var gaps values.Gaps
	for i, o := range objects {
		if err := c.ctx.Err(); err != nil {
			return err
		}
		value := reader.Read(o)
		gaps.Count(value)
		rows[i] = append(rows[i], result.Entry{Value: value, Text: value.Spell(g)})
	}
	if term.Text == sortValueOption.of(c).Text {
		return nil // Sorting has given the warnings.
	}
	if gaps.Known == 0 {
		// An object that is not shown may have the value.
		if gaps, err = values.Survey(c.ctx, reader, c.set); err != nil {
			return err
		}
	}
	return c.env().WarnOfGaps(c.ctx, term, c.set, gaps)
}

func runPath(c *call) (result.Result, error) {
	to, err := c.env().Eval(c.ctx, c.second)
	if err != nil {
		return nil, err
	}
	if c.set.First() == hs.None {
		c.warn("the first set is empty")
	}
	if to.First() == hs.None {
		c.warn("the second set is empty")
		return &result.Connection{Steps: paths.Path{}}, nil
	}
	found, err := paths.Between(c.ctx, c.reader(), c.set, to)
	if found == nil {
		return &result.Connection{Steps: paths.Path{}}, err
	}
	return &result.Connection{
		Found: true, From: &found.From, To: &found.To, Steps: found.Steps, Dead: found.Dead, ThroughRuntime: found.ThroughRuntime,
	}, nil
}
