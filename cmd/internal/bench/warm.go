//go:build unix

package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/heapsh/heapsh/repl"
)

// warmCommands name fields of testdata/bench/heap.dart. On another heap they warn, and still run.
var warmCommands = []string{
	"x = where live .parent!=null", "x = where live length>2", "x = where live .label~7$",
	"stats --by .topic live", "stats --by .label live", "stats --by .north live", "stats --by id live", "stats --by type live", "stats --by length --buckets live",
	"fields", "duplicates",
}

// benchmarkWarm times commands in this process, once the indexes exist. floor is in seconds.
func benchmarkWarm(path string, objects uint64, floor float64) error {
	// The same as in cmd/heapsh, since the collector decides how much garbage adds to the peak.
	debug.SetGCPercent(5)
	ctx := context.Background()
	var messages strings.Builder
	session := repl.New(repl.Config{Stdout: io.Discard, Stderr: &messages})
	defer session.Close()
	run := func(line string) bool { return session.Run(ctx, "bench", strings.NewReader(line)) }
	if !session.Load(ctx, path) || !run("types") {
		return fmt.Errorf("loading: %s", &messages)
	}
	fmt.Println("\n| Once the indexes exist | Time | × floor | More per object |\n|---|--:|--:|--:|")
	for _, line := range warmCommands {
		var r row
		for range max(1, *runs) {
			before := resetPeak()
			start := time.Now()
			if !run(line) {
				return fmt.Errorf("%s: %s", line, &messages)
			}
			r.times = append(r.times, time.Since(start))
			r.peak = max(r.peak, ownPeak()-before)
		}
		memory := "?"
		if ownPeak() > 0 {
			memory = fmt.Sprintf("%.1f B", float64(r.peak)/float64(objects))
		}
		fmt.Printf("| `%s` | %.2f s | %.1f | %s |\n", strings.TrimPrefix(line, "x = "), r.median(), r.median()/floor, memory)
	}
	return nil
}

// resetPeak gives back all free memory, and starts the peak anew from what is left.
func resetPeak() int64 {
	debug.FreeOSMemory()
	const resetHighWaterMark = "5"
	if os.WriteFile("/proc/self/clear_refs", []byte(resetHighWaterMark), 0) != nil {
		return 0
	}
	return ownPeak()
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// ownPeak is this process's highest RSS, or 0 on a system other than Linux.
func ownPeak() int64 {
	status, _ := os.ReadFile("/proc/self/status")
	found := highWaterMark.FindSubmatch(status)
	if found == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(found[1]), 10, 64)
	return kibibytes << 10
}
