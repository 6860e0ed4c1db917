// Package engine runs heapsh's commands. It has the user's state and the table of
// commands, and Engine.Do is its one entry. It writes to no stream and knows no
// terminal: a front end draws the responses and the events.
package engine

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/heapsh/heapsh/repl/internal/explorer"
)

// Settings holds for all requests. It mostly comes from the command line.
type Settings struct {
	// Variables has the values for ${NAME}.
	Variables map[string]string
	// KeepGoing lets a script run on after an error.
	KeepGoing bool
	// Strict makes an error of a warning, and of a check that could not run.
	Strict bool
	// Force loads a snapshot even if it seems too large for the memory.
	Force bool
	// Packages names the program's own packages. If there are none, the runtime guesses.
	Packages []string
	// Names is the path of the map that restores a release build's names, for any load that names no other.
	Names string
	// Rules has the paths of more rules, for every load.
	Rules []string
	// PinsRules has every load use the rules as they were when the engine started. Rules see a heap
	// whole, so whoever can change them can test what Redact hides.
	PinsRules bool
	// SourceFolders has folders in which to look for the program's source, before the usual places.
	SourceFolders []string
	// Redact keeps the contents of strings, the keys of maps, and numbers out of all answers.
	Redact bool
	// WithText lets reports and exports have them, unless Redact is set.
	WithText bool
	// HidesFiles keeps errors from quoting a file that is not what a command took it for.
	HidesFiles bool
	// Stdin is what the source "-" reads. It is nil if a front end needs it for itself.
	Stdin io.Reader
	// Serve starts the server of the command serve, on a port or, for 0, on a free one.
	Serve func(x *explorer.Explorer, port int) (Server, error)
}

// Engine is the loaded snapshots and named sets of one user. It is safe for
// concurrent use.
//
// A session is never changed once it is published. A request that only reads takes
// the latest one and needs no lock, whatever is loaded or dropped meanwhile. One
// that changes the session waits for its turn, works on a copy, and publishes that
// if it succeeds. So a command that fails changes nothing.
type Engine struct {
	settings Settings
	// turn is a lock that a waiting request can give up on.
	turn       chan struct{}
	stdinTaken atomic.Bool
	programs   programs
	// pinnedRules and pinFault are what reading the rules gave, if Settings.PinsRules.
	pinnedRules *ruleFiles
	pinFault    error

	mu      sync.Mutex
	latest  *session
	journal journal
	// scratch is a folder for snapshots that have no file of their own, once there is one.
	scratch string
	// lastNames is the map that was read last. The next load is likely to want it too.
	lastNames atomic.Pointer[namesFile]

	servingMu sync.Mutex
	// serving is nil unless serve has run.
	serving *serving
}

// New starts an engine without a snapshot. Close it when done.
func New(settings Settings) *Engine {
	e := &Engine{settings: settings, turn: make(chan struct{}, 1), latest: &session{}, journal: journal{nil}}
	if settings.PinsRules {
		e.pinnedRules, e.pinFault = e.readRuleFiles(nil)
	}
	return e
}

// Close frees what the engine holds outside memory.
func (e *Engine) Close() {
	e.servingMu.Lock()
	e.stopServing()
	e.servingMu.Unlock()
	e.programs.close()
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, loaded := range e.latest.snapshots {
		loaded.indexing.stop()
	}
	if e.scratch != "" {
		_ = os.RemoveAll(e.scratch)
	}
}

// Snapshots lists the names of the loaded snapshots. current is "" if there is none.
func (e *Engine) Snapshots() (names []string, current string) {
	s := e.session()
	if s.current != nil {
		current = s.current.name
	}
	return s.snapshotNames(), current
}

func (e *Engine) session() *session {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.latest
}

// Do carries out a request.
func (e *Engine) Do(ctx context.Context, request Request) *Response {
	request.Events.fillIn()
	c := &call{engine: e, ctx: ctx, request: request, command: table.eval}
	return c.respond(request.Input.run(c))
}

// perform runs a command. parse finds it and reads its arguments, which depends on
// the session because a set can hide a word.
func (c *call) perform(parse func() error) error {
	defer c.request.Events.Busy()()
	if err := c.prepare(c.engine.session(), parse); err != nil {
		return err
	}
	changes := c.effects()&ChangesSession != 0
	if changes {
		select {
		case c.engine.turn <- struct{}{}:
			defer func() { <-c.engine.turn }()
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
		// Another request may have changed the session while this one waited.
		if err := c.prepare(c.engine.session().clone(), parse); err != nil {
			return err
		}
	}
	sessionsCurrent := c.session.current
	answer, err := c.execute()
	if err != nil {
		return err
	}
	c.engine.commit(c.session, changes, c.journalEntries(answer, sessionsCurrent))
	c.response.Result = answer
	return nil
}

// commit notes a command in the journal, and publishes its session if that has changed.
func (e *Engine) commit(s *session, changed bool, entries []entry) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if changed {
		s.version = len(e.journal)
		e.journal = append(e.journal, nil)
		e.latest = s
	}
	e.journal[s.version] = append(e.journal[s.version], entries...)
}

// scratchFile makes an empty file that goes when the engine is closed.
func (e *Engine) scratchFile() (string, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.scratch == "" {
		folder, err := os.MkdirTemp("", "heapsh-")
		if err != nil {
			return "", fmt.Errorf("%w; set TMPDIR to a folder with room for the snapshot", err)
		}
		e.scratch = folder
	}
	file, err := os.CreateTemp(e.scratch, "*.heapsnapshot")
	if err != nil {
		return "", err
	}
	return file.Name(), file.Close()
}
