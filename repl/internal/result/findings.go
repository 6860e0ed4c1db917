package result

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Finding is a finding along with an expression that selects its objects.
type Finding struct {
	findings.Finding
	Query string `json:"query"`
	// Steps is set by leaks: what the holder held in each snapshot.
	Steps []Step `json:"steps,omitempty"`
}

// Step is what a holder held in one snapshot.
type Step struct {
	Snapshot string `json:"snapshot"`
	hs.Total
	// Length is set if the same objects get longer.
	Length *int64 `json:"length,omitempty"`
}

// Findings is the result of suspects and leaks.
type Findings struct {
	// Version is FindingsVersion.
	Version int `json:"version"`
	// Snapshot is the one in which the queries select the objects.
	Snapshot string    `json:"snapshot"`
	Findings []Finding `json:"findings"`
	// Comparison is set with a baseline.
	*findings.Comparison
	// Framework is what the program's authors cannot mend. It fails no check.
	Framework []Finding `json:"framework"`
	// Accepted is the findings that a file of signatures silenced.
	Accepted []Finding          `json:"accepted"`
	Skipped  []findings.Skipped `json:"skipped"`
	Notes    []string           `json:"notes,omitempty"`
	// Fails says that --fail was given and a finding fails.
	Fails bool `json:"failed"`

	// Shown is how many findings the text has, and AllClear what it says without any.
	Shown    int    `json:"-"`
	AllClear string `json:"-"`
	// ShowsFramework says that the text has the Framework's findings in full.
	ShowsFramework bool `json:"-"`
}

// Failed implements Check.
func (r *Findings) Failed() bool { return r.Fails }

// Unfolded leaves out the findings that another says more about.
func Unfolded(all []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool { return f.FoldedInto != "" })
}

// Size is like "3.0 MiB", or "~64.0 MiB" if it rests on an estimate.
func (f Finding) Size() string {
	if f.EstimatedBytes > 0 {
		return "~" + words.Bytes(f.Weight())
	}
	return words.Bytes(f.Bytes)
}

// LineCaption is "line" for the very line of the hold, and "near" for one that is only the nearest
// known. It is "" if Location tells no more than the places of the subject and the culprit.
func (f Finding) LineCaption() string {
	switch {
	case f.Location == "", f.SourceLine == "" && (f.Location == f.SubjectLocation || f.Location == f.CulpritLocation):
		return ""
	case !f.IsOnItsLine():
		return "near"
	}
	return "line"
}

// LineRemark says what is at Location, where no line of source shows that.
func (f Finding) LineRemark() string {
	if f.SourceLine == "" && f.LocationKind == findings.AtCreation {
		return "where the widget is made,"
	}
	return ""
}

// Table implements Tabular.
func (r *Findings) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{
		{Key: "kind"},
		bytesColumn, countColumn,
		{Key: "message"},
		{Key: "holder"},
		{Key: "advice"},
		{Key: "query"},
		{Key: "signature"},
		{Key: "culprit"},
		{Key: "subject"},
		{Key: "estimated_bytes"},
		{Key: "folded_into"},
		{Key: "location"},
		{Key: "fails"},
		{Key: "location_kind"},
		{Key: "source_line"},
	}}
	for _, f := range r.Findings {
		t.Add(render.Text(f.Kind), render.Bytes(f.Bytes), render.Number(f.Count), render.Text(f.Message), render.Text(f.Holder),
			render.Text(f.Advice), render.Text("("+f.Query+")"), render.Text(f.Signature),
			render.Text(f.Culprit), render.Text(f.Subject), render.Bytes(f.EstimatedBytes), render.Text(f.FoldedInto), render.Text(f.Location),
			render.Text(fmt.Sprint(f.Fails)), render.Text(string(f.LocationKind)), render.Text(f.SourceLine))
	}
	r.addStatuses(t)
	return t
}

// Draw implements Result.
func (r *Findings) Draw(p *render.Page) {
	if len(r.Findings) == 0 && !r.hasUnverified() {
		p.Wrap(render.Span{}, render.Good.Of(r.AllClear))
	}
	r.drawList(p, Unfolded(r.Findings))
	if framework := Unfolded(r.Framework); len(framework) > 0 && r.ShowsFramework {
		p.Line()
		p.Text("In the framework's own code, or only bookkeeping:")
		p.Line()
		r.drawList(p, framework)
	} else if len(framework) > 0 {
		p.Note("Hidden: " + words.Count(int64(len(framework)), "finding") + " in the framework's own code or in bookkeeping (--all shows them).")
	}
	if accepted := Unfolded(r.Accepted); len(r.Accepted) > 0 {
		p.Note(words.Count(int64(max(1, len(accepted))), "accepted finding") + " not shown.")
	}
	r.drawSkipped(p)
	for _, note := range r.Notes {
		p.Note(note)
	}
	r.drawComparison(p)
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return !f.Select.Dead }); i >= 0 {
		p.Hint("For every hold, and what would free it: why " + r.Findings[i].Query)
	}
}

func (r *Findings) drawList(p *render.Page, list []Finding) {
	for i, f := range list {
		if i == r.Shown {
			p.Note("… and " + words.Count(int64(len(list)-i), "smaller finding") + " (-n -1 shows all)")
			break
		}
		if i > 0 {
			p.Line()
		}
		drawFinding(p, i+1, f, r.SlimmingOf(f))
	}
}

func (r *Findings) drawSkipped(p *render.Page) {
	var reasons []string
	kinds := map[string][]string{}
	for _, skipped := range r.Skipped {
		if !slices.Contains(reasons, skipped.Reason) {
			reasons = append(reasons, skipped.Reason)
		}
		kinds[skipped.Reason] = append(kinds[skipped.Reason], skipped.Kind)
	}
	for _, reason := range reasons {
		p.Note("Not checked, because " + reason + ": " + strings.Join(kinds[reason], ", ") + ".")
	}
}

// SlimmingOf lists the ways to make the objects of a finding smaller.
func (r *Findings) SlimmingOf(lead Finding) (ways []Finding) {
	for i := range r.Findings {
		if f := &r.Findings[i]; f.FoldedInto == lead.Signature && f.IsSlimming() {
			ways = append(ways, *f)
		}
	}
	return ways
}

func drawFinding(p *render.Page, number int, f Finding, slimming []Finding) {
	lead := fmt.Sprintf("%d. ", number)
	p.Wrap(render.Plain.Of(lead), render.Strong.Of(f.Size()+"  "+f.Message))
	caption := func(name string) render.Span { return render.Faint.Of(fmt.Sprintf("%*s%-9s", len(lead), "", name)) }
	detail := func(name string, text render.Span) { p.Wrap(caption(name), text) }
	if f.Status != "" {
		detail("status", render.Bad.Of(string(f.Status)))
	}
	if len(f.Path) > 0 {
		detail("culprit", render.Notice.Of(f.Culprit))
	}
	if f.CulpritLocation != "" && (f.CulpritLocation != f.Location || f.LineCaption() == "") {
		drawLocated(p, caption("at"), render.Span{}, f.CulpritLocation)
	}
	if f.Excuse != "" {
		detail("note", render.Plain.Of("This fails no check: "+f.Excuse+"."))
	}
	detail("fix", render.Plain.Of(f.Advice))
	if name := f.LineCaption(); name != "" {
		drawLocated(p, caption(name), render.Plain.Of(f.LineRemark()), f.Location)
	}
	if f.SourceLine != "" {
		detail("", render.Strong.Of(f.SourceLine))
	}
	const mostWaste = 5
	for _, waste := range slimming[:min(len(slimming), mostWaste)] {
		detail("waste", render.Plain.Of(waste.Size()+"  "+waste.Message+". "+waste.Advice+" ("+waste.Query+")"))
	}
	if more := len(slimming) - mostWaste; more > 0 {
		detail("", render.Faint.Of("… and "+words.Number(int64(more))+" more; fields and duplicates list all"))
	}
	switch {
	case f.Subject != "" && f.SubjectLocation != "":
		drawLocated(p, caption("see"), render.Plain.Of(f.Subject+" in"), f.SubjectLocation)
	case f.Subject != "" && f.Library != "":
		detail("see", render.Plain.Of(f.Subject+" in "+f.Library))
	}
	drawAllocated(p, caption("traced"), f.Allocated)
	if len(f.Path) > 0 {
		p.Path(caption("held by"), texts(f.Path.Shortened()), render.Accent)
	} else {
		detail("held by", render.Accent.Of(f.Holder))
	}
	if len(f.Steps) > 0 {
		detail("growth", render.Plain.Of(growth(f)))
	}
	query := f.Query
	if !strings.Contains(query, f.Signature) {
		query += "  # " + f.Signature
	}
	detail("query", render.Faint.Of(query))
}

// growth is like "10 → 20 (+1.0 KiB) → 30 (+1.0 KiB)". It says what the figures count, unless that is the objects.
func growth(f Finding) string {
	texts := make([]string, len(f.Steps))
	for i, step := range f.Steps {
		texts[i] = words.Number(step.Count)
		if step.Length != nil {
			texts[i] = words.Number(*step.Length)
		}
		if i > 0 {
			texts[i] += " (" + words.Signed(step.Bytes-f.Steps[i-1].Bytes, words.Bytes) + ")"
		}
	}
	switch {
	case len(f.Lengths) > 0:
		texts[0] = "length " + texts[0]
	case f.IsPile():
		texts[0] = "surplus " + texts[0]
	}
	return strings.Join(texts, " → ")
}
