// Package dartweb reads Dart's objects out of a heap of V8, in which dart2js or dart2wasm has put them.
//
// It revises the decoder's graph: each object of the program gets its Dart class with its library, and each
// field its name as far as that can be had. What is not Dart's, such as the DOM, reads as before. The names
// of fields come from three places, in this order: the source (source_fields.go), a build that has kept
// them, and what the fields of the SDK and of Flutter point to (known_fields.go).
package dartweb

import (
	"context"
	"errors"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Program is what the decoder knows of the Dart program in a heap.
type Program struct {
	// Scope has the variables of dart2js's script, and Statics is the one of those that has the statics. Both are None for dart2wasm.
	Scope, Statics hs.ObjectID
	// Globals is dart2js's constructors and its top-level and static functions, those of its deferred parts too.
	Globals []hs.ObjectID
	// IsMinified says that dart2js has renamed the fields. The decoder has restored the classes.
	IsMinified bool
	// WasmClasses names the classes of dart2wasm by "Class" and their number. Unless it is minified, the heap has them itself.
	WasmClasses map[string]string
	// HasClassNumber tells, by V8's shape for a struct of dart2wasm, whether its first field can be the number of a class.
	HasClassNumber func(shape hs.ObjectID) bool
	// Build and Sources may be nil.
	Build   *hs.WebBuild
	Sources hs.Sources
	// Misfit hears why Build cannot be that of the heap, which is then read without it.
	Misfit func(reason string)
}

// reader holds what is needed only until the graph is revised.
type reader struct {
	*runtime
	program Program
	builder *hs.Builder
	// all has the classes in the order in which they were met, and abstract those that have only a name.
	all      []*class
	abstract map[string]*class
	sources  *sourceIndex
	// roots leads to the objects that have the statics.
	roots []hs.Ref
}

// compiler is what differs between the two.
type compiler interface {
	// classify gives each object of the program its class. It fails with errNoProgram if it finds none.
	classify() error
	// completeClasses adds what only the sources and the fields tell.
	completeClasses()
	// splitLookalikes tells apart the classes that the compiler has merged, and so needs the names of fields.
	splitLookalikes()
	// compiledName is that of a field in the source, if the build has kept it, or "".
	compiledName(c *class, f *field) string
	// findParts gives roles to what closures, futures and collections are made of, and reads the functions and the statics.
	findParts()
}

var errNoProgram = errors.New("no Dart objects")

// Read revises a graph. It gives that graph itself if it cannot tell the program's classes.
func Read(ctx context.Context, compiled *hs.Graph, program Program) (*hs.Graph, error) {
	builder := compiled.Revise()
	r := &reader{runtime: newRuntime(builder.Draft(), compiled, program.Build), program: program, builder: builder, abstract: map[string]*class{}}
	var c compiler = &dart2js{reader: r}
	if r.isWasm = program.Statics == hs.None; r.isWasm {
		c = &dart2wasm{reader: r}
	}
	if c.classify() != nil {
		return compiled, nil
	}
	for _, step := range []func(){
		r.observeFields, func() { r.readSources(ctx) }, c.completeClasses, r.placeClasses,
		r.nameFieldsBySources, c.splitLookalikes, func() { r.nameFieldsByBuild(c) }, r.nameKnownFields,
		r.publishClasses, r.publishFields, c.findParts, r.publishStatics, r.findDownloaded,
	} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	info := compiled.Info()
	info.Minified = false
	info.WebBuild = r.describeBuild()
	// As on the VM, each static is a root.
	builder.AddRoots(r.roots)
	// The graph must not keep the sources.
	for _, c := range r.all {
		c.source = nil
	}
	return builder.Build(ctx, info, func(*hs.Graph, *hs.Info) hs.Runtime { return r.runtime })
}

// setNull gives null a class of its own, which V8's shares with true and false.
func (r *reader) setNull(o hs.ObjectID) {
	r.nullClass = r.addHostClass(hs.Class{Name: "Null", Library: "dart:core", Package: "dart:core", Kind: hs.KindScalar, Origin: hs.OriginSDK}, o)
	r.builder.SetClass(o, r.nullClass)
	r.builder.SetNumber(o, hs.ValueNull, 0)
}

func (r *reader) addStaticsHolder(o hs.ObjectID) {
	if o > hs.Root && r.roles[o] != roleStatics {
		r.roles[o] = roleStatics
		r.roots = append(r.roots, hs.StrongRef(o))
	}
}

// dropBuild goes on without one that does not fit.
func (r *reader) dropBuild(reason string) {
	r.program.Misfit("it is of another build: " + reason)
	r.build = &hs.WebBuild{}
}

func (r *reader) describeBuild() *hs.WebBuildInfo {
	info := &hs.WebBuildInfo{HasMap: len(r.build.Functions) > 0, LacksParts: r.lacksParts(), ChangedFiles: r.sources.changed, Unread: map[hs.ClassID][]string{}}
	// In dart2wasm, only the sources or a mounted State tell.
	framework := slices.IndexFunc(r.build.Files, func(file hs.WebFile) bool { return packageOf(file.Library) == packageOf(widgets) })
	info.HidesStates = r.isWasm && framework >= 0 && r.sources.files[framework] == nil && !slices.ContainsFunc(r.all, isState)
	for _, c := range r.all {
		if c.objects == 0 || c.role != roleObject {
			continue
		}
		for name, isDeclared := range c.allFields {
			if isDeclared && !c.hasFieldNamed(name) {
				info.Unread[c.id] = append(info.Unread[c.id], name)
			}
		}
		// dart2js has the classes of a package together, so that there the guess is safe.
		if c.isGuessed && r.isWasm || c.library == unknownLibrary || (!info.HasMap || r.isScript(c.library)) && !isSDK(c.library) {
			info.Unplaced = append(info.Unplaced, c.id)
		}
		if !isSDK(c.library) && c.source == nil && r.sourceOf(c.place) == nil && !c.isEnum && c.hasNamelessField() {
			info.Nameless = append(info.Nameless, c.id)
		}
	}
	return info
}

// isMapped reports whether a script of dart2js has its map.
func (r *runtime) isMapped(script string) bool {
	part, isOfProgram := r.scripts[script]
	return isOfProgram && len(r.build.Functions) > 0 && (part == 0 || slices.Contains(r.build.Parts, part))
}

// lacksParts reports whether the main script has its map, and a deferred part has none.
func (r *runtime) lacksParts() bool {
	for script := range r.scripts {
		if len(r.build.Functions) > 0 && !r.isMapped(script) {
			return true
		}
	}
	return false
}

// eachObject calls visit with each object that has a Dart class.
func (r *reader) eachObject(visit func(o hs.ObjectID, c *class)) {
	for o := hs.Root; int(o) <= r.g.Len(); o++ {
		if c := r.classOf(o); c != nil {
			visit(o, c)
		}
	}
}
