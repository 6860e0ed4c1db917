package dart_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/values"
)

type closingBuffer struct{ bytes.Buffer }

func (*closingBuffer) Close() error { return nil }

// isolatesOf lists the isolates of the objects of a class.
func isolatesOf(t *testing.T, g *hs.Graph, class string) (names []string) {
	reader, err := values.NewReader(t.Context(), g, values.Term{Attribute: values.Isolate})
	require.NoError(t, err)
	for o := range g.Everything().All() {
		if g.Class(o).Name == class {
			names = append(names, reader.Read(o).Text)
		}
	}
	return names
}

func TestNamesAreAddedToASnapshotInPiecesOfAnySize(t *testing.T) {
	h := heaptest.New("1001")
	for _, port := range []string{"1001", "1002", "1003"} {
		h.StaticIn(port, "cache", h.Object("Cache", 16))
	}
	original := h.Encode()
	write := func(names map[string]string, size int) []byte {
		var out closingBuffer
		w := dart.WithIsolateNames(&out, names)
		for piece := range slices.Chunk(original, size) {
			_, err := w.Write(piece)
			require.NoError(t, err)
		}
		require.NoError(t, w.Close())
		return out.Bytes()
	}
	for _, size := range []int{1, 7, len(original)} {
		named := heaptest.Decode(t, write(map[string]string{"1001": "ui", "1003": "shared"}, size))
		assert.Equal(t, []string{"ui", "#2", "shared#3"}, isolatesOf(t, named, "Cache"))
		assert.Equal(t, original, write(map[string]string{"77": "a", "78": "b"}, size), "no such port")
	}
}

func TestTheHeaderNamesTheFirstIsolateWhicheverWroteTheFile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs Dart")
	}
	file := filepath.Join(t.TempDir(), "heap")
	heaptest.RunDart(t, "programs/worker.dart", file)
	g := heaptest.Load(t, file)
	assert.Equal(t, []string{"#2"}, isolatesOf(t, g, "InWorker"))
	assert.Equal(t, []string{"main"}, isolatesOf(t, g, "InMain"))
}
