// Package author tells whose code a class or a function is: the program's own, a
// dependency's, the framework's or the SDK's. That decides who can mend a leak.
package author

import (
	"context"
	"slices"
	"strings"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Author is who wrote some code. A greater one is closer to the user.
type Author uint8

// The authors.
const (
	// SDK includes the runtime.
	SDK Author = iota
	Framework
	Dependency
	Own
)

// Table has the authors of one heap. It is safe for concurrent use.
type Table struct {
	g       *hs.Graph
	program hs.Program
	rules   *rules.Heap
	// named is the packages that the user has declared their own, if any.
	named   []string
	byClass []Author
}

// tablesIndex maps a list of packages to its *Table.
var tablesIndex = hs.NewIndex(func(context.Context, *hs.Graph) (*sync.Map, error) { return &sync.Map{}, nil })

// Of returns the authors of a heap. packages names the program's own, with commas
// between them. If it is empty, the runtime guesses.
func Of(g *hs.Graph, packages string) *Table {
	tables := tablesIndex.Must(g)
	if known, ok := tables.Load(packages); ok {
		return known.(*Table)
	}
	t := &Table{g: g, program: g.Runtime().Program(), rules: rules.Of(g), byClass: make([]Author, len(g.Classes()))}
	for name := range strings.SplitSeq(packages, ",") {
		name = rules.PackageName(strings.TrimSpace(name))
		if name != "" {
			t.named = append(t.named, name)
		}
	}
	for id, class := range g.Classes() {
		if class.Origin == hs.OriginApp {
			t.byClass[id] = t.OfLibrary(class.Library)
		}
	}
	tables.Store(packages, t)
	return t
}

// OfLibrary is the author of a library.
func (t *Table) OfLibrary(library string) Author {
	guess, name := t.guess(library)
	switch {
	case len(t.named) == 0 || name == "":
		return guess
	case slices.Contains(t.named, name):
		return Own
	}
	return min(guess, Dependency)
}

// guess also names the library's package, which is "" for a loose file.
func (t *Table) guess(uri string) (_ Author, packageName string) {
	switch library := t.program.Library(uri); {
	case library.IsSDK:
		return SDK, ""
	case t.rules.IsFramework(library.Package):
		return Framework, library.Package
	case library.IsDependency:
		return Dependency, library.Package
	default:
		return Own, library.Package
	}
}

// OfClass is the author of a class.
func (t *Table) OfClass(class hs.ClassID) Author { return t.byClass[class] }

// OfObject is the author of o's class.
func (t *Table) OfObject(o hs.ObjectID) Author { return t.byClass[t.g.ClassID(o)] }

// Absent lists the packages that the user named and that have no class in the heap.
func (t *Table) Absent() []string {
	absent := slices.Clone(t.named)
	for _, class := range t.g.Classes() {
		if len(absent) > 0 && class.Origin == hs.OriginApp {
			_, name := t.guess(class.Library)
			absent = slices.DeleteFunc(absent, func(named string) bool { return named == name })
		}
	}
	return absent
}
