package result

import (
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Rules is the result of rules.
type Rules struct {
	Rules []Rule `json:"rules"`
}

// Rule is one rule, and what it makes of the current snapshot.
type Rule struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	IsBuiltIn bool   `json:"built_in"`
	// Survey is nil without a snapshot.
	*rules.Survey
	// Text is the rule as YAML, if it was asked for by its id.
	Text string `json:"text,omitempty"`
}

func (r *Rule) place() string {
	if r.IsBuiltIn {
		return "built-in " + r.File
	}
	return r.File + ":" + strconv.Itoa(r.Line)
}

// Table implements Tabular.
func (r *Rules) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Title: "rule", Key: "id"}, {Title: "kind", Key: "kind"}, {Title: "from", Key: "from", Squeeze: render.CutStart}}}
	hasCounts := len(r.Rules) > 0 && r.Rules[0].Survey != nil
	if hasCounts {
		t.Columns = append(t.Columns, render.Column{Title: "matches", Key: "matches"}, render.Column{Title: "ended", Key: "ended"})
	}
	figure := func(n *int64) render.Cell {
		if n == nil {
			return render.NoFigure()
		}
		return render.Number(*n)
	}
	for _, rule := range r.Rules {
		id := render.Text(rule.ID)
		if !rule.IsBuiltIn {
			id = id.Styled(render.Accent)
		}
		row := []render.Cell{id, render.Text(rule.Kind), render.Text(rule.place()).Styled(render.Faint)}
		if hasCounts {
			row = append(row, figure(rule.Matches), figure(rule.Ended))
		}
		t.Add(row...)
	}
	return t
}

// Draw implements Result.
func (r *Rules) Draw(p *render.Page) {
	if len(r.Rules) == 1 && r.Rules[0].Text != "" {
		r.Rules[0].drawText(p)
		return
	}
	p.Table(r.Table())
	// No app has all the classes that the built-in rules know, so those are worth no word.
	for _, rule := range r.Rules {
		if !rule.IsBuiltIn && rule.Survey != nil {
			for _, problem := range rule.Problems {
				p.Wrap(render.Bad.Of(rule.ID+" "), render.Plain.Of(problem))
			}
		}
	}
}

// drawText is YAML through and through, so that it can be pasted into a file.
func (r *Rule) drawText(p *render.Page) {
	comment := "# " + r.place()
	if r.Survey != nil && r.Matches != nil {
		comment += "; matches " + words.Count(*r.Matches, "live object")
	}
	if r.Survey != nil && r.Ended != nil {
		comment += ", " + words.Number(*r.Ended) + " ended"
	}
	p.Line(render.Faint.Of(comment))
	if r.Survey != nil {
		for _, problem := range r.Problems {
			p.Line(render.Bad.Of("# It " + problem))
		}
	}
	for line := range strings.SplitSeq(strings.TrimSpace(r.Text), "\n") {
		p.Line(render.Plain.Of(line))
	}
}
