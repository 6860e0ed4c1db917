package engine

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/sources"
)

// sourcesOf finds the source files of a snapshot's program. Each command reads them anew, so
// that it tells the lines of the files as they are now.
func (c *call) sourcesOf(s *snapshot) (hs.Sources, error) {
	finder, err := c.sourceFinder()
	if err != nil {
		return nil, err
	}
	if len(c.engine.settings.SourceFolders) > 0 && !slices.ContainsFunc(findings.OwnScripts(c.readerOf(s)), finder.InFolders) {
		c.hint("--sources has no file of this program's own code; give the folder of its package, the one with lib in it")
	}
	return finder, nil
}

func (c *call) sourceFinder() (*sources.Finder, error) {
	var folders []string
	for _, folder := range c.engine.settings.SourceFolders {
		folders = append(folders, expandHome(folder))
	}
	finder, err := sources.NewFinder(folders)
	if err != nil {
		return nil, fmt.Errorf("--sources: %w", err)
	}
	return finder, nil
}

// tellOfWebBuild says what would restore more of a Dart program in a browser. build may be nil.
func (c *call) tellOfWebBuild(build *hs.WebBuildInfo, hasNames bool) {
	switch {
	case build == nil:
	case len(build.ChangedFiles) > 0:
		c.warn(fmt.Sprintf("%s changed since this build, such as %s, so the fields of their classes have no names",
			words.Count(int64(len(build.ChangedFiles)), "source file"), build.ChangedFiles[0]))
	case build.LacksParts:
		c.warn("a deferred part of this Dart program has no map, so its classes lack their libraries, fields and lines; " +
			"keep the files *.part.js and *.part.js.map beside the main script and its map")
	case !build.HasMap && !hasNames:
		c.hint("this heap is of a Dart program; give its source map with --names to see its libraries, functions and lines")
	case !build.HasMap:
		c.hint("keep the compiled file beside its source map to see the functions, fields and lines of this Dart program")
	}
}

// misfitNotes says which files gave no line, although they were found.
func misfitNotes(paths []string) []string {
	const mostNamed = 3
	if len(paths) == 0 {
		return nil
	}
	named := strings.Join(paths[:min(len(paths), mostNamed)], ", ")
	if more := len(paths) - mostNamed; more > 0 {
		named += " and " + words.Count(int64(more), "other file")
	}
	return []string{"No line is taken from source that does not fit the snapshot, as after an edit: " + named + "."}
}
