package repl

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

type shellRow struct {
	Class         string
	Count         int64
	Retained      int64 `json:"retained_bytes"`
	RetainedDelta int64 `json:"retained_bytes_delta"`
}

func shellRows(s *sharer, command string) []shellRow {
	var answer struct{ Rows []shellRow }
	require.NoError(s, json.Unmarshal([]byte(s.run(command)), &answer))
	require.NotEmpty(s, answer.Rows)
	return answer.Rows
}

func TestReportInChromium(t *testing.T) {
	browser := startChromium(t)
	s := newSharer(t, exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
	spike := s.write("spike.html", "report --with-text %s")

	t.Run("verdict and tiles", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		assert.Contains(t, tab.text(".finding h3"), "Binary data spelled as JSON numbers")
		assert.Contains(t, tab.text(".finding .path code"), "static Exporter.pending\n[\"trace.json\"]\nDownload.content")
		commands := tab.texts(".finding .command")
		require.NotEmpty(t, commands)
		for _, command := range commands {
			s.run(command)
		}
		assert.Contains(t, tab.text(".tile.current"), "23.0 MiB live +16.3 MiB")
		assert.Contains(t, tab.text(".tile.current"), "Garbage24.8 MiB")
	})

	t.Run("sorts as the shell does", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		tab.click("[role=tab]", "Types")
		var retained, counts []string
		for _, row := range shellRows(s, "types -n -1") {
			retained = append(retained, words.Bytes(row.Retained))
		}
		for _, row := range shellRows(s, "types -n -1 --sort count") {
			counts = append(counts, words.Number(row.Count))
		}
		assert.Equal(t, retained, tab.column(2))
		tab.click("th button", "Count")
		assert.Equal(t, counts, tab.column(4))
		tab.press(kb.Enter)
		slices.Reverse(counts)
		assert.Equal(t, counts, tab.column(4))
	})

	t.Run("filters and switches", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		tab.click("[role=tab]", "Types")
		tab.filter("e_exp")
		assert.Equal(t, []string{"TraceRing", "Download"}, tab.texts("#grid .title"))
		tab.click("[role=tab]", "Roots")
		assert.Contains(t, tab.text("#grid"), "stack frames", "each view has its own filter")
		tab.filter("e.json down")
		assert.Equal(t, []string{"statics", "Map<String, Download>", "Download"}, tab.texts("#grid .title"))
		tab.click("[role=tab]", "Types")
		assert.Len(t, tab.column(1), 2)
		tab.click("label", "Ids")
		require.Len(t, tab.column(5), 2)
		id := tab.column(5)[1]
		assert.EqualValues(t, 1, s.total(`filter `+id+` "Download"`).Count)

		tab.click("[role=tab]", "Dominators")
		assert.Contains(t, tab.text("#grid"), "Uint8List")
		tab.click("label", "Built-ins")
		assert.NotContains(t, tab.texts("#grid .title, #icicle .title"), "Uint8List")
		assert.Contains(t, tab.text("#grid"), "TraceRing")
	})

	t.Run("zooms", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		assert.InDelta(t, 2.25/23, tab.boxWidth("TraceRing"), 0.005)
		tab.click(".box", "TraceRing")
		assert.InDelta(t, 1, tab.boxWidth("TraceRing"), 0.005)
		assert.NotContains(t, tab.text("#icicle"), "String")
		tab.press(kb.ArrowDown, kb.Enter)
		assert.Equal(t, []string{"All live memory", "TraceRing", "ListQueue<Uint8List>"}, tab.texts("#breadcrumb button"))
		tab.click("#reveal", "")
		assert.Contains(t, tab.text("#grid [aria-selected=true]"), "ListQueue<Uint8List>")
		tab.click("#breadcrumb button", "TraceRing")
		tab.press(kb.Escape)
		assert.InDelta(t, 2.25/23, tab.boxWidth("TraceRing"), 0.005)
	})

	t.Run("references by keyboard", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		tab.click("[role=tab]", "Dominators")
		tab.press(kb.ArrowRight)
		tab.filter("r.pend")
		tab.press(kb.Enter, kb.ArrowRight, kb.ArrowRight, kb.ArrowDown, kb.ArrowRight, kb.ArrowRight)
		assert.Contains(t, tab.text("#grid [aria-selected=true]"), "String content")
		assert.Contains(t, tab.text("#references ul li"), "a local in exportData()")
		assert.Equal(t, []string{"static Exporter.pending", `["trace.json"] of Map<String, Download>`, "content of Download"}, tab.texts("#references .route li"))
		tab.click("#references ul a", "Download")
		assert.Contains(t, tab.text("#references h3"), "Download @")
	})

	t.Run("changes and their scopes", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		tab.click("[role=tab]", "Changes")
		first := shellRows(s, "diff unfixed-before unfixed-peak")[0]
		assert.Contains(t, tab.column(1)[0], first.Class)
		assert.Equal(t, words.Signed(first.RetainedDelta, words.Bytes), tab.column(2)[0])
		for scope, column := range map[string]int{"added": 2, "kept": 4} {
			tab.choose("scope", scope)
			var retained []string
			for _, row := range shellRows(s, "types -n -1 "+scope+" unfixed-before") {
				retained = append(retained, words.Bytes(row.Retained))
			}
			assert.ElementsMatch(t, retained, tab.column(column), scope)
		}
		for _, scope := range []string{"all", "added"} {
			for _, by := range []string{"tree", "dominators"} {
				tab.choose("scope", scope)
				tab.choose("by", by)
				assert.Contains(t, tab.text("#grid"), "8.0 MiB")
				assert.Contains(t, tab.text("#pruned .command"), by)
				s.run(tab.text("#pruned .command"))
			}
		}
	})

	t.Run("a command about another snapshot works as copied", func(t *testing.T) {
		one, _ := shelfHeap(1)
		two, _ := shelfHeap(1, 2)
		three, _ := shelfHeap(1, 2, 3)
		s := newSharer(t, heapFile(t, "a", one), heapFile(t, "b", two), heapFile(t, "the last", three))
		s.run("use b")
		tab := openReport(browser, t, s.write("b.html", "report %s"))
		tab.click("[role=tab]", "Changes")
		tab.choose("pair", "1")
		tab.choose("scope", "added")
		tab.click("#grid .title", "Book")
		for _, command := range tab.texts("#pruned .command, #references .command:last-child") {
			assert.Contains(t, s.run(command), "Book", command)
			assert.EqualValues(t, 3, s.total("filter live Book").Count, "b is current again")
		}
	})

	t.Run("fits a phone, in both themes", func(t *testing.T) {
		tab := openReport(browser, t, spike)
		tab.do(chromedp.EmulateViewport(375, 700))
		assert.LessOrEqual(t, inPage[int](tab, "document.documentElement.scrollWidth"), 375)
		const background = "getComputedStyle(document.body).backgroundColor"
		before := inPage[string](tab, background)
		tab.click("#theme", "")
		assert.NotEqual(t, before, inPage[string](tab, background))
	})

	t.Run("heap text stays text", func(t *testing.T) {
		tab := openReport(browser, t, newSharer(t, heapFile(t, "hostile", hostileHeap())).write("hostile.html", "report --with-text %s"))
		tab.click("[role=tab]", "Roots")
		tab.filter("Class")
		for _, text := range hostileTexts {
			assert.Contains(t, tab.texts("#grid .label"), ` ["`+text+`"]`)
			assert.Contains(t, tab.texts(".finding .path code"), `["`+text+`"]`)
			assert.Contains(t, tab.texts("#icicle .title"), "Class"+text)
		}
		assert.Len(t, tab.texts("script"), 3)
		assert.Empty(t, tab.texts("b"))
	})

	t.Run("timeline", func(t *testing.T) {
		s := newSharer(t, heapFile(t, "peak", heaptest.New("run")))
		s.run("timeline " + longTimeline(t, "</script><b>export"))
		tab := openReport(browser, t, s.write("watch.html", "report --with-text %s"))
		assert.Equal(t, []string{"1 2:30.0 </script><b>export", "2 7:30.0 Snapshot peak, 100.0 MiB"}, tab.texts(".moments li"))
		// The one high sample lies at three quarters of the time, just above the line for 96 MiB.
		const spike = `[...Array(1000).keys()].filter((x) => document.querySelector("path.used").isPointInFill(new DOMPoint(x + 0.001, %s)))`
		at96 := inPage[string](tab, `[...document.querySelectorAll(".bytes")].find((e) => e.textContent === "96 MiB").getAttribute("y")`)
		assert.Equal(t, []int{750}, inPage[[]int](tab, spike, at96))
		assert.Empty(t, inPage[[]int](tab, spike, at96+" - 10"))

		assert.Equal(t, "At 7:30.0: heap in use 100.0 MiB · external 0 B", tab.text(".reading"), "the readout starts at the peak")
		tab.click(".chart .sign", "export")
		assert.Regexp(t, `^At 2:[23]\d\.\d: heap in use 10.0 MiB`, tab.text(".reading"))
		tab.press(kb.Home)
		assert.Contains(t, tab.text(".reading"), "At 0:00.0")
		tab.click(".chart .shot", "")
		assert.Contains(t, tab.text(".reading"), "100.0 MiB", "a spike of one pixel is easy to point at")
	})

	t.Run("an empty heap", func(t *testing.T) {
		tab := openReport(browser, t, newSharer(t, heapFile(t, "empty", heaptest.New("run"))).write("empty.html", "report %s"))
		assert.Contains(t, tab.text("#suspects"), "No suspects")
		for _, title := range tab.texts("[role=tab]:not([hidden])") {
			tab.click("[role=tab]", title)
			tab.click("label", "Built-ins")
		}
	})
}
