package findings_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func TestTheScopeOfAMinifiedDartProgramIsNoAccumulation(t *testing.T) {
	for property, open := range map[string]int{"mangledGlobalNames": 0, "ofAnotherScript": 1} {
		f := heaptest.NewV8File()
		scope := f.Link(f.Static("main", f.Add("closure", "main", 32)), "internal", "context", f.Add("object", "system / Context", 32))
		f.Link(f.Static("other", f.Add("closure", "other", 32)), "internal", "context", scope)
		f.Link(f.Link(scope, "context", "v", f.Add("object", "Object", 16)), "property", property, f.Add("object", "Object", 16))
		for i, holder := range []string{"$", "A", "B", "J"} {
			constants := f.Link(scope, "context", holder, f.Add("object", "Object", 16))
			f.Link(constants, "property", "a", f.Add("object", "a"+strconv.Itoa(i), 400_000))
		}
		results, err := findings.Find(t.Context(), readV8(t, f), findings.Options{MinBytes: findings.DefaultMinBytes})
		require.NoError(t, err)
		assert.Len(t, results.Findings, open, property)
		assert.Len(t, results.Framework, 1-open, property)
	}
}

// Old nodes get listeners, which are all one function, so that only the browser's records of them are new.
func TestTheBrowsersRecordsOfListenersAreSetApart(t *testing.T) {
	var series []paths.Reader
	for round := 1; round <= 3; round++ {
		f := heaptest.NewV8File()
		native := func(from int, name string, size int) int {
			return f.Link(from, "element", strconv.Itoa(len(f.Nodes[from].Edges)+1), f.Add("native", name, size))
		}
		document := f.Static("<symbol Window#DocumentCachedAccessor>", f.Add("native", "HTMLDocument", 64))
		var nodes []int
		for range 9 {
			nodes = append(nodes, native(document, "<div>", 64))
		}
		for _, node := range nodes[:3*round] {
			native(native(node, "blink::EventTargetData", 64), "V8EventListener", 100_000)
		}
		series = append(series, readV8(t, f))
	}
	results := findLeaks(t, series, findings.Options{})
	assert.Empty(t, results.Findings)
	assert.Len(t, results.Framework, 1)
}
