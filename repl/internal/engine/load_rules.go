package engine

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

var rulesOption = pathOption(optionSpec{long: "rules", placeholder: "FILE", help: "More rules for this snapshot; may be repeated"})

// defaultRules is read from the working folder if it is there.
const defaultRules = "heapsh.yaml"

// ruleFiles is the user's files of rules as they were read for one load.
type ruleFiles struct {
	set   *rules.Set
	files []ruleFile
}

type ruleFile struct {
	// path is absolute, and info tells whether the file has changed since.
	path string
	info fs.FileInfo
}

// readRules gives the rules for a load. Unless they are pinned, it reads them anew, so that a
// change needs no new session.
func (c *call) readRules() (*ruleFiles, error) {
	var paths []string
	for _, path := range rulesOption.all(c) {
		paths = append(paths, c.findFile(path))
	}
	if c.engine.settings.PinsRules {
		return c.usePinnedRules(paths)
	}
	return c.engine.readRuleFiles(paths)
}

// whyRulesArePinned ends a message about rules that are not read.
const whyRulesArePinned = "rules can test the text that is left out, so this server reads them only when it starts"

// usePinnedRules lets a command name only files that are among those rules, as a saved script does.
func (c *call) usePinnedRules(named []string) (*ruleFiles, error) {
	pinned := c.engine.pinnedRules
	if c.engine.pinFault != nil {
		return nil, c.engine.pinFault
	}
	for _, path := range named {
		if !pinned.has(path) {
			return nil, fmt.Errorf("cannot use %s: %s; ask the user to start it with --rules", path, whyRulesArePinned)
		}
	}
	unread := pinned.changed()
	if _, err := os.Lstat(defaultRules); err == nil && !pinned.has(defaultRules) {
		unread = append(unread, defaultRules)
	}
	for _, path := range unread {
		c.warn(path + " has changed, but " + whyRulesArePinned + "; ask the user to restart it")
	}
	return pinned, nil
}

// readRuleFiles reads some files, then the command line's, then the default one.
func (e *Engine) readRuleFiles(paths []string) (*ruleFiles, error) {
	for _, path := range e.settings.Rules {
		paths = append(paths, expandHome(path))
	}
	// A link that leads nowhere is meant to be read, and so is an error.
	if _, err := os.Lstat(defaultRules); err == nil {
		paths = append(paths, defaultRules)
	}
	read := &ruleFiles{}
	var distinct []string
	for _, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		info, _ := os.Stat(path) // Load says what is wrong with it.
		if !read.has(absolute) {
			distinct = append(distinct, path)
			read.files = append(read.files, ruleFile{absolute, info})
		}
	}
	var err error
	read.set, err = rules.Load(distinct...)
	return read, err
}

// has reports whether a path leads to one of the files.
func (r *ruleFiles) has(path string) bool {
	info, _ := os.Stat(path)
	absolute, _ := filepath.Abs(path)
	return slices.ContainsFunc(r.files, func(f ruleFile) bool { return f.path == absolute || os.SameFile(f.info, info) })
}

// changed lists the files that have changed or gone since they were read.
func (r *ruleFiles) changed() (paths []string) {
	for _, file := range r.files {
		if hasChanged(file.path, file.info) {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// optionsIn spells the options by which a load in a script reads the same files. Each ends in a blank.
func (r *ruleFiles) optionsIn(script string) (options string) {
	for _, file := range r.files {
		options += "--rules " + relativeTo(script, file.path) + " "
	}
	return options
}

// prepareLoad reads the files that say how to read a snapshot: its rules and its map of names.
func (c *call) prepareLoad(to *origin) (err error) {
	if to.rules, err = c.readRules(); err != nil {
		return err
	}
	return c.readNames(to)
}
