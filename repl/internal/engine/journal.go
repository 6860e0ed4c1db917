package engine

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// journal is what save writes. For each version of the session it has the command
// that made it, and then those that read it. A slow command thus comes before the
// unload that overtook it, where it still works when the script is run.
type journal [][]entry

// entry is one line of the journal: a command, or a load.
type entry struct {
	line  string
	files []fileWord
	load  *origin
}

// origin is where snapshots came from.
type origin struct {
	path string
	// name is that of the snapshot, unless the file held several.
	name string
	// nameIsPrefix says that name is for all files that a wildcard matched.
	nameIsPrefix bool
	// force says that the user asked to load it however large it is.
	force bool
	// info tells whether the file has changed since.
	info fs.FileInfo
	// temporary says that the file goes with the engine, so that save has to copy it.
	temporary bool
	// rules is nil until prepareLoad has read them.
	rules *ruleFiles
	// names is nil unless a map was given.
	names *namesFile
	// wantsNoNames says that the program which a map describes is not in it yet.
	wantsNoNames bool
}

// journalUpTo lists the entries that lead to a session, and those that read it.
func (e *Engine) journalUpTo(s *session) []entry {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Concat(e.journal[:s.version+1]...)
}

func useEntry(s *snapshot) entry { return entry{line: "use " + query.QuoteIfNeeded(s.name)} }

// journalEntries is the lines that repeat a command which succeeded.
func (c *call) journalEntries(answer result.Result, sessionsCurrent *snapshot) []entry {
	if c.request.Forbid&ChangesSession != 0 {
		return nil
	}
	if c.command.notSaved {
		return c.entries
	}
	own := c.ownEntries(answer)
	if c.current != sessionsCurrent && c.command.isAboutSnapshot() {
		own = slices.Concat([]entry{useEntry(c.current)}, own, []entry{useEntry(sessionsCurrent)})
	}
	return append(c.entries, own...)
}

// ownEntries makes a comment of a command that must not happen again: one that
// wrote files or reached a program, and a check that failed.
func (c *call) ownEntries(answer result.Result) []entry {
	if c.command.effects&(WritesFiles|ReachesProgram) == 0 && !checkFailed(answer) {
		return []entry{{line: c.line, files: c.files}}
	}
	entries := []entry{{line: "# " + vmservice.Hide(c.line)}}
	if c.assigns() {
		// The sets that it named have to come back all the same.
		entries = append(entries, entry{line: "stats -n 0 " + strings.TrimSpace(c.rest)})
	}
	return entries
}
