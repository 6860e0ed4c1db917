package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

func lines(all ...string) string { return strings.Join(all, "\n") + "\n" }

func drawn(t *Table, width int) string {
	p := &Page{Width: width}
	p.Table(t)
	return p.String()
}

func TestATableAlignsNumbersRightAndTextLeft(t *testing.T) {
	table := &Table{
		Columns: []Column{{Title: "bytes", Key: "bytes"}, {Key: "hidden"}, {Title: "class", Key: "class"}, {Title: "id"}},
		Footer:  [][]Cell{{Bytes(2060), Text(""), Text("total")}},
	}
	table.Add(Bytes(2048), Text("a"), Text("日本語"), ID(7))
	table.Add(Bytes(12), Text("b"), Text("Map"), ID(0))
	// Each of the three characters takes two cells, and no line ends in a blank.
	assert.Equal(t, lines(
		"  bytes  class   id",
		"2.0 KiB  日本語  @7",
		"   12 B  Map",
		"2.0 KiB  total",
	), drawn(table, 0))
	assert.Equal(t, lines("bytes,hidden,class", "2048,a,日本語", "12,b,Map"), string(CSV(table)))
}

func TestEachKindOfColumnIsCutAtItsOwnPlace(t *testing.T) {
	for squeeze, want := range map[Squeeze]string{
		Never:     "abcdefghijklmnopqrstuvwxyz",
		CutEnd:    "abcdefghijklmno…",
		CutStart:  "…lmnopqrstuvwxyz",
		CutMiddle: "abcdefgh…tuvwxyz",
	} {
		table := &Table{Headless: true, Columns: []Column{{Squeeze: squeeze}}}
		table.Add(Text("abcdefghijklmnopqrstuvwxyz"))
		assert.Equal(t, lines(want), drawn(table, 16))
	}
}

func TestALibraryGivesWayBeforeAName(t *testing.T) {
	name := strings.Repeat("n", 20)
	table := &Table{Headless: true, Columns: []Column{{Squeeze: CutEnd}, {Squeeze: CutStart}}}
	table.Add(Text(name), Text("package:shop/src/cart/model.dart"))
	// 40 cells leave 18 for the library.
	assert.Equal(t, lines(name+"  …c/cart/model.dart"), drawn(table, 40))
	// The name keeps 14 cells for as long as the library has any.
	assert.Equal(t, lines(name[:13]+"…  ….dart"), drawn(table, 22))
}

func TestWrappedLinesHangAndBreakBeforeAnArrow(t *testing.T) {
	for text, want := range map[string]string{
		"static cache → Entry.value of it": lines("by  static cache", "    → Entry.value of it"),
		"one two three four five six":      lines("by  one two three four", "    five six"),
		strings.Repeat("x", 25):            lines("by  "+strings.Repeat("x", 20), "    xxxxx"),
	} {
		p := &Page{Width: 24}
		p.Wrap(Plain.Of("by  "), Plain.Of(text))
		assert.Equal(t, want, p.String())
	}
}

func TestColourAndHintsAreOnlyForThoseWhoAsk(t *testing.T) {
	draw := func(p *Page) string {
		p.Line(Change(1024, words.Bytes).Span, Plain.Of(" more"))
		p.Hint("try")
		return p.String()
	}
	assert.Equal(t, lines("+1.0 KiB more"), draw(&Page{}))
	assert.Equal(t, lines("\x1b[31m+1.0 KiB\x1b[0m more", "\x1b[2mtry\x1b[0m"), draw(&Page{Colour: true, Hints: true}))
}

func TestTextCannotSteerItsReader(t *testing.T) {
	p := &Page{}
	p.Text("a\x1b[2J\nb")
	assert.Equal(t, lines(`a\x1b[2J\nb`), p.String())

	table := &Table{Columns: []Column{{Key: "text"}, {Key: "change"}}}
	table.Add(Text("=SUM(1,2)"), Change(-5, words.Number))
	table.Add(Text(` @"x"`), NoFigure())
	assert.Equal(t, lines("text,change", `"'=SUM(1,2)",-5`, `"' @""x""",`), string(CSV(table)))

	line, err := JSON("examine", struct {
		Text string `json:"text"`
	}{"<é>\u009b\u202e"}, struct{}{})
	require.NoError(t, err)
	assert.Equal(t, lines(`{"command":"examine","text":"<é>\u009b\u202e"}`), string(line))
}

func TestAChart(t *testing.T) {
	// The top is 2,000 bytes, so each of the two rows stands for 1,024.
	p := &Page{}
	p.Chart(&Chart{
		Rows: 2, Left: "0", Right: "9",
		Bars: []Bar{
			{Used: 512},
			{Used: 1536},
			{Used: 1024, External: 976},
			{Used: 1024, Spare: 976},
			{Used: 1, Dot: 2000},
			{},
		},
		Strips: []Strip{{Title: "marks", Signs: []Span{{}, Plain.Of("1"), {}}}},
	})
	assert.Equal(t, lines(
		"   2.0 KiB ┤ ▄▒░•",
		"           │▄███▁",
		"           └0 ── 9",
		"     marks   1",
	), p.String())
}
