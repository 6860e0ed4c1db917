//go:build linux

package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// devTools is the Dart SDK's own Flutter DevTools, in Chromium, whose export spells its trace as JSON numbers.
type devTools struct {
	*process
	url      string
	commands int
}

// startDevTools opens the Performance screen of a build, with so many events. 7,000 make a trace of 10 MiB.
func startDevTools(t testing.TB, compiler string, events int) *devTools {
	heaptest.Tool(t, "chromium")
	d := &devTools{process: prepare(t, t.TempDir(), realNode(t, "node"), heaptest.Testdata("devtools", "drive.js"), compiler)}
	d.Env = append(d.Env, "DART="+realDart(t, "dart"))
	// The driver ends the programs that it has started.
	d.Cancel = func() error { return d.Process.Signal(syscall.SIGTERM) }
	d.WaitDelay = 10 * time.Second
	var err error
	d.stdin, err = d.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, d.Start())
	t.Cleanup(func() { _ = d.Wait() })
	d.url = d.stdout.await(t, `ready (\S+)\n`, 1)[1]
	d.do(t, "emit "+strconv.Itoa(events))
	return d
}

// do returns what the driver answers after the seconds that it took.
func (d *devTools) do(t testing.TB, command string) []string {
	d.say(command)
	d.commands++
	return strings.Fields(d.stdout.await(t, `done \S+ (.*)\n`, d.commands)[1])
}

// save returns the bytes of the file, and the tab's seconds of CPU.
func (d *devTools) save(t testing.TB) (bytes, seconds float64) {
	answer := d.do(t, "save")
	bytes, _ = strconv.ParseFloat(answer[0], 64)
	seconds, _ = strconv.ParseFloat(answer[1], 64)
	return bytes, seconds
}

func (d *devTools) watch(t testing.TB, flags ...string) *process {
	p := launch(t, t.TempDir(), "heapsh", append([]string{"watch", "--out", "w", "--format=json", d.url}, flags...)...)
	p.stdout.await(t, "before.heapsnapshot", 1)
	return p
}

// endAfterSpike waits for a spike to be over and explained.
func endAfterSpike(t testing.TB, watch *process) verdict {
	watch.stdout.await(t, `"fell_ms"`, 1)
	require.NoError(t, watch.Process.Signal(os.Interrupt))
	return lastJSON[verdict](t, watch.end(t, 130))
}

// The expected names and the line are those of DevTools 2.57's source.
func TestTheExportOfTheRealDevTools(t *testing.T) {
	for compiler, sourceMap := range map[string]string{"js": "main.dart.js.map", "wasm": "main.dart.wasm.map"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			d := startDevTools(t, compiler, 2500)
			checkAuthor := func(v verdict) {
				require.Len(t, v.Spikes, 1)
				require.NotEmpty(t, v.Allocations)
				top := v.Allocations[0]
				assert.Equal(t, []string{"encode()", "jsonEncode()", "lib/src/shared/config_specific/import_export/import_export.dart:178"},
					[]string{top.Function, top.Calls, top.Location})
				assert.Contains(t, top.Callers[0], "exportData()")
				assert.Nil(t, v.Climb)
				assert.Less(t, v.After.Added.Bytes, int64(8<<20), "the export keeps nothing in the heap")
			}

			watch := d.watch(t)
			d.save(t)
			v := endAfterSpike(t, watch)
			checkAuthor(v)
			assert.True(t, v.MadeBlob)
			assert.Nil(t, v.Peak)

			watch = d.watch(t, "--pause", "--names", filepath.Join(filepath.Dir(realDart(t, "dart")), "resources", "devtools", sourceMap))
			fileBytes, _ := d.save(t)
			v = endAfterSpike(t, watch)
			checkAuthor(v)
			assert.NotContains(t, watch.stderr.String(), "were not used")
			require.NotNil(t, v.Cause)
			assert.Equal(t, []string{"bytes-as-json", "Uint8List", "traceBinary"}, []string{v.Cause.Kind, v.Cause.List.Type, v.Cause.List.Key})
			// The file has a comma and one to three digits for each byte.
			assert.InDelta(t, 3, fileBytes/float64(v.Cause.List.Length), 1)
		})
	}
}

// BenchmarkTheRealExport saves a trace of 10 MiB with and without a default watch, in turns. It
// reports the medians of the tab's CPU time, and of the ratios.
func BenchmarkTheRealExport(b *testing.B) {
	for _, compiler := range []string{"js", "wasm"} {
		b.Run(compiler, func(b *testing.B) {
			d := startDevTools(b, compiler, 7000)
			d.save(b) // the compiler warms up
			var with, without, ratios []float64
			for b.Loop() {
				watch := d.watch(b)
				_, watched := d.save(b)
				endAfterSpike(b, watch)
				_, alone := d.save(b)
				with, without, ratios = append(with, watched), append(without, alone), append(ratios, watched/alone)
			}
			for unit, figures := range map[string][]float64{"s-watched": with, "s-unwatched": without, "times": ratios} {
				slices.Sort(figures)
				b.ReportMetric(figures[len(figures)/2], unit)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
