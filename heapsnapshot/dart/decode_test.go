package dart_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

func instances(t *testing.T, g *hs.Graph, class string) []hs.ObjectID {
	set, err := g.SelectClasses(t.Context(), g.Everything(), func(c *hs.Class) bool { return c.Name == class })
	require.NoError(t, err)
	return slices.Collect(set.All())
}

// The totals come from an independent reader, and the rest from zoo.dart.
func TestLiveObjectsOfEachVersion(t *testing.T) {
	for file, want := range map[string]hs.Total{
		"dart-2.17.heapsnapshot.gz": {Count: 48_700, Bytes: 5_062_800},
		"dart-2.18.heapsnapshot.gz": {Count: 48_675, Bytes: 5_096_544},
		"dart-3.12.heapsnapshot.gz": {Count: 68_841, Bytes: 5_875_296},
		"devtools.data.gz":          {Count: 68_841, Bytes: 5_575_264},
	} {
		g := heaptest.Load(t, heaptest.Testdata("zoo", file))
		live, err := reach.Live(t.Context(), g)
		require.NoError(t, err)
		assert.Equal(t, want, g.Total(live), file)
		for class, alive := range map[string]bool{"WeakOnly": false, "Garbage": false, "WeakTarget": true, "ExpandoValue": true, "FinToken": true} {
			found := instances(t, g, class)
			require.NotEmpty(t, found)
			assert.Equal(t, alive, live.Has(found[0]), "%s in %s", class, file)
		}
		zoo := instances(t, g, "Zoo")[0]
		for field, length := range map[string]int64{"map": 4, "set": 4, "constMap": 2, "list": 5} {
			got, certainty := g.Runtime().Length(g.Follow(zoo, field))
			assert.Equal(t, length, got, "%s in %s", field, file)
			assert.GreaterOrEqual(t, certainty, hs.Estimated)
		}
	}
}

func TestValues(t *testing.T) {
	g := heaptest.Load(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz"))
	zoo := instances(t, g, "Zoo")[0]
	var boxed []float64
	for m := range g.Members(g.Follow(zoo, "boxed")) {
		if v := g.Value(m.Ref.Target()); v.Type == hs.ValueFloat {
			boxed = append(boxed, v.Float())
		} else if m.Kind == hs.LinkElement {
			boxed = append(boxed, float64(v.Int))
		}
	}
	assert.Equal(t, []float64{4242, 100, -7, -4243, 0x7000000000000001, -0x7000000000000001, 2.5}, boxed)
	assert.Equal(t, int64(-0x7000000000000001), g.Value(g.Follow(g.Follow(zoo, "nums"), "negBig")).Int)
	assert.Equal(t, hs.Value{Type: hs.ValueString, Text: "héllo ☃ 😀 1", Int: 12}, g.Value(g.Follow(zoo, "twoByte")))

	length, _ := g.Runtime().Length(g.Follow(zoo, "view"))
	assert.Equal(t, int64(500), length)
	transferred := g.Target(g.Follow(zoo, "transferred"), 1)
	assert.Equal(t, int64(300_000), g.ExternalBytes(transferred))
	assert.Equal(t, int64(300_032), g.Bytes(transferred))
}

func TestStrings(t *testing.T) {
	h := heaptest.New("run")
	want := map[hs.ObjectID]hs.Value{
		h.String(""):                       {},
		h.String("café"):                   {Text: "café", Int: 4},
		h.String(strings.Repeat("a", 128)): {Text: strings.Repeat("a", 128), Int: 128},
		h.String(strings.Repeat("é", 300)): {Text: strings.Repeat("é", 128), Int: 300, Truncated: true},
		// The cut falls between the two halves of the emoji.
		h.String(strings.Repeat("a", 127) + "😀"): {Text: strings.Repeat("a", 127), Int: 129, Truncated: true},
	}
	g := h.Graph(t)
	for o, value := range want {
		value.Type = hs.ValueString
		assert.Equal(t, value, g.Value(o))
	}
}

// A heap of several blocks, read a byte at a time and without a hint of its size,
// takes every path that refills the window or grows a column.
func TestDecodingAcrossBlocks(t *testing.T) {
	h := heaptest.New("run")
	var objects []hs.ObjectID
	for i := range 70_000 {
		objects = append(objects, h.Identify(h.Object("Item", int64(i), heaptest.F("name", h.String(strings.Repeat("x", i%40)))), uint32(i)*61_000))
	}
	list := h.Array(objects...)
	g, err := dart.Decode(t.Context(), iotest.OneByteReader(bytes.NewReader(h.Encode())), hs.DecodeOptions{})
	require.NoError(t, err)
	for i, o := range objects {
		if g.Target(list, i+2) != o || g.Bytes(o) != int64(i) || g.Identity(o) != uint32(i)*61_000 || len(g.Value(g.Follow(o, "name")).Text) != i%40 {
			t.Fatalf("item %d is not as it was written", i)
		}
	}
}

func TestEveryCutIsReportedWithItsOffset(t *testing.T) {
	h := heaptest.Random(1, 20)
	h.Static("text", h.List(h.String("text"), h.String("☃"), h.Buffer(10, true)))
	whole := heaptest.Read(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz"))
	small := h.Encode()
	check := func(data []byte) {
		_, err := dart.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{})
		fault, ok := errors.AsType[*hs.FormatError](err)
		require.True(t, ok && fault.Cut, "at %d: %v", len(data), err)
		require.Equal(t, int64(len(data)), fault.Offset)
	}
	// The builder's heap passes for an old VM's, which may end before the hashes.
	for size := 0; size < len(small); size += 1 + size%3 {
		if size != len(small)-h.Len() {
			check(small[:size])
		}
	}
	for size := len(whole) - 1; size > 0; size -= 150_001 {
		check(whole[:size])
	}
}

func TestDamageIsNamed(t *testing.T) {
	h := heaptest.New("run")
	h.Object("Stray", 8, heaptest.F("to", 99))
	_, err := dart.Decode(t.Context(), bytes.NewReader(h.Encode()), hs.DecodeOptions{})
	assert.Regexp(t, `damaged at byte \d+: object 5 refers to object 99, but there are only 5`, err)

	_, err = dart.Decode(t.Context(), bytes.NewReader(append(heaptest.New("run").Encode(), 0, 0, 7)), hs.DecodeOptions{})
	assert.ErrorContains(t, err, "more data follows")
}

func TestAClaimedCountAllocatesNothing(t *testing.T) {
	// No classes, four billion references, a billion objects, and then nothing.
	data := []byte(dart.Magic + "\x00\x00\x00\x00\x00\x00" + "\xff\xff\xff\xff\x0f" + "\xff\xff\xff\xff\x03")
	allocated := heaptest.Allocated(func() {
		_, err := dart.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{SizeHint: int64(len(data))})
		assert.ErrorContains(t, err, "cut short")
	})
	assert.Less(t, allocated, uint64(4<<20))
}
