package repl

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	byCountOption  = option{long: "sort-by-count", short: "c", help: "Rank by count, not by bytes"}
	groupingOption = choiceOption("by", "What a row stands for", "class", "library", "package")
	rawOption      = option{long: "raw", help: "Show references as the file has them, with the insides of collections and closures"}
	appOption      = option{long: "app", help: "Hide the SDK's and the runtime's objects; their bytes go to the nearest app object above"}
	sortOption     = choiceOption("sort", "The column to sort by", "retained", "bytes", "count", "name")
	expression     = []argument{argExpression}
)

func maxOption(fallback int, things string) option {
	return numberOption("max", "n", fallback, "The most "+things+" to show; -1 for all")
}

func censusCommands() []command {
	return []command{
		{
			name: "summary", needsSnapshot: true, summary: "Live, dead and external memory, roots by kind, the largest packages", example: "summary",
			run: func(c *call) (result.Result, error) { return c.summarize(c.current) },
		},
		{
			name: "stats", aliases: []string{"stat"}, arguments: "E", args: expression, least: 1, classic: true,
			options: []option{maxOption(20, "rows"), byCountOption, groupingOption},
			summary: "Bytes and count per class", example: "stats -n 5 live", run: runStats,
		},
		{
			name: "dstats", aliases: []string{"dstat"}, arguments: "E", args: expression, least: 1, classic: true,
			options: []option{maxOption(20, "rows"), byCountOption},
			summary: "Bytes and count per distinct text or length, and what duplicates waste",
			details: "A snapshot has only the start of a long string, and nothing of what is in a buffer.",
			example: "dstats filter live String", run: runContents,
		},
		{
			name: "types", arguments: "[E]", args: expression, needsTree: true,
			options: []option{maxOption(20, "rows"), sortOption, byCountOption, groupingOption, appOption},
			summary: "Count, bytes and retained bytes per class",
			details: "An object below another of its class is not counted twice.", example: "types --app", run: runTypes,
		},
		{
			name: "examine", aliases: []string{"x"}, arguments: "E", args: expression, least: 1, classic: true,
			options: []option{maxOption(5, "objects"), numberOption("members", "m", 20, "The most elements or entries to show of each; -1 for all"), rawOption},
			summary: "Fields and values, elements, entries and captured variables", example: "examine filter live Download", run: runExamine,
		},
	}
}

func runStats(c *call) (result.Result, error) {
	stats := &result.Stats{By: census.Grouping(c.text("by"))}
	rows, err := census.Count(c.ctx, c.graph(), c.set, stats.By, c.has("sort-by-count"))
	stats.Rows, stats.Total, stats.Omitted = result.Cut(rows, c.number("max"), func(row census.Row) hs.Total { return row.Total })
	return stats, err
}

func runContents(c *call) (result.Result, error) {
	ranking := census.MostBytes
	if c.has("sort-by-count") {
		ranking = census.MostObjects
	}
	if c.graph().Info().NoValues {
		c.out.warn("this snapshot has no text, so strings are grouped by their estimated length (~) and no duplicates can be found")
	}
	contents, err := census.CountContents(c.ctx, c.graph(), c.set, c.number("max"), ranking)
	if err != nil {
		return nil, err
	}
	answer := &result.Contents{Contents: contents, Unmeasured: int64(c.set.Len()) - contents.Count}
	answer.Omitted = result.Omitted{Rows: contents.Distinct - int64(len(contents.Rows)), Total: contents.Total}
	for _, row := range contents.Rows {
		answer.Omitted.Total = answer.Omitted.Minus(row.Total)
	}
	return answer, nil
}

// viewOptions reads the options that all views share.
func (c *call) viewOptions() views.Options {
	options := views.Options{Rows: c.number("max"), Depth: c.number("depth"), Order: views.Order(c.text("sort")), App: c.has("app"), MinBytes: c.size("min")}
	if c.has("sort-by-count") {
		options.Order = views.ByCount
	}
	return options
}

func runTypes(c *call) (result.Result, error) {
	types := &result.Types{By: census.Grouping(c.text("by"))}
	rows, err := views.Types(c.ctx, c.reader(), c.set, types.By, c.viewOptions())
	types.Rows, types.Total, types.Omitted = result.Cut(rows, c.number("max"), func(row views.Type) hs.Total { return row.Total })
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
		if len(answer.Objects) == c.number("max") || c.ctx.Err() != nil {
			break
		}
		answer.Objects = append(answer.Objects, views.Examine(c.reader(), live, o, c.number("members")))
		left = left.Minus(hs.Total{Count: 1, Bytes: g.Bytes(o)})
	}
	answer.Omitted = result.Omitted{Rows: left.Count, Total: left}
	return answer, c.ctx.Err()
}
