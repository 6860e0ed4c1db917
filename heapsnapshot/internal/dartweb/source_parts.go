package dartweb

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// partOf matches the URI of a library, or else its name.
var partOf = regexp.MustCompile(`(?m)^part\s+of\s+(?:['"]([^'"]+)['"]|([\w.]+))`)

// joinParts gives each file that is a part of a library the URI of that, as the VM does.
func (r *reader) joinParts() {
	// Other snapshots share the build, and may have other sources.
	build := *r.build
	build.Files = slices.Clone(build.Files)
	r.build = &build
	wholes := map[string]string{}
	for _, file := range r.sources.files {
		if file != nil {
			noteParts(wholes, file.File, file.library)
		}
	}
	for i, file := range r.sources.files {
		if file == nil || len(file.Named(file.All(), "part")) == 0 {
			continue
		}
		found, part := partOf.FindStringSubmatch(file.Source()), &build.Files[i]
		if found == nil {
			continue
		}
		if wholes[part.Library] == "" && found[2] != "" {
			r.seekLibrary(wholes, *part, found[2])
		}
		if found[1] != "" {
			wholes[part.Library] = resolve(part.Library, found[1])
		}
		if whole := wholes[part.Library]; whole != "" {
			file.library = whole
			*part = beside(*part, whole)
		}
	}
	for _, c := range r.all {
		r.place(c, c.place)
	}
}

// noteParts adds a library under the URI of each of its parts.
func noteParts(wholes map[string]string, file *syntax.File, library string) {
	for _, uri := range file.Parts() {
		wholes[resolve(library, uri)] = library
	}
}

// seekLibrary notes the parts of a library that has no code of its own, and so is not in the map. Its file is
// usually named after the end of its name, and lies in a folder above its parts.
func (r *reader) seekLibrary(wholes map[string]string, part hs.WebFile, name string) {
	for folder := path.Dir(part.Library); strings.Contains(folder, ":"); folder = path.Dir(folder) {
		whole := beside(part, path.Join(folder, name[strings.LastIndex(name, ".")+1:]+".dart"))
		for _, found := range r.program.Sources.Paths(hs.Script{URI: whole.Library, Origin: whole.Origin}) {
			text, _ := r.program.Sources.Read(found) // One that cannot be read has no parts.
			if parsed, isWellFormed := syntax.Parse(syntax.Dart, text); isWellFormed {
				noteParts(wholes, parsed, whole.Library)
			}
		}
	}
}

func resolve(base, uri string) string {
	if strings.Contains(uri, ":") {
		return uri
	}
	return path.Join(path.Dir(base), uri)
}

// beside is a file with the URI and the origin of another library of its package.
func beside(file hs.WebFile, library string) hs.WebFile {
	toLibrary, _ := filepath.Rel(path.Dir(file.Library), library) // Without it, the library is found by its URI.
	file.Library, file.Origin = library, filepath.Join(filepath.Dir(file.Origin), toLibrary)
	return file
}
