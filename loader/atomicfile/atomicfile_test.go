package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/atomicfile"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	write := func(size int, outcome error) error {
		return atomicfile.Write(path, 0o600, func(w io.Writer) error {
			_, err := w.Write(make([]byte, size))
			return errors.Join(err, outcome)
		})
	}
	require.NoError(t, write(3, nil))
	require.ErrorIs(t, write(1<<20, io.ErrShortWrite), io.ErrShortWrite)
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Len(t, data, 3)
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)

	path = filepath.Join(folder, "missing", "file")
	assert.ErrorContains(t, write(1, nil), "cannot write "+path+": ")
}

func TestAReplacedFileKeepsItsModeUnlessThatWouldShowSecrets(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	for _, c := range []struct{ old, wanted, then fs.FileMode }{
		{0o600, atomicfile.Public, 0o600},
		{0o640, atomicfile.Public, 0o640},
		{0o666, atomicfile.Public, 0o666},
		{0o644, atomicfile.Private, 0o600},
		{0o400, atomicfile.Private, 0o400},
	} {
		path := filepath.Join(t.TempDir(), "file")
		require.NoError(t, os.WriteFile(path, nil, c.old))
		require.NoError(t, os.Chmod(path, c.old))
		require.NoError(t, atomicfile.Write(path, c.wanted, func(io.Writer) error { return nil }))
		info, err := os.Stat(path)
		require.NoError(t, err)
		assert.Equal(t, c.then, info.Mode().Perm(), "%v, written as %v", c.old, c.wanted)
	}
}

func TestOnlyAnEmptyFileOrOneOfTheKindMayBeReplaced(t *testing.T) {
	poem := atomicfile.Kind{Name: "a poem", Recognizes: func(r io.Reader) bool { return string(atomicfile.Head(r, 5)) == "Roses" }}
	path := filepath.Join(t.TempDir(), "file")
	assert.NoError(t, poem.CheckReplace(path), "there is none")
	assert.NoError(t, poem.CheckReplace(os.DevNull))
	for _, contents := range []string{"", "Roses are red"} {
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		assert.NoError(t, poem.CheckReplace(path), contents)
	}
	for _, contents := range []string{"Rose", "void main() {}"} {
		require.NoError(t, os.WriteFile(path, []byte(contents), 0o600))
		assert.EqualError(t, poem.CheckReplace(path), path+" exists and is not a poem; choose another name, or replace it with --force")
	}
}
