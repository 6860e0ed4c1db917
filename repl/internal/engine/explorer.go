package engine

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
// the engine's session and never changes it. It runs no line of the language: all that a
// caller can spell is an expression. It is safe for concurrent use.
type Explorer struct {
	engine *Engine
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

// Redacts reports whether the answers leave out the text and the numbers of a heap.
func (x *Explorer) Redacts() bool { return x.redact }

// begin prepares a call that may only read.
func (x *Explorer) begin(ctx context.Context, at Viewpoint) (*call, error) {
	s := x.engine.session()
	if at.Version != s.version {
		return nil, ErrSessionChanged
	}
	c := x.newCall(ctx, s)
	var err error
	c.current, err = c.session.find(at.Snapshot)
	return c, err
}

func (x *Explorer) newCall(ctx context.Context, s *session) *call {
	c := &call{ctx: ctx, engine: x.engine, session: s, current: s.current, command: table.lookup("serve")}
	c.options = map[string]optionValue{redactOption.long: {value: x.redact}}
	c.request.Events.fillIn()
	if c.redacts() {
		c.useRedactedSession() // The call only reads, so there is nothing to restore.
	}
	return c
}

// Session describes a snapshot or, if none has that name, the current one.
func (x *Explorer) Session(ctx context.Context, snapshot string) (*report.Session, error) {
	c := x.newCall(ctx, x.engine.session())
	described := &report.Session{Version: c.session.version, Snapshots: c.session.snapshotNames(), Loads: x.countLoads(c.session)}
	if named, err := c.session.find(snapshot); err == nil {
		c.current = named
	}
	if c.current == nil {
		return described, nil
	}
	described.SetShell(c.session.current.name, described.Snapshots)
	c.current.indexAhead()
	g := c.graph()
	live, err := reach.Live(ctx, g)
	if err != nil {
		return nil, err
	}
	total := g.Total(live)
	described.Snapshot = c.current.name
	described.Summary = g.Info().Runtime + " heap · " + words.Bytes(total.Bytes) + " live in " + words.Count(total.Count, "object")
	described.Sets = c.current.setNames()
	described.Packages = foreignPackages(g)
	described.Pairs = c.allPairs()
	return described, nil
}

// Version is that of the Session. It is cheap enough for a page to ask all the time.
func (x *Explorer) Version() int { return x.engine.session().version }

// countLoads lets a page keep its rows when only a set or the shell's current snapshot has changed.
func (x *Explorer) countLoads(s *session) int {
	var graphs []weak.Pointer[hs.Graph]
	for _, loaded := range s.snapshots {
		graphs = append(graphs, weak.Make(loaded.graph))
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
func (c *call) allPairs() (pairs []report.Pair) {
	pair := func(from, to *snapshot) {
		// If the files do not tell, the comparison will.
		same, known := match.SameRun(from.graph, to.graph)
		pairs = append(pairs, report.Pair{From: from.name, To: to.name, SameRun: same || !known})
	}
	series := c.comparableSnapshots()
	current := slices.Index(series, c.current)
	for _, earlier := range slices.Backward(series[:current]) {
		pair(earlier, c.current)
	}
	for _, later := range series[current+1:] {
		pair(c.current, later)
	}
	return pairs
}

// Contents is the findings, the snapshots and the timeline.
func (x *Explorer) Contents(ctx context.Context, at Viewpoint) (*report.Contents, error) {
	c, err := x.begin(ctx, at)
	if err != nil {
		return nil, err
	}
	x.mu.Lock()
	known, knownOf := x.contents, x.contentsOf
	x.mu.Unlock()
	if known != nil && knownOf == at {
		return known, nil
	}
	contents, err := c.gatherContents()
	if err != nil {
		return nil, err
	}
	contents.ShellsCurrent = c.session.current.name
	x.mu.Lock()
	defer x.mu.Unlock()
	x.contents = contents
	x.contentsOf = at
	return contents, nil
}

// lookUp finds an object of the current snapshot by its id.
func (c *call) lookUp(id uint32) (hs.ObjectID, error) {
	o := c.graph().Lookup(id)
	if o == hs.None {
		return hs.None, errors.New(c.current.name + " has no object with that id")
	}
	return o, nil
}
