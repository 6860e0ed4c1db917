package repl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// agreement holds the served page, the report and the shell against each other, on one set of one heap.
type agreement struct {
	*served
	// filter is an expression, or "" for all that is alive.
	filter string
	app    bool
}

func (a agreement) listing(view string) asking {
	return asking{"view": view, "app": fmt.Sprint(a.app), "filter": a.filter}
}

func (a agreement) command(words string) string {
	if a.app {
		words += " --app"
	}
	return words + " " + a.filter
}

func (a agreement) below(view string, row pageRow) []pageRow {
	return a.allPages("rows", a.listing(view).with("key", row.Key))
}

// spellRows has what a reader can compare: the names, the id and the figures.
func spellRows(rows []pageRow) (spelled []string) {
	for _, row := range rows {
		spelled = append(spelled, fmt.Sprint(row.Label, ": ", row.Title, " @", row.ID, row.Figures))
	}
	return spelled
}

func asPageRows(nodes []*views.Node) (rows []pageRow) {
	for _, n := range nodes {
		rows = append(rows, pageRow{Label: n.Label, Title: n.Title, ID: n.ID, Figures: []int64{n.Retained, n.Bytes, n.Count}})
	}
	return rows
}

func sumOf(rows []pageRow, column int) (sum int64) {
	for _, row := range rows {
		sum += row.Figures[column]
	}
	return sum
}

// deepRows is how many rows of each level are followed further.
const deepRows = 5

// checkDominators returns the rows of the top.
func (a agreement) checkDominators() []pageRow {
	shell := decode[result.Tree](a.harness, a.command("dominators -n -1 -d 3"))
	top := a.below("dominators", pageRow{})
	require.Equal(a, shell.Retained, sumOf(top, 0), "the rows add up")
	rows := slices.Clone(top)
	i := slices.IndexFunc(rows, func(row pageRow) bool { return row.Title == views.Unowned })
	require.Equal(a, shell.UnownedBytes > 0, i >= 0)
	if i >= 0 {
		assert.Equal(a, shell.UnownedBytes, rows[i].Figures[0])
		const fewObjects = 500
		if rows[i].Figures[2] < fewObjects {
			assert.Equal(a, shell.UnownedBytes, sumOf(a.below("dominators", rows[i]), 1), "its objects add up to it")
		}
		rows = slices.Delete(rows, i, i+1)
	}
	a.checkGroups(rows, shell.Rows)
	return top
}

func (a agreement) checkGroups(rows []pageRow, shell []*views.Node) {
	// Only the first page ends with the runtime's row.
	if i := slices.IndexFunc(rows, func(row pageRow) bool { return row.Title == views.RuntimeHeading }); i >= 0 {
		rows = slices.Concat(rows[:i], rows[i+1:], rows[i:i+1])
	}
	require.Equal(a, spellRows(asPageRows(shell)), spellRows(rows))
	for i, row := range rows[:min(len(rows), deepRows)] {
		if len(shell[i].Children) > 0 {
			groups := slices.DeleteFunc(a.below("dominators", row), func(row pageRow) bool { return row.Mark == views.MarkEach })
			require.Equal(a, row.Figures[0], row.Figures[1]+sumOf(groups, 0), row.Title)
			a.checkGroups(groups, shell[i].Children)
		}
	}
}

// checkTypes returns the rows.
func (a agreement) checkTypes(total int64) []pageRow {
	rows := a.below("types", pageRow{})
	require.Equal(a, total, sumOf(rows, 1), "the rows add up")
	var shell, page [][]int64
	for _, row := range decode[result.Types](a.harness, a.command("types -n -1")).Rows {
		shell = append(shell, []int64{row.Retained, row.Bytes, row.Count})
	}
	opened := 0
	for _, row := range rows {
		page = append(page, row.Figures)
		assert.Positive(a, row.Figures[2], "%s counts no object", row.Title)
		assert.GreaterOrEqual(a, row.Figures[0], row.Figures[1], "%s retains less than its own", row.Title)
		if row.Figures[2] < 200 && opened < 4*deepRows {
			opened++
			objects := a.below("types", row)
			assert.Len(a, objects, int(row.Figures[2]), row.Title)
			assert.Equal(a, row.Figures[1], sumOf(objects, 1), "the objects of %s add up to it", row.Title)
		}
	}
	require.Equal(a, shell, page)
	return rows
}

// checkSteps compares a level of the roots. The page has more rows: values, and the runtime's bookkeeping.
func (a agreement) checkSteps(rows []pageRow, shell []*views.Node) {
	next := 0
	for rank, node := range shell {
		i := slices.IndexFunc(rows[next:], func(row pageRow) bool { return row.ID == node.ID && row.Label == node.Label && row.Title == node.Title })
		require.GreaterOrEqual(a, i, 0, "%s: %s is missing or out of order", node.Label, node.Title)
		row := rows[next+i]
		next += i + 1
		if node.ID != 0 {
			assert.Equal(a, []int64{node.Retained, node.Bytes}, row.Figures[:2], node.Label)
		}
		if len(node.Children) > 0 && rank < 2 {
			a.checkSteps(a.page("rows", a.listing("tree").with("key", row.Key)).Rows, node.Children)
		}
	}
}

// checkSelectedRoots adds up the paths to the filter's objects.
func (a agreement) checkSelectedRoots(total hs.Total, allHaveRows bool) {
	headings := a.below("tree", pageRow{})
	assert.Equal(a, total, hs.Total{Bytes: sumOf(headings, 0), Count: sumOf(headings, 1)}, "the headings add up")
	if !allHaveRows {
		return
	}
	for _, heading := range headings {
		// Several roots can hold one object.
		rows := a.below("tree", heading)
		slices.SortFunc(rows, func(a, b pageRow) int { return cmp.Compare(a.ID, b.ID) })
		rows = slices.CompactFunc(rows, func(a, b pageRow) bool { return a.ID == b.ID })
		assert.Equal(a, heading.Figures[1], sumOf(rows, 1), "the rows of %s add up to it", heading.Title)
	}
}

// checkReport asserts that each row of a report is one of the served page's at that place.
func (a agreement) checkReport(view string, kept pageRow, all []pageRow, levels int) {
	spelled := spellRows(all)
	for rank, row := range kept.Rows {
		i := slices.Index(spelled, spellRows(kept.Rows[rank : rank+1])[0])
		require.GreaterOrEqual(a, i, 0, "%s: %s of the report's %s", row.Label, row.Title, view)
		if levels > 1 && rank < 2 && len(row.Rows) > 0 {
			a.checkReport(view, row, a.below(view, all[i]), levels-1)
		}
	}
}

// holders has the bytes of the rows that name who holds some hidden objects.
func holders(rows []pageRow) map[string]int64 {
	held := map[string]int64{}
	for _, row := range rows {
		if strings.HasPrefix(row.Title, "(held by ") && row.Figures[1] > 0 {
			held[row.Title] += row.Figures[1]
		}
	}
	return held
}

// unownedFigures is nil if that row has no bytes.
func unownedFigures(rows []pageRow) []int64 {
	for _, row := range rows {
		if row.Title == views.Unowned && row.Figures[1] > 0 {
			return row.Figures
		}
	}
	return nil
}

func TestThePagesAndTheShellAgree(t *testing.T) {
	files := map[string]string{
		"Dart": heaptest.Testdata("shop", "shop.heapsnapshot.zst"),
		"Node": heaptest.Testdata("web", "node.heapsnapshot.zst"), "Chrome": heaptest.Testdata("web", "page.heapsnapshot.zst"),
	}
	wanted := map[string]int64{}
	for seed := range uint64(12) {
		name, h := fmt.Sprint("seed ", seed), heaptest.Random(seed, 120)
		files[name] = heapFile(t, "a", h)
		wanted[name] = h.Bytes(h.Live(nil))
	}
	for name, file := range files {
		t.Run(name, func(t *testing.T) {
			s := startServing(t, "serve", file)
			live := s.total("live").Bytes
			if bytes, isModelled := wanted[name]; isModelled {
				require.Equal(t, bytes, live)
			}
			sheets := sheetsIn(t, s.read("report --with-text %s"))
			for _, app := range []bool{false, true} {
				a := agreement{served: s, app: app}
				tops := map[string][]pageRow{"dominators": a.checkDominators(), "types": a.checkTypes(live), "tree": a.below("tree", pageRow{})}
				assert.Equal(t, live, sumOf(tops["dominators"], 0))
				assert.LessOrEqual(t, sumOf(tops["tree"], 0), live, "no two headings retain the same bytes")
				if app {
					assert.Equal(t, holders(tops["dominators"]), holders(tops["types"]))
					assert.Equal(t, unownedFigures(tops["dominators"]), unownedFigures(tops["types"]))
				}
				a.checkSteps(tops["tree"], decode[result.Tree](s.harness, a.command("tree -n 3 -d 2")).Rows)
				for _, sheet := range sheets {
					if sheet.App == app {
						a.checkReport(sheet.View, sheet.Top, tops[sheet.View], 3)
					}
					if sheet.View == "dominators" {
						assert.Equal(t, live, sheet.Top.accounted())
					}
				}
				for _, a.filter = range []string{"where live bytes>=48", "app live"} {
					a.checkDominators()
					total := s.total(a.filter)
					a.checkTypes(total.Bytes)
					a.checkSelectedRoots(total, a.filter == "app live")
				}
			}
		})
	}
}

func TestSelectedBuiltInsGoByTheirHolderInEveryView(t *testing.T) {
	h := peopleHeap()
	motto := h.String("shared by two")
	h.Static("duck", h.Object("Duck", 16, heaptest.F("motto", motto)))
	h.Static("swan", h.Object("Swan", 16, heaptest.F("motto", motto)))
	title := h.Static("title", h.String("that of a static"))
	names := h.Dominated(h.Static("dog", h.Object("Dog", 16, heaptest.F("name", h.String("Rex")))))
	a := agreement{served: startServing(t, "serve", heapFile(t, "a", h)), app: true, filter: "filter live String"}
	types, dominators := a.checkTypes(a.total(a.filter).Bytes), a.checkDominators()
	held := holders(types)
	assert.Equal(t, held, holders(dominators))
	assert.Len(t, held, 3, "Person, Dog and none")
	assert.Equal(t, h.Bytes(names)-16, held["(held by Dog)"])
	assert.Equal(t, h.Bytes(h.Dominated(motto)), held[views.Unowned])
	for _, rows := range [][]pageRow{types, dominators} {
		assert.True(t, slices.ContainsFunc(rows, func(row pageRow) bool { return hs.ObjectID(row.ID) == title && row.Title == "String" }))
	}
}

func TestWhatAStaticHoldsIsTheAppsInTheShellToo(t *testing.T) {
	h := newHarness(t, JSON, heapFile(t, "zoo", zooHeap()))
	for _, option := range []string{"--app", "--mine"} {
		tree := decode[result.Tree](h, "dominators "+option)
		assert.Equal(t, "static pixels", tree.Rows[0].Label, option)
		assert.Less(t, tree.UnownedBytes, int64(1<<20), option)
		assert.InDelta(t, 10<<20, decode[result.Types](h, "types "+option).Rows[0].Bytes, 1024, option)
	}
}

func TestLeftOverObjectsAreAllOfKept(t *testing.T) {
	s := startServing(t, "serve", exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
	kept := s.total("kept unfixed-before")
	rows := s.allPages("rows", asking{"view": "types", "scope": "kept", "from": "unfixed-before"})
	assert.Equal(t, kept, hs.Total{Bytes: sumOf(rows, 3), Count: sumOf(rows, 4)})
}

func TestTheGlobalObjectHasAPlaceAmongTheDominators(t *testing.T) {
	s := startServing(t, "serve", heaptest.Testdata("web", "page.heapsnapshot.zst"))
	global := s.page("rows", asking{"view": "types", "filter": "JSGlobalObject"}).Rows[0].ID
	way := s.page("find", asking{"view": "dominators", "id": id(global)}).Rows
	require.Len(t, way, 2)
	assert.Equal(t, views.Unowned, way[0].Title)
	assert.Equal(t, global, way[1].ID)
}

func TestAWebDeveloperSeesTheDocument(t *testing.T) {
	s := startServing(t, "serve", heaptest.Testdata("web", "page.heapsnapshot.zst"))
	rows := s.allPages("rows", asking{"view": "dominators", "app": "true"})
	all := strings.Join(spellRows(rows), "\n")
	assert.Contains(t, all, "<tr>", "the DOM is the app's")
	assert.NotRegexp(t, "extensions::|symbol module|globalThis.chrome", all)
	document := rows[slices.IndexFunc(rows, func(row pageRow) bool { return row.Title == "HTMLDocument" })]
	assert.Equal(t, "window.document", document.Label)
	assert.Contains(t, s.body("why", asking{"id": id(document.ID)}), `"holds":[{"steps":[{"t":"window.document"`)
}

func TestAWindowIsOneRootWithTheNameThatWhyGivesIt(t *testing.T) {
	s := startServing(t, "serve", heaptest.Testdata("web", "page.heapsnapshot.zst"))
	var windows []pageRow
	for _, heading := range s.page("rows", asking{"view": "tree"}).Rows {
		rows := s.allPages("rows", asking{"view": "tree", "key": heading.Key})
		windows = append(windows, slices.DeleteFunc(rows, func(row pageRow) bool { return row.Label != "window" })...)
		assert.NotRegexp(t, "globalThis.globalThis|kWindowProxy", spellRows(rows))
	}
	require.Len(t, windows, 1)
	window := id(windows[0].ID)
	for _, view := range []string{"tree", "dominators"} {
		way := s.page("find", asking{"view": view, "id": window}).Rows
		require.NotEmpty(t, way, view)
		assert.Equal(t, "window", way[len(way)-1].Label, view)
	}
	assert.Equal(t, "window", s.allPages("referrers", asking{"id": window})[0].Label)
}

// If each sharer listed the Guests, a report would go through a large list once for each of its rows.
func TestWithoutBuiltInsOnlyOneHolderListsALargeSharedList(t *testing.T) {
	h := heaptest.New("run")
	var guests []hs.ObjectID
	for range 300 {
		guests = append(guests, h.Object("Guest", 16))
	}
	list := h.List(guests...)
	h.Static("first", h.Object("Hall", 16, heaptest.F("guests", list)))
	h.Static("second", h.Object("Hall", 16, heaptest.F("guests", list)))
	halls := decode[result.Tree](newHarness(t, JSON, heapFile(t, "a", h)), "tree --app -n -1").Rows[0].Children
	require.Len(t, halls, 2)
	var below []string
	for _, hall := range halls {
		below = append(below, fmt.Sprint(len(hall.Children), " ", hall.Children[0].Title))
	}
	assert.ElementsMatch(t, []string{"300 Guest", "1 List"}, below)
}
