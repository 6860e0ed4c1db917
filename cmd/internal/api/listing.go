// Package api lists the exported names of the module, and reads such a listing
// back, so that a test can compare today's API with that of the release.
//
// A listing is a txtar archive with one file of Go declarations for each package.
// Unlike the compiler's export data, that can be read in a diff, has no paths in
// it, and means the same to every version of Go.
package api

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// lister collects the declarations of a module.
type lister struct {
	module string
	files  map[*types.Package]*file
	// waiting is the names that are still to be declared, and seen all that ever were.
	waiting []types.Object
	seen    map[types.Object]bool
}

// file is the listing of one package.
type file struct {
	imports      map[string]bool
	declarations map[string]string
}

// List spells the exported names of the packages, one a line and sorted. Types of
// the module that are hidden, but can be reached through those names, are listed too.
func List(module string, packages []*types.Package) []byte {
	l := &lister{module: module, files: map[*types.Package]*file{}, seen: map[types.Object]bool{}}
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				l.require(object)
			}
		}
	}
	for len(l.waiting) > 0 {
		object := l.waiting[0]
		l.waiting = l.waiting[1:]
		l.fileOf(object.Pkg()).declarations[object.Name()] = l.declare(object)
	}
	var archive txtar.Archive
	for pkg, f := range l.files {
		archive.Files = append(archive.Files, txtar.File{Name: pkg.Path(), Data: f.source(pkg.Name())})
	}
	slices.SortFunc(archive.Files, func(a, b txtar.File) int { return strings.Compare(a.Name, b.Name) })
	return txtar.Format(&archive)
}

func (f *file) source(packageName string) []byte {
	source := fmt.Appendf(nil, "package %s\n", packageName)
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		source = fmt.Appendf(source, "import %q\n", path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.declarations)) {
		source = append(source, f.declarations[name]...)
	}
	return source
}

func (l *lister) fileOf(pkg *types.Package) *file {
	if l.files[pkg] == nil {
		l.files[pkg] = &file{imports: map[string]bool{}, declarations: map[string]string{}}
	}
	return l.files[pkg]
}

// require makes sure that a name gets declared, if it is the module's.
func (l *lister) require(object types.Object) {
	if object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), l.module) && !l.seen[object] {
		l.seen[object] = true
		l.waiting = append(l.waiting, object)
	}
}

// requireTypes requires the named types that t is made of.
func (l *lister) requireTypes(t types.Type) {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		l.require(t.Obj())
		for argument := range t.TypeArgs().Types() {
			l.requireTypes(argument)
		}
	case *types.Map:
		l.requireTypes(t.Key())
		l.requireTypes(t.Elem())
	case interface{ Elem() types.Type }:
		l.requireTypes(t.Elem())
	case *types.Signature:
		for parameter := range t.TypeParams().TypeParams() {
			l.requireTypes(parameter.Constraint())
		}
		for _, variable := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			l.requireTypes(variable.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			l.requireTypes(field.Type())
		}
	}
}

// spell writes a type as it reads in the file of pkg.
func (l *lister) spell(pkg *types.Package, t types.Type) string {
	l.requireTypes(t)
	return types.TypeString(t, func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		l.fileOf(pkg).imports[other.Path()] = true
		return other.Name()
	})
}

// signature spells a function's type without the word func.
func (l *lister) signature(pkg *types.Package, function *types.Func) string {
	return strings.TrimPrefix(l.spell(pkg, function.Type()), "func")
}

func (l *lister) declare(object types.Object) string {
	pkg := object.Pkg()
	switch object := object.(type) {
	case *types.Const:
		value := object.Val().ExactString()
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			if basic.Info()&types.IsFloat != 0 {
				value = "1.0 * " + value // The exact form of a float is a fraction of integers.
			}
			return fmt.Sprintf("const %s = %s\n", object.Name(), value)
		}
		return fmt.Sprintf("const %s %s = %s\n", object.Name(), l.spell(pkg, object.Type()), value)
	case *types.Func:
		if object.Signature().TypeParams().Len() > 0 {
			// Go lets only a function that is not generic do without a body.
			return fmt.Sprintf("func %s%s {}\n", object.Name(), l.signature(pkg, object))
		}
		return fmt.Sprintf("func %s%s\n", object.Name(), l.signature(pkg, object))
	case *types.TypeName:
		if alias, ok := object.Type().(*types.Alias); ok {
			return fmt.Sprintf("type %s = %s\n", l.spell(pkg, alias), l.spell(pkg, alias.Rhs()))
		}
		return l.declareType(object.Type().(*types.Named))
	}
	return fmt.Sprintf("var %s %s\n", object.Name(), l.spell(pkg, object.Type()))
}

func (l *lister) declareType(named *types.Named) string {
	pkg := named.Obj().Pkg()
	var body string
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		body = block("struct", l.fields(pkg, underlying))
	case *types.Interface:
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+l.signature(pkg, method))
		}
		body = block("interface", methods)
		if !underlying.IsMethodSet() {
			body = l.spell(pkg, underlying)
		}
	default:
		body = l.spell(pkg, underlying)
	}
	declaration := fmt.Sprintf("type %s %s\n", l.spell(pkg, named), body)
	byName := func(a, b *types.Func) int { return strings.Compare(a.Name(), b.Name()) }
	for _, method := range slices.SortedFunc(named.Methods(), byName) {
		if method.Exported() {
			receiver := l.spell(pkg, method.Signature().Recv().Type())
			declaration += fmt.Sprintf("func (%s) %s%s\n", receiver, method.Name(), l.signature(pkg, method))
		}
	}
	return declaration
}

// fields leaves out those that other packages cannot use. All that they can tell
// of these is whether they keep the struct from being compared.
func (l *lister) fields(pkg *types.Package, s *types.Struct) (lines []string) {
	for field := range s.Fields() {
		switch {
		case field.Embedded():
			lines = append(lines, l.spell(pkg, field.Type()))
		case field.Exported():
			lines = append(lines, field.Name()+" "+l.spell(pkg, field.Type()))
		case !types.Comparable(field.Type()):
			lines = append(lines, "_ func() // not comparable")
		}
	}
	return lines
}

func block(keyword string, lines []string) string {
	slices.Sort(lines)
	text := keyword + " {\n"
	for _, line := range slices.Compact(lines) {
		text += "\t" + line + "\n"
	}
	return text + "}"
}
