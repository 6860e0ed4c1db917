package result

import (
	"strings"

	"github.com/heapsh/heapsh/repl/internal/render"
)

// Topic is the help on one command, operator or subject.
type Topic struct {
	Name string `json:"name"`
	// Section is the heading that it is listed under.
	Section string   `json:"section"`
	Aliases []string `json:"aliases,omitempty"`
	Usage   string   `json:"usage"`
	Summary string   `json:"summary"`
	Details string   `json:"details,omitempty"`
	// Terms is the options of a command, or the forms that a subject explains.
	Terms   []Term `json:"options,omitempty"`
	Example string `json:"example"`
}

// Term is something to type, and what it means.
type Term struct {
	Usage   string `json:"usage"`
	Meaning string `json:"meaning"`
}

// Help is the result of help: an overview, or one word in full.
type Help struct {
	Topics   []Topic `json:"topics"`
	Overview bool    `json:"-"`
}

// Draw implements Result.
func (r *Help) Draw(p *render.Page) {
	if !r.Overview {
		for _, topic := range r.Topics {
			drawTopic(p, topic)
		}
		return
	}
	var terms []Term
	for _, topic := range r.Topics {
		terms = append(terms, Term{topic.Name, topic.Summary})
	}
	for i, topic := range r.Topics {
		if i == 0 || topic.Section != r.Topics[i-1].Section {
			p.Line(render.Strong.Of(topic.Section))
		}
		drawTerm(p, terms, i)
	}
	p.Line()
	p.Text("A line is a command, or an expression such as: big = dfilter live >=1MB. For more on any word, with an example: help WORD")
}

func drawTerm(p *render.Page, terms []Term, i int) {
	width := 0
	for _, term := range terms {
		width = max(width, render.Width(term.Usage))
	}
	padding := strings.Repeat(" ", width-render.Width(terms[i].Usage)+2)
	p.Wrap(render.Accent.Of("  "+terms[i].Usage+padding), render.Plain.Of(terms[i].Meaning))
}

func drawTopic(p *render.Page, topic Topic) {
	p.Wrap(render.Span{}, render.Strong.Of(topic.Usage))
	p.Wrap(indent, render.Plain.Of(strings.TrimSpace(topic.Summary+". "+topic.Details)))
	if len(topic.Aliases) > 0 {
		p.Wrap(indent, render.Plain.Of("Also: "+strings.Join(topic.Aliases, ", ")))
	}
	for i := range topic.Terms {
		drawTerm(p, topic.Terms, i)
	}
	p.Wrap(render.Plain.Of("  Example: "), render.Accent.Of(topic.Example))
}
