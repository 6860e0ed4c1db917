package repl

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// checkSums verifies that each row retains its own bytes and those of the rows below.
func checkSums(t *testing.T, rows []*views.Node, omitted *views.Omitted) (sum int64) {
	for _, row := range rows {
		require.Equal(t, row.Retained, row.Bytes+checkSums(t, row.Children, row.Omitted), "%s %s", row.Label, row.Title)
		sum += row.Retained
	}
	if omitted != nil {
		sum += omitted.Retained
	}
	return sum
}

func TestViewsAddUp(t *testing.T) {
	files := []string{heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz"), heaptest.Testdata("zoo", "devtools.data.gz")}
	for seed := range uint64(30) {
		files = append(files, writeHeap(t, filepath.Join(t.TempDir(), "random"), heaptest.Random(seed, 80)))
	}
	for _, file := range files {
		h := newHarness(t, JSON, file)
		live := h.total("live")
		for _, options := range []string{"", "--app", "--raw -d 2", "-d -1 -n 20", "-d 1"} {
			tree := decode[result.Tree](h, "dominators "+options)
			require.Equal(t, live.Bytes, tree.UnownedBytes+checkSums(t, tree.Rows, tree.Omitted), options)
		}
		for _, options := range []string{"", "--app", "--app --by package"} {
			require.Equal(t, live.Bytes, decode[result.Types](h, "types "+options).Bytes, options)
		}
	}
}

func TestTypesCountsNestedInstancesOnce(t *testing.T) {
	for seed := range uint64(40) {
		heap := heaptest.Random(seed, 40)
		h := newHarness(t, JSON, writeHeap(t, filepath.Join(t.TempDir(), "random"), heap))
		for _, row := range decode[result.Types](h, "types -n -1").Rows {
			union := heaptest.Objects{}
			for o := range heap.Live(nil) {
				if heap.ClassName(o) == row.Class {
					for below := range heap.Dominated(o) {
						union[below] = true
					}
				}
			}
			require.Equal(t, heap.Bytes(union), row.Retained, "seed %d, %s", seed, row.Class)
		}
	}
}

func TestTheQueryOfAFindingSelectsItsObjects(t *testing.T) {
	h := newHarness(t, JSON, exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
	for _, line := range []string{"suspects", "suspects --min 1k", "leaks unfixed-before unfixed-peak"} {
		found := decode[result.Findings](h, line).Findings
		require.NotEmpty(t, found)
		for _, finding := range found {
			assert.Equal(t, finding.Count, h.total(finding.Query).Count, finding.Query)
		}
	}
}

func TestLeaksOfARealProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	rounds := func(mode string) *harness {
		folder := t.TempDir()
		heaptest.RunDart(t, "programs/rounds.dart", mode, folder)
		files, err := filepath.Glob(filepath.Join(folder, "*.heapsnapshot"))
		require.NoError(t, err)
		return newHarness(t, JSON, files...)
	}
	assert.Empty(t, decode[result.Findings](rounds("clean"), "leaks a b c d").Findings)

	h := rounds("leak")
	counts := func(found result.Findings) (all []string) {
		for _, f := range found.Findings {
			all = append(all, fmt.Sprint(f.Holder, " ", f.Count, " ", h.total(f.Query).Count, " ", f.Steps[0].Count, f.Steps[3].Count))
		}
		return all
	}
	found := decode[result.Findings](h, "leaks a b c d")
	assert.ElementsMatch(t, []string{
		"static Registry.samples 1 1 1 1",
		"static Registry.changes → _AsyncBroadcastStreamController._firstSubscription → _BroadcastSubscription._next ×10 40 40 10 40",
		"static Registry.log → [*] 120 120 30 120",
		"static Registry.answers → [*] 80 80 20 80",
		"static Registry.sessions → [*] 200 200 50 200",
	}, counts(found))
	for expression, want := range map[string]int64{
		`filter (added c) "Session"`:                 50,
		`filter (kept c) "Session"`:                  150,
		`filter (added a) "Fixture"`:                 0,
		`dfilter (filter (added c) String) ==508`:    30,
		`dfilter (filter (kept c) String) ==508`:     300 + 90,
		`dfilter (added c) '^question \d'`:           20,
		`filter (added c) _GrowableList`:             20,
		`dfilter (added a) '^(row|cell|fixture) \d'`: 0,
	} {
		assert.Equal(t, want, h.total(expression).Count, expression)
	}

	again := decode[result.Findings](rounds("leak"), "leaks a b c d")
	for i, finding := range found.Findings {
		assert.Equal(t, finding.Signature, again.Findings[i].Signature)
	}
}

func TestTheLeakTestExample(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	for mode, status := range map[string]int{"clean": StatusOK, "leak": StatusFailed} {
		folder := t.TempDir()
		heaptest.RunDart(t, "ci/screen_test.dart", folder, mode)
		h := newHarnessWith(t, Config{Variables: map[string]string{"DIR": folder}})
		require.True(t, h.RunFile(t.Context(), heaptest.Testdata("ci", "no-leaks.heapsh")), h.stderr.String())
		assert.Equal(t, status, h.Status())
		assert.Equal(t, mode == "leak", strings.Contains(h.stdout.String(), "static AppTheme.listeners → [*]"), h.stdout.String())
	}
}

func TestResultsDoNotDependOnTheNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	// One list of far-flung objects gives the marking enough at once to share it out.
	wide := heaptest.Random(3, 300_000)
	var some []hs.ObjectID
	for o := hs.ObjectID(10); o < 300_000; o += 3 {
		some = append(some, o)
	}
	wide.Static("some", wide.Array(some...))
	answers := func(cores int) string {
		runtime.GOMAXPROCS(cores)
		h := newHarness(t, JSON, writeHeap(t, filepath.Join(t.TempDir(), "wide"), wide))
		return h.run("stats live\nusers filter live A\nfollow live :x\ntypes\ndominators\nretainers -n 3 live\nwhere live retained>1k\ndstats live\nretained filter live B\nfreed :x")
	}
	assert.Equal(t, answers(1), answers(5))
}

// These shapes make a recursive or a quadratic algorithm overflow its stack or hang.
func TestExtremeShapes(t *testing.T) {
	const n = 20_000
	// The sizes are heaptest's. An array has three words besides its elements, and a list one spare element.
	const target = 16
	array := func(elements int64) int64 { return 8 * (elements + 3) }
	list := func(elements int64) int64 { return 32 + array(elements+1) }
	answers := map[string]struct {
		bytes int64
		// referrers is how many objects point to the Target, and static is where its shortest path starts.
		referrers int64
		static    string
	}{
		"chain":          {target + n*16, 1, "chain"},
		"doubly-linked":  {target + (n+1)*24, 1, "chain"},
		"nested-lists":   {target + n/3*(16+list(1)), 1, "tree"},
		"equal-buffers":  {target + n*(24+64) + list(n+1), 1, "list"},
		"many-referrers": {target + n*16 + list(n), n, "list"},
		"ephemerons":     {target + n/2*(16+32) + list(n/2), 1, "key|table"},
		"ladder":         {target + n*24, 2, "left|right"},
		"broom":          {target + n*16 + 24 + 2*array(n/2+1), 2, "broom"},
	}
	for name, build := range heaptest.Shapes {
		t.Run(name, func(t *testing.T) {
			want, known := answers[name]
			require.True(t, known, "a new shape needs its answers here")
			path := writeHeap(t, filepath.Join(t.TempDir(), "a"), build(n))
			h := newHarness(t, JSON, path, path)
			h.run("target = filter live Target")

			assert.Equal(t, want.bytes, h.total("live").Bytes)
			assert.Equal(t, want.bytes, h.total("retained statics").Bytes)
			assert.Equal(t, want.referrers, h.total("filter (users target) ^Key").Count)
			dominators := decode[result.Tree](h, "dominators")
			assert.Equal(t, want.bytes, dominators.UnownedBytes+checkSums(t, dominators.Rows, dominators.Omitted))
			assert.Equal(t, want.bytes, decode[result.Tree](h, "tree").Retained)

			groups := decode[result.Why](h, "why target").Groups
			require.Len(t, groups, 1)
			assert.EqualValues(t, target, groups[0].FreedBytes)
			require.NotEmpty(t, groups[0].Holds)
			for _, hold := range groups[0].Holds {
				assert.Regexp(t, "^("+want.static+")$", hold.Steps[0].Field)
			}
			assert.Equal(t, want.bytes, decode[hs.Total](h, "retainers live").Bytes)
			assert.Len(t, decode[result.Tree](h, "refs target").Rows, 1)
			for _, finding := range decode[result.Findings](h, "suspects").Findings {
				assert.LessOrEqual(t, finding.Bytes, want.bytes, finding.Message)
				assert.Equal(t, finding.Count, h.total(finding.Query).Count, finding.Query)
			}

			assert.Equal(t, hs.Total{}, h.total("added a"))
			assert.Empty(t, decode[result.Difference](h, "diff --by path a a-2").Rows)
		})
	}
}
