package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// session is the user's state at one moment. Only a command that declares
// ChangesSession may change it, because only such a command gets a copy of its own.
type session struct {
	snapshots []*snapshot
	current   *snapshot
	// timeline is the last one that was recorded or shown.
	timeline *result.Timeline
	// version counts the changes that led to this session.
	version int
}

// snapshot is a loaded heap with what the user has made of it.
type snapshot struct {
	name  string
	graph *hs.Graph
	// file is the one that it came from, if any.
	file fs.FileInfo
	// warnings is those that came with loading it.
	warnings []string
	// rules is what it was loaded with.
	rules *ruleFiles
	sets  map[string]hs.Set
	// misses has, by name, the ways in which a set may lack objects.
	misses map[string][]query.Miss
	// unnamed is the number of the next bare expression.
	unnamed  int
	indexing *indexing
}

// clone shares the graphs and the contents of the sets, which never change.
func (s *session) clone() *session {
	clone := &session{timeline: s.timeline, version: s.version}
	for _, original := range s.snapshots {
		copied := *original
		copied.sets = maps.Clone(original.sets)
		copied.misses = maps.Clone(original.misses)
		clone.snapshots = append(clone.snapshots, &copied)
		if original == s.current {
			clone.current = &copied
		}
	}
	return clone
}

var errNoSnapshot = errors.New("no snapshot is loaded; load one first, as in: load app.heapsnapshot")

func (s *session) snapshotNames() []string { return namesOf(s.snapshots) }

func (s *session) find(name string) (*snapshot, error) {
	names := s.snapshotNames()
	if i := slices.Index(names, name); i >= 0 {
		return s.snapshots[i], nil
	}
	if len(names) == 0 {
		return nil, errNoSnapshot
	}
	return nil, fmt.Errorf("no snapshot is named %q; there are: %s", name, strings.Join(names, ", "))
}

// freeName is name or, if that is taken, name with a suffix.
func (s *session) freeName(name string) string {
	unique := name
	for n := 2; slices.Contains(s.snapshotNames(), unique); n++ {
		unique = name + "-" + strconv.Itoa(n)
	}
	return unique
}

// add appends a graph under a free name.
func (s *session) add(name string, graph *hs.Graph) *snapshot {
	added := &snapshot{name: s.freeName(name), graph: graph, sets: map[string]hs.Set{}, misses: map[string][]query.Miss{}, indexing: newIndexing()}
	s.snapshots = append(s.snapshots, added)
	return added
}

// env is where expressions about a snapshot are evaluated. Without one it serves only completion.
func (s *session) env(about *snapshot) *query.Env {
	env := &query.Env{Snapshot: func(name string) (*hs.Graph, error) {
		found, err := s.find(name)
		if err != nil {
			return nil, err
		}
		return found.graph, nil
	}}
	if about != nil {
		env.Graph = about.graph
		env.Sets = about.sets
		env.Misses = about.misses
	}
	return env
}

func (s *snapshot) identify() result.Snapshot {
	return result.Snapshot{Name: s.name, Runtime: s.graph.Info().Runtime}
}

func (s *snapshot) setNames() []string {
	names := slices.AppendSeq([]string{}, maps.Keys(s.sets))
	slices.SortFunc(names, func(a, b string) int {
		if a[0] == '$' && b[0] == '$' && len(a) != len(b) {
			return len(a) - len(b) // $2 comes before $10.
		}
		return strings.Compare(a, b)
	})
	return names
}
