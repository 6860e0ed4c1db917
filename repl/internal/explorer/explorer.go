package explorer

import (
	"context"
	"errors"
	"slices"
	"sync"
	"weak"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// Explorer gives the parts of a report one at a time, and without its limits. It follows
// a shell's session and never changes it. It runs no line of the language: all that a
// caller can spell is an expression. It is safe for concurrent use.
type Explorer struct {
	shell  Shell
	redact bool

	mu sync.Mutex
	// tables has those that were used last at the end.
	tables []*openTable
	// contents is that of the session and the snapshot in contentsOf.
	contents   *report.Contents
	contentsOf Viewpoint
	// loads counts how often the snapshots were seen to differ from graphs.
	loads  int
	graphs []weak.Pointer[hs.Graph]
}

// Viewpoint is a snapshot of the session that a page knows.
type Viewpoint struct {
	Snapshot string
	// Version is that of the report.Session.
	Version int
}

// ErrSessionChanged says that names and keys may no longer mean what the caller thinks.
var ErrSessionChanged = errors.New("the snapshots or the sets have changed")

// New starts an Explorer. redact says whether the sessions of the shell do. Close it when done.
func New(shell Shell, redact bool) *Explorer { return &Explorer{shell: shell, redact: redact} }

// Redacts reports whether the answers leave out the text and the numbers of a heap.
func (x *Explorer) Redacts() bool { return x.redact }

// begin starts a request, unless the session is no longer the one that the page knows.
func (x *Explorer) begin(ctx context.Context, at Viewpoint) (*request, error) {
	s := x.shell.Session(ctx)
	if at.Version != s.Version {
		return nil, ErrSessionChanged
	}
	current, err := s.find(at.Snapshot)
	return &request{ctx: ctx, session: s, current: current}, err
}

// Session describes a snapshot or, if none has that name, the current one.
func (x *Explorer) Session(ctx context.Context, snapshot string) (*report.Session, error) {
	s := x.shell.Session(ctx)
	r := &request{ctx: ctx, session: s, current: s.Current}
	described := &report.Session{Version: s.Version, Snapshots: s.names(), Loads: x.countLoads(s)}
	if named, err := r.session.find(snapshot); err == nil {
		r.current = named
	}
	if r.current == nil {
		return described, nil
	}
	described.SetShell(r.session.Current.Name, described.Snapshots)
	r.current.IndexAhead()
	g := r.graph()
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	total := g.Total(live)
	described.Snapshot = r.current.Name
	described.Summary = g.Info().Runtime + " heap · " + words.Bytes(total.Bytes) + " live in " + words.Count(total.Count, "object")
	described.Sets = r.current.Sets
	described.Packages = foreignPackages(g)
	described.Pairs = r.allPairs()
	return described, nil
}

// Version is that of the Session. It is cheap enough for a page to ask all the time.
func (x *Explorer) Version() int { return x.shell.Version() }

// countLoads lets a page keep its rows when only a set or the shell's current snapshot has changed.
func (x *Explorer) countLoads(s *Session) int {
	var graphs []weak.Pointer[hs.Graph]
	for _, loaded := range s.Snapshots {
		graphs = append(graphs, weak.Make(loaded.graph()))
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !slices.Equal(graphs, x.graphs) {
		x.graphs = graphs
		x.loads++
	}
	return x.loads
}

// allPairs pairs the current snapshot with each earlier one, the nearest first, and then with each later one.
func (r *request) allPairs() (pairs []report.Pair) {
	pair := func(from, to *Snapshot) {
		// If the files do not tell, the comparison will.
		same, known := match.SameRun(from.graph(), to.graph())
		pairs = append(pairs, report.Pair{From: from.Name, To: to.Name, SameRun: same || !known})
	}
	series := r.comparableSnapshots()
	current := slices.Index(series, r.current)
	for _, earlier := range slices.Backward(series[:current]) {
		pair(earlier, r.current)
	}
	for _, later := range series[current+1:] {
		pair(r.current, later)
	}
	return pairs
}

// Contents is the findings, the snapshots and the timeline.
func (x *Explorer) Contents(ctx context.Context, at Viewpoint) (*report.Contents, error) {
	r, err := x.begin(ctx, at)
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	known, knownOf := x.contents, x.contentsOf
	x.mu.Unlock()
	if known != nil && knownOf == at {
		return known, nil
	}
	contents, err := r.gatherContents()
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.contents = contents
	x.contentsOf = at
	return contents, nil
}

// lookUp finds an object of the current snapshot by its id.
func (r *request) lookUp(id uint32) (hs.ObjectID, error) {
	o := r.graph().Lookup(id)
	if o == hs.None {
		return hs.None, errors.New(r.current.Name + " has no object with that id")
	}
	return o, nil
}
