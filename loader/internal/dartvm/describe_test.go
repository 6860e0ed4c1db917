package dartvm_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/loader/internal/dartvm"
	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

func suspectsOf(t *testing.T, r paths.Reader) []findings.Finding {
	found, err := findings.Find(t.Context(), r, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	return found.Findings
}

func signaturesOf(all []findings.Finding) (signatures []string) {
	for _, f := range all {
		signatures = append(signatures, f.Signature)
	}
	return signatures
}

func TestLocalsGetTheirNames(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "export")
	var sent bytes.Buffer
	path := p.snapshot(target.CaptureOptions{OnData: func(piece []byte) { sent.Write(piece) }})
	assert.True(t, bytes.Equal(sent.Bytes(), heaptest.Read(t, path)), "the snapshot is as the VM wrote it")
	token := strings.Split(p.url, "/")[3]
	assert.NotContains(t, string(heaptest.Read(t, sidecar.Path(path))), strings.TrimSuffix(token, "="))

	r := loadNoted(t, path)
	locals := localsByValue(r, "exportData()")
	for value, names := range map[string][]string{
		"String 3000000": {"local text", "local other"},
		"List 900":       {"local rows"},
		"List 3":         {"locals few and alias"},
		"List 77":        {"a local"},
		"Map 5":          {"local index"},
		"Uint8List 4321": {"local bytes"},
		"Draft":          {"local draft"},
	} {
		assert.ElementsMatch(t, names, locals[value], value)
	}
	for o := range objectsCalled(r, "String 3000000").All() {
		step := whyOf(t, r, r.Graph.NewSet(o))[0].Holds[0].Steps[0]
		assert.Equal(t, map[rune]string{'é': "text", 'x': "other"}[[]rune(r.Graph.Value(o).Text)[0]], step.Field)
		assert.Equal(t, step.Field == "text", step.Location == markedLine(t, "text"))
	}
	both := whyOf(t, r, objectsCalled(r, "String 3000000"))[0].Holds[0]
	assert.Regexp(t, `^a local in exportData\(\)`, both.Path, "no name is true of both")
	assert.Empty(t, both.Steps[0].Location)
	assert.Regexp(t, `^local rows in exportData\(\) .* → \[\*\]$`, whyOf(t, r, objectsCalled(r, "Row"))[0].Holds[0].Path)
	captured := whyOf(t, r, objectsCalled(r, "List 555"))[0].Holds
	assert.True(t, slices.ContainsFunc(captured, func(h paths.Hold) bool { return strings.HasSuffix(h.Path, "captured shared") }), captured)

	suspects := suspectsOf(t, r)
	pile := slices.IndexFunc(suspects, func(f findings.Finding) bool { return f.Kind == "accumulation" })
	require.GreaterOrEqual(t, pile, 0)
	assert.Equal(t, "local rows in exportData(), isolate main", suspects[pile].Culprit)
	assert.Equal(t, markedLine(t, "rows"), suspects[pile].CulpritLocation)
	giants := slices.IndexFunc(suspects, func(f findings.Finding) bool { return f.Count == 2 })
	require.GreaterOrEqual(t, giants, 0)
	assert.Equal(t, "a local in exportData(), isolate main", suspects[giants].Culprit)
	assert.Equal(t, signaturesOf(suspectsOf(t, paths.Reader{Graph: heaptest.Load(t, path)})), signaturesOf(suspects))
}

func TestADescribedLocalIsStillCollected(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		tool, mode   string
		flags, names []string
	}{
		{"dart", "spin", []string{"run", "--no-dds"}, []string{"local draft"}},
		// To ask for a stack while another isolate of the group runs can hang the VM.
		{"dart", "spin-beside-worker", []string{"run", "--no-dds"}, []string{"a local"}},
		{"dart", "spin-in-worker", []string{"run", "--no-dds"}, []string{"a local"}},
		{"dart2", "spin", nil, nil},
		{"dart2", "spin-in-worker", nil, nil},
	} {
		t.Run(c.tool+" "+c.mode, func(t *testing.T) {
			t.Parallel()
			p := startNoted(t, c.tool, c.mode, c.flags...)
			during := loadNoted(t, p.snapshot(target.CaptureOptions{GC: true}))
			assert.EqualValues(t, 1, during.Graph.Total(objectsCalled(during, "Draft")).Count)
			assert.Equal(t, c.names, localsByValue(during, "spinning()")["Draft"])

			p.order("drop", "dropped")
			after := loadNoted(t, p.snapshot(target.CaptureOptions{GC: true}))
			for _, value := range []string{"Draft", "List 555"} {
				assert.Zero(t, after.Graph.Total(objectsCalled(after, value)).Count, value)
			}
		})
	}
}

func TestTheServiceOutlivesASnapshotOfAnIsolateThatHasExited(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "idle", "run", "--no-dds")
	worker, err := p.client.FindIsolate(t.Context(), "cruncher")
	require.NoError(t, err)
	require.NoError(t, p.client.Call(t.Context(), "kill", map[string]string{"isolateId": worker.ID}, nil))
	require.Eventually(t, func() bool {
		_, err := p.client.FindIsolate(t.Context(), "cruncher")
		return err != nil
	}, time.Minute, 10*time.Millisecond)

	_, err = p.Capture(t.Context(), worker, filepath.Join(p.folder, "gone.heapsnapshot"), target.CaptureOptions{}, nil)
	require.ErrorIs(t, err, target.ErrExited)
	r := loadNoted(t, p.snapshot(target.CaptureOptions{}))
	assert.EqualValues(t, 1, r.Graph.Total(objectsCalled(r, "Tile")).Count)
}

func TestLinesIsolatesAndAllocationsOnBothVMs(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"dart", "dart2"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := startNoted(t, tool, "idle")
			vm := traceRows(t, p)
			p.order("fill", "filled")
			// The second has its lines from the cache.
			path := filepath.Join(p.folder, "traced.heapsnapshot")
			for range 2 {
				_, err := vm.Capture(t.Context(), vm.Main(), path, target.CaptureOptions{})
				require.NoError(t, err)
			}
			r := loadNoted(t, path)
			assert.Equal(t, "static kept, isolate cruncher → [0]", whyOf(t, r, objectsCalled(r, "Kept"))[0].Holds[0].Path)

			tile := whyOf(t, r, objectsCalled(r, "Tile"))[0]
			assert.Equal(t, markedLine(t, "Tile"), tile.Location)
			assert.Equal(t, markedLine(t, "inherited"), tile.Holds[0].Steps[1].Location)
			if tool == "dart" {
				// Dart 2 does not tell which class a static belongs to.
				assert.Equal(t, markedLine(t, "main"), tile.Holds[0].Steps[0].Location)
			}
			for title, mark := range map[string]string{
				"closure in Store.watcher()": "watcher", "closure in Listening.listen()": "listen", "tear-off Store.countUp()": "countUp",
			} {
				assert.Equal(t, markedLine(t, mark), whyOf(t, r, objectsCalled(r, title))[0].Location, title)
			}

			suspects := suspectsOf(t, r)
			i := slices.IndexFunc(suspects, func(f findings.Finding) bool { return f.Culprit == "Store._rows" })
			require.GreaterOrEqual(t, i, 0, suspects)
			assert.Equal(t, markedLine(t, "_rows"), suspects[i].CulpritLocation)
			assert.Equal(t, markedLine(t, suspects[i].Subject), suspects[i].Location)
			assert.Equal(t, &paths.Allocated{Count: 1201, HeldClass: "Row", NotRecorded: 1, Sites: []paths.AllocationSite{
				{Function: "fill()", Location: markedLine(t, "fill"), Count: 900},
				{Function: "parseSome()", Location: markedLine(t, "parseSome"), Count: 300},
			}}, suspects[i].Allocated)
		})
	}
}

func TestABacklogOfMessagesIsNotAskedForItsStack(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "backlog")
	r := loadNoted(t, p.snapshot(target.CaptureOptions{}))
	assert.Equal(t, []string{"a local"}, localsByValue(r, "exportData()")["Draft"])
	assert.Equal(t, markedLine(t, "Tile"), whyOf(t, r, objectsCalled(r, "Tile"))[0].Location)
}

func TestABacklogThatDoesNotShowIsDescribedOnlyOnce(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "numbers", "run", "--no-dds")
	p.snapshot(target.CaptureOptions{})
	r := loadNoted(t, p.snapshot(target.CaptureOptions{}))
	assert.Equal(t, []string{"a local"}, localsByValue(r, "exportData()")["Draft"])
}

func TestAHotReloadMovesTheLines(t *testing.T) {
	t.Parallel()
	source := filepath.Join(t.TempDir(), "noted")
	require.NoError(t, os.CopyFS(source, os.DirFS(heaptest.Testdata("programs", "noted"))))
	p := startNotedIn(t, source, "dart", "idle")
	lineOfTile := func() int {
		r := loadNoted(t, p.snapshot(target.CaptureOptions{}))
		_, line, _ := strings.Cut(whyOf(t, r, objectsCalled(r, "Tile"))[0].Location, "model.dart:")
		number, err := strconv.Atoi(line)
		require.NoError(t, err)
		return number
	}
	before := lineOfTile()
	model := filepath.Join(source, "lib", "model.dart")
	require.NoError(t, os.WriteFile(model, append([]byte("\r\n\r\n"), heaptest.Read(t, model)...), 0o600))
	require.NoError(t, p.client.Call(t.Context(), "reloadSources", map[string]string{"isolateId": p.isolate.ID}, nil))
	assert.Equal(t, before+2, lineOfTile())
}

func TestLocalsThatAreBeingExchangedGetNoName(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "swap")
	locals := localsByValue(loadNoted(t, p.snapshot(target.CaptureOptions{})), "swapping()")
	assert.Equal(t, []string{"a local"}, locals["List 1111"])
	assert.Equal(t, []string{"a local"}, locals["List 2222"])
}

func TestABlockedIsolateHoldsNothingUp(t *testing.T) {
	t.Parallel()
	p := startNoted(t, "dart", "blocked")
	var err error
	p.isolate, err = p.client.FindIsolate(t.Context(), "cruncher")
	require.NoError(t, err)
	r := loadNoted(t, p.snapshot(target.CaptureOptions{}))
	assert.Equal(t, markedLine(t, "Tile"), whyOf(t, r, objectsCalled(r, "Tile"))[0].Location)

	// A snapshot without notes replaces it, and must not be left with the old ones.
	path := filepath.Join(p.folder, "1.heapsnapshot")
	_, err = p.client.Capture(t.Context(), p.isolate, path, target.CaptureOptions{})
	require.NoError(t, err)
	_, err = os.Stat(sidecar.Path(path))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// traceRows connects as a watch does, and turns on the tracing of Row.
func traceRows(t *testing.T, p *notedProgram) *dartvm.VM {
	address, err := vmservice.ParseAddress(p.url)
	require.NoError(t, err)
	vm, err := dartvm.Open(t.Context(), address, target.Options{Timeout: time.Minute, Warn: func(message string) { t.Error(message) }})
	require.NoError(t, err)
	t.Cleanup(func() { _ = vm.Close() })
	_, err = vm.Follow(t.Context())
	require.NoError(t, err)
	require.NoError(t, vm.Trace(t.Context(), []string{"Row"}, []target.Class{{Name: "Row", Library: "package:noted/model.dart"}}))
	return vm
}
