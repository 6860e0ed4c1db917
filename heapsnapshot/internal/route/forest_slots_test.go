package route_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

func TestHopsKeepSlotsPastSixteenBits(t *testing.T) {
	const count = 70_000
	h := heaptest.New("run")
	key := h.Object("Key", 16)
	var values, entries []hs.ObjectID
	for i := range count {
		values = append(values, h.Object("Value", 16))
		entries = append(entries, h.Ephemeron(key, values[i]))
	}
	h.Static("key", key)
	h.Static("table", h.Array(entries...))
	g := h.Graph(t)
	f, err := route.Preferred(t.Context(), g)
	require.NoError(t, err)
	for i := range count {
		toEntry, toValue := f.HopTo(entries[i]), f.HopTo(values[i])
		if g.Target(toEntry.Holder, int(toEntry.Slot)) != entries[i] || !toValue.IsFromKey() || f.Entry(toValue).Holder != entries[i] {
			t.Fatalf("entry %d has the hops %v and %v", i, toEntry, toValue)
		}
	}
}
