package main

import (
	"errors"
	"go/build"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/heapsh/heapsh/"

// Data flows one way, from bytes to sentences and on to a front end, and so must the imports.
// A name stands for that package and all below it.
var forbiddenImports = []struct{ why, from, to string }{
	{"the analyses know no file, query or command", "heapsnapshot", "loader query repl"},
	{"loading knows no query or command", "loader", "query repl"},
	{"a query works on graphs that are loaded", "query", "loader repl"},
	{
		"a decoder knows no rule, finding or advice",
		"heapsnapshot/dart heapsnapshot/v8",
		"heapsnapshot/rules heapsnapshot/paths heapsnapshot/internal/leaktrace heapsnapshot/internal/wording heapsnapshot/findings",
	},
	{
		"an analysis knows no decoder",
		"query heapsnapshot/rules heapsnapshot/findings heapsnapshot/compare heapsnapshot/views",
		"heapsnapshot/dart heapsnapshot/v8",
	},
	{
		"traces, growth and signatures do not depend on their wording",
		"heapsnapshot/internal/leaktrace heapsnapshot/internal/growth heapsnapshot/internal/legacy",
		"heapsnapshot/internal/wording heapsnapshot/findings",
	},
	{
		"results and pages know no session",
		"repl/internal/result repl/internal/render repl/internal/report repl/internal/export repl/internal/explorer",
		"repl/internal/engine",
	},
	{
		"the engine knows no front end",
		"repl/internal/engine",
		"repl/internal/console repl/internal/shell repl/internal/web repl/internal/mcp github.com/chzyer/readline golang.org/x/term",
	},
}

func TestImportsGoOneWay(t *testing.T) {
	imports := importsOfModule(t)
	for _, rule := range forbiddenImports {
		for _, name := range strings.Fields(rule.from + " " + rule.to) {
			isImported := func(list []string) bool { return slices.Contains(list, name) }
			require.True(t, slices.ContainsFunc(slices.Collect(maps.Values(imports)), isImported), "nothing imports %s; was it renamed?", name)
		}
		for start := range imports {
			if isAmong(start, rule.from) {
				assert.Empty(t, chainTo(imports, start, rule.to, map[string]bool{}), rule.why)
			}
		}
	}
}

// importsOfModule has what each package imports outside its tests. The module's own go without its name.
func importsOfModule(t *testing.T) map[string][]string {
	const root = "../.."
	imports := map[string][]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() || folder == "." {
			return err
		}
		if entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		found, err := build.ImportDir(filepath.Join(root, folder), 0)
		if _, isEmpty := errors.AsType[*build.NoGoError](err); isEmpty {
			return nil
		}
		for _, path := range found.Imports {
			imports[folder] = append(imports[folder], strings.TrimPrefix(path, module))
		}
		return err
	}))
	return imports
}

func isAmong(path, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return strings.HasPrefix(path+"/", name+"/") })
}

// chainTo is the imports that lead from a package to one of some others, or nil.
func chainTo(imports map[string][]string, from, to string, seen map[string]bool) []string {
	if isAmong(from, to) {
		return []string{from}
	}
	if seen[from] {
		return nil
	}
	seen[from] = true
	for _, next := range imports[from] {
		if rest := chainTo(imports, next, to, seen); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}
