// Package explorer gathers what the web page shows of a session: all at once and pruned for a
// report, or a part at a time for serve. Package report lays that out.
package explorer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/report"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Shell is what an Explorer follows.
type Shell interface {
	// Version is that of the latest session. It is cheap.
	Version() int
	// Session is the latest one, for the use of one request.
	Session(ctx context.Context) *Session
}

// Session is the user's state at one moment. If it redacts, so do its graphs and its timeline.
type Session struct {
	Commands
	// Version counts the changes that led to it.
	Version   int
	Snapshots []*Snapshot
	// Current is the shell's current snapshot, or nil if none is loaded.
	Current *Snapshot
	// Timeline is nil unless a watch ran, or its timeline was drawn.
	Timeline *result.Timeline
	// Variables has the values for ${NAME} in a filter.
	Variables map[string]string
}

// Snapshot is a loaded heap.
type Snapshot struct {
	Name   string
	Reader paths.Reader
	// Sets is the names of the user's sets.
	Sets []string
	// Warnings is those that came with loading it.
	Warnings []string
	// Loaded ends when the snapshot is unloaded.
	Loaded context.Context
	// IndexAhead starts to build the indexes that a page will need.
	IndexAhead func()
}

// Commands is the answers that a page shares with the shell's commands of the same names.
// Snapshots go by their names.
type Commands interface {
	// Select evaluates an expression that names no new set.
	Select(snapshot string, expression *query.Expr) (set hs.Set, warnings []string, err error)
	// Suspects holds its findings against a baseline of a series only if there is no Leaks to do so.
	Suspects(snapshot string, hasLeaks bool) (*report.Findings, error)
	Leaks(series []string) (*report.Findings, error)
	Diff(before, after string, options compare.Options) (*result.Difference, error)
	// List is the answer of snapshots.
	List() (*result.Snapshots, error)
	// Run is the different snapshots of one snapshot's run of the program, the oldest first.
	Run(snapshot string) ([]string, error)
	// Verdict is that of the session's timeline. It is nil for a hunt, and for another program than a snapshot's.
	Verdict(snapshot string) (*result.WatchVerdict, report.Watched, error)
	// Warnings is those that the user was given so far.
	Warnings() []string
}

func (s *Session) names() (names []string) {
	for _, snapshot := range s.Snapshots {
		names = append(names, snapshot.Name)
	}
	return names
}

func (s *Session) find(name string) (*Snapshot, error) {
	names := s.names()
	if len(names) == 0 {
		return nil, errors.New("no snapshot is loaded")
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, fmt.Errorf("no snapshot is named %q; there are: %s", name, strings.Join(names, ", "))
	}
	return s.Snapshots[i], nil
}

func (s *Snapshot) graph() *hs.Graph { return s.Reader.Graph }

// request is the work on one report, or on one question of a page.
type request struct {
	ctx     context.Context
	session *Session
	// current is the snapshot that it is about. That of a page need not be the shell's.
	current *Snapshot
}

func (r *request) graph() *hs.Graph { return r.current.graph() }
