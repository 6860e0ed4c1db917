package repl

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// focused is the text of the element that has the keyboard, or "" if that is the page as a whole.
func (tab reportTab) focused() string {
	return inPage[string](tab, `document.activeElement === document.body ? "" : document.activeElement.textContent`)
}

// isInSight reports whether a tap on the middle of an element would hit it.
func (tab reportTab) isInSight(selector string) bool {
	return inPage[bool](tab, `{
		const found = document.querySelector(%q), box = found.getBoundingClientRect();
		found.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	}`, selector)
}

func (tab reportTab) style(selector, property string) string {
	return inPage[string](tab, "getComputedStyle(document.querySelector(%q)).getPropertyValue(%q)", selector, property)
}

// send gives the browser a command of its protocol.
func send[Parameters, Answer any](tab reportTab, command cdp.Command[Parameters, Answer], parameters Parameters) {
	tab.Helper()
	tab.do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, command, parameters)
		return err
	}))
}

// namesHeap has 250 classes below one list, whose names a locale would sort otherwise than their bytes.
func namesHeap() (h *heaptest.Heap, sorted []string) {
	h = heaptest.New("run")
	var objects []hs.ObjectID
	for _, prefix := range []string{"$Dollar", "_Private", "Item", "jot", "Zebra"} {
		var names []string
		for i := range 50 {
			names = append(names, fmt.Sprint(prefix, i))
			objects = append(objects, h.Object(names[i], int64(16+16*(i%7))))
		}
		sorted = append(sorted, slices.Sorted(slices.Values(names))...)
	}
	h.Static("things", h.List(objects...))
	return h, sorted
}

func TestWhatAClickShowsInChromium(t *testing.T) {
	browser := startChromium(t)
	testFindingsOnThePage(browser, t)
	testRowsOnThePage(browser, t)
	testAddresses(browser, t)
	testSmallScreensAndPaper(browser, t)
}

func testFindingsOnThePage(browser context.Context, t *testing.T) {
	shop := []string{heaptest.Testdata("shop", "shop.heapsnapshot.zst")}
	bothPages(browser, t, "a finding has a step to a line, and leads to its object", shop, func(t *testing.T, tab reportTab) {
		tab.click("header a", "Leaks")
		assert.Contains(t, tab.focused(), "Leaks were not looked for")
		assert.Equal(t, "Suspects 2", tab.text(`header a[href="#suspects"]`))

		const steps = "#suspects > ol > :first-child .trace li"
		assert.Equal(t, []string{"static cart", "CartModel._listeners", "[*]", "variable this of the tear-off _ProductPageState._onCartChanged()"}, tab.texts(steps+" > code"))
		tops := inPage[[]float64](tab, `[...document.querySelectorAll(%q)].map((e) => e.getBoundingClientRect().top)`, steps)
		assert.Len(t, slices.Compact(tops), 4)
		assert.Equal(t, "CartModel._listeners", tab.text(steps+" .culprit"))
		assert.Equal(t, "underline", tab.style(steps+" .culprit", "text-decoration-line"))
		assert.Contains(t, tab.text(steps+".ended"), "_ProductPageState ended (the State was disposed)")

		tab.click(".finding a", "Show")
		assert.Equal(t, "_ProductPageState", tab.text("#grid [aria-selected=true] .title"))
		assert.Contains(t, tab.focused(), tab.selected())
	})

	t.Run("a report leads to the list that a finding's objects pile up in", func(t *testing.T) {
		h := heaptest.New("run")
		var photos []hs.ObjectID
		for range 200 {
			photos = append(photos, h.Object("Photo", 64<<10))
		}
		h.Static("album", h.List(photos...))
		tab := openReport(browser, t, newSharer(t, heapFile(t, "a", h)).write("a.html", "report %s"))
		tab.click(".finding[data-kind=accumulation] a", "Show in Roots")
		assert.Contains(t, tab.selected(), "static album")
	})

	t.Run("a filter selects one of its objects, and tells of repeats", func(t *testing.T) {
		h := heaptest.New("run")
		box := h.Object("Box", 16, heaptest.F("gem", h.Object("Gem", 16)))
		h.Static("shelf", h.List(box, box, box))
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "a", h)))
		tab.click("[role=tab]", "Roots")
		tab.enterFilter("Gem")
		assert.Equal(t, []string{"Box [0]", "Gem gem", "Box [1] see above", "Box [2] see above"}, tab.column(1)[2:])
		assert.Equal(t, "Gem gem", tab.selected())
	})
}

func testRowsOnThePage(browser context.Context, t *testing.T) {
	t.Run("names stay in order from page to page, and Show more keeps the keyboard", func(t *testing.T) {
		h, sorted := namesHeap()
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "a", h)))
		tab.click("[role=tab]", "Dominators")
		tab.unfold("static things")
		tab.click("th button", "Object")
		for _, count := range []int{100, 200, 250} {
			require.Equal(t, sorted[:count], tab.texts("#grid [aria-level='2'] .title"))
			if count < len(sorted) {
				tab.click("#grid .more button", "Show more")
				assert.True(t, strings.HasPrefix(tab.focused(), sorted[count]), tab.focused())
			}
		}
		tab.click("#grid .title", "List")
		tab.click(".members .more button", "Show more")
		assert.Contains(t, tab.focused(), "[12]")
	})

	h := heaptest.New("run")
	long := strings.Repeat("word ", 20) + "the very end"
	h.Static("letter", h.Object("Letter", 16, heaptest.F("body", h.String(long))))
	bothPages(browser, t, "a string can be read to its end", []string{heapFile(t, "a", h)}, func(t *testing.T, tab reportTab) {
		tab.unfoldAll("static letter")
		tab.click("#grid .title", "String")
		assert.Equal(t, long, tab.text("#references .text"))
	})

	t.Run("the panel has the own bytes of its row", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "zoo", zooHeap())))
		tab.click("[role=tab]", "Dominators")
		var owns []string
		for range 2 {
			tab.click("#grid .title", "Zoo")
			owns = append(owns, tab.figures("static zoo")[1])
			assert.Contains(t, tab.text("#references .head"), "own "+owns[len(owns)-1])
			tab.click("label", "Built-ins")
		}
		assert.NotEqual(t, owns[0], owns[1])
	})

	t.Run("a picture that is loading or has failed says so", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "zoo", zooHeap())))
		inPage[bool](tab, `{
			source.sheet = () => new Promise((resolve, reject) => (window.fail = reject));
			document.getElementById("builtins").click();
			true;
		}`)
		tab.await("Boolean(window.fail)")
		assert.Equal(t, "Drawing the picture…", strings.TrimSpace(inPage[string](tab, `document.querySelector("#picture .card").innerText`)))
		inPage[bool](tab, `delete source.sheet, fail(new Refusal("out of memory")), true`)
		tab.do()
		assert.Contains(t, tab.text("#unpictured"), "There is no picture: out of memory")
		assert.False(t, inPage[bool](tab, `document.getElementById("reveal").checkVisibility()`))
		tab.click("#unpictured button", "Try again")
		assert.Contains(t, tab.text("#icicle"), "Zoo")
	})
}

func testAddresses(browser context.Context, t *testing.T) {
	zoo := []string{heapFile(t, "zoo", zooHeap())}
	bothPages(browser, t, "an address keeps the class row, the sort and the zoom, and the browser the theme", zoo, func(t *testing.T, tab reportTab) {
		tab.showPicture()
		tab.click(".box", "Zoo")
		tab.click("[role=tab]", "Types")
		tab.click("#grid .title", "Owl")
		tab.click("th button", "Type")
		tab.press(kb.Enter)
		tab.click("#theme", "")
		rows, background := tab.column(1), tab.style("body", "background-color")
		require.Contains(t, rows[0], "Zoo")

		tab.reopen()
		assert.Equal(t, rows, tab.column(1))
		assert.Equal(t, "Owl", tab.text("#grid [aria-selected=true][aria-level='1'] .title"))
		assert.Equal(t, background, tab.style("body", "background-color"))
		tab.showPicture()
		assert.Equal(t, []string{"All live memory", "Zoo"}, tab.texts("#breadcrumb button"))
	})

	t.Run("an address to a snapshot that is gone says so", func(t *testing.T) {
		s := startServing(t, "serve", heapFile(t, "people", peopleHeap()), zoo[0])
		tab := openServed(browser, t, s)
		tab.click("[role=tab]", "Types")
		s.run("unload zoo")
		tab.await(`!document.getElementById("misled").hidden`)
		tab.do(chromedp.Navigate("about:blank"), chromedp.Navigate(s.url.String()+"#snapshot=zoo&view=types"))
		assert.Equal(t, "The snapshot zoo is not loaded, so this is people.", tab.text("#misled"))
		tab.click("[role=tab]", "Roots")
		assert.Empty(t, tab.text("#misled"))
	})
}

func testSmallScreensAndPaper(browser context.Context, t *testing.T) {
	names, _ := namesHeap()
	bothPages(browser, t, "on a phone, Show in brings the row into sight", []string{heapFile(t, "names", names)}, func(t *testing.T, tab reportTab) {
		tab.do(chromedp.EmulateViewport(360, 640))
		tab.click("[role=tab]", "Types")
		tab.click("#grid .title", "Item6")
		for _, view := range []string{"Dominators", "Roots", "Types"} {
			tab.click(".places a", view)
			assert.Contains(t, tab.focused(), "Item6", view)
			assert.True(t, tab.isInSight("#grid [aria-selected=true] .title"), view)
		}
	})

	t.Run("on a phone, the tab of an object starts at its name", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "names", names)))
		tab.do(chromedp.EmulateViewport(360, 480))
		tab.click("[role=tab]", "Dominators")
		tab.click(".places a", "Object")
		tab.click(".members a", "[30]")
		tab.click(".referrers a", "List")
		assert.Zero(t, inPage[float64](tab, "scrollY"))
		assert.True(t, tab.isInSight("#references h3"))
	})

	t.Run("paper has the boxes, the folded findings and whole tables", func(t *testing.T) {
		for i := range 8 {
			names.Static(fmt.Sprint("giant", i), names.Buffer((20+i)<<20, false))
		}
		tab := openReport(browser, t, newSharer(t, heapFile(t, "a", names)).write("a.html", "report %s"))
		tab.click("[role=tab]", "Types")
		const inSight = `[...document.querySelectorAll(".finding")].filter((e) => e.checkVisibility()).length`
		all := len(tab.texts(".finding"))
		require.Less(t, inPage[int](tab, inSight), all)

		inPage[bool](tab, `addEventListener("beforeprint", () => (window.printed = `+inSight+`)), true`)
		send(tab, page.PrintToPDF, page.PrintToPDFParams{})
		assert.Equal(t, all, inPage[int](tab, "window.printed"))
		tab.await(fmt.Sprint(inSight, " < ", all))

		send(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		defer send(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{})
		assert.Equal(t, "exact", tab.style(".box", "print-color-adjust"))
		assert.Equal(t, "avoid", tab.style(".finding", "break-inside"))
		assert.True(t, inPage[bool](tab, `{ const e = document.querySelector(".scroller"); e.scrollHeight <= e.clientHeight + 1 }`), "no row is scrolled away")
		assert.True(t, inPage[bool](tab, `document.getElementById("unprinted").checkVisibility()`))
	})
}
