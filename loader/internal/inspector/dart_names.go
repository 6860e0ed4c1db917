package inspector

import (
	"context"
	"strings"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/loader/internal/names"
)

// dartPrograms lists what a page has loaded under the names that Dart's build tools give.
// A page can fill or clear its list of resources, so its scripts are asked too.
const dartPrograms = `[...new Set([...performance.getEntriesByType("resource").map((r) => r.name), ...[...document.scripts].map((s) => s.src)])]
	.filter((url) => /\.dart\.(js|wasm)([?#]|$)/.test(url) && new URL(url).origin === location.origin)`

// findDartNames gets the real names and places of a tab's Dart program from its source map, for the
// stamps of its snapshots. A tab that is busy, or has not loaded the program yet, is asked again next time.
func (t *Target) findDartNames(ctx context.Context) {
	if t.dartNames != nil || !t.entry.isTab() || t.options.SourceMap != "" || !t.answersWithin(ctx, briefTask) {
		return
	}
	locations, _ := evaluate[[]string](ctx, t.session, dartPrograms)
	if len(locations) == 0 {
		return
	}
	t.dartNames = &v8.DartNames{}
	found := t.sources.mapOfProgram(ctx, locations[0])
	if found == nil {
		return
	}
	if found.Kind == names.Wasm {
		t.dartNames.Wasm = found.Originals
	} else {
		t.dartNames.JavaScript = found.Originals
	}
	compiled, _ := t.sources.read(ctx, locations[0]) // The map is of use without it too.
	folder := strings.TrimSuffix(withoutQuery(locations[0]), lastSegment(locations[0]))
	t.dartNames.SetBuild(found.Build(compiled, func(name string) (*names.Map, []byte) {
		script, _ := t.sources.read(ctx, folder+name)
		part, _ := t.sources.readSourceMap(ctx, folder+name, mapBeside(name)) // If the heap has that part, loading it tells that its map is missing.
		return part, script
	}))
}

// mapOfProgram is that of a script or a module, or nil. To have none is no cause for a
// warning: the build may be plain, and load tells if it is not.
func (s *sources) mapOfProgram(ctx context.Context, location string) *names.Map {
	s.mu.Lock()
	defer s.mu.Unlock()
	if strings.HasSuffix(withoutQuery(location), ".js") {
		return s.loadScript(ctx, location).sourceMap
	}
	return s.loadModule(ctx, location).sourceMap
}
