package names

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Source is a file that a source map names.
type Source struct {
	// URL is the map's spelling, which tells whose code it is.
	URL string
	// folder is where a relative URL starts. It is "" unless the map is a file on this machine.
	folder string
	// project is the folder of the program's package on the machine that built it, if the map shows that.
	project string
}

// sourcesOf lists those of a map that lies in a folder.
func sourcesOf(file *sourceMap, folder string) []Source {
	var project string
	if main := slices.IndexFunc(file.Sources, isDartEntryPoint); main >= 0 {
		if address, err := url.Parse(file.Sources[main]); err == nil {
			project = path.Dir(path.Dir(address.Path)) + "/"
		}
	}
	sources := make([]Source, len(file.Sources))
	for i, spelled := range file.Sources {
		if address, err := url.Parse(spelled); file.SourceRoot != "" && err == nil && !address.IsAbs() {
			spelled = strings.TrimSuffix(file.SourceRoot, "/") + "/" + spelled
		}
		sources[i] = Source{URL: spelled, folder: folder, project: project}
	}
	return sources
}

func isDartEntryPoint(source string) bool {
	return strings.HasSuffix(source, "/lib/main.dart") || strings.HasSuffix(source, "/web/main.dart")
}

// File is where to look for the source: a path that exists or, since the build may have run
// anywhere, the path within its project. A URL that is no file's stays as it is.
func (s Source) File() string {
	address, err := url.Parse(s.URL)
	switch {
	case err == nil && address.Scheme == "webpack":
		return withoutClimb(strings.TrimPrefix(address.Path, "/"))
	case err != nil || address.Scheme != "" && address.Scheme != "file" || address.Host != "":
		return s.URL
	case path.IsAbs(address.Path):
		address.Scheme = "file"
		if local := words.FilePath(address.String()); exists(local) {
			return local
		}
		return s.withinProject(address.Path)
	}
	if local := filepath.Join(s.folder, filepath.FromSlash(address.Path)); s.folder != "" && exists(local) {
		return local
	}
	return withoutClimb(address.Path)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// withoutClimb drops the way up from the build's folder, because the user stands in the project's.
func withoutClimb(relative string) string {
	return strings.TrimPrefix(path.Clean("/"+relative), "/")
}

// withinProject cuts the folders of another machine off a path. A file of another package keeps that package's folder.
func (s Source) withinProject(absolute string) string {
	if within, isInside := strings.CutPrefix(absolute, s.project); isInside && s.project != "" {
		return within
	}
	folder := path.Dir(absolute)
	if lib := strings.LastIndex(absolute, "/lib/"); lib >= 0 {
		folder = absolute[:lib]
	}
	return strings.TrimPrefix(strings.TrimPrefix(absolute, path.Dir(folder)), "/")
}
