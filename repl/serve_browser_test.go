package repl

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// chainHeap is one chain of 300 Links.
func chainHeap() *heaptest.Heap {
	h := heaptest.New("run")
	next := h.Null
	for range 300 {
		next = h.Object("Link", 1024, heaptest.F("next", next))
	}
	h.Static("chain", next)
	return h
}

var objectID = regexp.MustCompile(`@\d+$`)

// TestDownAndUpAgainInChromium uses only the mouse. It takes its heap from $HEAPSH_BENCH, if that is set.
func TestDownAndUpAgainInChromium(t *testing.T) {
	browser := startChromium(t)
	path := os.Getenv("HEAPSH_BENCH")
	if path == "" {
		path = heapFile(t, "chain", chainHeap())
	}
	s := startServing(t, "serve", path)
	tab := openServed(browser, t, s)
	tab.click("[role=tab]", "Dominators")
	shown := func() string { return objectID.FindString(tab.text("#references h3")) }

	// The top retainers are tried in turn, since a large one can be shallow.
	const levels = 20
	var way []string
	for rank := 1; len(way) <= levels; rank++ {
		tab.click("[role=tab]", "Dominators")
		tab.clickOn(fmt.Sprintf(`[...document.querySelectorAll("#grid [aria-level='1']")].filter((e) => e.lastChild.textContent)[%d]?.firstChild`, rank-1), 1)
		t.Log("top retainer", rank, "is", tab.selected())
		tab.click(".places a", "Roots")
		way = tab.goDown(levels)
	}
	t.Log("down:", way)
	require.Equal(t, way[levels], shown())
	assert.EqualValues(t, 1, s.total("and "+way[levels]+" (closure "+way[0]+")").Count)

	tab.click(".places a", "Object")
	for level := levels - 1; level >= 0; level-- {
		tab.clickOn(fmt.Sprintf(`document.querySelector(".referrers [data-id=' %s']")?.previousSibling`, way[level]), 1)
		require.Equal(t, way[level], shown())
	}
	tab.back()
	assert.Equal(t, way[1], shown())
}

// goDown unfolds the selected row, then its first row that can be unfolded and is not
// on the way yet, and so on. It returns the ids on the way.
func (tab reportTab) goDown(levels int) (way []string) {
	const selected = `document.querySelector("#grid [aria-selected=true]")`
	const next = `(() => {
		const above = ` + selected + `;
		for (let row = above.nextSibling; row && (row.ariaLevel ?? Infinity) - above.ariaLevel > 0; row = row.nextSibling) {
			if (row.ariaLevel - above.ariaLevel === 1 && row.ariaExpanded && !row.textContent.includes("cycle")) return row.querySelector(".title");
		}
	})()`
	for {
		way = append(way, inPage[string](tab, selected+".lastChild.textContent"))
		if inPage[bool](tab, selected+`.ariaExpanded === "false"`) {
			tab.clickOn(selected+`.querySelector(".twist")`, 1)
		}
		if len(way) > levels || !inPage[bool](tab, "Boolean(%s)", next) {
			return way
		}
		tab.clickOn(next, 1)
	}
}

func TestServeInChromium(t *testing.T) {
	browser := startChromium(t)
	crowd, _, _, guests := crowdHeap()
	crowdFile := heapFile(t, "crowd", crowd)

	t.Run("pages, sorts and finds", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", crowdFile))
		tab.click("[role=tab]", "Types")
		tab.unfold("Guest")
		ids := func() []string { return tab.texts("#grid [aria-level='2'] .id") }
		tab.click(".more button", "Show more (250 to go)")
		require.Len(t, ids(), 200)
		assert.Equal(t, "@"+id(guests[150]), ids()[199])
		tab.click("th button", "Retained")
		require.Len(t, ids(), 100)
		assert.Equal(t, "@"+id(guests[0]), ids()[0], "the smallest was on no page before")

		tab.click("#grid [aria-level='2'] .title", "")
		tab.click(".places a", "Roots")
		assert.Equal(t, "Guest [0]", tab.selected())
		assert.Empty(t, tab.texts("#grid .more"))
		tab.click("#grid .others", "")
		for _, offer := range []string{"250 to go", "150 to go", "50 to go"} {
			tab.click("#grid .more button", offer)
		}
		assert.Len(t, tab.texts("#grid [aria-level='3']"), 350, "the row that was shown ahead is there once")
		assert.Equal(t, "Guest [0]", tab.selected())

		tab.click(".members a", "Host")
		assert.Equal(t, []string{"age 42", "isOpen true", `name String "Ada"`, "cook null"}, tab.texts(".member > :first-child"))
		for range 4 {
			tab.click(".referrers .more button", "")
		}
		assert.Len(t, tab.texts(".referrers li"), 350)
	})

	t.Run("finds the end of a long chain", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", heapFile(t, "chain", chainHeap())))
		tab.click("[role=tab]", "Types")
		tab.enterFilter("where (filter live Link) .next==null")
		last := objectID.FindString(tab.text("#references h3"))
		for _, view := range []string{"Roots", "Dominators", "Types"} {
			tab.click(".places a", view)
			assert.Equal(t, last, tab.text("#grid [aria-selected=true] .id"), view)
		}
	})

	t.Run("tells what is wrong with a filter", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", crowdFile))
		tab.click("[role=tab]", "Types")
		tab.enterFilter("filtr live Host")
		assert.Contains(t, tab.text("#notes"), "did you mean filter?")
		assert.Empty(t, tab.column(1))
		tab.enterFilter("filter live Host")
		assert.Empty(t, tab.text("#notes"))
		assert.Equal(t, []string{"Host"}, tab.texts("#grid .title"))
		tab.press(kb.Enter)
		assert.Contains(t, tab.selected(), "Host")
	})

	t.Run("follows the shell", func(t *testing.T) {
		s := startServing(t, "serve")
		tab := openServed(browser, t, s)
		assert.Contains(t, tab.text("#summary"), "No snapshot is loaded")
		require.True(t, s.Load(t.Context(), crowdFile))
		s.run("some = filter live Host")
		tab.await(`document.querySelector("#sets option") !== null`)
		tab.do()
		tab.click("[role=tab]", "Types")
		tab.enterFilter("some")
		assert.Equal(t, []string{"Host"}, tab.texts("#grid .title"))

		// A click can come before the page's next look.
		inPage[bool](tab, "source.hasChanged = async () => false, true")
		s.run("some = filter live Guest")
		tab.unfold("Host")
		assert.Equal(t, []string{"Guest"}, tab.texts("#grid .title"), "a click on what is out of date redraws it")
		s.run("serve --stop")
		tab.unfold("Guest")
		assert.Contains(t, tab.text("#trouble"), "heapsh does not answer")
	})

	t.Run("keeps an id to its snapshot", func(t *testing.T) {
		s := startServing(t, "serve", heapFile(t, "chain", chainHeap()), crowdFile)
		tab := openServed(browser, t, s)
		tab.click("[role=tab]", "Types")
		tab.enterFilter("@" + id(guests[0]))
		tab.choose("snapshot", "chain")
		assert.Contains(t, tab.text("#notes"), "picks objects of crowd")
		tab.enterFilter("@" + id(guests[0]))
		assert.Equal(t, []string{"Link"}, tab.texts("#grid .title"), "entered anew, it is of this snapshot")
	})

	t.Run("goes from a finding to its objects", func(t *testing.T) {
		tab := openServed(browser, t, startServing(t, "serve", heaptest.Testdata("shop", "shop.heapsnapshot.zst")))
		tab.click(".finding a", "Show these objects")
		assert.Contains(t, tab.selected(), "_ProductPageState")
		assert.Contains(t, tab.text("#pruned"), "Selected: 4 objects")
		assert.Contains(t, tab.text("#references .why"), "CartModel._listeners")
		assert.Contains(t, tab.texts(".member > :first-child"), "_element null")
		tab.back()
		assert.Equal(t, "Overview", tab.text("[role=tab][aria-selected=true]"))
	})

	t.Run("heap text stays text", func(t *testing.T) {
		s := startServing(t, "serve", heapFile(t, "hostile", hostileHeap()))
		s.run("timeline " + longTimeline(t, "<b>mark"))
		tab := openServed(browser, t, s)
		assert.Contains(t, tab.text(".moments"), "<b>mark")
		assert.Contains(t, tab.text(".reading"), "100.0 MiB")
		tab.click("[role=tab]", "Roots")
		tab.unfold("static cache")
		for _, text := range hostileTexts {
			assert.Contains(t, tab.texts("#grid .label"), ` ["`+text+`"]`)
			assert.Contains(t, tab.texts(".members .title"), "Class"+text)
			assert.Contains(t, tab.texts(".finding .path code"), `["`+text+`"]`)
		}
		assert.Len(t, tab.texts("script"), 2)
		assert.Empty(t, tab.texts("b"))
	})
}
