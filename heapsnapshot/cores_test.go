package heapsnapshot_test

import (
	"encoding/json"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// answersOn decodes some snapshots, and asks of the last all that uses several cores.
func answersOn(t *testing.T, files ...[]byte) (answers []string) {
	note := func(answer any, err error) {
		require.NoError(t, err)
		text, err := json.Marshal(answer)
		require.NoError(t, err)
		answers = append(answers, string(text))
	}
	var readers []paths.Reader
	for _, data := range files {
		readers = append(readers, paths.Reader{Graph: heaptest.Decode(t, data)})
	}
	ctx, r := t.Context(), readers[len(readers)-1]
	live, err := reach.Live(ctx, r.Graph)
	note(slices.Collect(live.All()), err)
	largest, err := census.Largest(ctx, r.Graph, live, 3)
	note(largest, err)
	note(paths.Why(ctx, r, r.Graph.NewSet(largest[0]), paths.WhyOptions{Groups: -1, Holds: 5}))
	note(findings.Find(ctx, r, findings.Options{MinBytes: findings.LowestMinBytes}))
	note(paths.Why(ctx, r, r.Graph.NewSet(largest...), paths.WhyOptions{Groups: -1, Holds: 5}))
	for _, options := range []views.Options{{Rows: -1, Depth: 3}, {Rows: 6, Depth: -1, App: true}} {
		note(views.Dominators(ctx, r, r.Graph.NewSet(hs.Root), options))
	}
	rows, err := views.Dominators(ctx, r, r.Graph.NewSet(hs.Root), views.Options{Rows: 20, Depth: 1, KeepMembers: true})
	require.NoError(t, err)
	for _, row := range rows.Children {
		members := slices.Collect(row.Members)
		note(members, nil)
		if !row.IsLast {
			require.Len(t, members, int(row.Count), row.Title)
			require.False(t, slices.ContainsFunc(members, func(o hs.ObjectID) bool { return !row.Has(o) }), row.Title)
		}
	}
	if len(readers) > 1 {
		note(findings.FindLeaks(ctx, readers, findings.Options{}))
	}
	return answers
}

func requireSameOnAnyCores(t *testing.T, files ...[]byte) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := answersOn(t, files...)
	parallel.Force(true)
	defer parallel.Force(false)
	counts := []int{2, 8}
	if testing.Short() {
		counts = []int{8}
	}
	for _, cores := range counts {
		runtime.GOMAXPROCS(cores)
		require.Equal(t, want, answersOn(t, files...), "%d cores", cores)
	}
}

func TestRandomHeapsGetTheSameAnswersOnAnyNumberOfCores(t *testing.T) {
	for seed := range uint64(8) {
		requireSameOnAnyCores(t, heaptest.RandomIsolates(seed, 1000+300*int(seed)).Encode())
	}
}

func TestRealHeapsGetTheSameAnswersOnAnyNumberOfCores(t *testing.T) {
	var files [][]byte
	for _, name := range []string{"before", "peak", "after"} {
		files = append(files, heaptest.Read(t, heaptest.Testdata("export", "unfixed-"+name+".heapsnapshot.zst")))
	}
	if testing.Short() {
		files = files[1:]
	}
	requireSameOnAnyCores(t, files...)
}
