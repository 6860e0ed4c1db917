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

// benchmarkWarm times commands in this process, once the indexes exist.
func benchmarkWarm(path string) error {
	base := newBaseline([]string{path})
	for range max(1, *runs) {
		if err := base.run(); err != nil {
			return err
		}
	}
	// The same as in cmd/heapsh, since the collector decides how much garbage adds to the peak.
	debug.SetGCPercent(3)
	ctx := context.Background()
	var messages strings.Builder
	session := repl.New(repl.Config{Stdout: io.Discard, Stderr: &messages})
	defer session.Close()
	run := func(line string) bool { return session.Run(ctx, "bench", strings.NewReader(line)) }
	if !session.Load(ctx, path) || !run("types") {
		return fmt.Errorf("loading: %s", &messages)
	}
	fmt.Printf("A floor of %.2f s, the fastest of %d runs\n\n", base.seconds(), *runs)
	fmt.Println("| Once the indexes exist | Time | × floor | More per object |\n|---|--:|--:|--:|")
	for _, line := range warmCommands {
		var t timing
		for range max(1, *runs) {
			before := resetPeak()
			start := time.Now()
			if !run(line) {
				return fmt.Errorf("%s: %s", line, &messages)
			}
			t.add(time.Since(start), ownPeak()-before)
		}
		memory := "?"
		if ownPeak() > 0 {
			memory = fmt.Sprintf("%.1f B", float64(t.peak)/float64(base.objects))
		}
		fmt.Printf("| `%s` | %.2f s | %.1f | %s |\n", strings.TrimPrefix(line, "x = "), t.seconds(), t.seconds()/base.seconds(), memory)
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
