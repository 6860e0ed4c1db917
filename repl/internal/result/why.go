package result

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Why is the result of why.
type Why struct {
	*paths.Explanation
}

// Table implements Tabular.
func (r *Why) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Key: "id"}, {Key: "class"}, countColumn, bytesColumn, {Key: "freed_bytes"}, {Key: "hold"}, {Key: "cut"}}}
	for _, group := range r.Groups {
		add := func(path, cut string) {
			t.Add(render.ID(group.Object.ID), render.Text(group.Object.Class), render.Number(group.Count), render.Bytes(group.Bytes),
				render.Bytes(group.FreedBytes), render.Text(path), render.Text(cut))
		}
		for _, hold := range group.Holds {
			add(hold.Path, hold.CutAt)
		}
		if len(group.Holds) == 0 {
			add(group.Structure.String(), "")
		}
	}
	return t
}

// Draw implements Result.
func (r *Why) Draw(p *render.Page) {
	if r.Count == 0 {
		p.Text(emptySet)
	}
	for i, group := range r.Groups {
		if i > 0 {
			p.Line()
		}
		drawReason(p, group)
	}
	Omitted{Rows: int64(r.OmittedGroups), Total: r.Omitted}.note(p, "group")
}

const headingWidth = 40

var indent = render.Plain.Of("  ")

func drawReason(p *render.Page, reason paths.Reason) {
	p.Wrap(render.Span{}, render.Strong.Of(reasonHeading(reason)))
	if reason.Location != "" {
		drawLocated(p, indent, render.Faint.Of("declared at"), reason.Location)
	}
	drawAllocated(p, indent, reason.Allocated)
	switch {
	case reason.Dead:
		p.Wrap(indent, render.Plain.Of(deadVerdict(reason)))
		drawStructure(p, "Part of", reason)
	case reason.Constant:
		p.Wrap(indent, render.Plain.Of(constantVerdict(reason)))
		drawStructure(p, "Used at", reason)
	default:
		drawMistakes(p, reason)
		drawHolds(p, reason)
	}
}

func drawStructure(p *render.Page, caption string, reason paths.Reason) {
	if len(reason.Structure) > 0 {
		p.Path(render.Plain.Of("  "+caption+": "), texts(reason.Structure), render.Accent)
	}
	if reason.PathsDiffer {
		p.Wrap(indent, render.Faint.Of("That is the path of the largest; those of the others differ from it."))
	}
}

func drawHolds(p *render.Page, reason paths.Reason) {
	// After a screenful of paths, the one line to act on would be missed.
	const manyHolds = 4
	if len(reason.Holds) >= manyHolds && reason.Shortcut != "" && !reason.ShortcutIsFixed && !reason.IsShortcutRoot() && !reason.IsAllMistaken {
		p.Wrap(indent, render.Strong.Of("Every hold passes through "+reason.Shortcut+", so that is the place to let go."))
	}
	var earlier [][]string
	for i, hold := range reason.Holds {
		number := fmt.Sprintf("  %d. ", i+1)
		steps := texts(hold.Steps.WithMarks())
		earlier = append(earlier, texts(hold.Steps))
		if hold.References > int(reason.Count) && hold.Steps[0].Kind != hs.LinkLocal.String() {
			steps[len(steps)-1] += " (" + words.Count(int64(hold.References), "reference") + ")"
		}
		if !p.Fits(render.Plain.Of(number), steps) {
			steps = withoutSharedStart(hold, steps, earlier[:i])
		}
		p.Path(render.Plain.Of(number), steps, render.Accent)
		drawHoldSite(p, render.Plain.Of(strings.Repeat(" ", len(number))), hold.Steps)
		for _, note := range holdNotes(hold, reason) {
			p.Wrap(render.Plain.Of(strings.Repeat(" ", len(number))), render.Faint.Of(note))
		}
	}
	if reason.MoreHolds > 0 {
		all := strconv.Itoa(len(reason.Holds) + reason.MoreHolds)
		p.Wrap(indent, render.Faint.Of("… and "+words.Count(int64(reason.MoreHolds), "more hold")+" (--holds "+all+" lists all)"))
	}
	if note := otherRoots(reason); note != "" {
		p.Wrap(indent, render.Faint.Of(note))
	}
	p.Wrap(indent, render.Plain.Of(verdict(reason)))
}

// drawMistakes goes before the holds, since a fix is what most readers are after.
func drawMistakes(p *render.Page, reason paths.Reason) {
	const mostMistakes = 5
	// Findings that differ only in their paths read alike here.
	var mistakes []paths.Mistake
	for _, mistake := range reason.Mistakes {
		mistake.Signature = ""
		if !slices.Contains(mistakes, mistake) {
			mistakes = append(mistakes, mistake)
		}
	}
	for _, mistake := range mistakes[:min(len(mistakes), mostMistakes)] {
		p.Wrap(render.Faint.Of("  culprit  "), render.Notice.Of(mistake.Culprit))
		p.Wrap(render.Faint.Of("  fix      "), render.Plain.Of(mistake.Advice))
	}
	if more := len(mistakes) - mostMistakes; more > 0 {
		p.Wrap(indent, render.Faint.Of("… and "+words.Count(int64(more), "more culprit")+" (suspects lists all)"))
	}
}

func holdNotes(hold paths.Hold, reason paths.Reason) []string {
	var notes []string
	if hold.KeptBytes != nil && !eachKeepsAll(reason) {
		notes = append(notes, "keeps "+words.Bytes(*hold.KeptBytes))
	}
	switch {
	case hold.OfRuntime && !isAllRuntimes(reason):
		notes = append(notes, "this hold is the runtime's own, and no program can undo it")
	case hold.CutFrom > 0 && !hold.OfRuntime && !reason.IsAllMistaken:
		notes = append(notes, cutAdvice(hold))
	}
	if len(hold.TableSteps) > 0 {
		table := hold.TableSteps[len(hold.TableSteps)-1].Title
		notes = append(notes, "or let go of the "+table+" itself, which is held by "+hold.TableSteps.String())
	}
	for _, step := range hold.Steps[hold.CutFrom:] {
		// A hold goes through the table, and not through the key, only if the key stays anyway.
		if source := step.Source(); source.Link.Kind == hs.LinkEntry && source.Link.Scope == "" {
			notes = append(notes, "the program cannot free that key: clear the entry, or let go of the table")
			break
		}
	}
	return notes
}

func cutAdvice(hold paths.Hold) string {
	advice := "break it at " + hold.CutAt
	if hold.CutFrom < len(hold.Steps)-1 {
		advice += " or later"
	}
	if hold.PathsDiffer {
		return advice + "; before it the paths differ, and this is one of them"
	}
	return advice + "; an earlier break leaves other paths"
}

// otherRoots accounts for the roots that no listed hold starts at.
func otherRoots(reason paths.Reason) string {
	count := words.Count(int64(reason.OtherRoots), "other root")
	switch {
	case reason.IsAllMistaken:
		return ""
	case reason.OtherRoots == 0 && reason.OtherRootsUncounted:
		return "There are too many paths to count their roots."
	case reason.OtherRoots == 0:
		return ""
	case reason.OtherRootsUncounted:
		count = "at least " + count
	}
	return "Paths from " + count + " lead here too."
}

func verdict(reason paths.Reason) string {
	all := len(reason.Holds) + reason.MoreHolds
	freed := words.Bytes(reason.FreedBytes)
	var text string
	switch {
	case all == 0:
		text = "This is the root: it is alive by definition."
	case isAllRuntimes(reason) && reason.MoreHolds == 0:
		return "Only the runtime's own code, classes and tables hold " + pronoun(reason) + ", and no program can undo that."
	case isAllRuntimes(reason):
		return "Those holds are the runtime's own, and no program can undo them."
	case all == 1 && (reason.OtherRoots > 0 || reason.OtherRootsUncounted) && !reason.IsAllMistaken:
		text = "All paths end with the same steps: letting go there frees " + freed + "."
	case all == 1:
		text = "That is the only hold: letting go frees " + freed + "."
	case all == 2:
		text = "Both holds must go to free " + freed + "."
	default:
		text = "All " + words.Number(int64(all)) + " holds must go to free " + freed + "."
	}
	if reason.IsAllMistaken && all > 1 {
		return strings.TrimSuffix(text, ".") + ", and one fix can break several."
	}
	if eachKeepsAll(reason) {
		text += " Each keeps all of it."
	}
	text += mainHolds(reason)
	switch {
	case reason.ShortcutIsFixed:
		text += " They all share " + reason.Shortcut + "."
	case reason.IsShortcutRoot():
		text += " They all start at " + reason.Shortcut + "."
	case reason.Shortcut != "":
		text += " Or clear " + reason.Shortcut + " alone."
	}
	return text
}

// isAllRuntimes reports whether all listed holds are the runtime's own.
func isAllRuntimes(reason paths.Reason) bool {
	return len(reason.Holds) > 0 && !slices.ContainsFunc(reason.Holds, func(hold paths.Hold) bool { return !hold.OfRuntime })
}

func pronoun(reason paths.Reason) string {
	if reason.Count > 1 {
		return "them"
	}
	return "it"
}

func eachKeepsAll(reason paths.Reason) bool {
	keepsLess := func(hold paths.Hold) bool { return hold.KeptBytes == nil || *hold.KeptBytes < reason.FreedBytes }
	return len(reason.Holds) > 1 && reason.MoreHolds == 0 && !slices.ContainsFunc(reason.Holds, keepsLess)
}

// mainHolds tells if the first few holds free nearly all that there is to free.
func mainHolds(reason paths.Reason) string {
	for i, hold := range reason.Holds {
		isLast := i == len(reason.Holds)+reason.MoreHolds-1
		if isLast || hold.FreedBytes == nil || *hold.FreedBytes == 0 || *hold.FreedBytes < reason.FreedBytes-reason.FreedBytes/10 {
			continue
		}
		// Rounded down, because 100% would say that the other holds keep nothing.
		percent := math.Floor(1000*float64(*hold.FreedBytes)/float64(reason.FreedBytes)) / 10
		share := fmt.Sprintf("%s (%g%%).", words.Bytes(*hold.FreedBytes), percent)
		if i == 0 {
			return " The first alone frees " + share
		}
		return " The first " + words.Number(int64(i+1)) + " alone free " + share
	}
	return ""
}
