package api

import (
	"flag"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

const (
	module     = "github.com/heapsh/heapsh"
	repository = "../../.."
)

func publicPackages(t *testing.T) (public []*types.Package) {
	// With the syntax, this process reads the sources, so go test knows when its cached result is stale.
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: repository, Mode: mode}, "./...")
	require.NoError(t, err)
	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors)
		_, err := os.ReadDir(pkg.Dir) // The same goes for a file that is new.
		require.NoError(t, err)
		if IsPublic(pkg.Types) {
			public = append(public, pkg.Types)
		}
	}
	return public
}

// breaks is the incompatible changes from a listing to some packages.
func breaks(t *testing.T, listing []byte, now []*types.Package) (messages []string) {
	before, err := Read(listing)
	require.NoError(t, err)
	require.NotEmpty(t, before)
	report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: before}, &apidiff.Module{Path: module, Packages: now})
	for _, change := range report.Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

func TestTheExportedAPI(t *testing.T) {
	today := publicPackages(t)
	listing := List(module, today)

	t.Run("keeps the release's", func(t *testing.T) {
		released, err := os.ReadFile(filepath.Join(repository, "testdata", "release", "api.txt"))
		require.NoError(t, err)
		assert.Empty(t, strings.Join(breaks(t, released, today), "\n"), "these changes break programs that were written against the release")
	})
	t.Run("is the listed one", func(t *testing.T) {
		path := filepath.Join(repository, "testdata", "api.txt")
		if *update {
			require.NoError(t, os.WriteFile(path, listing, 0o644))
		}
		stored, err := os.ReadFile(path)
		require.NoError(t, err)
		if string(stored) != string(listing) {
			t.Error("the exported names have changed; if that is meant, run go test ./cmd/internal/api -update and read the diff")
		}
	})
	t.Run("loses nothing in a listing", func(t *testing.T) {
		readBack, err := Read(listing)
		require.NoError(t, err)
		report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: today}, &apidiff.Module{Path: module, Packages: readBack})
		assert.Empty(t, report.Changes)
	})
}
