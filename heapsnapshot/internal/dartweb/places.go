package dartweb

// This file tells whose code something is, and where it stands in the source.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// Code implements heapsnapshot.Program. A function of JavaScript that dart2js has written and that
// is not in the source, such as one that passes an event on to a closure, is the SDK's.
func (r *runtime) Code(o hs.ObjectID) (hs.Code, bool) {
	if f := r.functions[o]; f != nil {
		return f.code, f.code.Library != ""
	}
	code, isCode := r.host.Program().Code(o)
	if isCode && r.isMapped(code.Library) {
		code.Library = cmp.Or(r.codeAt(r.placeOfFunction(o)).Library, "dart:_js_helper")
	}
	return code, isCode
}

// RootLibrary implements heapsnapshot.Program.
func (r *runtime) RootLibrary(holder hs.ObjectID, slot int) string {
	if r.roles[holder] == roleStatics {
		return r.staticLibrary(r.statics[reference{holder, slot}])
	}
	return r.host.Program().RootLibrary(holder, slot)
}

// engineScripts are those that Flutter and dart2wasm put beside a program.
var engineScripts = []string{"flutter.js", "flutter_bootstrap.js", "canvaskit.js", "skwasm.js", "skwasm_heavy.js", "main.dart.mjs"}

// Library implements heapsnapshot.Program.
func (r *runtime) Library(uri string) hs.Library {
	script, _, _ := strings.Cut(uri, "?")
	switch name := dartmodel.PackageOf(uri); {
	case isEngine(uri):
		return hs.Library{Package: "sky_engine"}
	case isSDK(uri), slices.Contains(engineScripts, path.Base(script)), r.isMapped(uri):
		return hs.Library{IsSDK: true}
	case name != "":
		return hs.Library{Package: name, IsDependency: r.downloaded[name]}
	case uri == unknownLibrary:
		return hs.Library{IsDependency: true}
	}
	return r.host.Program().Library(uri)
}

// findDownloaded says of each package whether pub has fetched it.
func (r *runtime) findDownloaded() {
	r.downloaded = map[string]bool{}
	for _, file := range r.build.Files {
		if dartmodel.IsDownloaded(strings.ReplaceAll(file.Origin, `\`, "/")) {
			r.downloaded[dartmodel.PackageOf(file.Library)] = true
		}
	}
}

// locate is the file and line of a place, or "" for one in the SDK.
func (r *runtime) locate(place hs.WebPlace) sites.Location {
	file := r.fileOf(place)
	if file == nil || isSDK(file.Library) {
		return ""
	}
	return sites.At(cmp.Or(r.paths[place.File], file.Shown), place.Line)
}

// LocateObject implements heapsnapshot.Declarations. Without the source, a class stands at one of its members.
func (r *runtime) LocateObject(o hs.ObjectID) sites.Location {
	if len(r.build.Functions) == 0 {
		return r.compiled.Declarations().LocateObject(o)
	}
	if f := r.functions[o]; f != nil {
		return r.locate(f.place)
	}
	if c := r.classOf(o); c != nil {
		return r.locate(c.place)
	}
	if code, isCode := r.host.Program().Code(o); isCode && r.isMapped(code.Library) {
		return r.locate(r.placeOfFunction(o))
	}
	return r.compiled.Declarations().LocateObject(o)
}

// LocateLink implements heapsnapshot.Declarations.
func (r *runtime) LocateLink(owner hs.ObjectID, link hs.Link) sites.Location {
	c := r.classOf(owner)
	switch {
	case link.Kind == hs.LinkCaptured || link.Kind == hs.LinkSuspended:
		return r.LocateObject(owner)
	case link.Kind == hs.LinkStatic && (owner == hs.Root || r.roles[owner] == roleStatics):
		return r.locateStatic(link)
	case c == nil:
		return r.compiled.Declarations().LocateLink(owner, link)
	}
	for _, ancestor := range c.lineage() {
		if line, isDeclared := ancestor.fieldLines[link.Name]; isDeclared && link.Kind == hs.LinkField {
			return r.locate(hs.WebPlace{File: ancestor.place.File, Line: line})
		}
	}
	return ""
}

// locateStatic finds the declaration of a static, unless two have its name.
func (r *runtime) locateStatic(link hs.Link) (found sites.Location) {
	for _, s := range r.statics {
		if s.isDeclaredThere && s.name == link.Name && s.class == link.Scope {
			if found != "" {
				return ""
			}
			found = r.locate(s.place)
		}
	}
	return found
}

// LocateName implements heapsnapshot.Declarations.
func (r *runtime) LocateName(library, name string) sites.Location {
	for _, c := range r.classes {
		if c != nil && c.name == name && c.library == library && c.place.Line > 0 {
			return r.locate(c.place)
		}
	}
	if strings.HasSuffix(library, ".dart") {
		return ""
	}
	return r.compiled.Declarations().LocateName(library, name)
}

// Scripts implements heapsnapshot.Scripts.
func (r *runtime) Scripts(isWanted func(uri string) bool) []hs.Script {
	scripts := slices.DeleteFunc(r.compiled.Capabilities().Scripts.Scripts(isWanted), func(script hs.Script) bool { return r.isScript(script.URI) })
	members := map[string]map[string][]string{}
	for _, c := range r.classes {
		if c == nil || c.fieldLines == nil {
			continue
		}
		if members[c.library] == nil {
			members[c.library] = map[string][]string{}
		}
		members[c.library][c.name] = slices.Sorted(maps.Keys(c.fieldLines))
	}
	for _, file := range r.build.Files {
		if !isSDK(file.Library) {
			scripts = append(scripts, hs.Script{URI: file.Library, Origin: file.Origin, Members: members[file.Library]})
		}
	}
	return scripts
}

// OutlineOf implements heapsnapshot.Scripts.
func (r *runtime) OutlineOf(o hs.ObjectID) hs.Outline {
	if f := r.functions[o]; f != nil {
		return hs.Outline{IsSuspended: r.roles[o] == roleSuspended, Depth: f.depth}
	}
	return r.compiled.Capabilities().Scripts.OutlineOf(o)
}
