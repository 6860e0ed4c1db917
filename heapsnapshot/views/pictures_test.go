package views_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// spellStacks joins the frames of each stack that has objects with semicolons.
func spellStacks(t *testing.T, g *hs.Graph, set hs.Set) map[string]hs.Total {
	t.Helper()
	frames, err := views.Stacks(t.Context(), paths.Reader{Graph: g}, set, views.Options{Depth: 64})
	require.NoError(t, err)
	stacks, names := map[string]hs.Total{}, make([]string, len(frames))
	for i, frame := range frames {
		if names[i] = frame.Name; frame.Parent >= 0 {
			names[i] = names[frame.Parent] + "; " + frame.Name
		}
		if frame.Count > 0 {
			stacks[names[i]] = stacks[names[i]].Plus(frame.Total)
		}
	}
	return stacks
}

func TestStacksAddUpToAnySet(t *testing.T) {
	for seed := range uint64(60) {
		h := heaptest.Random(seed, 80)
		g, live := h.Graph(t), h.Live(nil)
		chosen, dead := heaptest.Objects{}, heaptest.Objects{}
		for o := hs.Root; int(o) <= h.Len(); o += hs.ObjectID(1 + seed%3) {
			if chosen[o] = true; !live[o] {
				dead[o] = true
			}
		}
		var all, garbage hs.Total
		for stack, total := range spellStacks(t, g, g.NewSet(chosen.Sorted()...)) {
			if all = all.Plus(total); strings.HasPrefix(stack, "garbage (not collected yet)") {
				garbage = garbage.Plus(total)
			}
		}
		require.Equal(t, hs.Total{Count: int64(len(chosen)), Bytes: h.Bytes(chosen)}, all, "seed %d", seed)
		require.Equal(t, hs.Total{Count: int64(len(dead)), Bytes: h.Bytes(dead)}, garbage, "seed %d", seed)
	}
}

// linkedHeap has a static that holds a chain of links, and returns their payloads, the farthest first.
func linkedHeap(links int) (h *heaptest.Heap, payloads []hs.ObjectID) {
	h = heaptest.New("run")
	next := h.Null
	for range links {
		payloads = append(payloads, h.Object("Payload", 100))
		next = h.Object("Link", 24, heaptest.F("next", next), heaptest.F("payload", payloads[len(payloads)-1]))
	}
	h.Static("head", next)
	return h, payloads
}

func TestStacksFoldAChain(t *testing.T) {
	h, payloads := linkedHeap(10_000)
	g := h.Graph(t)
	assert.Equal(t, map[string]hs.Total{
		"static head: Link; Link.payload: Payload":                  {Count: 1, Bytes: 100},
		"static head: Link; Link.next: Link; Link.payload: Payload": {Count: 9_999, Bytes: 999_900},
	}, spellStacks(t, g, g.NewSet(payloads...)))
}

func TestStacksFoldATreeOfLists(t *testing.T) {
	h := heaptest.New("run")
	var nodes []hs.ObjectID
	var grow func(depth int) hs.ObjectID
	grow = func(depth int) hs.ObjectID {
		var children []hs.ObjectID
		if depth > 0 {
			children = []hs.ObjectID{grow(depth - 1), grow(depth - 1)}
		}
		nodes = append(nodes, h.Object("Node", 10, heaptest.F("children", h.List(children...))))
		return nodes[len(nodes)-1]
	}
	h.Static("tree", grow(6))
	g := h.Graph(t)
	assert.Equal(t, map[string]hs.Total{
		"static tree: Node": {Count: 1, Bytes: 10},
		"static tree: Node; Node.children: List; [*]: Node": {Count: 126, Bytes: 1260},
	}, spellStacks(t, g, g.NewSet(nodes...)))
}

func spellArrows(t *testing.T, g *hs.Graph, set hs.Set, options views.Options) (*views.Diagram, []string) {
	t.Helper()
	diagram, err := views.Retaining(t.Context(), paths.Reader{Graph: g}, set, options)
	require.NoError(t, err)
	var arrows []string
	for _, arrow := range diagram.Arrows {
		from := diagram.Boxes[arrow.From]
		arrows = append(arrows, from.Label+from.Title+" -"+arrow.Label+"-> "+diagram.Boxes[arrow.To].Title)
	}
	return diagram, arrows
}

func TestRetainingDrawsEveryHoldAndNothingElse(t *testing.T) {
	h := heaptest.New("run")
	back := h.Object("State", 16, heaptest.F("screen", h.Null))
	screen := h.Object("Screen", 32, heaptest.F("state", back))
	h.Set(back, "screen", screen)
	h.Static("routes", h.Map(h.String("home"), screen))
	h.Static("bus", h.Object("Bus", 16, heaptest.F("listeners", h.List(h.Object("Listener", 16, heaptest.F("target", screen))))))
	h.Static("watcher", h.Weak(screen))
	g := h.Graph(t)
	_, arrows := spellArrows(t, g, g.NewSet(screen), views.Options{Rows: 8, Budget: 50})
	assert.ElementsMatch(t, []string{
		"static routes --> Map", `Map -["home"]-> Screen`,
		"static bus --> Bus", "Bus -Bus.listeners-> List", "List -[0]-> Listener", "Listener -Listener.target-> Screen",
	}, arrows)
}

func TestRetainingIsBounded(t *testing.T) {
	h, payloads := linkedHeap(10_000)
	shared := h.Object("Shared", 8)
	for i := range 500 {
		h.Static("user"+strconv.Itoa(i), h.Object("User", 8, heaptest.F("shared", shared)))
	}
	g := h.Graph(t)

	_, arrows := spellArrows(t, g, g.NewSet(payloads[0]), views.Options{Rows: 8, Budget: 50})
	assert.Equal(t, []string{"static head --> Link", "Link -Link.next ×9,999-> Link", "Link -Link.payload-> Payload"}, arrows)

	diagram, _ := spellArrows(t, g, g.NewSet(shared), views.Options{Rows: 8, Budget: 7})
	require.Len(t, diagram.Boxes, 7)
	for _, box := range diagram.Boxes {
		if box.Asked {
			assert.Equal(t, 500-3, box.Undrawn)
		}
	}

	diagram, _ = spellArrows(t, g, g.NewSet(payloads...), views.Options{Rows: 1, Budget: 50})
	assert.Equal(t, hs.Total{Count: 1, Bytes: 100}, diagram.Omitted, "one box stands for all but the first, which is held differently")
}

func TestReferencesAgreeWithTheModel(t *testing.T) {
	for seed := range uint64(40) {
		h := heaptest.Random(seed, 60)
		g, live := h.Graph(t), h.Live(nil)
		found, err := views.References(t.Context(), paths.Reader{Graph: g}, live.Sorted(), views.Options{Rows: -1})
		require.NoError(t, err)
		want, isValue := map[hs.ObjectID][]string{}, heaptest.Objects{}
		for _, edge := range h.Edges() {
			isValue[edge.Target] = isValue[edge.Target] || edge.Key != hs.None
			if live[edge.Holder] && len(h.ClassName(edge.Holder)) == 1 {
				want[edge.Target] = append(want[edge.Target], edge.Field+" "+strconv.Itoa(int(edge.Holder)))
			}
		}
		for o := range live {
			if len(h.ClassName(o)) != 1 || isValue[o] {
				continue
			}
			var got []string
			for _, referrer := range found[o].Children {
				if len(referrer.Class) == 1 {
					got = append(got, referrer.Label+" "+strconv.Itoa(int(referrer.ID)))
				}
			}
			require.ElementsMatch(t, want[o], got, "seed %d, object %d", seed, o)
			require.NotEqual(t, views.MarkWeak, found[o].Children[0].Mark, "the first is on the path")
		}
	}
}

func TestTreeSpendsItsBudgetWhereMostIsRetained(t *testing.T) {
	h := heaptest.New("run")
	var wide func(depth int) hs.ObjectID
	wide = func(depth int) hs.ObjectID {
		var below []hs.ObjectID
		for range 5 * min(depth, 1) {
			below = append(below, wide(depth-1))
		}
		return h.Array(below...)
	}
	h.Static("wide", wide(5))
	deep := h.Buffer(1<<20, false)
	for range 20 {
		deep = h.Object("Wrapper", 16, heaptest.F("inner", deep))
	}
	// It comes last in a list that is too long to rank whole.
	var small []hs.ObjectID
	for range 20_000 {
		small = append(small, h.Object("Small", 8))
	}
	h.Static("deep", h.List(append(small, deep)...))
	g := h.Graph(t)
	top, err := views.Tree(t.Context(), paths.Reader{Graph: g}, g.NewSet(hs.Root), views.Options{Rows: 10, Depth: 40, Budget: 50})
	require.NoError(t, err)
	var titles []string
	var walk func(node *views.Node)
	walk = func(node *views.Node) {
		for _, child := range node.Children {
			titles = append(titles, child.Title)
			walk(child)
		}
	}
	walk(top)
	assert.Contains(t, titles, "Uint8List")
	assert.InDelta(t, 50, len(titles), 10)
}
