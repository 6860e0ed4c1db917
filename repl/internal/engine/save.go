package engine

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
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func saveCommand() *command {
	return &command{
		name: "save", arguments: "FILE", args: []argument{argFile}, required: 1, options: []anyOption{forceOption}, effects: WritesFiles, notSaved: true,
		summary: "Writes what was done so far as a script",
		details: "Running it from any folder brings back the snapshots, their rules and the named sets. A snapshot from a live VM is saved beside it. " +
			"Commands that wrote files, and checks that failed, become comments.",
		example: "save --force hunt.heapsh", run: runSave,
	}
}

func runSave(c *call) (result.Result, error) {
	path := outputPath(c.words[0].Text)
	entries := c.engine.journalUpTo(c.session)
	copies, beside := nameCopies(path, entries)
	for _, file := range append([]string{path}, beside...) {
		if _, err := os.Lstat(file); err == nil && !forceOption.of(c) {
			return nil, fmt.Errorf("%s exists; save --force replaces it", file)
		}
	}
	lines := []string{"# Written by heapsh. To go on from here: heapsh, then: source " + words.Printable(query.QuoteIfNeeded(filepath.Base(path)))}
	for _, e := range entries {
		if e.load != nil && e.load.names != nil && hasChanged(e.load.names.path, e.load.names.info) {
			c.warn(e.load.names.path + " has changed or gone since it was read, so the script will not bring the same names back")
		}
		if e.load != nil {
			for _, changed := range e.load.rules.changed() {
				c.hint(changed + " has changed or gone since it was read, so the script will not bring the same rules back")
			}
		}
		switch {
		case e.load == nil:
			lines = append(lines, e.spell(path))
		case e.load.temporary:
			if err := copyFile(e.load.path, copies[e.load]); err != nil {
				return nil, err
			}
			if err := loader.CopyNotes(e.load.path, copies[e.load]); err != nil {
				return nil, err
			}
			lines = append(lines, e.load.spell(path, copies[e.load]))
		default:
			if hasChanged(e.load.path, e.load.info) {
				c.warn(e.load.path + " has changed or gone since it was loaded, so the script will not bring the same heap back")
			}
			lines = append(lines, e.load.spell(path, e.load.path))
		}
	}
	written := &result.Written{File: path, Summary: words.Count(int64(len(entries)), "line"), Beside: beside}
	return written, writeLines(path, lines)
}

// nameCopies chooses a file beside the script for each snapshot that has none of its own.
func nameCopies(script string, entries []entry) (copies map[*origin]string, inOrder []string) {
	copies = map[*origin]string{}
	for _, e := range entries {
		if e.load == nil || !e.load.temporary {
			continue
		}
		stem := strings.TrimSuffix(script, filepath.Ext(script)) + "-" + fileSafe(cmp.Or(e.load.name, stdinName))
		file := stem + ".heapsnapshot"
		for n := 2; slices.Contains(inOrder, file) || isLoadedBy(entries, file); n++ {
			file = fmt.Sprintf("%s-%d.heapsnapshot", stem, n)
		}
		copies[e.load] = file
		inOrder = append(inOrder, file)
	}
	return copies, inOrder
}

// isLoadedBy reports whether the script itself needs a file, as it does the copies of an earlier save.
func isLoadedBy(entries []entry, file string) bool {
	info, err := os.Stat(file)
	return err == nil && slices.ContainsFunc(entries, func(e entry) bool {
		return e.load != nil && e.load.info != nil && os.SameFile(e.load.info, info)
	})
}

func hasChanged(path string, then fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err != nil || then == nil || now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime())
}

// spell is the line of a script that loads the snapshots from a file.
func (o *origin) spell(script, file string) string {
	line := "load "
	if o.force {
		line += "--force "
	}
	if o.names != nil {
		line += "--names " + relativeTo(script, o.names.path) + " "
	}
	line += o.rules.optionsIn(script)
	line += relativeTo(script, file)
	if o.name != "" {
		line += " as " + query.QuoteIfNeeded(o.name)
	}
	return line
}

// copyFile makes a copy that only its owner can read, since a heap has secrets in it.
func copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return atomicfile.Write(to, atomicfile.Private, func(w io.Writer) error {
		_, err := io.Copy(w, file)
		return err
	})
}

// spell is the entry's line with its paths relative to a script.
func (e entry) spell(script string) string {
	line := e.line
	// Going from the right keeps the offsets of the other words true.
	files := slices.Clone(e.files)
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
		path = relative
		if strings.HasPrefix(path, "~") {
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
