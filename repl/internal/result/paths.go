package result

import (
	"fmt"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Retainers is the result of retainers.
type Retainers struct {
	hs.Total
	Paths []paths.Retained `json:"paths"`
	Remainder
}

// Table implements Tabular.
func (r *Retainers) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{bytesColumn, countColumn, {Key: "class"}, {Key: "path"}}}
	for _, path := range r.Paths {
		t.Add(render.Bytes(path.Bytes), render.Number(path.Count), render.Text(path.Steps[len(path.Steps)-1].Class), render.Text(path.Steps.String()))
	}
	return t
}

// Draw implements Result.
func (r *Retainers) Draw(p *render.Page) {
	if r.Count == 0 {
		p.Text(emptySet)
	}
	for i, path := range r.Paths {
		if i > 0 {
			p.Line()
		}
		heading := amount(path.Total) + ": " + path.Steps[len(path.Steps)-1].Title
		if path.Dead {
			heading += ", garbage that no root leads to"
		}
		p.Wrap(render.Span{}, render.Strong.Of(heading))
		t := &render.Table{Headless: true, Indent: "  ", Columns: []render.Column{{Squeeze: render.CutEnd}, {Squeeze: render.CutStart}, {}, {}}}
		if path.Partial {
			t.Add(render.Text("…"))
		}
		for j, step := range path.Steps {
			if j > 0 || path.Partial {
				step.Text = "→ " + step.Text
			}
			var sharing render.Cell
			if step.Only != nil && *step.Only {
				sharing = render.Text("only reference").Styled(render.Good)
			} else if step.Only != nil {
				sharing = render.Text("one of several").Styled(render.Notice)
			}
			t.Add(render.Text(step.Text), render.Text(step.Title).Styled(render.Faint), render.ID(step.ID), sharing)
		}
		p.Table(t)
		if path.LoopsDiffer {
			p.Wrap(indent, render.Faint.Of("The paths differ in the loops that they go round. This is that of the largest object."))
		}
	}
	r.Omitted.note(p, "path")
}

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
			add(hold.Path, hold.Steps.Name(hold.CutFrom))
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
	heading, them := reason.Object.Full(headingWidth), "it"
	if reason.Count > 1 {
		heading, them = amount(reason.Total)+", such as "+heading, "them"
	}
	p.Wrap(render.Span{}, render.Strong.Of(heading))
	if reason.Dead {
		p.Wrap(indent, render.Plain.Of("Dead: nothing keeps "+them+" alive, and the next full collection frees "+them+"."))
		if len(reason.Structure) > 0 {
			p.Wrap(render.Plain.Of("  Part of: "), render.Accent.Of(reason.Structure.String()))
		}
		return
	}
	for i, hold := range reason.Holds {
		number := fmt.Sprintf("  %d. ", i+1)
		text := hold.Path
		if hold.References > int(reason.Count) && hold.Steps[0].Kind != hs.LinkLocal.String() {
			text += " (" + words.Count(int64(hold.References), "reference") + ")"
		}
		p.Wrap(render.Plain.Of(number), render.Accent.Of(text))
		if hold.CutFrom > 0 {
			p.Wrap(render.Plain.Of(fmt.Sprintf("%*s", len(number), "")), render.Faint.Of(cutAdvice(hold)))
		}
	}
	all, freed := len(reason.Holds)+reason.MoreHolds, words.Bytes(reason.FreedBytes)
	if reason.MoreHolds > 0 {
		p.Wrap(indent, render.Faint.Of("… and "+words.Count(int64(reason.MoreHolds), "more hold")+" (--holds "+strconv.Itoa(all)+" lists all)"))
	}
	var verdict string
	switch all {
	case 0:
		verdict = "This is the root: it is alive by definition."
	case 1:
		verdict = "That is the only hold: letting go frees " + freed + "."
	case 2:
		verdict = "Both must let go to free " + freed + "."
	default:
		verdict = "All " + words.Number(int64(all)) + " must let go to free " + freed + "."
	}
	if reason.Shortcut != "" {
		verdict += " Or clear " + reason.Shortcut + " alone."
	}
	p.Wrap(indent, render.Plain.Of(verdict))
}

func cutAdvice(hold paths.Hold) string {
	advice := "let go at " + hold.Steps.Name(hold.CutFrom)
	if hold.CutFrom < len(hold.Steps)-1 {
		advice += " or later"
	}
	return advice + "; other paths join before it"
}
