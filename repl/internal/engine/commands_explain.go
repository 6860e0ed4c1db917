package engine

import (
	"context"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// defaultHolds is how many holds are listed for one object.
const defaultHolds = 5

var (
	holdsOption = limitOption(optionSpec{long: "holds", fallback: strconv.Itoa(defaultHolds), help: "The most holds to list for each; -1 for all"})
	flatOption  = switchOption(optionSpec{long: "flat", help: "List the rows of all levels together"})
)

func treeOptions(rows, depth int) []anyOption {
	return []anyOption{
		showAtMost(rows, "rows below each row"),
		depthOption.with(strconv.Itoa(depth), "The most levels to show; -1 for all"),
		minOption.with("", "In a tree, leave out the rows that retain less"),
		sortOption, byCountOption, appOption, mineOption, rawOption,
	}
}

func explainCommands() []*command {
	return []*command{
		suspectsCommand(),
		{
			name: "why", arguments: "E", args: expression, required: 1,
			options: []anyOption{showAtMost(5, "groups of objects"), holdsOption, rawOption},
			summary: "What holds these objects, and what would free them",
			details: "It lists every independent hold. Breaking each at any step frees the objects, unless it says from which step on. " +
				"Objects that are held alike share one answer.",
			example: "why largest (filter live String)", run: runWhy,
		},
		{
			name: "retainers", aliases: []string{"retain"}, arguments: "E", args: expression, required: 1, inSDKTool: true,
			options: []anyOption{showAtMost(5, "paths"), depthOption.with("-1", "Merge by, and show, only this many steps before the objects"), byCountOption, rawOption},
			summary: "A shortest path from a root to each object, merged where they agree",
			details: "Each step says whether it is the only reference to what it leads to. Paths that differ only in how often they go round a loop agree.",
			example: "retainers dfilter live >=1MB", run: runRetainers,
		},
		pathCommand(),
		rulesCommand(),
		{
			name: "dominators", arguments: "[E]", args: expression, needsTree: true,
			options: append(treeOptions(6, 4), flatOption),
			summary: "The dominator tree: what would go along with what",
			details: "Siblings of one class share a row. With E, the tree starts at the objects of E. " +
				"Unless a limit is given, rows below half a percent are left out.",
			example: "dominators --app", run: runDominators,
		},
		{
			name: "tree", arguments: "[E]", args: expression, needsTree: true, options: treeOptions(5, 2),
			summary: "The references down from the roots, the largest retained size first",
			details: "With E, it shows only the paths to the objects of E, and goes deeper.",
			example: "tree filter live Download", run: runTree,
		},
		{
			name: "refs", arguments: "E", args: expression, required: 1, needsTree: true, options: treeOptions(8, 3),
			summary: "Every referrer, upward, with cycles and weak references marked", example: "refs filter live Download",
			run: runRefs,
		},
	}
}

func runWhy(c *call) (result.Result, error) {
	explanation, err := paths.Why(c.ctx, c.reader(), c.set, paths.WhyOptions{Groups: maxOption.of(c), Holds: holdsOption.of(c)})
	if err != nil {
		return nil, err
	}
	if err := findings.NameMistakes(c.ctx, c.reader(), explanation); err != nil {
		return nil, err
	}
	for _, group := range explanation.Groups {
		if group.Dead && c.graph().Info().NoStack {
			c.warn("this snapshot has no stack frames, so an object that only a local holds looks dead")
			break
		}
	}
	return &result.Why{Explanation: explanation}, nil
}

func runRetainers(c *call) (result.Result, error) {
	found, all, err := paths.Retainers(c.ctx, c.reader(), c.set, paths.RetainerOptions{Paths: maxOption.of(c), Depth: depthOption.of(c), ByCount: byCountOption.of(c)})
	answer := &result.Retainers{Total: c.graph().Total(c.set), Paths: found}
	answer.Omitted = result.Omit(answer.Total, int64(all), found, func(path paths.Retained) hs.Total { return path.Total })
	return answer, err
}

type viewFunc func(context.Context, paths.Reader, hs.Set, views.Options) (*views.Node, error)

func (c *call) view(build viewFunc, options views.Options) (*result.Tree, error) {
	top, err := build(c.ctx, c.reader(), c.set, options)
	if err != nil {
		return nil, err
	}
	return result.NewTree(c.graph().Total(c.set), top), nil
}

func runDominators(c *call) (result.Result, error) {
	if err := c.dropRoot(); err != nil {
		return nil, err
	}
	options := c.viewOptions()
	if !flatOption.of(c) {
		if !maxOption.given(c) && !minOption.given(c) && !depthOption.given(c) {
			options.MinShare = 0.005
		}
		return c.view(views.Dominators, options)
	}
	const flatRows = 20
	if !depthOption.given(c) {
		options.Depth = -1
	}
	if !maxOption.given(c) {
		options.Rows = flatRows
	}
	return c.view(views.FlatDominators, options)
}

func runTree(c *call) (result.Result, error) {
	if err := c.dropRoot(); err != nil {
		return nil, err
	}
	options := c.viewOptions()
	// Deep enough for any path that a person would read, yet bounded for a large set.
	const (
		filteredDepth = 30
		shallowDepth  = 4
		fewObjects    = 1000
	)
	if !depthOption.given(c) && !c.set.Has(hs.Root) {
		options.Depth = shallowDepth
		if c.set.Len() <= fewObjects {
			options.Depth = filteredDepth
		}
	}
	return c.view(views.Tree, options)
}

func runRefs(c *call) (result.Result, error) {
	tree, err := c.view(views.Refs, c.viewOptions())
	if err != nil {
		return nil, err
	}
	tree.Upward = true
	return tree, nil
}

func (c *call) dropRoot() (err error) {
	c.set, err = views.WithoutRoot(c.ctx, c.graph(), c.set)
	return err
}
