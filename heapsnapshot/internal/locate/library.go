package locate

import (
	"cmp"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// library is a script's file, and after it those of its parts. A nil one has nothing.
type library struct {
	script hs.Script
	files  []*file
	// byName has the declarations of all its files.
	byName map[string][]declaration
}

type file struct {
	*syntax.File
	path         string
	library      *library
	declarations []declaration
	// around is nil until it is needed. It has an entry for each token.
	around []enclosing
}

// enclosing has the numbers, from 1, of the declarations that a token lies in.
type enclosing struct{ outermost, innermostClass int32 }

// declaration is one in a file.
type declaration struct {
	syntax.Declaration
	file *file
}

func (d declaration) name() string { return d.file.Text(d.Name) }

func (d declaration) place() place { return place{d.file, d.Name, Declaration} }

// members lists those of a class.
func (d declaration) members() (all []declaration) {
	for _, member := range d.file.Members(d.Declaration) {
		all = append(all, declaration{member, d.file})
	}
	return all
}

// inherits reports whether the head of a class names another, as what it extends or mixes in.
func (d declaration) inherits(base declaration) bool {
	return len(d.file.Named(syntax.Span{First: d.Name + 1, Last: d.Code.First - 1}, base.name())) > 0
}

func named(all []declaration, name string) []declaration {
	return filter(all, func(d declaration) bool { return d.name() == name })
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !keep(one) })
}

// open parses a file and its parts, and is nil unless the file is well formed. A part that is missing, as a generated one may be, is left out.
func (p *program) open(script hs.Script, path string) *library {
	l := &library{script: script, byName: map[string][]declaration{}}
	if !l.add(path, p.read(path)) {
		return nil
	}
	for _, uri := range l.files[0].Parts() {
		part := filepath.Join(filepath.Dir(path), filepath.FromSlash(uri))
		l.add(part, p.read(part))
	}
	return l
}

func (l *library) add(path, text string) (isAdded bool) {
	parsed, isWellFormed := syntax.Parse(languageOf(l.script.URI), text)
	if text == "" || !isWellFormed {
		return false
	}
	f := &file{File: parsed, path: path, library: l}
	for _, d := range f.Declarations() {
		f.declarations = append(f.declarations, declaration{d, f})
	}
	for _, d := range f.declarations {
		l.byName[d.name()] = append(l.byName[d.name()], d)
	}
	l.files = append(l.files, f)
	return true
}

func (l *library) isJavaScript() bool { return l != nil && l.files[0].Language == syntax.JavaScript }

func (l *library) allFiles() []*file {
	if l == nil {
		return nil
	}
	return l.files
}

// declared lists the classes of a name, and in Dart whatever else the library declares under it.
func (l *library) declared(name string) []declaration {
	if l == nil {
		return nil
	}
	return slices.Clone(l.byName[name])
}

// class is the only one of a name.
func (l *library) class(name string) (_ declaration, found bool) {
	if all := l.declared(name); len(all) == 1 && all[0].Kind == syntax.Class {
		return all[0], true
	}
	return declaration{}, false
}

// classAround is the innermost class that has a token.
func (f *file) classAround(t syntax.Token) (_ declaration, found bool) {
	return f.numbered(f.enclosing(t).innermostClass)
}

// enclosing goes by a table, since a generated file can have thousands of declarations, and a name as many uses.
func (f *file) enclosing(t syntax.Token) enclosing {
	if !f.All().Has(t) {
		return enclosing{}
	}
	if f.around == nil {
		f.around = make([]enclosing, f.All().Last+1)
		for i, d := range f.declarations {
			for inside := range d.Tokens() {
				around := &f.around[inside]
				around.outermost = cmp.Or(around.outermost, int32(i+1))
				if d.Kind == syntax.Class {
					around.innermostClass = int32(i + 1)
				}
			}
		}
	}
	return f.around[t]
}

func (f *file) numbered(number int32) (_ declaration, found bool) {
	if number == 0 {
		return declaration{}, false
	}
	return f.declarations[number-1], true
}

// memberAround is the member of a class, or the declaration at the top, that has a token.
func (f *file) memberAround(t syntax.Token) (_ declaration, found bool) {
	class, isInClass := f.classAround(t)
	if !isInClass {
		return f.numbered(f.enclosing(t).outermost)
	}
	all := class.members()
	if i := slices.IndexFunc(all, func(d declaration) bool { return d.Has(t) }); i >= 0 {
		return all[i], true
	}
	return declaration{}, false
}
