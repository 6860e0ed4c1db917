package repl

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/export"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var redactOption = option{long: "redact", help: "Leave out the contents of strings, the keys of maps, and numbers"}

func shareCommands() []command {
	return []command{
		{
			name: "report", arguments: "FILE", args: []argument{argFile}, least: 1, needsSnapshot: true, replay: replayComment,
			options: []option{redactOption},
			summary: "Writes one HTML file with the suspects, the dominator tree, types, roots and changes",
			details: "It is about the current snapshot, compared with the first and the one before, and has the timeline of the last watch. " +
				"It opens from disk without a network, stays under 5 MB, and says what it left out.",
			example: "report --redact heap.html", run: runReport,
		},
		{
			name: "export", arguments: "pprof|dot FILE [E]", args: []argument{argWord, argFile, argExpression}, least: 2,
			keywords: []string{"pprof", "dot"}, replay: replayComment,
			options: []option{
				redactOption,
				numberOption("max", "n", 8, "In dot, the most objects of E to draw; beyond that, one stands for all that are held alike"),
				numberOption("boxes", "", 30, "In dot, the most boxes to draw; -1 for all"),
			},
			summary: "Writes a profile for flame graphs (pprof), or the retaining graph of E for Graphviz (dot)",
			details: "A profile has the dominator tree as its stacks, and the bytes and objects of E, by default live, as its samples. " +
				"A graph needs E.",
			example: "export dot holders.dot largest (filter live String)", run: runExport,
		},
	}
}

// share writes the file that word names. It is opened first, so that a bad path fails before the work is done.
func (c *call) share(word query.Word, fill func(io.Writer) (summary string, err error)) (result.Result, error) {
	written := &result.Written{File: c.output(word)}
	if written.File == "" {
		return nil, query.Errorf(word.Offset, "the name of the file is empty")
	}
	err := atomicfile.Write(written.File, 0o644, func(w io.Writer) (err error) {
		written.Summary, err = fill(w)
		return err
	})
	if c.has("redact") {
		written.Summary += ", redacted"
	}
	return written, err
}

func runExport(c *call) (result.Result, error) {
	switch format := c.words[0]; {
	case format.Text == "pprof":
		for _, name := range []string{"max", "boxes"} {
			if c.has(name) {
				return nil, query.Errorf(c.options[name].Offset, "--%s is for dot; a profile has all of the set", name)
			}
		}
		return c.share(c.words[1], c.writeProfile)
	case format.Text != "dot":
		return nil, query.Errorf(format.Offset, "%q is no format; write export pprof FILE [E] or export dot FILE E", format.Text)
	case c.expr == nil:
		return nil, query.Errorf(len(c.line), "a graph needs the objects to explain, as in: export dot holders.dot largest live")
	}
	return c.share(c.words[1], c.writeGraph)
}

// subject names what is exported. An expression can quote the very text that is to be left out.
func (c *call) subject() string {
	set := strings.Join(strings.Fields(c.rest), " ")
	if c.expr == nil {
		set = "live"
	} else if c.has("redact") {
		set = words.Count(int64(c.set.Len()), "object")
	}
	return set + " in " + c.current.name
}

func (c *call) writeProfile(w io.Writer) (string, error) {
	frames, err := views.Stacks(c.ctx, c.reader(), c.set, views.Options{Depth: export.StackDepth})
	if err != nil {
		return "", err
	}
	stacks, err := export.Pprof(w, frames, "heapsh: "+c.subject())
	total := c.graph().Total(c.set)
	return fmt.Sprintf("%s, %s, in %s", words.Count(total.Count, "object"), words.Bytes(total.Bytes), words.Count(int64(stacks), "stack")), err
}

func (c *call) writeGraph(w io.Writer) (string, error) {
	options := views.Options{Rows: c.number("max"), Budget: c.number("boxes")}
	if options.Budget == 0 {
		options.Budget = 1 // to a view, 0 is no limit
	}
	diagram, err := views.Retaining(c.ctx, c.reader(), c.set, options)
	if err != nil {
		return "", err
	}
	summary := words.Count(int64(len(diagram.Boxes)), "node") + " and " + words.Count(int64(len(diagram.Arrows)), "reference")
	if diagram.Omitted.Count > 0 {
		summary += ", without " + words.Count(diagram.Omitted.Count, "smaller object") + " of the set"
	}
	return summary, export.Dot(w, diagram, "What keeps alive: "+c.subject())
}

func runReport(c *call) (result.Result, error) {
	return c.share(c.words[0], func(w io.Writer) (string, error) {
		contents := &report.Contents{Current: c.reportSide(c.current), Pairs: c.reportPairs(), Timeline: c.timeline}
		size, err := report.Write(c.ctx, w, contents, func() error { return c.fillReport(contents) })
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("%s with %s, %s", c.current.name, words.Count(int64(len(contents.Suspects.Findings)), "suspect"), words.Bytes(size)), nil
	})
}

func (c *call) reportSide(s *snapshot) report.Side {
	return report.Side{Name: s.name, Reader: c.readerOf(s)}
}

// series is the snapshots that the current one can be compared with, and its place among them.
func (c *call) series() (series []*snapshot, current int) {
	series = slices.DeleteFunc(slices.Clone(c.snapshots), func(s *snapshot) bool { return match.Comparable(s.graph, c.graph()) != nil })
	return series, slices.Index(series, c.current)
}

// reportPairs is the snapshots to compare, each pair in the order of loading.
func (c *call) reportPairs() (pairs [][2]report.Side) {
	series, current := c.series()
	for _, pair := range slices.Compact([][2]int{{current - 1, current}, {0, current}, {current, len(series) - 1}}) {
		if pair[0] >= 0 && pair[0] < pair[1] {
			pairs = append(pairs, [2]report.Side{c.reportSide(series[pair[0]]), c.reportSide(series[pair[1]])})
		}
	}
	return pairs
}

// fillReport adds the findings and the tiles.
func (c *call) fillReport(contents *report.Contents) (err error) {
	if contents.Suspects, err = c.suspects(c.current, findings.DefaultMinBytes); err != nil {
		return err
	}
	listed, err := c.listSnapshots()
	if err != nil {
		return err
	}
	for i, s := range c.snapshots {
		// A whole summary would mark the heap once more for each kind of root.
		g := s.graph
		live, err := reach.Live(c.ctx, g)
		if err != nil {
			return err
		}
		contents.Tiles = append(contents.Tiles, report.Tile{
			Listed: listed.Snapshots[i], Of: g.Info().Name, DeadBytes: g.Total(g.Everything().Minus(live)).Bytes, ExternalBytes: g.ExternalBytesOf(live),
		})
	}
	// Between two snapshots, all that was added would count as a leak.
	if series, _ := c.series(); len(series) > 2 {
		contents.Leaks, err = c.leaks(series, 0)
	}
	return err
}
