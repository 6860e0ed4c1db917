//go:build unix

// Command bench makes a large heap with Dart, and prints how long heapsh takes on
// it and how much memory. Run it from the root of the repository:
//
//	go run ./cmd/internal/bench
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

var (
	millions = flag.String("millions", "10", "the size of the heap to make, in millions of objects")
	heap     = flag.String("heap", "", "measure this uncompressed Dart snapshot, and make none")
	script   = flag.String("script", "testdata/bench/survey.heapsh", "the script of the second row")
	floor    = flag.String("floor", "", "a program to time as the baseline, in place of the built-in scan")
	runs     = flag.Int("runs", 7, "how often to run each row; the median counts")
	onlyWarm = flag.Bool("warm", false, "only time the floor, and the commands that start with the indexes built")
	scanOnly = flag.String("scan", "", "only scan this snapshot, as the baseline does")
)

func main() {
	flag.Parse()
	work := benchmark
	if *scanOnly != "" {
		work = func() error {
			_, err := scan(*scanOnly)
			return err
		}
	}
	if err := work(); err != nil {
		log.Fatal(err)
	}
}

type row struct {
	title   string
	command []string
	times   []time.Duration
	peak    int64
}

func benchmark() error {
	folder, err := os.MkdirTemp("", "heapsh-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	heapsh := filepath.Join(folder, "heapsh")
	first := *heap
	second := ""
	setUp := [][]string{{"go", "build", "-o", heapsh, "./cmd/heapsh"}}
	if first == "" {
		first = filepath.Join(folder, "a")
		second = filepath.Join(folder, "b")
		setUp = append(setUp, []string{"dart", "--old_gen_heap_size=20000", "testdata/bench/heap.dart", *millions, first, second})
	}
	for _, command := range setUp {
		if _, _, err := measure(command); err != nil {
			return err
		}
	}
	rows := []*row{
		{title: "The floor", command: []string{os.Args[0], "-scan", first}},
		{title: "Load, `stats closure roots`", command: []string{heapsh, first, "-c", "stats closure roots"}},
		{title: "Load, `" + filepath.Base(*script) + "`", command: []string{heapsh, first, "-f", *script}},
		{title: "Load, `dominators`", command: []string{heapsh, first, "-c", "dominators"}},
		{title: "Load, `suspects`", command: []string{heapsh, first, "-c", "suspects"}},
		{title: "Load, `report`", command: []string{heapsh, first, "-c", "report '" + filepath.Join(folder, "report.html") + "'"}},
	}
	if *floor != "" {
		rows[0].command = []string{*floor, first}
	}
	if *onlyWarm {
		rows = rows[:1]
	} else if second != "" {
		rows = append(rows,
			&row{title: "Load two, `dominators` of each", command: []string{heapsh, first, second, "-c", "dominators", "-c", "use a", "-c", "dominators"}},
			&row{title: "Load two, `diff`", command: []string{heapsh, first, second, "-c", "diff a b"}})
	}
	// The rows take turns, so that a busy moment does not fall on just one of them.
	for range max(1, *runs) {
		for _, r := range rows {
			elapsed, peak, err := measure(r.command)
			if err != nil {
				return err
			}
			r.times = append(r.times, elapsed)
			r.peak = max(r.peak, peak)
		}
	}
	// This comes last, because a child's peak memory starts at what this process has when it forks.
	objects, err := scan(first)
	if err != nil {
		return err
	}
	printTable(rows, objects)
	return benchmarkWarm(first, objects, rows[0].median())
}

func (r *row) median() float64 {
	return slices.Sorted(slices.Values(r.times))[len(r.times)/2].Seconds()
}

func printTable(rows []*row, objects uint64) {
	fmt.Printf("%d objects, %d cores, the median of %d runs\n\n", objects, runtime.NumCPU(), len(rows[0].times))
	fmt.Println("| Work | Time | × floor | Peak RSS | Per object |\n|---|--:|--:|--:|--:|")
	for _, r := range rows {
		fmt.Printf("| %s | %.2f s | %.1f | %d MiB | %.0f B |\n", r.title, r.median(), r.median()/rows[0].median(), r.peak>>20, float64(r.peak)/float64(objects))
	}
}

// measure runs a command, and returns its wall time and its peak resident bytes.
func measure(command []string) (time.Duration, int64, error) {
	process := exec.Command(command[0], command[1:]...)
	start := time.Now()
	if out, err := process.CombinedOutput(); err != nil {
		return 0, 0, fmt.Errorf("%v: %w\n%s", command, err, out)
	}
	elapsed := time.Since(start)
	peak := int64(process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // not 64 bits everywhere
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return elapsed, peak, nil
}
