package repl

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// zooHeap is 10 MiB in a static buffer, and a Zoo that retains 1 MiB and a little.
// The order of its fields' names is not that of their types.
func zooHeap() *heaptest.Heap {
	h := heaptest.New("run")
	h.Static("pixels", h.Buffer(10<<20, false))
	yak := h.Object("Yak", 64, heaptest.F("hay", h.Buffer(1<<20, false)))
	animals := []heaptest.Field{
		heaptest.F("a", yak), heaptest.F("b", h.Object("Emu", 4096)), heaptest.F("c", h.Object("Owl", 2048)),
		heaptest.F("visitors", h.Int(1234)), heaptest.F("isOpen", h.Bool(true)),
		heaptest.F("prices", h.Map(h.String("adult"), h.Int(77), h.String("free"), h.Bool(false))),
		heaptest.F("paths", h.List(slices.Repeat([]hs.ObjectID{h.Null}, 100)...)),
	}
	h.Static("zoo", h.Object("Zoo", 96, animals...))
	return h
}

// parkHeap is zooHeap with 9 MiB that two objects share, so that neither owns them.
func parkHeap() *heaptest.Heap {
	h := zooHeap()
	pond := h.Buffer(9<<20, false)
	h.Static("duck", h.Object("Duck", 16, heaptest.F("pond", pond)))
	h.Static("swan", h.Object("Swan", 16, heaptest.F("pond", pond)))
	return h
}

// peopleHeap is two Persons with a name each.
func peopleHeap() *heaptest.Heap {
	h := heaptest.New("run")
	person := func(name string) hs.ObjectID { return h.Object("Person", 16, heaptest.F("name", h.String(name))) }
	h.Static("people", h.List(person("Ada"), person("Grace")))
	return h
}

// bothPages runs a test on the report of some snapshots, and on their served page at the dominators.
func bothPages(browser context.Context, t *testing.T, name string, sources []string, test func(*testing.T, reportTab)) {
	t.Run(name+" in a report", func(t *testing.T) {
		tab := openReport(browser, t, newSharer(t, sources...).write("report.html", "report --with-text %s"))
		test(t, tab)
	})
	t.Run(name+" when served", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", sources...))
		tab.click("[role=tab]", "Dominators")
		test(t, tab)
	})
}

// showPicture goes to where the picture is.
func (tab reportTab) showPicture() {
	if len(tab.texts("#tab-overview")) > 0 {
		tab.click("#tab-overview", "")
	}
}

// enterFilter pastes text in place of the filter, which is much quicker than typing it.
func (tab reportTab) enterFilter(text string) {
	inPage[bool](tab, `{ document.getElementById("filter").select(); document.execCommand("insertText", false, %q) }`, text)
	tab.press(kb.Enter)
}

// unfoldAll opens the rows that hold each text in turn, unless they are open.
func (tab reportTab) unfoldAll(texts ...string) {
	for _, text := range texts {
		if inPage[bool](tab, "Boolean(%s)", tab.first("#grid [aria-expanded=false]", text)) {
			tab.unfold(text)
		}
	}
}

func TestBothPagesInChromium(t *testing.T) {
	browser := startChromium(t)
	zoo := []string{heapFile(t, "zoo", zooHeap())}
	before, _ := shelfHeap(1, 2)
	after, _ := shelfHeap(1, 2, 3, 4, 5)
	library := []string{heapFile(t, "a", before), heapFile(t, "b", after)}

	bothPages(browser, t, "changes show what was added, and what holds that", library, func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Changes")
		for _, scope := range []string{"all", "added"} {
			tab.choose("scope", scope)
			tab.click("#grid .title", "Book")
			assert.Contains(t, tab.text("#references .why"), "Why its 3 added objects are alive", scope)
			assert.Contains(t, tab.text("#references .why"), "Library.shelf", scope)
			assert.Contains(t, tab.text("#references .referrers"), "of List", scope)
			assert.NotContains(t, tab.text("#references"), "innocent", scope)
		}
		tab.choose("scope", "kept")
		assert.NotContains(t, tab.text("#references"), "added")
		tab.choose("scope", "added")
		tab.click("#grid .title", "Book")
		tab.click("[role=tab]", "Types")
		assert.NotContains(t, tab.text("#references"), "added")
		tab.click("[role=tab]", "Changes")
		tab.choose("by", "tree")
		assert.Equal(t, []string{"Object", "Added", "Objects", "Retained", "Id"}, tab.texts("#grid th"))
		// The Library retains half a megabyte, of which three Books of 1 KiB are new.
		assert.Equal(t, "3.0 KiB", tab.figures("static library")[0])
		assert.NotContains(t, tab.text("#grid"), "innocent")
		tab.choose("scope", "all")
		for _, by := range []string{"tree", "dominators"} {
			tab.choose("by", by)
			tab.click("#grid .title", "Library")
			assert.Contains(t, tab.text("#references .referrers"), "static library", by)
		}
	})

	bothPages(browser, t, "findings and why tell lines and allocations", tracedRounds(t), func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Changes")
		tab.click("#grid .title", "Row")
		assert.Subset(t, tab.texts("#references .why .aside"), []string{
			"declared at /app/lib/main.dart:3", "7 of 12 allocated in parse(), /app/lib/main.dart:20", "rows is at /app/lib/main.dart:11",
		})
		for _, text := range []string{"Cache.rows at /app/lib/main.dart:11", "allocated in parse(), /app/lib/main.dart:20", "See Row in /app/lib/main.dart:3."} {
			assert.Contains(t, tab.text("#suspects"), text)
			assert.Contains(t, tab.text("#leaks"), text)
		}
	})

	bothPages(browser, t, "roots have numbers and booleans", zoo, func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Roots")
		tab.unfoldAll("static zoo", "prices")
		assert.Subset(t, tab.column(1), []string{"int visitors 1234", "bool isOpen true", `int ["adult"] 77`, `bool ["free"] false`})
	})

	bothPages(browser, t, "an object leads to its row in each tab, and Back returns", zoo, func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Types")
		tab.click("#grid .title", "Owl")
		heading := tab.text("#references h3")
		for _, view := range []string{"Dominators", "Roots", "Types"} {
			tab.click(".places a", view)
			assert.Equal(t, view, tab.text("[role=tab][aria-selected=true]"))
			assert.Contains(t, tab.selected(), "Owl", view)
			assert.Equal(t, heading, tab.text("#references h3"), view)
		}
		tab.back()
		assert.Equal(t, "Owl c", tab.selected())
		tab.reopen()
		assert.Equal(t, "Roots", tab.text("[role=tab][aria-selected=true]"))
		assert.Equal(t, "Owl c", tab.selected())
	})

	bothPages(browser, t, "without built-ins, all adds up and the picture is full", []string{heapFile(t, "park", parkHeap())}, func(t *testing.T, tab reportTab) {
		const topTotal = `Grid.shown.sheet.top.rows.reduce((sum, row) => sum + row.figures[%d], 0)`
		heap := parkHeap()
		tab.click("label", "Built-ins")
		assert.Equal(t, heap.Bytes(heap.Live(nil)), inPage[int64](tab, topTotal, 0))
		assert.Equal(t, "9.0 MiB", tab.figures("held by no app object")[0])
		assert.Equal(t, "10.0 MiB", tab.figures("static pixels")[0])
		tab.click("[role=tab]", "Roots")
		assert.Equal(t, "10.0 MiB", tab.figures("static pixels")[0])
		tab.click("[role=tab]", "Types")
		assert.Equal(t, heap.Bytes(heap.Live(nil)), inPage[int64](tab, topTotal, 1))
		tab.showPicture()
		assert.InDelta(t, 10.0/11, tab.boxWidth("static pixels"), 0.005)
		assert.InDelta(t, 1.0/11, tab.boxWidth("Zoo"), 0.005)
		assert.Contains(t, tab.text("#undrawn"), "Not drawn: 9.0 MiB (45.")
	})

	bothPages(browser, t, "a row that only leads to an object says so", []string{heapFile(t, "people", peopleHeap())}, func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Types")
		tab.click("#grid .title", "String")
		tab.click("label", "Built-ins")
		tab.click(".places a", "Dominators")
		for range 2 {
			assert.Contains(t, tab.selected(), "Person")
			assert.Contains(t, tab.text("#notes"), "The nearest row that leads to it is marked.")
			tab.click("label", "Ids")
		}
		tab.click("#grid .title", "Person")
		assert.Empty(t, tab.text("#notes"))
	})

	bothPages(browser, t, "after Back, the switches say what the table shows", zoo, func(t *testing.T, tab reportTab) {
		tab.click("label", "Built-ins")
		tab.click("label", "Ids")
		agree := func(builtIns, ids bool) {
			t.Helper()
			assert.Equal(t, builtIns, tab.isChecked("builtins"))
			assert.Equal(t, builtIns, !strings.Contains(tab.text("#pruned"), "--app"))
			assert.Equal(t, ids, tab.isChecked("ids"))
			assert.Equal(t, ids, inPage[bool](tab, `document.querySelector("#grid th.id").checkVisibility()`))
		}
		tab.do(chromedp.Navigate("about:blank"))
		inPage[bool](tab, "setTimeout(() => history.back()), true")
		tab.awaitPage()
		agree(false, true)
		tab.back()
		agree(false, false)
		tab.back()
		agree(true, false)
	})

	bothPages(browser, t, "the panel keeps its place, unless a filter takes its row", zoo, func(t *testing.T, tab reportTab) {
		tab.click("[role=tab]", "Types")
		tab.click("#grid .title", "Emu")
		tab.click("#references .referrers a", "Zoo")
		for _, control := range []string{"Ids", "Built-ins", "Roots", "Built-ins", "Types"} {
			tab.click(".bar label, [role=tab]", control)
			assert.Contains(t, tab.text("#references h3"), "Zoo @", control)
		}
		tab.click("#grid .title", "Emu")
		tab.enterFilter("Yak")
		assert.Contains(t, tab.text("#references h3"), "Yak @")
		tab.enterFilter("Unicorn")
		assert.Empty(t, tab.text("#references h3"))
	})

	bothPages(browser, t, "a heading has one meaning, and a class one name", zoo, func(t *testing.T, tab reportTab) {
		tab.unfoldAll("static zoo")
		// The list is 32 bytes, and its array of 101 slots the rest.
		assert.Equal(t, "Own", tab.texts("#grid th")[2])
		assert.Equal(t, "864 B", tab.figures("paths")[1])
		tab.click("[role=tab]", "Types")
		assert.Equal(t, "Shallow", tab.texts("#grid th")[2])
		assert.Equal(t, "32 B", tab.figures("_GrowableList")[1])
		for _, view := range []string{"Types", "Dominators", "Roots"} {
			tab.click("[role=tab]", view)
			for _, name := range []string{"_Uint8List", "Uint8List"} {
				tab.enterFilter(name)
				assert.Contains(t, tab.texts("#grid .title"), "Uint8List", "%s in %s", name, view)
				assert.NotContains(t, tab.texts("#grid .title"), "_Uint8List", view)
			}
		}
	})

	bothPages(browser, t, "sorting by object goes by its name", zoo, func(t *testing.T, tab reportTab) {
		animals := func() []string {
			return slices.DeleteFunc(tab.texts("#grid .title"), func(title string) bool { return !slices.Contains([]string{"Emu", "Owl", "Yak"}, title) })
		}
		for _, view := range []string{"Dominators", "Roots"} {
			tab.click("[role=tab]", view)
			tab.unfoldAll("static zoo")
			require.Equal(t, []string{"Yak", "Emu", "Owl"}, animals())
			tab.click("th button", "Object")
			assert.Equal(t, []string{"Emu", "Owl", "Yak"}, animals(), view)
			tab.click("th button", "Object")
			assert.Equal(t, []string{"Yak", "Owl", "Emu"}, animals(), view)
		}
	})

	bothPages(browser, t, "a double click acts once", zoo, func(t *testing.T, tab reportTab) {
		for _, part := range []string{".title", ".twist"} {
			row := tab.first("#grid tr", "static zoo")
			was := inPage[string](tab, "%s.ariaExpanded", row)
			tab.clickOn(row+`.querySelector("`+part+`")`, 2)
			assert.NotEqual(t, was, inPage[string](tab, "%s.ariaExpanded", row), part)
		}
		tab.showPicture()
		tab.clickOn(tab.first(".box", "Zoo"), 2)
		assert.Equal(t, []string{"All live memory", "Zoo"}, tab.texts("#breadcrumb button"))
		tab.click("#reveal", "")
		assert.Equal(t, "Zoo static zoo", tab.selected())
	})

	bothPages(browser, t, "a phone shows every column", library, func(t *testing.T, tab reportTab) {
		const width = 360
		tab.do(chromedp.EmulateViewport(width, 700))
		tab.click("#grid .title", "Library")
		assert.Less(t, inPage[float64](tab, `document.querySelector("#references h3").getBoundingClientRect().bottom`), 700.0, "the panel is in sight")
		tab.click("label", "Ids")
		for _, view := range tab.texts("[role=tab]:not([hidden])") {
			tab.click("[role=tab]", view)
			assert.LessOrEqual(t, inPage[int](tab, "document.documentElement.scrollWidth"), width, view)
			assert.Empty(t, inPage[[]string](tab, `[...document.querySelectorAll("#grid :is(th, td):not(:first-child)")]
				.filter((e) => e.getBoundingClientRect().right > %d || e.scrollWidth > e.clientWidth).map((e) => e.textContent)`, width), view)
		}
	})
}
