package v8_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

// BenchmarkFileToDominators reads the file in HEAPSH_V8_SNAPSHOT, or else has
// Node make one of 2 million objects.
func BenchmarkFileToDominators(b *testing.B) {
	path := os.Getenv("HEAPSH_V8_SNAPSHOT")
	if path == "" {
		path = filepath.Join(b.TempDir(), "large.heapsnapshot")
		require.NoError(b, exec.Command(heaptest.Tool(b, "node"), heaptest.Testdata("web", "large.js"), path).Run())
	}
	info, err := os.Stat(path)
	require.NoError(b, err)
	b.SetBytes(info.Size())
	b.ReportAllocs()
	for b.Loop() {
		file, err := os.Open(path)
		require.NoError(b, err)
		g, err := v8.Decode(b.Context(), file, hs.DecodeOptions{SizeHint: info.Size()})
		require.NoError(b, err)
		require.NoError(b, file.Close())
		_, err = dominator.Of(b.Context(), g)
		require.NoError(b, err)
	}
}
