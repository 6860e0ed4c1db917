// Package sources finds a program's source files on this machine.
//
// A heap can come from anyone, and name any path. So only regular files of Dart and JavaScript
// are read, and never from a network share that only the heap names.
package sources

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// extensions are those of the files that may be read.
var extensions = []string{".dart", ".js", ".mjs", ".cjs"}

// largest is the most bytes of a file that is read. Only a compiler writes a larger one.
const largest = 4 << 20

// Finder implements heapsnapshot.Sources. It looks in the user's folders, then where the heap
// says, and then where the working folder's package_config.json says.
type Finder struct {
	folders []folder
	// configured has the lib folder of each package that the working folder knows.
	configured map[string]string
}

// folder is one that the user has named. name is that in its pubspec.yaml, or "".
type folder struct{ path, name string }

// NewFinder fails if one of the folders is none.
func NewFinder(folders []string) (*Finder, error) {
	f := &Finder{configured: readPackageConfig(".")}
	for _, path := range folders {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("%s is no folder", path)
		}
		f.folders = append(f.folders, folder{path: path, name: PackageIn(path)})
	}
	return f, nil
}

// Paths implements heapsnapshot.Sources.
func (f *Finder) Paths(script hs.Script) []string {
	paths := f.inFolders(script)
	if origin := words.FilePath(script.Origin); filepath.IsAbs(origin) && !isShare(origin) {
		paths = append(paths, filepath.Clean(origin))
	}
	if name, within, isInPackage := splitPackageURI(script.URI); isInPackage && f.configured[name] != "" {
		paths = append(paths, filepath.Join(f.configured[name], within))
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isSource(path) })
}

// InFolders reports whether one of the user's folders has a file that may be a script.
func (f *Finder) InFolders(script hs.Script) bool {
	return slices.ContainsFunc(f.inFolders(script), isSource)
}

func (f *Finder) inFolders(script hs.Script) (paths []string) {
	name, within, isInPackage := splitPackageURI(script.URI)
	if !isInPackage {
		for _, ending := range endingsOf(script.URI) {
			for _, folder := range f.folders {
				paths = append(paths, filepath.Join(folder.path, ending))
			}
		}
		return paths
	}
	// A folder that says whose it is goes before one that does not.
	for _, wanted := range []string{name, ""} {
		for _, folder := range f.folders {
			if folder.name == wanted {
				paths = append(paths, filepath.Join(folder.path, "lib", within))
			}
		}
	}
	return paths
}

// splitPackageURI gives the package of a library, and its path within that package's lib.
func splitPackageURI(uri string) (name, within string, isInPackage bool) {
	rest, isInPackage := strings.CutPrefix(uri, "package:")
	name, within, _ = strings.Cut(rest, "/")
	within, err := url.PathUnescape(within)
	return name, filepath.FromSlash(within), isInPackage && err == nil && name != "" && filepath.IsLocal(within)
}

// endingsOf lists the relative paths that a path or a URL of any system ends in, the longest first.
func endingsOf(location string) (endings []string) {
	if address, err := url.Parse(location); err == nil && strings.Contains(location, "://") {
		location = address.Path
	}
	names := strings.FieldsFunc(location, func(r rune) bool { return r == '/' || r == '\\' })
	for i := range names {
		if ending := filepath.Join(names[i:]...); filepath.IsLocal(ending) {
			endings = append(endings, ending)
		}
	}
	return endings
}

// isShare reports whether Windows would take a path for that of another machine or of a device.
func isShare(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return strings.HasPrefix(path, "//") || strings.HasPrefix(path, "/??/")
}

// isSource also asks what a link leads to.
func isSource(path string) bool {
	if !slices.Contains(extensions, filepath.Ext(path)) {
		return false
	}
	target, err := filepath.EvalSymlinks(path)
	return err == nil && slices.Contains(extensions, filepath.Ext(target)) && isRegular(target)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Read implements heapsnapshot.Sources.
func (*Finder) Read(path string) (string, error) {
	if !isSource(path) {
		return "", errors.New("it is no source file")
	}
	text, err := readSmall(path)
	return string(text), err
}

// readSmall opens nothing but a regular file, since a pipe would keep it waiting.
func readSmall(path string) ([]byte, error) {
	if !isRegular(path) {
		return nil, errors.New("it is no regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, largest+1))
	if len(text) > largest {
		return nil, errors.New("it is larger than " + words.Bytes(largest))
	}
	return text, err
}
