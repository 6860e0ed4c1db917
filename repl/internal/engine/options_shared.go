package engine

import (
	"math"
	"strconv"

	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// The options that commands of several sections have. Each of the others is
// declared beside its command.
var (
	// These three get their default and their help from each command, through with.
	maxOption   = limitOption(optionSpec{long: "max", short: "n"})
	depthOption = limitOption(optionSpec{long: "depth", short: "d"})
	minOption   = sizeOption(optionSpec{long: "min"})

	sortOption     = choiceOption[views.Order](optionSpec{long: "sort", help: "The column to sort by"}, "retained", "bytes", "count", "name")
	byCountOption  = switchOption(optionSpec{long: "sort-by-count", short: "c", negatable: true, help: "Rank by count, not by bytes"})
	rawOption      = switchOption(optionSpec{long: "raw", help: "Show references as the file has them, with the insides of collections and closures"})
	appOption      = switchOption(optionSpec{long: "app", help: "Hide the SDK's and the runtime's objects; their bytes go to the nearest app object, static or local above"})
	mineOption     = switchOption(optionSpec{long: "mine", help: "Like --app, but hide the objects of Flutter and of dependencies too"})
	redactOption   = switchOption(optionSpec{long: "redact", help: "Leave out the contents of strings, the keys of maps, and numbers"})
	withTextOption = switchOption(optionSpec{long: "with-text", help: "Quote the heap's strings, keys and numbers, in a file that only you can read; --redact wins over it"})
	forceOption    = switchOption(optionSpec{long: "force", short: "f", help: "Replace a file that exists"})
)

// showAtMost is maxOption for a command that lists things.
func showAtMost(fallback int, things string) *option[int] {
	return maxOption.with(strconv.Itoa(fallback), "The most "+things+" to show; -1 for all")
}

// lowerLimits applies Request.MostRows.
func (c *call) lowerLimits() {
	most := c.request.MostRows
	for _, o := range []*option[int]{maxOption, membersOption} {
		if limit := o.of(c); most > 0 && (limit < 0 || limit > most) {
			c.options[o.long] = optionValue{value: most, word: c.options[o.long].word}
			c.response.Limited = true
		}
	}
}

// treeBudget is views.Options.Budget. Limits on the rows of each level and on the levels
// multiply, so that Request.MostRows alone would let a tree list the whole heap.
func (c *call) treeBudget() int {
	const harmlessRows = 1e7
	depth := depthOption.of(c)
	if depth >= 0 && math.Pow(float64(maxOption.of(c)), float64(depth)) <= harmlessRows {
		return 0
	}
	return c.request.MostRows
}

// viewOptions reads the options that all views share.
func (c *call) viewOptions() views.Options {
	options := views.Options{Rows: maxOption.of(c), Depth: depthOption.of(c), Order: sortOption.of(c), App: appOption.of(c), MinBytes: minOption.of(c)}
	options.Budget = c.treeBudget()
	if mineOption.of(c) {
		options.App = true
		options.Mine = true
		c.checkPackages(c.current)
	}
	if byCountOption.of(c) {
		options.Order = views.ByCount
	}
	return options
}
