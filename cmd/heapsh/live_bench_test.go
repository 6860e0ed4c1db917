//go:build linux

package main

import (
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkPolling lets one VM do the same work with and without a watch, in
// turns, and reports the median of the slowdowns. The watch takes no snapshots.
func BenchmarkPolling(b *testing.B) {
	for name, flags := range map[string][]string{"direct": {"--no-dds"}, "dds": nil} {
		b.Run(name, func(b *testing.B) {
			a, rounds := startApp(b, realDart(b, "dart"), flags...), 0
			work := func() float64 {
				a.order(b, "work 400")
				rounds++
				micros, _ := strconv.ParseFloat(a.stdout.await(b, `worked (\d+)`, rounds)[1], 64)
				return micros
			}
			watched := func() float64 {
				p := launch(b, b.TempDir(), "heapsh", "watch", "--out", ".", "--max-disk", "0", a.url)
				p.stdout.await(b, "used", 1)
				micros := work()
				require.NoError(b, p.Process.Signal(os.Interrupt))
				p.end(b, 130)
				return micros
			}
			watched() // the compiler warms up
			var with, without, slowdowns []float64
			for b.Loop() {
				slow, quick := watched(), work()
				with, without, slowdowns = append(with, slow), append(without, quick), append(slowdowns, 100*(slow/quick-1))
			}
			slices.Sort(slowdowns)
			b.ReportMetric(slowdowns[len(slowdowns)/4], "%-lower-quartile")
			b.ReportMetric(slowdowns[len(slowdowns)*3/4], "%-upper-quartile")
			b.ReportMetric(slowdowns[len(slowdowns)/2], "%-slower")
			// On a busy machine, the fastest runs are those that were least disturbed.
			b.ReportMetric(100*(slices.Min(with)/slices.Min(without)-1), "%-slower-at-best")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkCapture reports the peak resident size of heapsh capture.
func BenchmarkCapture(b *testing.B) {
	a := startApp(b, realDart(b, "dart"), "--no-dds")
	held := 0
	for _, millions := range []int{1, 30} {
		a.order(b, "link "+strconv.Itoa((millions-held)*1000))
		held = millions
		for _, file := range []string{"plain", "packed.gz", "packed.zst"} {
			b.Run(strconv.Itoa(millions)+"M/"+file, func(b *testing.B) {
				var peak int64
				var captured total
				for b.Loop() {
					p := launch(b, b.TempDir(), "heapsh", "capture", "--format=json", a.url, "-o", file).end(b, 0)
					peak, captured = max(peak, int64(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10), lastJSON[total](b, p) //nolint:unconvert // it has 32 bits on some systems
				}
				b.ReportMetric(float64(peak)/1e6, "MB-resident")
				b.ReportMetric(float64(captured.Bytes)/1e6, "MB-snapshot")
			})
		}
	}
}
