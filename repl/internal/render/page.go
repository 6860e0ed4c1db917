// Package render draws lines, tables and trees as text, and tables as CSV. It
// makes all text printable, so that nothing from a heap can steer a terminal.
package render

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Style is how a piece of text looks where there is colour.
type Style string

// The styles, as the parameters of their escape sequences.
const (
	Plain  Style = ""
	Strong Style = "1"
	Faint  Style = "2"
	Bad    Style = "31"
	Good   Style = "32"
	Notice Style = "33"
	Accent Style = "36"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Of makes a Span.
func (s Style) Of(text string) Span { return Span{Text: text, Style: s} }

// Page collects the text of one result.
type Page struct {
	// Width is the terminal's, or 0 if nothing needs to fit.
	Width  int
	Colour bool
	// Hints says that someone is at the prompt who could use one.
	Hints bool

	text strings.Builder
}

func (p *Page) String() string { return p.text.String() }

// measure does not depend on the locale, so that output is the same everywhere.
var measure = &runewidth.Condition{StrictEmojiNeutral: true}

// Width is the number of terminal cells that printable text takes.
func Width(text string) int { return measure.StringWidth(text) }

func (p *Page) write(text string, style Style) {
	if p.Colour && style != Plain && text != "" {
		text = "\x1b[" + string(style) + "m" + text + "\x1b[0m"
	}
	p.text.WriteString(text)
}

// Line adds one line.
func (p *Page) Line(spans ...Span) {
	for _, span := range spans {
		p.write(words.Printable(span.Text), span.Style)
	}
	p.text.WriteByte('\n')
}

// Wrap adds text after a lead. Lines that it has to break hang below the text,
// and break before an arrow where they can, so that paths stay readable.
func (p *Page) Wrap(lead, body Span) {
	text := words.Printable(body.Text)
	indent := Width(lead.Text)
	for room := p.Width - indent; p.Width > 0 && room > 10 && Width(text) > room; {
		fits := measure.Truncate(text, room, "")
		at := strings.LastIndex(fits, " → ")
		if at < len(fits)/3 {
			at = strings.LastIndexByte(fits, ' ')
		}
		if at <= 0 {
			at = max(1, len(fits))
		}
		p.Line(lead, body.Style.Of(text[:at]))
		text = strings.TrimPrefix(text[at:], " ")
		lead = Plain.Of(strings.Repeat(" ", indent))
	}
	p.Line(lead, body.Style.Of(text))
}

// Text adds a paragraph.
func (p *Page) Text(text string) { p.Wrap(Span{}, Plain.Of(text)) }

// Note adds a remark on the result, such as what was left out.
func (p *Page) Note(text string) { p.Wrap(Span{}, Faint.Of(text)) }

// Hint suggests what to type next, at the prompt only.
func (p *Page) Hint(text string) {
	if p.Hints {
		p.Note(text)
	}
}
