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
}

// Findings is the result of suspects and leaks.
type Findings struct {
	// Snapshot is the one in which the queries select the objects.
	Snapshot string    `json:"snapshot"`
	Findings []Finding `json:"findings"`
	// Accepted is the findings that a file of signatures silenced.
	Accepted []Finding          `json:"accepted"`
	Skipped  []findings.Skipped `json:"skipped"`
	Notes    []string           `json:"notes,omitempty"`
	// Fails says that --fail was given and there is a finding.
	Fails bool `json:"failed"`

	// Shown is how many findings the text has, and AllClear what it says without any.
	Shown    int    `json:"-"`
	AllClear string `json:"-"`
}

// Failed implements Verdict.
func (r *Findings) Failed() bool { return r.Fails }

// Table implements Tabular.
func (r *Findings) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Key: "kind"}, bytesColumn, countColumn, {Key: "message"}, {Key: "holder"}, {Key: "advice"}, {Key: "query"}, {Key: "signature"}}}
	for _, f := range r.Findings {
		t.Add(render.Text(f.Kind), render.Bytes(f.Bytes), render.Number(f.Count), render.Text(f.Message), render.Text(f.Holder),
			render.Text(f.Advice), render.Text("("+f.Query+")"), render.Text(f.Signature))
	}
	return t
}

// Draw implements Result.
func (r *Findings) Draw(p *render.Page) {
	if len(r.Findings) == 0 {
		p.Wrap(render.Span{}, render.Good.Of(r.AllClear))
	}
	for i, f := range r.Findings {
		if i == r.Shown {
			p.Note("… and " + words.Count(int64(len(r.Findings)-i), "smaller finding") + " (-n -1 shows all)")
			break
		}
		if i > 0 {
			p.Line()
		}
		drawFinding(p, i+1, f)
	}
	if len(r.Accepted) > 0 {
		p.Note(words.Count(int64(len(r.Accepted)), "accepted finding") + " not shown.")
	}
	var reasons []string
	kinds := map[string][]string{}
	for _, skipped := range r.Skipped {
		if !slices.Contains(reasons, skipped.Reason) {
			reasons = append(reasons, skipped.Reason)
		}
		kinds[skipped.Reason] = append(kinds[skipped.Reason], skipped.Kind)
	}
	for _, reason := range reasons {
		p.Note("Did not run, because " + reason + ": " + strings.Join(kinds[reason], ", ") + ".")
	}
	for _, note := range r.Notes {
		p.Note(note)
	}
	if i := slices.IndexFunc(r.Findings, func(f Finding) bool { return !f.Select.Dead }); i >= 0 {
		p.Hint("For every hold, and what would free it: why " + r.Findings[i].Query)
	}
}

func drawFinding(p *render.Page, number int, f Finding) {
	lead := fmt.Sprintf("%d. ", number)
	p.Wrap(render.Plain.Of(lead), render.Strong.Of(words.Bytes(f.Bytes)+"  "+f.Message))
	detail := func(name string, text render.Span) {
		p.Wrap(render.Faint.Of(fmt.Sprintf("%*s%-9s", len(lead), "", name)), text)
	}
	detail("held by", render.Accent.Of(shortPath(f.Holder)))
	if len(f.Steps) > 0 {
		steps := make([]string, len(f.Steps))
		for i, step := range f.Steps {
			if steps[i] = words.Number(step.Count); i > 0 {
				steps[i] += " (" + words.Signed(step.Bytes-f.Steps[i-1].Bytes, words.Bytes) + ")"
			}
		}
		detail("growth", render.Plain.Of(strings.Join(steps, " → ")))
	}
	detail("advice", render.Plain.Of(f.Advice))
	query := f.Query
	if !strings.Contains(query, f.Signature) {
		query += "  # " + f.Signature
	}
	detail("query", render.Plain.Of(query))
}

// shortPath keeps the root and the last steps. In a large program the middle is
// the same for most findings, and why has it.
func shortPath(path string) string {
	const arrow, lastSteps = " → ", 5
	steps := strings.Split(path, arrow)
	if len(steps) <= lastSteps+2 {
		return path
	}
	return steps[0] + arrow + "…" + arrow + strings.Join(steps[len(steps)-lastSteps:], arrow)
}
