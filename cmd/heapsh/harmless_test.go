//go:build unix

package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLastWatchToLeaveTurnsTheProfilerOff(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"with DDS": nil, "without": {"--no-dds"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := startApp(t, realDart(t, "dart"), flags...)
			atFirst, _ := vmState(t, a.url)
			watch := func() *process {
				p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", a.url)
				p.stdout.await(t, "before.heapsnapshot", 1)
				return p
			}
			leave := func(p *process) (verdict, string) {
				require.NoError(t, p.Process.Signal(os.Interrupt))
				v := lastJSON[verdict](t, p.end(t, 130))
				profiler, _ := vmState(t, a.url)
				return v, profiler
			}
			first, second := watch(), watch()
			_, profiler := leave(first)
			assert.Equal(t, "true", profiler)

			a.order(t, "link 3000")
			second.stdout.await(t, "peak.heapsnapshot", 1)
			v, profiler := leave(second)
			assert.Equal(t, atFirst, profiler)
			require.NotEmpty(t, v.Allocations)
			assert.Contains(t, v.Allocations[0].Location, "app.dart:")
		})
	}
}

func TestAServiceWithAssertsOutlivesACapture(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart"), "--enable-asserts", "--no-dds"), t.TempDir()
	launch(t, folder, "heapsh", "capture", a.url, "-o", "a").end(t, 0)
	launch(t, folder, "heapsh", "watch", "--out", "w", "--for", "100ms", a.url).end(t, 0)
	launch(t, folder, "heapsh", "capture", a.url, "-o", "b").end(t, 0)
	assert.NotContains(t, a.stderr.String(), "Failed assertion")
}
