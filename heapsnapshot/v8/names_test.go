package v8_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/query"
)

func TestSubtypesAndSecrets(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "secrets.js", "out.heapsnapshot")
	h := heap{t, decode(t, w.read("out"))}

	assert.Equal(t, 2, h.set("filter live +Screen").Len())
	assert.Equal(t, h.one(`filter live "Deep"`), h.one("filter live +Deep"))
	env := query.Env{Graph: h.Graph, Warn: func(message string) { t.Error(message) }}
	unused, err := env.Query(t.Context(), "filter live +Unused")
	require.NoError(t, err)
	assert.Zero(t, unused.Len())

	labels := func(r paths.Reader) string {
		var all strings.Builder
		for o := range h.Everything().All() {
			for m := range r.Members(o) {
				all.WriteString(r.Label(o, m.Link, false) + "\n")
			}
		}
		return all.String()
	}
	plain := labels(paths.Reader{Graph: h.Graph})
	for _, raw := range []bool{false, true} {
		redacted := labels(paths.Reader{Graph: h.Graph, Redact: true, Raw: raw})
		for _, data := range []string{"secretadded", "secretsymbol", "secret_in_code", "411111111", "secretcached", "secretbare", "secretparsed", "secretglobal"} {
			require.True(t, strings.Contains(plain, data), data)
			assert.False(t, strings.Contains(redacted, data), data)
		}
		for _, field := range []string{"Home.ownField", "Object.literalField"} {
			assert.True(t, strings.Contains(redacted, field), field)
		}
	}
}

func TestArraysOfNumbersInChromium(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "chromium.js", heaptest.Tool(w, "chromium"), heaptest.Testdata("cases", "integer_arrays.html"), "out.heapsnapshot")
	h := heap{t, decode(t, w.read("out"))}
	for field, want := range map[string]int64{"short": 8, "doubles": 3, "parsed": 100_000} {
		length, _ := h.Runtime().Length(h.one("follow (filter live Box) Box:" + field))
		assert.Equal(t, want, length, field)
	}
}

func TestKeysInAnyOrder(t *testing.T) {
	plain := heaptest.Read(t, storedPath("wasm"))
	want := decode(t, plain)
	var members map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(plain, &members))
	for _, order := range []string{
		"edges locations nodes samples snapshot strings",
		"strings nodes snapshot edges",
		"samples snapshot edges strings nodes",
	} {
		var parts [][]byte
		for key := range strings.FieldsSeq(order) {
			parts = append(parts, append([]byte(`"`+key+`":`), members[key]...))
		}
		text := append(append([]byte("{"), bytes.Join(parts, []byte(","))...), '}')
		require.True(t, v8.Recognizes(text[:4096]), order)
		got := decode(t, text)
		require.Equal(t, want.Len(), got.Len())
		for o := range want.Everything().All() {
			same := want.Class(o).Name == got.Class(o).Name && want.Value(o) == got.Value(o) && assert.ObjectsAreEqual(want.Refs(o), got.Refs(o))
			require.True(t, same, "node %d in the order %s", o, order)
		}
	}
}

func TestDamageInAnEarlySectionHasItsOffset(t *testing.T) {
	text := strings.Replace(smallFile().String(), `"edges"`, `"later"`, 1)
	text = `{"edges":[5,1,x],` + text[1:]
	_, err := v8.Decode(t.Context(), strings.NewReader(text), hs.DecodeOptions{})
	assert.ErrorContains(t, err, `damaged at byte 14: found "x" in the edges`)
}

func TestANodeTypeThatTheHeaderOmits(t *testing.T) {
	plain := heaptest.Read(t, storedPath("node"))
	from := bytes.Index(plain, []byte(`,"symbol","bigint"`))
	require.Positive(t, from)
	to := from + bytes.IndexByte(plain[from:], ']')
	short := heap{t, decode(t, append(plain[:from:from], plain[to:]...))}
	want := heap{t, decode(t, plain)}.set(`filter live "Symbol"`).Len()
	require.Positive(t, want)
	assert.Equal(t, want, short.set(`filter live "Symbol"`).Len())
}

func TestTheTableOfNamesIsNoHold(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "secrets.js", "out.heapsnapshot")
	h := heap{t, decode(t, w.read("out"))}

	// The program builds these names, so its code has no literal of them.
	names := h.set(`dfilter (filter live String) '^secret(bare|cached)$'`)
	require.Equal(t, 2, names.Len())
	require.Equal(t, names, h.set(`follow (filter live "(Internalized strings)")`).Intersect(names), "the file has the table hold them")
	for name := range names.All() {
		holds := h.holds(name)
		require.NotEmpty(t, holds)
		assert.NotContains(t, strings.Join(holds, "\n"), "internalized")
	}

	// The bytes that a hold keeps must not count on the table either.
	why, err := paths.Why(t.Context(), paths.Reader{Graph: h.Graph}, h.set("filter live String"), paths.WhyOptions{Groups: 1, Holds: 1})
	require.NoError(t, err)
	assert.Positive(t, *why.Groups[0].Holds[0].KeptBytes)
}
