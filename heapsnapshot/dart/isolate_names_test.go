package dart_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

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

func TestNotesNameIsolatesByTheirPorts(t *testing.T) {
	h := heaptest.New("1001")
	for _, port := range []string{"1001", "1002", "1003"} {
		h.StaticIn(port, "cache", h.Object("Cache", 16))
	}
	g := heaptest.Decode(t, h.Encode())
	dart.AddNotes(g, &dart.Notes{Isolates: []dart.NotedIsolate{{Port: "1001", Name: "ui"}, {Port: "1003", Name: "shared"}, {Port: "77", Name: "gone"}}})
	assert.Equal(t, []string{"ui", "#2", "shared#3"}, isolatesOf(t, g, "Cache"))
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
