package result

import (
	"fmt"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Draw implements Result.
func (r *WatchVerdict) Draw(p *render.Page) {
	if r.Error == "" {
		p.Text(r.Message)
	}
	for i, chapter := range r.Story() {
		if i > 0 {
			p.Line()
		}
		for _, passage := range chapter {
			passage.draw(p)
		}
	}
	p.Line()
	r.drawFiles(p)
}

func (s Passage) draw(p *render.Page) {
	const figureWidth = 11
	figure := render.Plain.Of(fmt.Sprintf("%*s  ", figureWidth, s.Figure))
	indent := render.Plain.Of(strings.Repeat(" ", figureWidth+2))
	switch s.Kind {
	case Headline, Lead:
		p.Wrap(render.Span{}, render.Strong.Of(s.Text))
	case Caution:
		p.Wrap(render.Span{}, render.Notice.Of(s.Text))
	case Aside:
		p.Note(s.Text)
	case Calls:
		p.Wrap(render.Plain.Of(s.Text+" "), render.Accent.Of(s.Code))
	case Author:
		p.Wrap(figure, render.Accent.Of(s.Code+s.Text))
	case Holder:
		p.Wrap(figure, render.Plain.Of(s.Text))
	case Suspect, Fix:
		p.Wrap(render.Notice.Of(figure.Text), render.Plain.Of(s.Text))
	case HeldBy:
		p.Path(render.Faint.Of(indent.Text+s.Text+" "), s.Steps, render.Accent)
	case Detail:
		drawLocated(p, indent, render.Faint.Of(s.Text), s.Location)
		return
	default:
		p.Text(s.Text)
	}
	if s.Location != "" {
		drawLocated(p, indent, render.Span{}, s.Location)
	}
}

func (r *WatchVerdict) drawFiles(p *render.Page) {
	var kept []string
	var stopped int64
	for _, shot := range r.Snapshots {
		stopped += shot.StoppedMillis
		if shot.File != "" {
			kept = append(kept, shot.Name)
		}
	}
	if len(kept) == 0 {
		p.Note("No snapshot was complete.")
		return
	}
	p.Note(fmt.Sprintf("%s stopped the app for at most %s in all. Kept in %s: %s.",
		words.Count(int64(len(r.Snapshots)), "snapshot"), stop(stopped), r.Folder, strings.Join(kept, ", ")))
	if p.Hints {
		p.Hint("Try suspects or dominators. snapshots lists what is loaded, and timeline draws the chart again.")
	} else if r.Replay != "" {
		p.Note("To go on: heapsh, then: source " + query.QuoteIfNeeded(r.Replay))
	}
}
