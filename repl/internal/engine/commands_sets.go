package engine

import (
	"slices"
	"strconv"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func setCommands() []*command {
	return []*command{
		{
			name: "eval", arguments: "E", args: expression, required: 1, inSDKTool: true, effects: ChangesSession,
			summary: "Evaluates an expression and names its value",
			details: "The word eval can be left out. NAME = E chooses the name; otherwise it is $0, $1 and so on.",
			example: "big = dfilter live >=1MB", run: runEval,
		},
		{name: "info", needsSnapshot: true, inSDKTool: true, summary: "Lists the named sets of the current snapshot", example: "info", run: runInfo},
		{
			name: "clear", arguments: "[NAME…]", args: []argument{argSet}, repeats: true, needsSnapshot: true, inSDKTool: true, effects: ChangesSession,
			summary: "Drops these named sets, or all", example: "clear", run: runClear,
		},
		{
			name: "describe-filter", aliases: []string{"desc-filter", "desc"}, arguments: "[PATTERN…]", args: []argument{argPatterns}, inSDKTool: true,
			summary: "The classes and fields that patterns select", example: "describe-filter Map ^Const Download:content",
			run: func(c *call) (result.Result, error) {
				classes, err := c.env().Describe(c.ctx, c.rest)
				return &result.Matches{Classes: classes, NoPatterns: len(c.words) == 0}, err
			},
		},
	}
}

func runEval(c *call) (result.Result, error) {
	name := c.expr.Name()
	if name == "" {
		name = "$" + strconv.Itoa(c.current.unnamed)
		c.current.unnamed++
		c.current.sets[name] = c.set
		c.current.misses[name] = c.misses
	}
	return &result.Set{Name: name, Total: c.graph().Total(c.set)}, nil
}

func runInfo(c *call) (result.Result, error) {
	answer := &result.Sets{Snapshot: c.current.name, Sets: []result.Set{}}
	for _, name := range c.current.setNames() {
		answer.Sets = append(answer.Sets, result.Set{Name: name, Total: c.graph().Total(c.current.sets[name])})
	}
	return answer, nil
}

func runClear(c *call) (result.Result, error) {
	known := c.current.setNames()
	names := known
	if len(c.words) > 0 {
		names = []string{}
		for _, word := range c.words {
			if slices.Contains(known, word.Text) {
				names = append(names, word.Text)
			} else {
				// Not an error, because the Dart SDK's tool lets it pass.
				c.warn("there is no set named " + word.Text + lex.Suggest(word.Text, known))
			}
		}
	}
	for _, name := range names {
		delete(c.current.sets, name)
		delete(c.current.misses, name)
	}
	return &result.Cleared{Names: names}, nil
}
