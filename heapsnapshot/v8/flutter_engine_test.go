package v8_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func TestFluttersEngineIsSetApart(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "chromium.js", heaptest.Tool(w, "chromium"), "engine.html", "out.heapsnapshot")
	found, err := findings.Find(t.Context(), paths.Reader{Graph: decode(t, w.read("out"))}, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	mebibytes := func(list []findings.Finding) (sizes []int64) {
		for _, f := range list {
			if f.FoldedInto == "" {
				sizes = append(sizes, f.Bytes>>20)
			}
		}
		return sizes
	}
	assert.Equal(t, []int64{4, 3}, mebibytes(found.Findings))
	assert.Equal(t, []int64{16, 8, 2}, mebibytes(found.Framework))
}
