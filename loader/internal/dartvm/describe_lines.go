package dartvm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// librariesAtOnce hides the time that an answer takes to come from a device.
const librariesAtOnce = 4

// libraryKey is a library in one isolate group.
type libraryKey struct{ group, id string }

// libraryLines is the declarations of one library.
type libraryLines struct {
	uri     string
	scripts []scriptLines
	// dependencies is the libraries that it imports or exports.
	dependencies []declarationRef
}

type scriptLines struct {
	scriptRef
	declarations []dart.NotedDeclaration
}

func (l *libraryLines) add(declaration dart.NotedDeclaration, at sourceLocation) {
	if at.Line <= 0 {
		return
	}
	i := slices.IndexFunc(l.scripts, func(s scriptLines) bool { return s.ID == at.Script.ID })
	if i < 0 {
		i = len(l.scripts)
		l.scripts = append(l.scripts, scriptLines{scriptRef: at.Script})
	}
	declaration.Line = at.Line
	l.scripts[i].declarations = append(l.scripts[i].declarations, declaration)
}

// addMembers adds the functions and fields of a class or, for "", of the top level.
func (l *libraryLines) addMembers(class string, functions, fields []declarationRef) {
	for _, function := range functions {
		if !function.Implicit {
			l.add(dart.NotedDeclaration{Name: function.call()}, function.Location)
		}
	}
	for _, field := range fields {
		l.add(dart.NotedDeclaration{Name: strings.TrimPrefix(class+"."+field.Name, ".")}, field.Location)
	}
}

// noteScripts has the lines of the program's own libraries, as far as there is time to
// ask. The next snapshot goes on from there.
func (d *Describer) noteScripts(ctx context.Context, isolate vmservice.Isolate) []dart.NotedScript {
	// getIsolate would list the libraries, but it also pins the locals of the innermost call.
	var answer struct {
		Scripts []scriptRef `json:"scripts"`
	}
	if d.client.Call(ctx, "getScripts", objectParams{Isolate: isolate.ID}, &answer) == nil {
		d.forgetReloaded(isolate, answer.Scripts)
		d.resolveFiles(ctx, isolate, answer.Scripts)
		asked := map[string]bool{}
		for ids := d.nextLibraries(isolate, answer.Scripts, asked); len(ids) > 0; ids = d.nextLibraries(isolate, nil, asked) {
			d.learnLibraries(ctx, isolate, ids)
		}
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	var noted []dart.NotedScript
	for key, library := range d.libraries {
		if key.group != isolate.Group {
			continue
		}
		for _, script := range library.scripts {
			noted = append(noted, dart.NotedScript{Library: library.uri, File: d.files.path(script.URI), Declarations: script.declarations})
		}
	}
	slices.SortFunc(noted, func(a, b dart.NotedScript) int {
		return cmp.Or(cmp.Compare(a.Library, b.Library), cmp.Compare(a.File, b.File))
	})
	return noted
}

// forgetReloaded drops the libraries whose scripts a hot reload has replaced. The id
// of a script has the time at which it was loaded.
func (d *Describer) forgetReloaded(isolate vmservice.Isolate, scripts []scriptRef) {
	current := map[string]bool{}
	for _, script := range scripts {
		current[script.ID] = true
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	maps.DeleteFunc(d.libraries, func(key libraryKey, library *libraryLines) bool {
		return key.group == isolate.Group && slices.ContainsFunc(library.scripts, func(s scriptLines) bool { return !current[s.ID] })
	})
}

func (d *Describer) resolveFiles(ctx context.Context, isolate vmservice.Isolate, scripts []scriptRef) {
	var uris []string
	for _, script := range scripts {
		uris = append(uris, script.URI)
	}
	d.files.resolve(ctx, d.client, isolate, uris)
}

// nextLibraries lists the ids of the program's own libraries that are neither in the cache nor
// asked for, and adds them to those. The ones whose files are known come first.
//
// The id of a script starts with that of a library, but for a script with a mixin this can be
// any library that applies it. Its own is then found among the dependencies of the others.
func (d *Describer) nextLibraries(isolate vmservice.Isolate, scripts []scriptRef, asked map[string]bool) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var located, others []string
	add := func(id, uri string) {
		if asked[id] || d.libraries[libraryKey{isolate.Group, id}] != nil || !d.isOwn(uri) {
			return
		}
		asked[id] = true
		if d.files.path(uri) != uri {
			located = append(located, id)
		} else {
			others = append(others, id)
		}
	}
	for _, script := range scripts {
		if id, _, found := strings.Cut(script.ID, "/scripts/"); found {
			add(id, script.URI)
		}
	}
	for key, library := range d.libraries {
		if key.group != isolate.Group {
			continue
		}
		for _, dependency := range library.dependencies {
			add(dependency.ID, dependency.URI)
		}
	}
	return append(located, others...)
}

func (d *Describer) isOwn(uri string) bool { return rules.IsOwnSource(uri, d.files.path(uri)) }

func (d *Describer) learnLibraries(ctx context.Context, isolate vmservice.Isolate, libraries []string) {
	if len(libraries) == 0 {
		return
	}
	// Without zones, all that these answers pin is the types of fields, which those hold anyway.
	zone, _ := d.zones.open(ctx, isolate, "AlwaysAllocate")
	defer zone.release(ctx)
	var asking errgroup.Group
	asking.SetLimit(librariesAtOnce)
	for _, id := range libraries {
		asking.Go(func() error {
			lines, err := readLibrary(ctx, zone, id)
			if err != nil {
				return err
			}
			if len(libraries) <= maxSources {
				lines.skipAnnotations(ctx, zone)
			}
			d.mu.Lock()
			defer d.mu.Unlock()
			d.libraries[libraryKey{isolate.Group, id}] = lines
			return nil
		})
	}
	// A library that failed is left out, and asked for again next time.
	_ = asking.Wait()
}

func readLibrary(ctx context.Context, zone idZone, id string) (*libraryLines, error) {
	var library struct {
		URI          string           `json:"uri"`
		Classes      []declarationRef `json:"classes"`
		Functions    []declarationRef `json:"functions"`
		Variables    []declarationRef `json:"variables"`
		Dependencies []struct {
			Target declarationRef `json:"target"`
		} `json:"dependencies"`
	}
	if err := zone.getObject(ctx, id, &library); err != nil {
		return nil, err
	}
	lines := &libraryLines{uri: library.URI}
	for _, dependency := range library.Dependencies {
		lines.dependencies = append(lines.dependencies, dependency.Target)
	}
	lines.addMembers("", library.Functions, library.Variables)
	for _, listed := range library.Classes {
		var class struct {
			Super     declarationRef   `json:"super"`
			Functions []declarationRef `json:"functions"`
			Fields    []declarationRef `json:"fields"`
		}
		if err := zone.getObject(ctx, listed.ID, &class); err != nil {
			return nil, err
		}
		declaration := dart.NotedDeclaration{Name: listed.Name}
		if uri := class.Super.libraryURI(); !strings.HasPrefix(uri, "dart:") {
			declaration.Super = class.Super.Name
			declaration.SuperLibrary = uri
		}
		lines.add(declaration, listed.Location)
		lines.addMembers(listed.Name, class.Functions, class.Fields)
	}
	return lines, nil
}
