package findings_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

func slimming(t *testing.T, a *apptest.App) (messages []string) {
	for _, f := range findWith(t, a, findings.Options{MinBytes: 20_000}).Findings {
		if f.IsSlimming() {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

func TestEmptyCollectionsThatNoFieldExplainsCountTogether(t *testing.T) {
	a := apptest.New()
	a.Global("all", a.List(repeat(2000, func(i int) hs.ObjectID {
		return a.Object(fmt.Sprint("Node", min(i%5, 3)), 16, field("id", a.Int(int64(i))), field("children", a.Array()))
	})...))
	require.Len(t, slimming(t, a), 1)
	assert.Contains(t, slimming(t, a)[0], "2,000 empty lists (_List), among them 800 at Node3.children, 400 at")
}

func TestOnlyWhatIsEqualForSureIsADuplicate(t *testing.T) {
	with := func(content func(a *apptest.App) hs.ObjectID) []string {
		a := apptest.New()
		a.Global("all", a.List(repeat(2000, func(int) hs.ObjectID { return a.Object("Key", 16, field("content", content(a))) })...))
		return slimming(t, a)
	}
	assert.Equal(t, []string{"1,999 duplicate Key objects, each equal to another in every field"}, with(func(a *apptest.App) hs.ObjectID { return a.String("a") }))
	assert.Empty(t, with(func(a *apptest.App) hs.ObjectID { return a.Buffer(8, false) }), "the bytes are not in the file")
	assert.Empty(t, with(func(*apptest.App) hs.ObjectID { return hs.None }), "the number is unboxed")
	assert.Empty(t, with(func(a *apptest.App) hs.ObjectID { return a.String(fmt.Sprintf("%200s", "")) }), "only a prefix is known")
}

func TestTheNodesOfAGraphAreNoDuplicates(t *testing.T) {
	a := apptest.New()
	ring := repeat(3000, func(int) hs.ObjectID { return a.Object("Cell", 32, field("next", a.Null)) })
	for i, cell := range ring {
		a.Set(cell, "next", ring[(i+1)%len(ring)])
	}
	a.Global("ring", a.List(ring...))
	assert.Empty(t, slimming(t, a))
}

func TestSmallWasteNeitherHidesNorOutranksALeak(t *testing.T) {
	a := apptest.New()
	a.Global("events", a.List(repeat(5000, func(int) hs.ObjectID { return a.Object("Event", 64, field("kind", a.Int(1))) })...))
	// These are in no finding: each list is too small for one.
	for i := range 100 {
		a.Global(fmt.Sprint("list", i), a.List(repeat(50, func(int) hs.ObjectID { return a.Object("Point", 32, field("x", a.Int(2))) })...))
	}
	a.Global("cart", a.Notifier("Cart", a.TearOff("PageState", "_changed", a.Disposed("PageState", a.Null))))
	found := findWith(t, a, findings.Options{MinBytes: 100_000}).Findings
	assert.Equal(t, []string{"accumulation", "unmounted-state", "duplicate-objects", "duplicate-objects"}, kindsOf(found))
	assert.GreaterOrEqual(t, found[0].Bytes, int64(5000*64))
	assert.Equal(t, []string{"Point", ""}, []string{found[2].Subject, found[2].FoldedInto})
	assert.Equal(t, []string{"Event", found[0].Signature}, []string{found[3].Subject, found[3].FoldedInto})
}

func kindsOf(found []findings.Finding) (kinds []string) {
	for _, f := range found {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func TestAModelIsToldItsCostliestFields(t *testing.T) {
	adviceFor := func(classes int) string {
		a := apptest.New()
		var members []hs.ObjectID
		for i := range 2400 {
			source := a.Null
			if i%2 == 0 {
				source = a.Buffer(76, false)
			}
			members = append(members, a.Object(fmt.Sprint("Member", i/2%classes), 128, field("source", source)))
		}
		var libraries []hs.ObjectID
		for some := range slices.Chunk(members, 100) {
			libraries = append(libraries, a.Object("Library", 16, field("members", a.List(some...))))
		}
		a.Global("libraries", a.List(libraries...))
		found := findWith(t, a, findings.Options{MinBytes: 200_000}).Findings
		require.Equal(t, []string{"accumulation"}, kindsOf(found))
		return found[0].Advice
	}
	// 1,200 buffers of 100 bytes.
	assert.Contains(t, adviceFor(12), "would free the most: source in 12 classes (117.2 KiB).")
	assert.NotContains(t, adviceFor(12), "limit")
	assert.Contains(t, adviceFor(2), "give it a limit")
}
