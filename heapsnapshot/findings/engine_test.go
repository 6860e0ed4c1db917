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

func TestTheRenderersMemoryInASeries(t *testing.T) {
	for name, c := range map[string]struct {
		mebibytes  []int
		isSetApart bool
	}{
		"settles":             {[]int{32, 64, 64}, true},
		"jumps once":          {[]int{32, 32, 64}, true},
		"rises at every step": {[]int{32, 48, 64}, false},
		"ends very large":     {[]int{224, 224, 320}, false},
	} {
		var series []paths.Reader
		for _, size := range c.mebibytes {
			f := heaptest.NewV8File()
			view := f.Link(f.Static("flutterCanvasKit", f.Add("object", "Object", 16)), "property", "HEAP8", f.Add("object", "Int8Array", 60))
			buffer := f.Link(view, "internal", "buffer", f.Add("object", "ArrayBuffer", 116))
			f.Link(buffer, "internal", "backing_store", f.Add("native", "system / JSArrayBufferData", size<<20))
			series = append(series, readV8(t, f))
		}
		results := findLeaks(t, series, findings.Options{})
		if c.isSetApart {
			assert.Empty(t, results.Findings, name)
			continue
		}
		require.Len(t, results.Findings, 1, name)
		assert.Contains(t, results.Findings[0].Advice, "dispose each ui.Image", name)
	}
}
