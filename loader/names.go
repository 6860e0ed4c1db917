package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/loader/internal/names"
)

// Names is a map of what a release build's names were, for Options.
type Names struct {
	path      string
	kind      names.Kind
	originals map[string]string
	// build is nil unless the map is of one of Dart's compilers.
	build *hs.WebBuild
}

// ReadNames reads a source map of dart2js or dart2wasm, or an obfuscation map.
func ReadNames(path string) (*Names, error) {
	read, err := names.Read(path)
	if err != nil {
		return nil, err
	}
	readPart := func(name string) (*names.Map, []byte) {
		mapPath := filepath.Join(filepath.Dir(path), name+".map")
		part, _ := names.Read(mapPath) // If the heap has that part, loading it tells that its map is missing.
		return part, compiledBeside(mapPath)
	}
	n := &Names{path: path, kind: read.Kind, originals: read.Originals, build: read.Build(compiledBeside(path), readPart)}
	if n.originals == nil {
		n.originals = map[string]string{}
	}
	return n, nil
}

// compiledBeside is the script or the module that lies beside a map, or nil. A map is of use without it too.
func compiledBeside(mapPath string) []byte {
	path, isMap := strings.CutSuffix(mapPath, ".map")
	if info, err := os.Stat(path); !isMap || err != nil || !info.Mode().IsRegular() || info.Size() > largestCompiled {
		return nil
	}
	compiled, _ := os.ReadFile(path)
	return compiled
}

// largestCompiled is far above the code of a large app.
const largestCompiled = 256 << 20

// namesForDecoder is the map in the form that the decoders take, or nil without one.
func (r *reader) namesForDecoder() *hs.Names {
	if r.Names == nil {
		return nil
	}
	given := &hs.Names{Build: r.Names.build, Misfit: r.misfit}
	switch r.Names.kind {
	case names.JavaScript:
		given.JavaScript = r.Names.originals
	case names.Wasm:
		given.Wasm = r.Names.originals
	case names.Obfuscation:
		given.Obfuscation = r.Names.originals
	}
	return given
}

// misfit says once why the map was not applied, however many snapshots a file has.
func (r *reader) misfit(reason string) {
	if !r.namesMisfit {
		r.warn(fmt.Sprintf("the names in %s were not used: %s", r.Names.path, reason))
	}
	r.namesMisfit = true
}

// checkNames tells of a map for another runtime, which no decoder has looked at, and of a missing one.
func (r *reader) checkNames(g *hs.Graph) {
	isV8 := g.Info().Runtime == "V8"
	switch {
	case r.Names == nil:
	case isV8 && r.Names.kind == names.Obfuscation:
		r.misfit("it is an obfuscation map, and this heap is of V8; give the build's source map")
	case !isV8 && r.Names.kind != names.Obfuscation:
		r.misfit("it is a source map, and this heap is of the Dart VM; an obfuscated build needs the file that --save-obfuscation-map wrote")
	}
}

const obfuscationWarning = "this heap is obfuscated, so patterns do not match the names in the source and the checks that go by names cannot run; " +
	"give the file that --save-obfuscation-map wrote with --names"
