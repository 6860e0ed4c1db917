// Package repl runs heapsh's commands: typed at a prompt, or read from scripts.
// One table drives dispatch, completion and help.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Format is how results are written.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	CSV  Format = "csv"
)

// The exit statuses.
const (
	StatusOK = 0
	// StatusFailed means that an assert failed, or a check with --fail.
	StatusFailed      = 1
	StatusError       = 2
	StatusInterrupted = 130
)

// Config sets up a Session.
type Config struct {
	// Stdout gets the results, and Stderr progress, warnings and errors.
	Stdout, Stderr io.Writer
	// Format is Text if it is empty.
	Format Format
	// Variables has the values for ${NAME}.
	Variables map[string]string
	// KeepGoing lets a script run on after an error.
	KeepGoing bool
}

// Session is the loaded snapshots and named sets of one user. It reports errors
// itself: its methods only say whether to go on. It is not safe for concurrent use.
type Session struct {
	config Config
	out    *output

	snapshots []*snapshot
	current   *snapshot
	// journal is what save writes.
	journal []entry
	// scripts is the files that are running, the innermost last.
	scripts []string
	// scratch is a folder for snapshots that have no file of their own, once there is one.
	scratch string
	// timeline is the last one that was recorded or shown.
	timeline *result.Timeline

	interactive bool
	// ended is set by quit, by an interrupt, and when the output is gone.
	ended  bool
	status int
}

// snapshot is a loaded heap with what the user has made of it.
type snapshot struct {
	name  string
	graph *hs.Graph
	sets  map[string]hs.Set
	// unnamed is the number of the next bare expression.
	unnamed int
	// stopWarming ends the building of indexes in the background, if there is any.
	stopWarming context.CancelFunc
	warmed      bool
}

// New starts a session without a snapshot. Close it when done.
func New(config Config) *Session {
	return &Session{config: config, out: newOutput(config)}
}

// Close frees what the session holds outside memory.
func (s *Session) Close() {
	for _, loaded := range s.snapshots {
		loaded.stopWarming()
	}
	if s.scratch != "" {
		_ = os.RemoveAll(s.scratch)
	}
}

// Status is the exit status that the commands so far call for.
func (s *Session) Status() int { return s.status }

func (s *Session) raise(status int) {
	if !s.interactive {
		s.status = max(s.status, status)
	}
}

var errNoSnapshot = errors.New("no snapshot is loaded; load one first, as in: load app.heapsnapshot")

func (s *Session) snapshotNames() (names []string) {
	for _, loaded := range s.snapshots {
		names = append(names, loaded.name)
	}
	return names
}

func (s *Session) snapshot(name string) (*snapshot, error) {
	names := s.snapshotNames()
	if i := slices.Index(names, name); i >= 0 {
		return s.snapshots[i], nil
	}
	if len(names) == 0 {
		return nil, errNoSnapshot
	}
	return nil, fmt.Errorf("no snapshot is named %q; there are: %s", name, joinNames(names))
}

// freeName is name or, if that is taken, name with a suffix.
func (s *Session) freeName(name string) string {
	unique := name
	for n := 2; slices.Contains(s.snapshotNames(), unique); n++ {
		unique = name + "-" + strconv.Itoa(n)
	}
	return unique
}

// add makes a graph the current snapshot, under a free name.
func (s *Session) add(name string, graph *hs.Graph) *snapshot {
	s.current = &snapshot{name: s.freeName(name), graph: graph, sets: map[string]hs.Set{}, stopWarming: func() {}}
	s.snapshots = append(s.snapshots, s.current)
	return s.current
}

// env is where expressions are evaluated. Without a snapshot it serves only completion.
func (s *Session) env() *query.Env {
	env := &query.Env{Warn: s.out.warn, Snapshot: func(name string) (*hs.Graph, error) {
		found, err := s.snapshot(name)
		if err != nil {
			return nil, err
		}
		return found.graph, nil
	}}
	if s.current != nil {
		env.Graph, env.Sets = s.current.graph, s.current.sets
	}
	return env
}
