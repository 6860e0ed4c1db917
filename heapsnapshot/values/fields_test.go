package values_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

func priced(t *testing.T, g *hs.Graph, set hs.Set) ([]*values.Field, []*values.Family) {
	fields, err := values.CountFields(t.Context(), g, set)
	require.NoError(t, err)
	families, err := fields.Price(t.Context(), 0)
	require.NoError(t, err)
	rows := fields.Ranked(values.ByFreed)
	require.NoError(t, fields.CountDistinct(t.Context(), rows))
	return rows, families
}

func TestFieldsAgreeWithANaiveModel(t *testing.T) {
	freeing := 0
	for seed := range uint64(150) {
		h := heaptest.RandomIsolates(seed, 60)
		g := h.Graph(t)
		// Every other heap is asked about a part of its objects only.
		set, err := g.Select(t.Context(), g.Everything(), func(o hs.ObjectID) bool { return seed%2 == 0 || o%3 != 0 })
		require.NoError(t, err)
		isIn := func(field string, classes ...string) func(heaptest.Edge) bool {
			return func(e heaptest.Edge) bool {
				return set.Has(e.Holder) && e.Field == field && slices.Contains(classes, h.ClassName(e.Holder))
			}
		}
		rows, families := priced(t, g, set)
		listed := map[string]bool{}
		for _, row := range rows {
			listed[row.Class+"."+row.Name] = true
			var want values.Field
			targets := heaptest.Objects{}
			for _, e := range h.Edges() {
				if isIn(row.Name, row.Class)(e) {
					want.Count++
					targets[e.Target] = true
					if e.Target == h.Null {
						want.Nulls++
					}
				}
			}
			freed := h.Freed(isIn(row.Name, row.Class))
			require.Equal(t,
				[]int64{want.Count, want.Nulls, int64(len(targets)), h.Bytes(freed), int64(len(freed))},
				[]int64{row.Count, row.Nulls, row.Distinct, row.FreedBytes, row.FreedCount}, "seed %d: %s", seed, row.Title())
			if row.FreedBytes > 0 {
				freeing++
			}
		}
		for _, e := range h.Edges() {
			if class := h.ClassName(e.Holder); len(class) == 1 && set.Has(e.Holder) {
				require.True(t, listed[class+"."+e.Field], "seed %d: %s.%s", seed, class, e.Field)
			}
		}
		require.Len(t, families, 3)
		for _, family := range families {
			require.Equal(t, h.Bytes(h.Freed(isIn(family.Name, "A", "B", "C"))), family.FreedBytes, "seed %d: %s", seed, family.Name)
		}
	}
	assert.Greater(t, freeing, 800)
}

func TestWhatSeveralClassesShareIsFreedOnlyByTheirFamily(t *testing.T) {
	h := heaptest.New("run")
	source := h.Buffer(1000, false)
	h.Static("all", h.Array(h.Object("Method", 16, heaptest.F("source", source)), h.Object("Getter", 16, heaptest.F("source", source))))
	g := h.Graph(t)
	_, families := priced(t, g, g.Everything())
	require.Len(t, families, 1)
	assert.Equal(t, []string{"Getter", "Method"}, families[0].Classes)
	assert.Equal(t, g.Bytes(source), families[0].FreedBytes)
	assert.True(t, families[0].IsTelling())
}

func TestWastedSlots(t *testing.T) {
	h := heaptest.New("run")
	shared := h.Array()
	var rows []hs.ObjectID
	for i := range 10 {
		note, width := h.Null, h.Null
		if i == 0 {
			note = h.String("urgent")
			width = hs.None
		}
		rows = append(rows, h.Object("Row", 64, heaptest.F("note", note), heaptest.F("unit", h.String("kg")), heaptest.F("width", width),
			heaptest.F("own", h.Array()), heaptest.F("shared", shared), heaptest.F("long", h.String(fmt.Sprintf("%200d", i)))))
	}
	h.Static("rows", h.Array(rows...))
	g := h.Graph(t)
	fields, _ := priced(t, g, g.NewSet(rows...))
	got := map[string]string{}
	for _, f := range fields {
		got[f.Name] = fmt.Sprintf("%d null, %d empty, %d unknown, constant %t, %d B", f.Nulls, f.Empties, f.Unknown, f.Constant != nil, f.WastedBytes)
	}
	assert.Equal(t, map[string]string{
		"note":   "9 null, 0 empty, 0 unknown, constant false, 72 B",
		"unit":   "0 null, 0 empty, 0 unknown, constant true, 80 B",
		"width":  "9 null, 0 empty, 1 unknown, constant false, 72 B",
		"own":    fmt.Sprintf("0 null, 10 empty, 0 unknown, constant false, %d B", 10*g.Bytes(shared)),
		"shared": "0 null, 10 empty, 0 unknown, constant true, 80 B",
		"long":   "0 null, 0 empty, 0 unknown, constant false, 0 B",
	}, got)
}
