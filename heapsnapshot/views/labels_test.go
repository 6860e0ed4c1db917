package views_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/query"
)

func dominatorRows(t *testing.T, g *hs.Graph, set hs.Set, depth int) []*views.Node {
	t.Helper()
	top, err := views.Dominators(t.Context(), paths.Reader{Graph: g}, set, views.Options{Rows: -1, Depth: depth})
	require.NoError(t, err)
	return top.Children
}

func TestALabelListsEveryWayInWhichItsGroupIsHeld(t *testing.T) {
	mixed := 0
	for seed := range uint64(300) {
		heap := heaptest.RandomIsolates(seed, 50)
		g := heap.Graph(t)
		dominated := map[hs.ObjectID]heaptest.Objects{}
		for o := range heap.Live(nil) {
			dominated[o] = heap.Dominated(o)
		}
		for owner, below := range dominated {
			if g.Class(owner).Origin != hs.OriginApp {
				continue
			}
			// fields has, by class, the field of each object right below the owner, or "" if there is none.
			fields := map[string][]string{}
			for o := range below {
				isBetween := func(other hs.ObjectID) bool { return other != o && other != owner && dominated[other][o] }
				if o != owner && !slices.ContainsFunc(below.Sorted(), isBetween) {
					field := ""
					if slot := slices.Index(g.Refs(owner), hs.StrongRef(o)); slot >= 0 {
						field = g.FieldName(owner, slot)
					}
					fields[heap.ClassName(o)] = append(fields[heap.ClassName(o)], field)
				}
			}
			top := dominatorRows(t, g, g.NewSet(owner), 2)[0]
			if top.Mark == views.MarkNested {
				continue
			}
			for _, row := range top.Children {
				ways := strings.Split(row.Label, " | ")
				isField := func(way string) bool { return len(way) == 1 }
				var named []string
				for _, way := range ways {
					if !isField(way) {
						way = ""
					}
					named = append(named, way)
				}
				if !slices.Contains(ways, "…") {
					require.Subset(t, named, fields[row.Class], "seed %d, object %d", seed, owner)
					require.Subset(t, fields[row.Class], named, "seed %d, object %d", seed, owner)
				}
				if len(ways) > 1 {
					mixed++
				}
			}
		}
	}
	require.Greater(t, mixed, 20, "the heaps must have groups that are held in several ways")
}

func TestARareWayOfBeingHeldIsListedToo(t *testing.T) {
	h := heaptest.New("run")
	var owners []hs.ObjectID
	for i := range 100_000 { // enough for several cores
		usual, rare := h.Object("Item", 16), h.Null
		if i == 87_654 {
			usual, rare = h.Null, h.Object("Item", 8)
		}
		owners = append(owners, h.Object("Owner", 8, heaptest.F("usual", usual), heaptest.F("rare", rare)))
	}
	list := h.Static("owners", h.Array(owners...))
	g := h.Graph(t)
	assert.Equal(t, "usual | rare", dominatorRows(t, g, g.NewSet(list), 3)[0].Children[0].Children[0].Label)
}

func TestClosuresAreGroupedByFunction(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	file := filepath.Join(t.TempDir(), "out.heapsnapshot")
	heaptest.RunDart(t, "programs/functions.dart", file)
	g := heaptest.Load(t, file)
	r := paths.Reader{Graph: g}
	list, err := (&query.Env{Graph: g}).Query(t.Context(), "follow live :callbacks")
	require.NoError(t, err)
	closures := g.NewSet()
	for m := range g.Members(list.First()) {
		if m.Kind == hs.LinkElement {
			closures.Add(m.Ref.Target())
		}
	}

	got := map[string][]string{}
	note := func(view, title string, count int64) {
		if i := strings.Index(title, "closure in "); i >= 0 {
			got[view] = append(got[view], fmt.Sprintf("%s ×%d", title[i:], count))
		}
	}
	for _, row := range dominatorRows(t, g, list, 2)[0].Children {
		note("dominators", row.Title, row.Count)
	}
	retained, _, err := paths.Retainers(t.Context(), r, closures, paths.RetainerOptions{Paths: -1})
	require.NoError(t, err)
	for _, path := range retained {
		note("retainers", path.Steps[len(path.Steps)-1].Title, path.Count)
	}
	why, err := paths.Why(t.Context(), r, closures, paths.WhyOptions{Groups: -1, Holds: -1})
	require.NoError(t, err)
	for _, reason := range why.Groups {
		note("why", reason.Object.Title, reason.Count)
	}
	for stack, total := range spellStacks(t, g, closures) {
		note("pprof", stack, total.Count)
	}
	diagram, _ := spellArrows(t, g, closures, views.Options{Rows: 8, Budget: 30})
	for _, box := range diagram.Boxes {
		note("dot", box.Title, box.Count)
	}
	for _, view := range []string{"dominators", "retainers", "why", "pprof", "dot"} {
		assert.ElementsMatch(t, []string{"closure in greet() ×20", "closure in count() ×480"}, got[view], view)
	}
}
