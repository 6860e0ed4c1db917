package engine

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var fieldOrderOption = choiceOption[values.FieldOrder](optionSpec{long: "sort", help: "The column to sort by"}, "freed", "wasted", "count")

func fieldsCommand() *command {
	return &command{
		name: "fields", arguments: "[E]", args: expression, needsTree: true,
		options: []anyOption{showAtMost(20, "rows"), fieldOrderOption},
		summary: "What clearing each field would free, and how often it is null, empty or the same",
		details: "The figures are exact, as those of freed are. Rows overlap, since one object can depend on several fields.",
		example: "fields -n 5 app live", run: runFields,
	}
}

func duplicatesCommand() *command {
	return &command{
		name: "duplicates", arguments: "[E]", args: expression, needsTree: true, options: []anyOption{showAtMost(20, "rows")},
		summary: "Objects that are equal field by field, to any depth, and what sharing them would free",
		details: "Without E it looks at all that the program holds, and leaves out the runtime's own objects.",
		example: "duplicates filter live Map", run: runDuplicates,
	}
}

// sideRows is the most rows of the tables below that of fields.
const sideRows = 5

func runFields(c *call) (result.Result, error) {
	fields, err := values.CountFields(c.ctx, c.graph(), c.set)
	if err != nil {
		return nil, err
	}
	families, err := fields.Price(c.ctx, 0)
	if err != nil {
		return nil, err
	}
	limit, order := maxOption.of(c), fieldOrderOption.of(c)
	ranked := fields.Ranked(order)
	answer := &result.Fields{Total: c.graph().Total(c.set), Rows: firstOf(ranked, limit), Families: []*values.Family{}, Wasteful: []*values.Field{}}
	answer.Omitted.Rows = int64(len(ranked) - len(answer.Rows))
	if limit >= 0 {
		limit = min(limit, max(sideRows, limit/4))
	}
	if order == values.ByFreed {
		families = slices.DeleteFunc(families, func(f *values.Family) bool { return !f.IsTelling() })
		answer.Families = append(answer.Families, firstOf(families, limit)...)
		wasteful := slices.DeleteFunc(fields.Ranked(values.ByWasted), func(f *values.Field) bool { return f.WastedBytes == 0 })
		answer.Wasteful = firstOf(firstOf(wasteful, limit), sideRows)
	}
	if answer.Empties, err = fields.CountEmpties(c.ctx); err != nil {
		return nil, err
	}
	if c.graph().Info().NoValues {
		c.warn("this snapshot has no text or numbers, so their distinct values cannot be counted")
	}
	return answer, fields.CountDistinct(c.ctx, slices.Concat(answer.Rows, answer.Wasteful))
}

func runDuplicates(c *call) (_ result.Result, err error) {
	g, set := c.graph(), c.set
	if c.expr == nil {
		if set, err = reach.Program(c.ctx, g); err != nil {
			return nil, err
		}
	}
	found, err := values.FindDuplicates(c.ctx, g, set)
	if err != nil {
		return nil, err
	}
	answer := &result.Duplicates{Total: g.Total(set), Duplicates: *found}
	answer.Rows, _, answer.Omitted = result.Cut(found.Rows, maxOption.of(c), func(row values.Duplicate) hs.Total { return row.Total })
	if found.OnPrefix > 0 {
		c.warn("the equality of " + words.Count(found.OnPrefix, "object") + " rests on a prefix: the snapshot has only the start of a long string")
	}
	if found.OnMissing > 0 {
		c.warn("the equality of " + words.Count(found.OnMissing, "object") + " rests on contents that the snapshot lacks, such as unboxed numbers and the bytes of typed data")
	}
	return answer, nil
}

// firstOf is the first limit rows, or all if limit is negative.
func firstOf[T any](rows []T, limit int) []T {
	if limit >= 0 && limit < len(rows) {
		return rows[:limit]
	}
	return rows
}
