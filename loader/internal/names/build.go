package names

// This file and those that start with its name digest a map of Dart's compilers, with the compiled file, into a WebBuild.

import (
	"cmp"
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	sourcefiles "github.com/heapsh/heapsh/loader/sources"
)

// PartReader gives the map and the text of a deferred part of dart2js, by the name of its file. Either may be nil.
type PartReader func(name string) (*Map, []byte)

// Build tells where the functions, classes and fields of a compiled Dart program are in its source.
// It is nil unless the map is Dart's. compiled is the script or the module. Without it, a
// script's functions can still be found, but no fields and no deferred parts.
func (m *Map) Build(compiled []byte, readPart PartReader) *hs.WebBuild {
	if !m.IsDart {
		return nil
	}
	b := &hs.WebBuild{Functions: map[int]hs.WebPlace{}, Classes: map[string]hs.WebPlace{}, Statics: map[string]hs.WebPlace{}}
	// Each map numbers its own sources. The build has them all, each once.
	var sources []Source
	numbers := map[string]int{}
	addSources := func(of *Map) (files []int) {
		for _, source := range of.sections[0].sources {
			if _, isKnown := numbers[source.URL]; !isKnown {
				numbers[source.URL] = len(sources)
				source.project = cmp.Or(source.project, m.sections[0].sources[0].project)
				sources = append(sources, source)
			}
			files = append(files, numbers[source.URL])
		}
		return files
	}
	files := addSources(m)
	allNames := slices.Clone(m.names)
	if m.Kind == JavaScript {
		readScript(b, m.allMappings(files), compiled, 0)
	}
	for _, name := range partsOf(compiled) {
		if part, script := readPart(name); part != nil && part.IsDart {
			b.Parts = append(b.Parts, hs.DeferredPart(name))
			readScript(b, part.allMappings(addSources(part)), script, hs.DeferredPart(name))
			allNames = append(allNames, part.names...)
		}
	}
	named := namedLibraries(allNames, sources)
	declared := map[string]string{}
	for _, source := range sources {
		b.Files = append(b.Files, hs.WebFile{Library: source.library(named, declared), Origin: source.origin(), Shown: source.File()})
	}
	if m.Kind == Wasm {
		readModule(b, m.allMappings(files), compiled)
	}
	return b
}

// mapping says where the compiled code from a position on comes from. Both numbers count from 0.
type mapping struct {
	line, column int
	// place is zero for code that the compiler has made up.
	place hs.WebPlace
}

// allMappings yields the mappings in order, up to the first that is damaged. The library that Locate
// uses can only search them. files has the index in the build of each of the map's sources.
func (m *Map) allMappings(files []int) iter.Seq[mapping] {
	return func(yield func(mapping) bool) {
		var at mapping
		var file, line, column, name int
		for in := (deltaReader{rest: m.mappings}); in.rest != ""; {
			if in.skip(";") {
				at = mapping{line: at.line + 1}
				continue
			}
			in.skip(",")
			in.add(&at.column)
			at.place = hs.WebPlace{}
			if in.hasNumber() {
				in.add(&file)
				in.add(&line)
				in.add(&column)
			}
			isNamed := in.hasNumber()
			if isNamed {
				in.add(&name)
			}
			if in.failed || min(at.column, file, line, column, name) < 0 || file >= len(files) || isNamed && name >= len(m.names) {
				return
			}
			if isNamed {
				at.place = hs.WebPlace{Name: m.names[name], File: files[file], Line: line + 1, Column: column + 1}
			}
			if !yield(at) {
				return
			}
		}
	}
}

func (r *deltaReader) hasNumber() bool { return r.rest != "" && r.rest[0] != ',' && r.rest[0] != ';' }

// namedLibraries has the package of some paths within lib. dart2js spells a private member with its library.
func namedLibraries(names []string, sources []Source) map[string][]string {
	packages := map[string][]string{}
	for _, name := range names {
		uri, _, isMember := strings.Cut(name, "#")
		rest, isInPackage := strings.CutPrefix(uri, "package:")
		if pkg, within, _ := strings.Cut(rest, "/"); isMember && isInPackage && !slices.Contains(packages[within], pkg) {
			packages[within] = append(packages[within], pkg)
		}
	}
	// The program's own package is the one whose folder the map does not name. It goes under "".
	votes := map[string]int{}
	for _, source := range sources {
		if folder, within, _ := source.splitAtLib(); folder == "" && len(packages[within]) == 1 {
			votes[packages[within][0]]++
		}
	}
	for pkg, count := range votes {
		if best := packages[""]; best == nil || count > votes[best[0]] || count == votes[best[0]] && pkg < best[0] {
			packages[""] = []string{pkg}
		}
	}
	return packages
}

// splitAtLib gives the name of the folder that has the source's lib, which is "" if the path only climbs to it.
func (s Source) splitAtLib() (folder, within string, found bool) {
	before, within, found := cutLast("/"+s.URL, "/lib/")
	if folder = path.Base(before); strings.Trim(folder, "./") == "" {
		folder = ""
	}
	return folder, within, found
}

func cutLast(text, separator string) (before, after string, found bool) {
	if i := strings.LastIndex(text, separator); i >= 0 {
		return text[:i], text[i+len(separator):], true
	}
	return text, "", false
}

// versionSuffix is what pub adds to the folder of a package that it has fetched.
var versionSuffix = regexp.MustCompile(`-(\d+\.\d.*|[0-9a-f]{40})$`)

// library is the URI that the VM would have for a source. A part goes by its own name.
// declared remembers the name that the pubspec of each folder has.
func (s Source) library(named map[string][]string, declared map[string]string) string {
	folder, within, isInPackage := s.splitAtLib()
	if isDartSDK(s.URL) {
		return sdkLibrary(within)
	}
	name := versionSuffix.ReplaceAllString(folder, "")
	root := strings.TrimSuffix(s.origin(), filepath.FromSlash("lib/"+within))
	if _, isRead := declared[root]; !isRead && s.folder != "" {
		declared[root] = sourcefiles.PackageIn(root)
	}
	if declared[root] != "" {
		name = declared[root]
	} else if name == "" && len(named[""]) == 1 {
		name = named[""][0]
	}
	if !isInPackage || name == "" {
		return s.File()
	}
	return "package:" + name + "/" + within
}

// sdkLibrary is for a path within one of the SDK's folders named lib. That of a compiler has no folders of its own.
func sdkLibrary(within string) string {
	if folder, _, isInFolder := strings.Cut(within, "/"); isInFolder {
		return "dart:" + folder
	}
	switch name := strings.TrimSuffix(strings.TrimSuffix(within, ".dart"), "_patch"); name {
	case "async", "collection", "convert", "core":
		return "dart:" + name
	case "timer":
		return "dart:async"
	default:
		return "dart:_" + name
	}
}

// origin is the path of a source, which is absolute if the map lies on this machine or says so.
func (s Source) origin() string {
	address, err := url.Parse(s.URL)
	switch {
	case err != nil || address.Scheme != "" && address.Scheme != "file":
		return s.URL
	case address.Scheme == "file":
		return words.FilePath(s.URL)
	case path.IsAbs(address.Path):
		return filepath.FromSlash(address.Path)
	}
	return filepath.Join(s.folder, filepath.FromSlash(address.Path))
}
