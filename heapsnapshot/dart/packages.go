package dart

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// packages is what a heap tells of where its packages come from.
type packages struct {
	// downloaded says of each package whose folder is known whether pub fetched it.
	downloaded map[string]bool
	// withMain is the packages that have a main.dart.
	withMain []string
}

func (r *runtime) readPackages() *packages {
	g := r.g
	p := &packages{downloaded: map[string]bool{}}
	for _, class := range r.classObjects {
		script := g.Follow(class, "script_")
		name := dartmodel.PackageOf(g.Value(script).Text)
		if _, known := p.downloaded[name]; known || name == "" {
			continue
		}
		if location := g.Value(g.Follow(script, "resolved_url_")).Text; location != "" && dartmodel.PackageOf(location) == "" {
			p.downloaded[name] = dartmodel.IsDownloaded(location)
		}
	}
	for _, class := range g.Classes() {
		if name := dartmodel.PackageOf(class.Library); name != "" && strings.HasPrefix(class.Library, "package:"+name+"/main") {
			p.withMain = append(p.withMain, name)
		}
	}
	return p
}

// Library implements heapsnapshot.Program.
func (r *runtime) Library(uri string) hs.Library {
	if uri == "" || dartmodel.IsSDK(uri) {
		return hs.Library{IsSDK: true}
	}
	name, p := dartmodel.PackageOf(uri), r.packages()
	if name == "" {
		return hs.Library{IsDependency: dartmodel.IsDownloaded(uri)}
	}
	isDependency, isLocated := p.downloaded[name]
	if !isLocated {
		// The profile build of an older SDK does not say where its sources were.
		isDependency = len(p.withMain) > 0 && !slices.Contains(p.withMain, name)
	}
	return hs.Library{Package: name, IsDependency: isDependency}
}
