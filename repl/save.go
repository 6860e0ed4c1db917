package repl

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// entry is one line of the script that save writes: a command, or a load.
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
	// info tells whether the file has changed since.
	info fs.FileInfo
	// temporary says that the file goes with the session, so that save has to copy it.
	temporary bool
}

// record notes a command that ran without an error.
func (c *call) record(answer result.Result) {
	line := c.line
	if c.command.replay == replayComment {
		line = vmservice.Hide(line)
	}
	verdict, isCheck := answer.(result.Verdict)
	switch {
	case c.command.replay == replayNever:
		return
	case c.expr != nil && c.expr.Assigns():
		if c.command.replay == replayComment || isCheck && verdict.Failed() {
			// Its sets have to come back, but not its files or its failure.
			c.journal = append(c.journal, entry{line: "# " + line}, entry{line: "stats -n 0 " + strings.TrimSpace(c.rest)})
			return
		}
	case c.command.replay == replayComment || isCheck && verdict.Failed():
		c.journal = append(c.journal, entry{line: "# " + line})
		return
	}
	c.journal = append(c.journal, entry{line: line, files: c.files})
}

var forceOption = option{long: "force", short: "f", help: "Replace a file that exists"}

func saveCommand() command {
	return command{
		name: "save", arguments: "FILE", args: []argument{argFile}, least: 1, options: []option{forceOption}, replay: replayNever,
		summary: "Writes what was done so far as a script",
		details: "Running it from any folder brings back the snapshots and named sets. A snapshot from a live VM is saved beside it. " +
			"Commands that wrote files, and checks that failed, become comments.",
		example: "save --force hunt.heapsh", run: runSave,
	}
}

func runSave(c *call) (result.Result, error) {
	path := c.output(c.words[0])
	written := &result.Written{File: path, Summary: words.Count(int64(len(c.journal)), "line")}
	copies := map[*origin]string{}
	for _, e := range c.journal {
		if e.load != nil && e.load.temporary {
			name := strings.TrimSuffix(path, filepath.Ext(path)) + "-" + fileSafe(e.load.name)
			copies[e.load] = name + ".heapsnapshot"
			for n := 2; slices.Contains(written.Beside, copies[e.load]); n++ {
				copies[e.load] = fmt.Sprintf("%s-%d.heapsnapshot", name, n)
			}
			written.Beside = append(written.Beside, copies[e.load])
		}
	}
	for _, file := range append([]string{path}, written.Beside...) {
		if _, err := os.Lstat(file); err == nil && !c.has("force") {
			return nil, fmt.Errorf("%s exists; save --force replaces it", file)
		}
	}
	script := "# Written by heapsh. To go on from here: heapsh, then: source " + words.Printable(query.QuoteIfNeeded(filepath.Base(path))) + "\n"
	for _, e := range c.journal {
		if e.load == nil {
			script += e.spell(path) + "\n"
			continue
		}
		source := cmp.Or(copies[e.load], e.load.path)
		if err := c.secure(e.load, source); err != nil {
			return nil, err
		}
		if script += "load " + relativeTo(path, source); e.load.name != "" {
			script += " as " + query.QuoteIfNeeded(e.load.name)
		}
		script += "\n"
	}
	return written, atomicfile.Write(path, 0o644, func(w io.Writer) error {
		_, err := io.WriteString(w, script)
		return err
	})
}

// secure copies a temporary snapshot to path, or warns if a lasting one has changed.
func (c *call) secure(from *origin, path string) error {
	if !from.temporary {
		if now, err := os.Stat(path); err != nil || from.info == nil || now.Size() != from.info.Size() || !now.ModTime().Equal(from.info.ModTime()) {
			c.out.warn(path + " has changed or gone since it was loaded, so the script will not bring the same heap back")
		}
		return nil
	}
	file, err := os.Open(from.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// spell is the entry's line with its paths relative to a script.
func (e entry) spell(script string) string {
	line, files := e.line, slices.Clone(e.files)
	slices.SortFunc(files, func(a, b fileWord) int { return b.Offset - a.Offset })
	for _, file := range files {
		line = line[:file.Offset] + relativeTo(script, file.absolute) + line[file.End:]
	}
	return strings.TrimSpace(line)
}

// relativeTo spells a path as a word of a script, which works on any system.
func relativeTo(script, path string) string {
	physical := func(path string) string {
		absolute, _ := filepath.Abs(path)
		if folder, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
			return filepath.Join(folder, filepath.Base(absolute))
		}
		return absolute
	}
	path = physical(path)
	if relative, err := filepath.Rel(filepath.Dir(physical(script)), path); err == nil {
		if path = relative; strings.HasPrefix(path, "~") {
			path = "./" + path
		}
	}
	return query.QuoteIfNeeded(filepath.ToSlash(path))
}

// fileSafe makes a name from a heap or a program fit to be part of a file's name.
func fileSafe(name string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name)
}
