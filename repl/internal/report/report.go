// Package report lays the results of commands out as one HTML file that needs
// neither a network nor a server.
package report

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Contents is what a report is about.
type Contents struct {
	Current Side
	// Pairs is the snapshots to compare, the earlier first.
	Pairs    [][2]Side
	Tiles    []Tile
	Suspects *result.Findings
	// Leaks is nil unless there are enough snapshots.
	Leaks *result.Findings
	// Timeline is nil unless a watch ran, or its timeline was drawn.
	Timeline *result.Timeline
}

// Side is a snapshot with its name.
type Side struct {
	Name string
	paths.Reader
}

// Tile is a snapshot at a glance.
type Tile struct {
	result.Listed
	// Of is the isolate or page, if the file names it.
	Of            string
	DeadBytes     int64
	ExternalBytes int64
}

// mostBytes is the size that a report stays under.
const mostBytes = 5_000_000

// Write runs the views that a report shows and writes it. It returns the size.
// The findings take about as long as the views, so fill adds them, and the tiles,
// to contents meanwhile.
func Write(ctx context.Context, w io.Writer, contents *Contents, fill func() error) (int64, error) {
	filled := make(chan error)
	go func() { filled <- fill() }()
	found, err := survey(ctx, contents)
	if err = cmp.Or(err, <-filled); err != nil {
		return 0, err
	}
	page, err := fit(contents, found, mostBytes)
	if err != nil {
		return 0, err
	}
	n, err := w.Write(page)
	return int64(n), err
}

// fit halves the tables until the page is smaller than limit.
func fit(contents *Contents, found *tables, limit int) ([]byte, error) {
	for {
		page, err := renderPage(contents, found)
		if err != nil || len(page) < limit {
			return page, err
		}
		if !found.halve() {
			return nil, errors.New("the report does not fit in 5 MB; unload some snapshots")
		}
	}
}
