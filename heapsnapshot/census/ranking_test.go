package census_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func total(count, bytes int64) hs.Total { return hs.Total{Count: count, Bytes: bytes} }

func TestCountGroupsAndRanks(t *testing.T) {
	h := heaptest.New("run")
	const cart, pay, zoom = "package:shop/cart.dart", "package:shop/pay.dart", "package:zoom/zoom.dart"
	objects := []hs.ObjectID{
		h.Raw("Item", cart, 10, nil), h.Raw("Item", cart, 10, nil), h.Raw("Item", cart, 20, nil),
		h.Raw("Cart", cart, 40, nil),
		h.Raw("Item", pay, 100, nil),
		h.Raw("Lens", zoom, 60, nil), h.Raw("Lens", zoom, 60, nil),
	}
	h.Raw("Item", cart, 1000, nil) // not in the set
	g := h.Graph(t)
	count := func(by census.Grouping, byCount bool) []census.Row {
		rows, err := census.Count(t.Context(), g, g.NewSet(objects...), by, byCount)
		require.NoError(t, err)
		return rows
	}
	shop, lenses := g.Class(objects[0]).Package, g.Class(objects[6]).Package
	require.NotEqual(t, shop, lenses)
	lens := census.Row{Key: census.Key{Class: "Lens", Library: zoom, Package: lenses}, Total: total(2, 120)}
	payItem := census.Row{Key: census.Key{Class: "Item", Library: pay, Package: shop}, Total: total(1, 100)}
	cartItem := census.Row{Key: census.Key{Class: "Item", Library: cart, Package: shop}, Total: total(3, 40)}
	oneCart := census.Row{Key: census.Key{Class: "Cart", Library: cart, Package: shop}, Total: total(1, 40)}

	assert.Equal(t, []census.Row{lens, payItem, cartItem, oneCart}, count(census.ByClass, false), "the count breaks a tie")
	assert.Equal(t, []census.Row{cartItem, lens, payItem, oneCart}, count(census.ByClass, true), "the bytes break a tie")
	assert.Equal(t, []census.Row{
		{Key: census.Key{Library: zoom, Package: lenses}, Total: total(2, 120)},
		{Key: census.Key{Library: pay, Package: shop}, Total: total(1, 100)},
		{Key: census.Key{Library: cart, Package: shop}, Total: total(4, 80)},
	}, count(census.ByLibrary, false))
	assert.Equal(t, []census.Row{
		{Key: census.Key{Package: shop}, Total: total(5, 180)},
		{Key: census.Key{Package: lenses}, Total: total(2, 120)},
	}, count(census.ByPackage, false))
}

func TestLargestCountsExternalBytesAndPrefersLowerIDs(t *testing.T) {
	h := heaptest.New("run")
	h.Object("Small", 8)
	first := h.Object("Twin", 500)
	h.Object("Twin", 500)
	external := h.Buffer(1000, true)
	g := h.Graph(t)
	largest, err := census.Largest(t.Context(), g, g.Everything(), 2)
	require.NoError(t, err)
	assert.Equal(t, []hs.ObjectID{external, first}, largest)
}

func TestContentsFindWhatCopiesWaste(t *testing.T) {
	h := heaptest.New("run")
	// A string has 16 bytes beside its text, and a buffer 24. The file has 128 characters of a string.
	long := strings.Repeat("x", 184)
	abcd := []hs.ObjectID{h.String("abcd"), h.String("abcd"), h.String("abcd")}
	alike := []hs.ObjectID{h.String(long), h.String(long[:183] + "y")}
	buffers := []hs.ObjectID{h.Buffer(976, false), h.Buffer(976, false)}
	other, plain := h.String("abce"), h.Object("Plain", 5000)
	g := h.Graph(t)
	set := g.NewSet(abcd[0], abcd[1], abcd[2], alike[0], alike[1], buffers[0], buffers[1], other, plain)
	firsts := func(limit int, ranking census.Ranking) (contents *census.Contents, objects []hs.ObjectID) {
		contents, err := census.CountContents(t.Context(), g, set, limit, ranking)
		require.NoError(t, err)
		for _, row := range contents.Rows {
			objects = append(objects, row.First)
		}
		return contents, objects
	}

	contents, order := firsts(-1, census.MostBytes)
	assert.Equal(t, []hs.ObjectID{buffers[0], alike[0], abcd[0], other}, order)
	assert.Equal(t, total(8, 2*1000+2*200+4*20), contents.Total, "an object without a length is left out")
	assert.EqualValues(t, 4, contents.Distinct)
	assert.EqualValues(t, 200+2*20, contents.Wasted, "buffers of one length need not be equal")
	assert.EqualValues(t, 200, contents.WastedIfEqual)
	assert.True(t, contents.Copies.Equal(g.NewSet(abcd[1], abcd[2], alike[1], buffers[1])))
	assert.True(t, contents.Rows[1].Truncated)
	assert.Equal(t, census.Content{
		Class: "_OneByteString", Library: "dart:core", Length: 4, Text: "abcd", HasText: true, Total: total(3, 60), Wasted: 40, First: abcd[0],
	}, contents.Rows[2])

	_, order = firsts(2, census.MostObjects)
	assert.Equal(t, []hs.ObjectID{abcd[0], buffers[0]}, order)
	contents, order = firsts(1, census.MostWaste)
	assert.Equal(t, []hs.ObjectID{alike[0]}, order)
	assert.EqualValues(t, 240, contents.Wasted, "the sum covers the rows that are cut too")
}

func TestSummaryPartsLiveFromDead(t *testing.T) {
	h := heaptest.New("run")
	h.Static("photo", h.Object("Photo", 100, heaptest.F("pixels", h.Buffer(1000, true))))
	h.Static("watcher", h.Weak(h.Object("Photo", 100, heaptest.F("pixels", h.Buffer(300, true)))))
	summary, err := census.Summarize(t.Context(), h.Graph(t), 1)
	require.NoError(t, err)

	// An external buffer and a weak reference have 32 bytes of their own. The root, its
	// two parts and null have none.
	assert.Equal(t, total(3+4, 100+1032+32), summary.Live)
	assert.Equal(t, total(2, 100+332), summary.Dead)
	assert.EqualValues(t, 1000, summary.ExternalBytes)
	assert.EqualValues(t, 300, summary.DeadExternalBytes)
	assert.Equal(t, []census.Root{
		{Kind: "statics", Total: total(3, 1164)}, {Kind: "stack"}, {Kind: "handles"}, {Kind: "debugger"}, {Kind: "runtime", Total: total(4, 0)},
	}, summary.Roots)
	require.Len(t, summary.Packages, 1)
	assert.EqualValues(t, 1032+32, summary.Packages[0].Bytes, "the SDK's")
}
