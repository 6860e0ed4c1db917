package v8_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestBytesAsJSONInARope(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "pieces.js", "out.heapsnapshot")
	found := heap{t, decode(t, w.read("out"))}.suspects("bytes-as-json")
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Holder, "globalThis.trace")
	assert.Contains(t, found[0].Message, `under the key "traceBinary"`)
}

func TestAViewOfWasmPinsItsBuffer(t *testing.T) {
	w := newWorkshop(t)
	w.run("dart", "compile", "wasm", "-O2", "-o", "export.wasm", "views_wasm.dart")
	w.open(string(heaptest.Read(t, w.path("wasm.html"))))
	found := w.restored("export.wasm.map").suspects("pinned-buffer")
	require.Len(t, found, 1)
	assert.Equal(t, "A view of 1.0 KiB pins a buffer of 8.0 MiB", found[0].Message)
}
