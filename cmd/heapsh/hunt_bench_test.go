//go:build unix

package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkHuntRound reports how long a user waits at the end of a round, and what for. HEAPSH_APP is the URL of
// a running app and HEAPSH_ROUND_COMMAND one round in it. Without them it takes the stand-in of the tests.
func BenchmarkHuntRound(b *testing.B) {
	url, command, folder := os.Getenv("HEAPSH_APP"), os.Getenv("HEAPSH_ROUND_COMMAND"), b.TempDir()
	if url == "" {
		app := startPhone(b)
		url, command, folder = app.url, "visit /open/back", app.Dir
	}
	var calm, stopped, added []float64
	for b.Loop() {
		p := launch(b, folder, "heapsh", "hunt", url, "--format=json", "--do", command).end(b, 0)
		for line := range strings.Lines(p.stdout.String()) {
			var e struct {
				Event   string
				All     float64 `json:"ms"`
				Calm    float64 `json:"calm_ms"`
				Stopped float64 `json:"stopped_ms"`
			}
			require.NoError(b, json.Unmarshal([]byte(line), &e))
			if e.Event == "snapshot" {
				calm, stopped, added = append(calm, e.Calm), append(stopped, e.Stopped), append(added, e.All-e.Calm-e.Stopped)
			}
		}
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(median(calm), "ms-calm")
	b.ReportMetric(median(stopped), "ms-snapshot")
	b.ReportMetric(median(added), "ms-added")
	b.ReportMetric(slices.Max(added), "ms-added-at-most")
	b.ReportMetric(0, "ns/op")
}
