package views_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

func TestALargeScopeIsBelowOnlyOneOfItsFunctions(t *testing.T) {
	const variables = 100
	f := heaptest.NewV8File()
	scope := f.Add("object", "system / Context", 800)
	for i := range variables {
		f.Link(scope, "context", "item"+strconv.Itoa(i), f.Add("object", "$Item (wasm)", 16))
	}
	for _, name := range []string{"cart", "shop", "help"} {
		function := f.Link(f.Static(name, f.Add("object", "Object", 16)), "property", "open", f.Add("closure", "open", 32))
		f.Link(function, "internal", "context", scope)
	}
	g, err := v8.Decode(t.Context(), strings.NewReader(f.String()), hs.DecodeOptions{})
	require.NoError(t, err)
	top, err := views.Tree(t.Context(), paths.Reader{Graph: g}, g.Everything(), views.Options{Rows: -1, Depth: -1, App: true})
	require.NoError(t, err)
	items := 0
	for rows := []*views.Node{top}; len(rows) > 0; rows = append(rows[1:], rows[0].Children...) {
		if g.Class(rows[0].Object).Name == "Item" {
			items++
		}
	}
	assert.Equal(t, variables, items)
}
