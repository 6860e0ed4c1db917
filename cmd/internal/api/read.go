package api

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

// IsPublic reports whether another module can import a package.
func IsPublic(pkg *types.Package) bool {
	return pkg.Name() != "main" && !slices.Contains(strings.Split(pkg.Path(), "/"), "internal")
}

// reader type-checks the files of a listing as they are imported.
type reader struct {
	positions *token.FileSet
	sources   map[string][]byte
	checked   map[string]*types.Package
	standard  types.Importer
}

// Read turns a listing back into its public packages.
func Read(listing []byte) ([]*types.Package, error) {
	r := &reader{positions: token.NewFileSet(), sources: map[string][]byte{}, checked: map[string]*types.Package{}, standard: importer.Default()}
	files := txtar.Parse(listing).Files
	for _, file := range files {
		r.sources[file.Name] = file.Data
	}
	var public []*types.Package
	for _, file := range files {
		pkg, err := r.Import(file.Name)
		if err != nil {
			return nil, err
		}
		if IsPublic(pkg) {
			public = append(public, pkg)
		}
	}
	return public, nil
}

// Import implements types.Importer.
func (r *reader) Import(path string) (*types.Package, error) {
	if r.sources[path] == nil {
		return r.standard.Import(path)
	}
	if r.checked[path] != nil {
		return r.checked[path], nil
	}
	syntax, err := parser.ParseFile(r.positions, path, r.sources[path], 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: r, IgnoreFuncBodies: true}
	pkg, err := config.Check(path, r.positions, []*ast.File{syntax}, nil)
	if err != nil {
		return nil, fmt.Errorf("the listing is no valid Go: %w", err)
	}
	r.checked[path] = pkg
	return pkg, nil
}
