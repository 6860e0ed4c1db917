package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

// Label.text has the commonest string. Row.city has most copies, though no one route to it has.
func TestScatteredCopiesAreBlamedOnTheHolderOfMost(t *testing.T) {
	a := apptest.New()
	holding := func(class, field string, count int, text func(i int) string) hs.ObjectID {
		return a.List(apptest.Repeat(count, func(i int) hs.ObjectID {
			return a.Object(class, 16, heaptest.Field{Name: field, Target: a.String(text(i))})
		})...)
	}
	a.Global("labels", holding("Label", "text", 61, func(int) string { return strings.Repeat("l", 100) }))
	for page := range 4 {
		a.Global(fmt.Sprint("page", page), holding("Row", "city", 40, func(i int) string { return fmt.Sprint(strings.Repeat("c", 99), i%10) }))
	}
	found, err := findings.Find(t.Context(), a.Reader(t), findings.Options{MinBytes: 15_000})
	require.NoError(t, err)
	require.NotEmpty(t, found.Findings)
	assert.Equal(t, "Row.city", found.Findings[0].Culprit)
	assert.Contains(t, found.Findings[0].Message, "210 duplicate strings in many places, 150 of them in Row.city")
}
