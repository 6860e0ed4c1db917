package result

// This file has what findings have to do with a baseline: being one, and being compared with one.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// FindingsVersion is that of the JSON of Findings, which users store as a baseline. New keys
// do not change it, because a reader skips what it does not know.
const FindingsVersion = 1

// Baseline is the findings as a later run takes them.
func (r *Findings) Baseline() *findings.Baseline {
	baseline := &findings.Baseline{}
	for _, f := range r.Findings {
		baseline.Open = append(baseline.Open, f.Earlier())
	}
	if r.Comparison != nil {
		baseline.Open = append(baseline.Open, r.Unverified...)
	}
	for _, f := range r.Accepted {
		baseline.Accepted = append(baseline.Accepted, f.Earlier())
	}
	return baseline
}

func (r *Findings) hasUnverified() bool { return r.Comparison != nil && len(r.Unverified) > 0 }

// addStatuses adds a column to the table of the findings, and a row for each earlier one that is not among them.
func (r *Findings) addStatuses(t *render.Table) {
	if r.Comparison == nil {
		return
	}
	t.Columns = append(t.Columns, render.Column{Key: "status"}, render.Column{Key: "reason"})
	for i, f := range r.Findings {
		t.Rows[i] = append(t.Rows[i], render.Text(string(f.Status)), render.Text(""))
	}
	for _, e := range slices.Concat(r.Fixed, r.Unverified) {
		texts := map[string]string{
			"kind": e.Kind, "message": e.Message, "holder": e.Holder, "signature": e.Signature, "culprit": e.Culprit,
			"subject": e.Subject, "location": e.Location, "fails": "false", "status": string(e.Status), "reason": e.Reason,
		}
		var row []render.Cell
		for _, column := range t.Columns {
			row = append(row, render.Text(texts[column.Key]))
		}
		t.Add(row...)
	}
}

// drawComparison has a line for each finding of either run. It comes last, as it is the answer to the user's question.
func (r *Findings) drawComparison(p *render.Page) {
	if r.Comparison == nil {
		return
	}
	current := slices.DeleteFunc(Unfolded(r.Findings), func(f Finding) bool { return f.Status == "" })
	if len(current)+len(r.Fixed)+len(r.Unverified) == 0 {
		p.Note("The baseline has no finding that is still open.")
		return
	}
	if p.String() != "" {
		p.Line()
	}
	width := len(findings.StatusFixed)
	if len(current) > 0 {
		width = len(findings.StatusRemains)
	}
	if r.hasUnverified() {
		width = len(findings.StatusUnverified)
	}
	line := func(style render.Style, status findings.Status, text, detail string) {
		p.Wrap(style.Of(padded(string(status), width+2)), render.Plain.Of(text))
		if detail != "" {
			p.Wrap(render.Plain.Of(padded("", width+2)), render.Faint.Of(detail))
		}
	}
	for _, e := range r.Fixed {
		line(render.Good, e.Status, NameOf(e), "Evidence: "+e.Reason+".")
	}
	for _, e := range r.Unverified {
		line(render.Notice, e.Status, NameOf(e), "No proof: "+e.Reason+".")
	}
	for i, f := range current {
		if i == r.Shown {
			p.Note("… and " + words.Count(int64(len(current)-i), "smaller finding"))
			break
		}
		line(render.Bad, f.Status, NameOf(f.Earlier()), f.RemarkOnOld())
	}
}

func padded(text string, width int) string { return fmt.Sprintf("%-*s", width, text) }

// NameOf is like "ChatBloc, kept by ParcelRepository._messages".
func NameOf(e findings.Earlier) string {
	what := e.Subject
	if e.Witness != nil {
		what = cmp.Or(e.Witness.Class, what, e.Witness.Title)
	}
	switch {
	case e.Culprit == "" && e.Message == "":
		return nameWithoutText(e)
	case e.Culprit == "":
		return e.Message
	case e.Witness == nil, e.Witness.Form == findings.FormWaste:
		return e.Kind + " at " + e.Culprit
	}
	return what + ", kept by " + e.Culprit
}

// nameWithoutText is for a finding whose words were left out.
func nameWithoutText(e findings.Earlier) string {
	name := e.Signature
	if e.Subject != "" {
		name = e.Subject + " (" + e.Signature + ")"
	}
	if e.Location != "" {
		name += ", which was at " + e.Location
	}
	return name
}

// RemarkOnOld is for a finding that remains only by what had leaked before the first snapshot.
func (f Finding) RemarkOnOld() string {
	if f.Status != findings.StatusRemains || len(f.Steps) == 0 || len(f.Lengths) > 0 || f.Steps[len(f.Steps)-1].Total != f.Steps[0].Total {
		return ""
	}
	return "The rounds added nothing to it. If the fix came by a hot reload, restart the app and try again."
}
