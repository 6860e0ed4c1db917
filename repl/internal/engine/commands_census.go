package engine

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var membersOption = limitOption(optionSpec{long: "members", short: "m", fallback: "20", help: "The most elements or entries to show of each; -1 for all"})

func censusCommands() []*command {
	return []*command{
		{
			name: "summary", needsSnapshot: true, summary: "Live, dead and external memory, roots by kind, the largest packages", example: "summary",
			run: runSummary,
		},
		{
			name: "stats", aliases: []string{"stat"}, arguments: "E", args: expression, required: 1, inSDKTool: true,
			options: []anyOption{showAtMost(20, "rows"), byCountOption, groupingOption, bucketsOption},
			summary: "Bytes and count per class, or per any other value", example: "stats -n 5 live", run: runStats,
		},
		{
			name: "dstats", aliases: []string{"dstat"}, arguments: "E", args: expression, required: 1, inSDKTool: true,
			options: []anyOption{showAtMost(20, "rows"), byCountOption},
			summary: "Bytes and count per distinct text or length, and what duplicates waste",
			details: "A snapshot has only the start of a long string, and nothing of what is in a buffer.",
			example: "dstats filter live String", run: runContents,
		},
		{
			name: "types", arguments: "[E]", args: expression, needsTree: true,
			options: []anyOption{showAtMost(20, "rows"), sortOption, byCountOption, groupingOption, bucketsOption, appOption, mineOption},
			summary: "Count, bytes and retained bytes per class, or per any other value",
			details: "An object below another of its row is not counted twice.", example: "types --app", run: runTypes,
		},
		{
			name: "examine", aliases: []string{"x"}, arguments: "E", args: expression, required: 1, inSDKTool: true,
			options: []anyOption{showAtMost(5, "objects"), membersOption, rawOption},
			summary: "Fields and values, elements, entries and captured variables", example: "examine filter live Download", run: runExamine,
		},
		selectCommand(),
		fieldsCommand(),
		duplicatesCommand(),
	}
}

func runSummary(c *call) (result.Result, error) {
	const packagesShown = 6
	summary, err := census.Summarize(c.ctx, c.graph(), packagesShown)
	return &result.Summary{Snapshot: c.current.identify(), Isolate: c.graph().Info().Name, Summary: summary}, err
}

func runStats(c *call) (result.Result, error) {
	by, ok := c.classGrouping()
	if !ok {
		return runStatsByValue(c)
	}
	stats := &result.Stats{By: by}
	rows, err := census.Count(c.ctx, c.graph(), c.set, stats.By, byCountOption.of(c))
	rows, stats.Total, stats.Omitted = result.Cut(rows, maxOption.of(c), func(row census.Row) hs.Total { return row.Total })
	stats.Rows = result.StatsRows(by, rows)
	return stats, err
}

func runContents(c *call) (result.Result, error) {
	ranking := census.MostBytes
	if byCountOption.of(c) {
		ranking = census.MostObjects
	}
	if c.graph().Info().NoValues {
		c.warn("this snapshot has no text, so strings are grouped by their estimated length (~) and no duplicates can be found")
	}
	contents, err := census.CountContents(c.ctx, c.graph(), c.set, maxOption.of(c), ranking)
	if err != nil {
		return nil, err
	}
	answer := &result.Contents{Contents: contents, Unmeasured: int64(c.set.Len()) - contents.Count}
	answer.Omitted = result.Omit(contents.Total, contents.Distinct, contents.Rows, func(row census.Content) hs.Total { return row.Total })
	return answer, nil
}

func runTypes(c *call) (result.Result, error) {
	by, ok := c.classGrouping()
	if !ok {
		return runTypesByValue(c)
	}
	types := &result.Types{By: by}
	rows, err := views.Types(c.ctx, c.reader(), c.set, types.By, c.viewOptions())
	rows, types.Total, types.Omitted = result.Cut(rows, maxOption.of(c), func(row views.Type) hs.Total { return row.Total })
	types.Rows = result.TypesRows(by, rows)
	return types, err
}

func runExamine(c *call) (result.Result, error) {
	g := c.graph()
	live, err := reach.Live(c.ctx, g)
	if err != nil {
		return nil, err
	}
	answer := &result.Examined{Total: g.Total(c.set), Objects: []views.Examined{}}
	left := answer.Total
	for o := range c.set.All() {
		if len(answer.Objects) == maxOption.of(c) || c.ctx.Err() != nil {
			break
		}
		answer.Objects = append(answer.Objects, views.Examine(c.reader(), live, o, membersOption.of(c)))
		left = left.Minus(hs.Total{Count: 1, Bytes: g.Bytes(o)})
	}
	answer.Omitted = result.Omitted{Rows: left.Count, Total: left}
	return answer, c.ctx.Err()
}
