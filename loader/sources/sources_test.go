package sources

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

func write(t *testing.T, folder, name, text string) string {
	path := filepath.Join(folder, filepath.FromSlash(name))
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestTheOrderOfPlaces(t *testing.T) {
	unnamed, named, other, built := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	write(t, named, "pubspec.yaml", "\uFEFFname: app\r\n")
	write(t, other, "pubspec.yaml", "name: other\n")
	write(t, other, "lib/a.dart", "")
	want := []string{write(t, named, "lib/a.dart", ""), write(t, unnamed, "lib/a.dart", ""), write(t, built, "lib/a.dart", "")}
	finder, err := NewFinder([]string{other, unnamed, named})
	require.NoError(t, err)
	assert.Equal(t, want, finder.Paths(hs.Script{URI: "package:app/a.dart", Origin: want[2]}))
}

func TestAScriptOfAnotherMachineIsFoundByTheEndOfItsPath(t *testing.T) {
	folder := t.TempDir()
	want := []string{write(t, folder, "src/app.js", ""), write(t, folder, "app.js", "")}
	finder, err := NewFinder([]string{folder})
	require.NoError(t, err)
	for _, uri := range []string{`C:\work\src\app.js`, "file:///srv/src/app.js", "https://example.com/src/app.js?v=2"} {
		assert.Equal(t, want, finder.Paths(hs.Script{URI: uri}), uri)
	}
}

func TestOnlySourceIsRead(t *testing.T) {
	folder := t.TempDir()
	secret := write(t, folder, "key.pem", "secret")
	write(t, folder, "outside.dart", "")
	write(t, folder, "app/lib/folder.dart/a", "")
	link := filepath.Join(folder, "app", "lib", "link.dart")
	_ = os.Symlink(secret, link) // Windows may not allow it, and then the file is just missing.
	finder, err := NewFinder([]string{filepath.Join(folder, "app")})
	require.NoError(t, err)
	for _, uri := range []string{secret, link, "package:app/link.dart", "package:app/folder.dart", "package:app/../../outside.dart", "../outside.dart"} {
		assert.Empty(t, finder.Paths(hs.Script{URI: uri, Origin: uri}), uri)
	}
	for _, path := range []string{secret, link, write(t, folder, "huge.js", strings.Repeat(" ", largest+1))} {
		_, err := finder.Read(path)
		assert.Error(t, err, path)
	}
}

func TestAFolderMustBeOne(t *testing.T) {
	file := write(t, t.TempDir(), "main.dart", "")
	for _, path := range []string{file, file + "s"} {
		_, err := NewFinder([]string{path})
		assert.ErrorContains(t, err, path)
	}
}

func FuzzFilesOfPub(f *testing.F) {
	f.Add("name: app\n", `{"packages":[{"name":"app","rootUri":"../","packageUri":"lib/"}]}`)
	f.Add("name: [a]\nx: &x [*x]\n", `{"packages":[{"name":"app","rootUri":"file:///%zz"},{"name":"app","rootUri":"//host/a"}]}`)
	f.Fuzz(func(t *testing.T, pubspec, config string) {
		folder := t.TempDir()
		write(t, folder, "pubspec.yaml", pubspec)
		write(t, folder, ".dart_tool/package_config.json", config)
		write(t, folder, "lib/a.dart", "")
		finder, err := NewFinder([]string{folder})
		require.NoError(t, err)
		for _, path := range finder.Paths(hs.Script{URI: "package:app/a.dart"}) {
			require.FileExists(t, path)
			require.Equal(t, "a.dart", filepath.Base(path))
		}
	})
}
