package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/export"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	boxesOption   = limitOption(optionSpec{long: "boxes", fallback: "30", help: "In dot, the most boxes to draw; -1 for all"})
	replaceOption = forceOption.with("", "Replace a file of another kind")
)

func shareCommands() []*command {
	return []*command{
		{
			name: "report", arguments: "FILE", args: []argument{argFile}, required: 1, needsSnapshot: true, effects: WritesFiles,
			options: []anyOption{withTextOption, redactOption, baselineOption, replaceOption}, needsNoSnapshot: hasOnlyTimeline,
			summary: "Writes one HTML file with the suspects, the dominator tree, types, roots and changes",
			details: "It is about the current snapshot, compared with the first and the one before, and has the timeline of the last watch of that program. " +
				"It opens from disk without a network, stays under 5 MB, and says what it left out. " +
				"It has none of the heap's text, keys or numbers unless --with-text asks for them.",
			example: "report heap.html", run: runReport,
		},
		serveCommand(),
		{
			name: "export", arguments: "pprof|dot|allocations FILE [E]", args: []argument{argWord, argFile, argExpression}, required: 2,
			keywords: []string{"pprof", "dot", "allocations"}, effects: WritesFiles, needsNoSnapshot: exportsAllocations,
			options: []anyOption{
				withTextOption, redactOption, replaceOption,
				maxOption.with("8", "In dot, the most objects of E to draw; beyond that, one stands for all that are held alike"),
				boxesOption,
			},
			summary: "Writes a profile for flame graphs (pprof), or the retaining graph of E for Graphviz (dot)",
			details: "A profile has the dominator tree as its stacks, and the bytes and objects of E, by default live, as its samples. " +
				"A graph needs E. With allocations, it writes a profile for pprof of the code that ran in the rises of the last watch or timeline.",
			example: "export dot holders.dot largest (filter live String)", run: runExport,
		},
	}
}

// share writes the file that word names, for other people to read. It is opened first, so
// that a bad path fails before the work is done.
func (c *call) share(word query.Word, kind atomicfile.Kind, fill func(io.Writer) (summary string, err error)) (result.Result, error) {
	written := &result.Written{File: outputPath(word.Text)}
	if written.File == "" {
		return nil, lex.Errorf(word.Offset, "the name of the file is empty")
	}
	if !replaceOption.of(c) {
		if err := kind.CheckReplace(written.File); err != nil {
			return nil, err
		}
	}
	mode := atomicfile.Private
	if c.redacts() {
		mode = atomicfile.Public
		restore := c.useRedactedSession()
		defer restore()
	}
	err := atomicfile.Write(written.File, mode, func(w io.Writer) (err error) {
		written.Summary, err = fill(w)
		return err
	})
	if errors.Is(err, syscall.EPIPE) {
		// The file is a pipe into a program like head, which has read all that it wants.
		return result.Nothing{}, nil
	}
	switch {
	case c.isAskedToRedact():
		written.Summary += ", redacted"
	case c.redacts():
		written.Summary += ", without the heap's text, keys and numbers (--with-text adds them)"
	default:
		written.Summary += ", with the heap's text"
	}
	return written, err
}

func runExport(c *call) (result.Result, error) {
	switch format := c.words[0]; {
	case format.Text == "pprof":
		for _, o := range []*option[int]{maxOption, boxesOption} {
			if o.given(c) {
				return nil, o.errorf(c, "--%s is for dot; a profile has all of the set", o.long)
			}
		}
		return c.share(c.words[1], export.ProfileKind, c.writeProfile)
	case exportsAllocations(c):
		return c.exportAllocations()
	case format.Text != "dot":
		return nil, lex.Errorf(format.Offset, "%q is no format; write export pprof FILE [E], export dot FILE E or export allocations FILE", format.Text)
	case c.expr == nil:
		return nil, lex.Errorf(len(c.line), "a graph needs the objects to explain, as in: export dot holders.dot largest live")
	}
	return c.share(c.words[1], export.GraphKind, c.writeGraph)
}

func exportsAllocations(c *call) bool { return len(c.words) > 0 && c.words[0].Text == "allocations" }

func (c *call) exportAllocations() (result.Result, error) {
	timeline := c.session.timeline
	switch {
	case len(c.words) > 2:
		return nil, lex.Errorf(c.words[2].Offset, "the allocations are those of a watch, and take no expression")
	case timeline == nil:
		return nil, lex.Errorf(c.words[0].Offset, "no watch has run yet; open one first: timeline DIR")
	case len(timeline.Profiles) == 0:
		return nil, lex.Errorf(c.words[0].Offset, "this watch recorded no allocations: it saw no rise, or no code ran in it long enough to be sampled")
	}
	return c.share(c.words[1], export.ProfileKind, func(w io.Writer) (string, error) {
		stacks, err := export.Allocations(w, c.session.timeline.Profiles)
		return "the allocations of the watch, in " + words.Count(int64(stacks), "stack"), err
	})
}

// subject names what is exported. An expression can quote the very text that is to be left out.
func (c *call) subject() string {
	set := strings.Join(strings.Fields(c.rest), " ")
	if c.expr == nil {
		set = "live"
	} else if c.redacts() {
		set = words.Count(int64(c.set.Len()), "object")
	}
	return set + " in " + c.current.name
}

func (c *call) writeProfile(w io.Writer) (string, error) {
	frames, err := views.Stacks(c.ctx, c.reader(), c.set, views.Options{Depth: export.StackDepth})
	if err != nil {
		return "", err
	}
	stacks, err := export.Pprof(w, frames, c.subject())
	total := c.graph().Total(c.set)
	return fmt.Sprintf("%s, %s, in %s", words.Count(total.Count, "object"), words.Bytes(total.Bytes), words.Count(int64(stacks), "stack")), err
}

func (c *call) writeGraph(w io.Writer) (string, error) {
	options := views.Options{Rows: maxOption.of(c), Budget: boxesOption.of(c)}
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
	return summary, export.Dot(c.ctx, w, diagram, "What keeps alive: "+c.subject())
}

// hasOnlyTimeline lets report say which snapshots to load, which the common error cannot.
func hasOnlyTimeline(c *call) bool { return c.current == nil && c.session.timeline != nil }

func runReport(c *call) (result.Result, error) {
	if !hasOnlyTimeline(c) {
		baseline, err := c.readBaseline()
		if err != nil {
			return nil, err
		}
		return c.share(c.words[0], report.Kind, func(w io.Writer) (string, error) {
			return explorer.WriteReport(c.ctx, w, c.pageSession(baseline))
		})
	}
	replay := filepath.Join(c.session.timeline.Folder, replayFile)
	if _, err := os.Stat(replay); err != nil {
		return nil, errNoSnapshot
	}
	return nil, errors.New("a report is about a snapshot, and timeline loads none; load those of the watch first: source " + query.QuoteIfNeeded(replay))
}
