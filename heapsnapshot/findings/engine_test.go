package findings_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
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
