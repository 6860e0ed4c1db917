package render

import (
	"fmt"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Bar is one column of a Chart, in bytes. External is stacked on Used, and Spare on both.
type Bar struct {
	Used, External, Spare int64
	// Dot is drawn over the rest, unless it is 0.
	Dot int64
}

// Strip is a row of one-cell signs below a Chart.
type Strip struct {
	Title string
	// Signs has an entry per bar, which is empty where there is none.
	Signs []Span
}

// Chart is bytes over time. Every part has its own glyph, so it needs no colour.
type Chart struct {
	Bars   []Bar
	Rows   int
	Strips []Strip
	// Left and Right label the ends of the time axis.
	Left, Right string
}

// The glyphs of a Chart, for its legend.
var (
	UsedGlyph     = Accent.Of("█")
	ExternalGlyph = Notice.Of("▒")
	SpareGlyph    = Faint.Of("░")
	DotGlyph      = Good.Of("•")
)

// ChartMargin is how many cells of a line are not bars.
const ChartMargin = labelWidth + 3

const labelWidth = 10

var eighths = []rune(" ▁▂▃▄▅▆▇█")

// Chart adds a chart.
func (p *Page) Chart(c *Chart) {
	var top int64
	for _, bar := range c.Bars {
		top = max(top, bar.Used+bar.External+bar.Spare, bar.Dot)
	}
	step := roundStep(top / int64(c.Rows))
	rows := max(1, (top+step-1)/step)
	for row := rows - 1; row >= 0; row-- {
		label := ""
		tick := " │"
		if row%2 == 1 || rows == 1 {
			label = words.Bytes((row + 1) * step)
			tick = " ┤"
		}
		cells := make([]Span, len(c.Bars))
		for i, bar := range c.Bars {
			cells[i] = bar.cell(row*step, step)
		}
		p.cells(fmt.Sprintf("%*s%s", labelWidth, label, tick), cells)
	}
	room := len(c.Bars) - Width(c.Left) - Width(c.Right) - 2
	p.Line(Faint.Of(fmt.Sprintf("%*s └%s %s %s", labelWidth, "", c.Left, strings.Repeat("─", max(0, room)), c.Right)))
	for _, strip := range c.Strips {
		p.cells(fmt.Sprintf("%*s  ", labelWidth, strip.Title), strip.Signs)
	}
}

// roundStep is the first height of a row above least that gives round labels.
func roundStep(least int64) int64 {
	for unit := int64(1 << 10); ; unit *= 2 {
		for quarters := int64(4); quarters < 8; quarters++ {
			if step := unit * quarters / 4; step > least {
				return step
			}
		}
	}
}

// cell draws the part of a bar between two heights.
func (b Bar) cell(floor, height int64) Span {
	middle := floor + height/2
	switch filled := min(8, (8*(b.Used-floor)+height/2)/height); {
	case b.Dot > floor && b.Dot <= floor+height && filled < 8:
		return DotGlyph
	case b.Used < middle && b.Used+b.External >= middle && b.External >= height/8:
		return ExternalGlyph
	case filled > 0:
		return UsedGlyph.Style.Of(string(eighths[filled]))
	case floor == 0 && b.Used > 0:
		return UsedGlyph.Style.Of(string(eighths[1]))
	case b.Used+b.External+b.Spare >= middle:
		return SpareGlyph
	}
	return Span{}
}

// cells adds a line of one-cell spans, joined where they share a style. An empty one is a blank.
func (p *Page) cells(lead string, cells []Span) {
	for len(cells) > 0 && cells[len(cells)-1].Text == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		lead = strings.TrimRight(lead, " ")
	}
	spans := []Span{Faint.Of(lead)}
	for _, cell := range cells {
		switch last := &spans[len(spans)-1]; {
		case cell.Text == "":
			last.Text += " "
		case cell.Style == last.Style:
			last.Text += cell.Text
		default:
			spans = append(spans, cell)
		}
	}
	p.Line(spans...)
}
