//go:build unix

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACaptureKeepsTheNamesOfIsolates(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"dart", "dart2"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a, folder := startApp(t, realDart(t, name), "--no-dds"), t.TempDir()
			a.order(t, "grow 5", "share indexer", "share worker", "share worker")
			launch(t, folder, "heapsh", "capture", a.url, "-o", "app.zst").end(t, 0)
			for _, source := range []string{"app.zst", a.url} {
				type answer struct {
					Rows []struct {
						Key   string
						Count int64
					}
				}
				blocks := map[string]int64{}
				stats := launch(t, folder, "heapsh", source, "--format", "json", "-c", `stats --by isolate filter live "Block"`).end(t, 0)
				for _, row := range lastJSON[answer](t, stats).Rows {
					blocks[row.Key] = row.Count
				}
				assert.Equal(t, map[string]int64{"main": 5, "indexer": 2, "worker#3": 2, "worker#4": 2}, blocks)
			}
			for _, command := range []string{`why where (filter live "Block") isolate==indexer`, "dominators"} {
				assert.Contains(t, launch(t, folder, "heapsh", "app.zst", "-c", command).end(t, 0).stdout.String(), "blocks, isolate indexer")
			}
		})
	}
}
