package query_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
)

// fixture is a small heap whose objects the tests know by name.
func fixture(t testing.TB) (*query.Env, map[string]hs.ObjectID, *[]string) {
	h := heaptest.New("run")
	o := map[string]hs.ObjectID{
		"foo": h.String("foo"), "spaced": h.String("a b"), "paren": h.String("a)b"), "equals": h.String("k=v"),
		"long": h.String(`{"json":` + strings.Repeat("x", 2000)), "wide": h.String("snow ☃"), "quote": h.String("don't"),
		"buffer": h.Buffer(1024, false), "external": h.Buffer(5000, true),
	}
	o["map"] = h.Map(o["foo"], o["long"])
	o["cache"] = h.Static("cache", h.Object("Cache", 32, heaptest.F("first", o["map"]), heaptest.F("entries", o["map"])))
	o["fake"] = h.Static("fake", h.Object("_Map", 16))
	o["entry"] = h.Static("entry", h.Raw("_HashMapEntry", "dart:collection", 16, nil))
	h.Static("rest", h.Array(o["spaced"], o["paren"], o["equals"], o["wide"], o["quote"], o["buffer"], o["external"]))
	warnings := new([]string)
	return &query.Env{Graph: h.Graph(t), Warn: func(message string) { *warnings = append(*warnings, message) }}, o, warnings
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		`filter live Cache`:                           "cache",
		`filter live Map`:                             "map",
		`filter live "_Map"`:                          "map fake",
		`filter live _(Map|Ha(s)hMapEntry)$`:          "map fake entry",
		`filter(live) (Cache|Entry)$`:                 "cache entry",
		`(filter live (Cache|Entry))`:                 "cache entry",
		`filter live package:app/`:                    "cache fake",
		`filter live dart:collection|dart:_compact`:   "map entry",
		`filter live app.dart ^Cache`:                 "fake",
		`filter live '^C'`:                            "cache",
		`filter live :entries`:                        "cache",
		`filter live package:app/app.dart:entries`:    "cache",
		`filter live Bytes`:                           "buffer external",
		`filter live (?<!Hash)Map(?!Entry) ^app.dart`: "map",
		`app live`:                                 "cache fake",
		`filter app live Cache`:                    "cache",
		`follow live Isolate:cache`:                "cache",
		`users (filter live Map) Cache:entries`:    "cache",
		`dfilter (filter live String) <=3`:         "foo spaced paren equals",
		`dfilter (filter live String) <3`:          "",
		`dfilter live ==2008`:                      "long",
		`dfilter live >=1k`:                        "long buffer external",
		`dfilter live >1kB <1.5KiB`:                "buffer",
		`dfilter (filter live Map) ==1`:            "map",
		`dfilter live 'a b'`:                       "spaced",
		`(dfilter live a[)]b)`:                     "paren",
		`(dfilter live a\)b)`:                      "paren",
		`dfilter live "a)b"`:                       "paren",
		`dfilter live ==3 k=v`:                     "equals",
		`dfilter live {"json":`:                    "long",
		`dfilter live "{""json"`:                   "long",
		`dfilter live "{\"json"`:                   "long",
		`dfilter live don't`:                       "quote",
		`dfilter live ☃`:                           "wide",
		`dfilter live ==3 ^a ^k`:                   "foo",
		`largest live 2`:                           "long external",
		`largest (filter live String)`:             "long",
		`where live bytes>5000`:                    "external",
		`owners (filter live Map)`:                 "cache",
		`filter (freed :entries) Map`:              "",
		`filter (freed Cache:(first|entries)) Map`: "map",
		`sub (app live) (filter live Cache)`:       "fake",
		`and (a=app live) b = filter a Cache`:      "cache",
		`or`:                                       "",
	} {
		env, objects, _ := fixture(t)
		var ids []hs.ObjectID
		for name := range strings.FieldsSeq(want) {
			ids = append(ids, objects[name])
		}
		slices.Sort(ids)
		got, err := env.Query(t.Context(), text)
		if assert.NoError(t, err, text) {
			assert.Equal(t, ids, slices.Collect(got.All()), text)
		}
	}
}

func TestErrorsPointAtTheirColumn(t *testing.T) {
	// The bar marks where the error is expected.
	for marked, want := range map[string]string{
		`|filtr live`:               "did you mean filter?",
		`filter |Screen`:            "filter live Screen",
		`filter|`:                   "an expression is missing",
		`filter |(live A`:           "never closed",
		`live|)`:                    "closes nothing",
		`live |Foo`:                 "complete before",
		`filter live |-n 5`:         "options go before",
		`filter live |*Foo`:         "no regular expression",
		`filter live |(users live)`: "needs quotes",
		`dfilter live |"open`:       "never closed",
		`dfilter live |>= 100`:      ">=100",
		`where live |size>1`:        "bytes, retained",
		`where live bytes>|1XB`:     "no size",
		`|filter = live`:            "is an operator",
		`|= live`:                   "name is missing",
		`|@x`:                       "no object id",
		`|@99999`:                   "no object @99999",
		`sample live |-1`:           "no number",
		`added |before`:             "no other snapshots",
		"where live" + strings.Repeat(" id>0", 1000) + " |id>0" + strings.Repeat(" id>0", 100_000): "limit of 1,000",
		strings.Repeat("app ", 201) + "|live":                                                      "limit of 200",
		strings.Repeat("(", 200) + "|(":                                                            "limit of 200",
	} {
		env, _, _ := fixture(t)
		_, err := env.Query(t.Context(), strings.Replace(marked, "|", "", 1))
		fault, ok := errors.AsType[*lex.Error](err)
		if assert.True(t, ok, "%s: %v", marked, err) {
			assert.Contains(t, fault.Message, want, marked)
			assert.Equal(t, strings.Index(marked, "|"), fault.Offset, marked)
		}
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string]string{
		`filter live Cahce`:              "Cahce matches no class; did you mean Cache?",
		`follow live Cache.entries`:      "Cache.entries matches no class; for the field, write Cache:entries",
		`follow live Cache:entris`:       "Cache:entris matches no field; did you mean entries or entry?",
		`dfilter (filter live Cache) >1`: "no object of the set has a length; strings, typed data, lists, maps, sets and queues do",
		`filter live "Uint8List"`:        `"Uint8List" is an interface, and no object has exactly that class; did you mean "_Uint8List"?`,
		`dfilter live hidden`:            "nothing matches, but the snapshot has only the start of 1 long string",
	} {
		env, _, warnings := fixture(t)
		_, err := env.Query(t.Context(), text)
		require.NoError(t, err)
		assert.Equal(t, []string{want}, *warnings)
	}
}

func TestASetHidesANewerOperator(t *testing.T) {
	env, objects, _ := fixture(t)
	_, err := env.Query(t.Context(), "retained = filter live Cache")
	require.NoError(t, err)
	got, err := env.Query(t.Context(), "or retained retained")
	require.NoError(t, err)
	assert.Equal(t, []hs.ObjectID{objects["cache"]}, slices.Collect(got.All()))
}

func TestAFailedExpressionAssignsNothing(t *testing.T) {
	env, _, _ := fixture(t)
	_, err := env.Query(t.Context(), "or (a = live) @99999")
	require.Error(t, err)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = env.Query(cancelled, "b = live")
	require.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, env.Sets)
}

func TestSampleIsASeededSubset(t *testing.T) {
	env, _, _ := fixture(t)
	count := func(text string) int {
		set, err := env.Query(t.Context(), text)
		require.NoError(t, err)
		return set.Len()
	}
	assert.Equal(t, 3, count("and (sample (filter live String) 3) (sample (filter live String) 3) (filter live String)"))
	assert.Equal(t, 1, count("sample live"))
	assert.Equal(t, 7, count("sample (filter live String) 100"))
}

func TestClean(t *testing.T) {
	variables := map[string]string{"A": "plain", "PATH": `my dir\it's.gz`, "EMPTY": ""}
	for line, want := range map[string]string{
		"  # all of it":          "",
		"#tight":                 "",
		"live # why":             "live",
		"live #":                 "live",
		"dfilter live a#b #c":    "dfilter live a#b #c",
		`dfilter live "a # b"`:   `dfilter live "a # b"`,
		"load ${A}.gz # ${NOPE}": "load plain.gz",
		"load ${PATH}":           `load 'my dir\it''s.gz'`,
		`load "x/${PATH}"`:       `load "x/my dir\it's.gz"`,
		"(filter live ${EMPTY})": "(filter live '')",
		"x --accept=${PATH}":     `x --accept='my dir\it''s.gz'`,
	} {
		got, err := query.Clean(line, variables)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := query.Clean("load ${PTH}", variables)
	assert.EqualError(t, err, "${PTH} is not set; pass --set PTH=VALUE; did you mean PATH?")
}

func TestQuotedPathsReadBack(t *testing.T) {
	for _, path := range []string{`a b`, `C:\My Files\`, `\\server\my share\x`, `it's "odd"`, `a\"b c`, "#", "-x", "é ü"} {
		words := query.Words("load " + query.QuoteIfNeeded(path) + " as " + query.QuoteIfNeeded("a name"))
		if assert.Len(t, words, 4, path) {
			assert.Equal(t, path, words[1].Text)
		}
	}
}

func TestComplete(t *testing.T) {
	env, _, _ := fixture(t)
	env.Sets = map[string]hs.Set{"mine": env.Graph.NewSet()}
	for text, want := range map[string]string{
		"":                              "filter",
		"filter (users mi":              "mine",
		"x = clo":                       "closure",
		"filter live Ca":                "Cache",
		"filter (users live) ^Ca":       "Cache",
		"filter app live ":              "Cache",
		"follow live Cache:en":          "entries",
		"and (filter live Cache) li":    "live",
		"filter (dfilter live >=1) dar": "dart:core",
		"added ":                        "before",
	} {
		word, candidates := env.Complete(text, []string{"before"})
		assert.Contains(t, candidates, want, text)
		assert.True(t, strings.HasPrefix(want, word), text)
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{
		`a = filter (users live) _(List|Map(x)) ^:f "Foo":'^b c'`, `dfilter live >=1k a[)]b "x""y" # c`, "where (sample @3 2) retained<1MB",
		"freed ${V}", "suspect garbage", "((((", `filter live (?!a)\`, "leak x",
	} {
		f.Add(seed)
	}
	base, _, _ := fixture(f)
	f.Fuzz(func(t *testing.T, line string) {
		env := &query.Env{Graph: base.Graph}
		env.Complete(line, nil)
		env.CompletePattern(line)
		_, _ = env.Describe(t.Context(), line)
		cleaned, err := query.Clean(line, map[string]string{"V": "a 'b"})
		if err == nil {
			line = cleaned
			_, err = env.Query(t.Context(), line)
		}
		if fault, ok := errors.AsType[*lex.Error](err); err != nil && (!ok || fault.Offset < 0 || fault.Offset > len(line)) {
			t.Fatalf("an error without a place in the line: %#v", err)
		}
	})
}

func TestOnlyADescriptionIsPortable(t *testing.T) {
	for text, want := range map[string]bool{
		"filter live Cache": true, "where (mine live) .count>1 length==0": true, "and (leak leak-b9890662) (added a)": true, "ended": true,
		"@1": false, "or statics (closure @1)": false, "filter chosen Cache": false, "suspect garbage": false, "sample live 2": false,
		"largest live": false, "where live id==7": false, "where live .owner.id==7": false, "where live .owner==@7": false,
	} {
		e, err := query.Parse(text, []string{"chosen"})
		require.NoError(t, err)
		assert.Equal(t, want, e.IsPortable(), text)
	}
}

func TestDescribeRefusesTooManyPatterns(t *testing.T) {
	env, _, _ := fixture(t)
	_, err := env.Describe(t.Context(), strings.Repeat("Cache ", 1001))
	assert.ErrorContains(t, err, "than the limit of 1,000")
}
