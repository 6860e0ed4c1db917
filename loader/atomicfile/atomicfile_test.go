package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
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
