package rules

import (
	"path/filepath"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// IsFramework reports whether a package counts as a framework.
func (h *Heap) IsFramework(packageName string) bool { return h.frameworks()[packageName] != nil }

func (h *Heap) findFrameworks() map[string]*Rule {
	frameworks := map[string]*Rule{}
	for _, rule := range slices.Backward(h.rules) {
		for _, name := range rule.framework {
			frameworks[name] = rule
		}
		if rule.frameworkOf == nil {
			continue
		}
		mark := func(class, library string) {
			if rule.frameworkOf.name.match(class) && rule.frameworkOf.library.matchStart(library) {
				frameworks[h.program.Library(library).Package] = rule
			}
		}
		for _, class := range h.g.Classes() {
			mark(class.Name, class.Library)
		}
		if h.dart != nil {
			for class, library := range h.dart.DeclaredClasses() {
				mark(class, library)
			}
		}
	}
	delete(frameworks, "")
	return frameworks
}

func (h *Heap) hasPackage(name string) bool {
	return slices.ContainsFunc(h.g.Classes(), func(class hs.Class) bool { return h.program.Library(class.Library).Package == name })
}

// IsOwnSource guesses whether Dart code is the program's own, from its library's URI and from
// where its file lies. Either may be "". It is for code that no snapshot describes.
func IsOwnSource(library, location string) bool {
	location = filepath.ToSlash(location)
	if dartmodel.IsSDK(library) || strings.HasPrefix(location, "org-dartlang-sdk:") || dartmodel.IsDownloaded(location) {
		return false
	}
	for _, rule := range BuiltIn().rules {
		for _, name := range rule.framework {
			if rule.alongWith == "" && (name == dartmodel.PackageOf(library) || strings.Contains(location, "/packages/"+name+"/lib/")) {
				return false
			}
		}
	}
	return true
}

// PackageName is the bare name of a package that a user has named. People paste one as it stands in an import.
func PackageName(text string) string { return strings.Trim(strings.TrimPrefix(text, "package:"), "/") }
