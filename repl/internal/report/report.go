// Package report lays the results of commands out as a web page: as one HTML file that
// needs neither a network nor a server, or in parts for a server to send as they are
// asked for. It runs no analysis, and never sees a graph.
package report

import (
	"errors"
	"io"

	"github.com/heapsh/heapsh/repl/internal/result"
)

// Contents is what a report is about.
type Contents struct {
	Current Subject
	// ShellsCurrent is the snapshot that a command in the shell is about. A served page can show another.
	ShellsCurrent string
	Tiles         []Tile
	Suspects      *Findings
	// Leaks is nil unless there are enough snapshots, which WhyNoLeaks then says.
	Leaks      *Findings
	WhyNoLeaks string
	// Timeline and Verdict are nil unless a watch ran, or its timeline was drawn. A hunt has only the first.
	Timeline *result.Timeline
	Verdict  *result.WatchVerdict
	// Watched is whom those are about. They are left out if that is OtherProgram.
	Watched Watched
	// Warnings is those that the terminal showed, which the reader of a page may not have seen.
	Warnings []string
}

// Watched says whether a watch was of the run that a snapshot is of.
type Watched string

// The answers. For UnknownProgram, no snapshot of the watch could be read.
const (
	SameProgram    Watched = "same"
	OtherProgram   Watched = "other"
	UnknownProgram Watched = "unknown"
)

// Subject is the snapshot that a report is about.
type Subject struct {
	Name string
	// Redact says that the results have no text or numbers from the heap.
	Redact   bool
	Packages Packages
}

// Packages lists those that are not the program's, and so get no colour of their own.
type Packages struct {
	// BuiltIn is those of the language's own library.
	BuiltIn []string `json:"builtIn"`
	Runtime []string `json:"runtime"`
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

// Write writes a report, and returns its size. It halves the tables until the page is small enough.
func Write(w io.Writer, contents *Contents, layout *Layout, references References) (int64, error) {
	for {
		page, err := renderReport(contents, layout, references)
		if err != nil {
			return 0, err
		}
		if len(page) < mostBytes {
			n, err := w.Write(page)
			return int64(n), err
		}
		if !layout.halve() {
			return 0, errors.New("the report does not fit in 5 MB; unload some snapshots")
		}
	}
}
