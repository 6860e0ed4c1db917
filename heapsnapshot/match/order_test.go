package match_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/loader"
)

// moments builds the heaps of one run at the times 0 to count-1.
func moments(t *testing.T, count int, build func(h *heaptest.Heap, now int)) (graphs []*hs.Graph) {
	for now := range count {
		h := heaptest.New("run")
		build(h, now)
		graphs = append(graphs, h.Graph(t))
	}
	return graphs
}

// identified is the objects of a class with the identities from first on.
func identified(h *heaptest.Heap, class, library string, first, count int) (objects []hs.ObjectID) {
	for i := range count {
		objects = append(objects, h.Identify(h.Raw(class, library, 16, nil), uint32(1+first+i)))
	}
	return objects
}

func items(h *heaptest.Heap, first, count int) []hs.ObjectID {
	return identified(h, "Item", heaptest.AppLibrary, first, count)
}

// sorted gives some of the graphs in an order, and returns them in the one that is found.
func sorted(t *testing.T, graphs []*hs.Graph, written []time.Time, given ...int) (found []int) {
	var series []*hs.Graph
	times := make([]time.Time, len(given))
	for at, i := range given {
		series = append(series, graphs[i])
		if written != nil {
			times[at] = written[i]
		}
	}
	order, err := match.Chronological(t.Context(), series, times)
	require.NoError(t, err)
	for _, at := range order {
		found = append(found, given[at])
	}
	return found
}

var ordersOfThree = [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}

func TestEachClueGivesTheOrder(t *testing.T) {
	for name, build := range map[string]func(h *heaptest.Heap, now int){
		"code is compiled, and a little of it dropped": func(h *heaptest.Heap, now int) {
			h.Static("code", h.List(identified(h, "Function", "", 2*now, 50+30*now)...))
		},
		"objects die": func(h *heaptest.Heap, now int) {
			h.Static("queue", h.List(items(h, 0, 3)[now:]...))
		},
		"objects die, while much code is dropped": func(h *heaptest.Heap, now int) {
			h.Static("queue", h.List(items(h, 0, 3)[now:]...))
			h.Static("code", h.List(identified(h, "Function", "", 0, 100-40*now)...))
		},
		"only the first step has a direction, and objects come and go": func(h *heaptest.Heap, now int) {
			h.Static("code", h.List(identified(h, "Function", "", 0, 50*min(now, 1))...))
			h.Static("window", h.List(items(h, 300*now, 1000)...))
		},
	} {
		graphs := moments(t, 3, build)
		for _, given := range ordersOfThree {
			found := sorted(t, graphs, nil, given...)
			assert.Equal(t, []int{0, 1, 2}, found, "%s, given as %v", name, given)
		}
	}
}

func TestWithoutADirectionTheMiddleIsStillKnown(t *testing.T) {
	graphs := moments(t, 3, func(h *heaptest.Heap, now int) { h.Static("window", h.List(items(h, now, 10)...)) })
	for _, given := range ordersOfThree {
		found := sorted(t, graphs, nil, given...)
		assert.Equal(t, 1, found[1], given)
		assert.Equal(t, given[1] == 1, slices.Equal(found, given), given)
	}
	growing := moments(t, 3, func(h *heaptest.Heap, now int) { h.Static("all", h.List(items(h, 0, 1+now)...)) })
	found := sorted(t, growing, nil, 1, 0, 2)
	assert.Equal(t, []int{0, 1, 2}, found, "of the orders that are possible, the one that grows")
}

func TestWhatIsNoClueKeepsTheGivenOrder(t *testing.T) {
	for name, build := range map[string]func(h *heaptest.Heap, now int){
		"a weak reference gives an object back": func(h *heaptest.Heap, now int) {
			item := items(h, 0, 1)[0]
			owner := h.Object("Owner", 16, heaptest.F("item", item))
			h.Static("cache", h.Weak(owner))
			if now == 1 {
				h.Static("shown", item)
			}
		},
		"a little code is dropped": func(h *heaptest.Heap, now int) {
			h.Static("code", h.List(identified(h, "Function", "", 0, 100-5*now)...))
		},
		"in a large class a new object has the hash of a dead one": func(h *heaptest.Heap, now int) {
			objects := items(h, 1999*now, 2000)
			if now == 1 {
				h.Static("all", h.List(objects...))
			}
		},
	} {
		graphs := moments(t, 2, build)
		for _, given := range [][]int{{0, 1}, {1, 0}} {
			found := sorted(t, graphs, nil, given...)
			assert.Equal(t, given, found, name)
		}
	}
}

func TestTheTimesOfFilesAreTheLastResort(t *testing.T) {
	apart := func(gap time.Duration) []time.Time {
		start := time.Unix(1e9, 0)
		return []time.Time{start, start.Add(gap), start.Add(2 * gap)}
	}
	silent := moments(t, 3, func(*heaptest.Heap, int) {})
	found := sorted(t, silent, apart(time.Minute), 2, 0, 1)
	assert.Equal(t, []int{0, 1, 2}, found)

	found = sorted(t, silent, apart(time.Millisecond), 2, 0, 1)
	assert.Equal(t, []int{2, 0, 1}, found, "they were copied together")

	firstStep := moments(t, 3, func(h *heaptest.Heap, now int) { h.Static("queue", h.List(items(h, 0, 1)[min(now, 1):]...)) })
	found = sorted(t, firstStep, apart(-time.Minute), 0, 1, 2)
	assert.Equal(t, []int{0, 1, 2}, found, "the heaps contradict the times of one step, so those of the other do not count")
}

func TestTheOrderOfRealSnapshots(t *testing.T) {
	var graphs []*hs.Graph
	for _, name := range []string{"before", "peak", "after"} {
		graphs = append(graphs, heaptest.Load(t, heaptest.Testdata("export", "unfixed-"+name+".heapsnapshot.zst")))
	}
	for _, given := range ordersOfThree {
		found := sorted(t, graphs, nil, given...)
		assert.Equal(t, []int{0, 1, 2}, found, given)
	}
}

func TestTheOrderOfNodesSnapshots(t *testing.T) {
	if testing.Short() {
		t.Skip("runs another program")
	}
	prefix := filepath.Join(t.TempDir(), "r")
	output, err := exec.Command(heaptest.Tool(t, "node"), heaptest.Testdata("web", "rounds.js"), "0", prefix).CombinedOutput()
	require.NoError(t, err, "%s", output)
	var graphs []*hs.Graph
	for _, round := range []string{"1", "2", "3"} {
		loaded, err := loader.Load(t.Context(), prefix+round+".heapsnapshot", loader.Options{})
		require.NoError(t, err)
		graphs = append(graphs, loaded[0].Graph)
	}
	found := sorted(t, graphs, nil, 2, 0, 1)
	assert.Equal(t, []int{0, 1, 2}, found)
}
