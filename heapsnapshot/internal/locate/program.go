package locate

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// program is the files of the program's own code. They are read when they are first asked for.
type program struct {
	ctx     context.Context
	sources hs.Sources
	scripts []hs.Script
	// libraries has nil for one that is not at hand.
	libraries map[string]*library
	// paths is by URI, and texts by path.
	paths   map[string][]string
	texts   map[string]string
	misfits []string
}

func newProgram(ctx context.Context, g *hs.Graph, authors *author.Table, sources hs.Sources) *program {
	return &program{
		ctx: ctx, sources: sources, scripts: OwnScripts(g, authors),
		libraries: map[string]*library{}, paths: map[string][]string{}, texts: map[string]string{},
	}
}

// OwnScripts lists the scripts of the program's own code.
func OwnScripts(g *hs.Graph, authors *author.Table) []hs.Script {
	isOwn := func(uri string) bool { return authors.OfLibrary(uri) == author.Own }
	var scripts []hs.Script
	if known := g.Capabilities().Scripts; known != nil {
		scripts = known.Scripts(isOwn)
	}
	// A heap that does not describe its code still has the library of each class.
	isListed := map[string]bool{}
	for _, script := range scripts {
		isListed[script.URI] = true
	}
	for _, class := range g.Classes() {
		if languageOf(class.Library) == syntax.Dart && !isListed[class.Library] {
			isListed[class.Library] = true
			scripts = append(scripts, hs.Script{URI: class.Library, Origin: class.Library})
		}
	}
	return slices.DeleteFunc(scripts, func(script hs.Script) bool { return !isOwn(script.URI) })
}

func languageOf(uri string) syntax.Language {
	if strings.HasSuffix(uri, ".dart") {
		return syntax.Dart
	}
	return syntax.JavaScript
}

func (p *program) pathsOf(script hs.Script) []string {
	paths, isKnown := p.paths[script.URI]
	if !isKnown && p.sources != nil {
		paths = p.sources.Paths(script)
		p.paths[script.URI] = paths
	}
	return paths
}

// read is the text of a file. One that cannot be read has "", and then fits nothing.
func (p *program) read(path string) string {
	text, isRead := p.texts[path]
	if !isRead && p.ctx.Err() == nil {
		text, _ = p.sources.Read(path)
		p.texts[path] = text
	}
	return text
}

// library is the first of the files that may be a script and that fits it, or nil.
func (p *program) library(uri string) *library {
	if found, isKnown := p.libraries[uri]; isKnown {
		return found
	}
	p.libraries[uri] = nil
	i := slices.IndexFunc(p.scripts, func(script hs.Script) bool { return script.URI == uri })
	if i < 0 {
		return nil
	}
	paths := p.pathsOf(p.scripts[i])
	for _, path := range paths {
		if candidate := p.open(p.scripts[i], path); candidate.fits() {
			p.libraries[uri] = candidate
			return candidate
		}
	}
	if len(paths) > 0 {
		p.misfits = append(p.misfits, paths[0])
	}
	return nil
}

// filesWith lists the files that may have one of some names. It spares a large program the parsing of all the others.
func (p *program) filesWith(wanted names) (files []*file) {
	mayHave := func(path string) bool {
		text := strings.ToLower(p.read(path))
		for name := range wanted {
			if strings.Contains(text, name) {
				return true
			}
		}
		return len(wanted) > 0 && (strings.Contains(text, "part '") || strings.Contains(text, `part "`))
	}
	for _, script := range p.scripts {
		if slices.ContainsFunc(p.pathsOf(script), mayHave) {
			files = append(files, p.library(script.URI).allFiles()...)
		}
	}
	return files
}

// filesThatSee lists the files in which a name of a library can be used.
func (p *program) filesThatSee(name string, home *library) []*file {
	if isPrivate(name) && languageOf(home.script.URI) == syntax.Dart || strings.HasPrefix(name, "#") {
		return home.files
	}
	return p.filesWith(names{plain(name): true})
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "_") }

// declarerOf is the only class of the program that the heap knows to declare a field.
func (p *program) declarerOf(field string) (_ declaration, found bool) {
	var library, class string
	for _, script := range p.scripts {
		for name, members := range script.Members {
			if name == "" || strings.Contains(name, "&") || !slices.Contains(members, field) {
				continue
			}
			if class != "" {
				return declaration{}, false
			}
			library, class = script.URI, name
		}
	}
	return p.library(library).fittingClass(class)
}
