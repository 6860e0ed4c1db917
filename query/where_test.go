package query_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/query"
)

// item is a value of a made-up program, and the object that stands for it in the heap.
type item struct {
	kind   string
	number int64
	text   string
	// members has fields, elements and entries by the step that leads to each.
	members map[string]*item
	id      hs.ObjectID
}

type inventor struct {
	*heaptest.Heap
	random  *rand.Rand
	records []*item
}

func (v *inventor) pick(choices ...string) string { return choices[v.random.IntN(len(choices))] }

func (v *inventor) invent(depth int) *item {
	it := &item{kind: v.pick("null", "int", "int", "string", "string"), members: map[string]*item{}}
	if depth > 0 && v.random.IntN(2) == 0 {
		it.kind = v.pick("list", "map", "record")
	}
	member := func(step string) hs.ObjectID {
		it.members[step] = v.invent(depth - 1)
		return it.members[step].id
	}
	var contents []hs.ObjectID
	switch it.kind {
	case "null":
		it.id = v.Null
	case "int":
		it.number = v.random.Int64N(7) - 3
		it.id = v.Int(it.number)
	case "string":
		it.text = v.pick("", "a", "ab", "b")
		it.id = v.String(it.text)
	case "list":
		for i := range v.random.IntN(3) {
			contents = append(contents, member("["+strconv.Itoa(i)+"]"))
		}
		it.id = v.List(contents...)
	case "map":
		for _, key := range []string{"k", "l"}[:v.random.IntN(3)] {
			contents = append(contents, v.String(key), member(`["`+key+`"]`))
		}
		it.id = v.Map(contents...)
	default:
		return v.record(depth)
	}
	return it
}

func (v *inventor) record(depth int) *item {
	it := &item{kind: "record", members: map[string]*item{".a": v.invent(depth - 1), ".b": v.invent(depth - 1)}}
	it.id = v.Object("Item", 24, heaptest.F("a", it.members[".a"].id), heaptest.F("b", it.members[".b"].id))
	v.records = append(v.records, it)
	return it
}

func (v *inventor) steps() []string {
	steps := []string{v.pick(".a", ".b")}
	for range v.random.IntN(3) {
		steps = append(steps, v.pick(".a", ".b", "[0]", "[1]", `["k"]`, `["l"]`, ".length"))
	}
	return steps
}

// follow is nil if there is no such value.
func (it *item) follow(steps []string) *item {
	switch {
	case it == nil || len(steps) == 0:
		return it
	case steps[0] != ".length":
		return it.members[steps[0]].follow(steps[1:])
	case len(steps) == 1 && slices.Contains([]string{"string", "list", "map"}, it.kind):
		return &item{kind: "int", number: int64(len(it.text) + len(it.members))}
	}
	return nil
}

func (it *item) meets(comparator string, literal *item) bool {
	if it == nil {
		return false
	}
	if it.kind != literal.kind {
		return comparator == "!="
	}
	order := cmp.Or(cmp.Compare(it.number, literal.number), cmp.Compare(it.text, literal.text))
	return map[string]bool{"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[comparator]
}

func (it *item) key() string {
	switch {
	case it == nil:
		return "(none)"
	case it.kind == "null":
		return "null"
	case it.kind == "int":
		return strconv.FormatInt(it.number, 10)
	case it.kind == "string":
		return it.text
	}
	return fmt.Sprint("@", it.id)
}

func TestConditionsAndGroupsAgreeWithANaiveModel(t *testing.T) {
	selected := 0
	for seed := range uint64(40) {
		v := &inventor{Heap: heaptest.New("run"), random: rand.New(rand.NewPCG(seed, 2))}
		for range 20 {
			v.record(4)
		}
		literals := []*item{{kind: "null"}, {kind: "int", number: -1}, {kind: "int", number: 1}, {kind: "string", text: "a"}, {kind: "string"}}
		env := &query.Env{Graph: v.Graph(t)}
		items, err := env.Query(t.Context(), `filter dead "Item"`)
		require.NoError(t, err)
		for range 40 {
			steps := v.steps()
			literal := literals[v.random.IntN(len(literals))]
			comparator := v.pick("==", "!=", "<", "<=", ">", ">=")
			spelled := literal.key()
			switch literal.kind {
			case "null":
				comparator = v.pick("==", "!=")
			case "string":
				spelled = `"` + spelled + `"`
			}
			var want []hs.ObjectID
			groups := map[string]int64{}
			for _, record := range v.records {
				if record.follow(steps).meets(comparator, literal) {
					want = append(want, record.id)
				}
				groups[record.follow(steps).key()]++
			}
			value := strings.Join(steps, "")
			got, err := env.Query(t.Context(), `where (filter dead "Item") `+value+comparator+spelled)
			require.NoError(t, err)
			require.Equal(t, want, slices.Collect(got.All()), "seed %d: %s%s%s", seed, value, comparator, spelled)
			require.Equal(t, groups, countBy(t, env.Graph, items, value), "seed %d: %s", seed, value)
			selected += len(want)
		}
	}
	assert.Greater(t, selected, 5000)
}

func countBy(t *testing.T, g *hs.Graph, set hs.Set, value string) map[string]int64 {
	terms, err := values.ParseTerms(value, 0)
	require.NoError(t, err)
	reader, err := values.NewReader(t.Context(), g, terms[0])
	require.NoError(t, err)
	groups, err := values.Group(t.Context(), reader, set, false)
	require.NoError(t, err)
	counts := map[string]int64{}
	for _, row := range groups.Largest(-1, true) {
		if row.Value.Kind == values.Reference {
			row.Key = fmt.Sprint("@", row.Value.Object)
		}
		counts[row.Key] = row.Count
	}
	return counts
}

func TestLargeCollectionsThatManyShareReadTheSameEachTime(t *testing.T) {
	h := heaptest.New("run")
	for _, size := range []int64{100, 200} {
		var pairs []hs.ObjectID
		for i := range size {
			pairs = append(pairs, h.String(fmt.Sprint("key", i)), h.Int(size+i))
		}
		table := h.Map(pairs...)
		for range size / 10 {
			h.Object("User", 16, heaptest.F("table", table))
		}
	}
	g := h.Graph(t)
	users, err := (&query.Env{Graph: g}).Query(t.Context(), "filter dead User")
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"100": 10, "200": 20}, countBy(t, g, users, ".table.length"))
	assert.Equal(t, map[string]int64{"(none)": 10, "350": 20}, countBy(t, g, users, `.table["key150"]`))
}

func TestAConditionThatCannotBeReadIsAnErrorAtItsColumn(t *testing.T) {
	env := &query.Env{Graph: heaptest.New("run").Graph(t)}
	// The fault is at the bar.
	for marked, want := range map[string]string{
		".a| > 3":      "without blanks",
		".a|=3":        "= is no comparison",
		".a|":          "a comparison is missing",
		".a==|":        "something is missing",
		"|count>3":     "a field starts with a point",
		".a.|.b==1":    "name is missing",
		".a|[0==1":     "never closed",
		".a<|null":     "has no order",
		".a==|.b":      "cannot be a field",
		".a>|3x":       "is no number",
		".a==1|&&.b>2": "part two conditions",
		"bytes|~3":     "tests text",
		".a==|@99999":  "no object @99999",
	} {
		line := "where live " + marked
		_, err := env.Query(t.Context(), strings.Replace(line, "|", "", 1))
		var fault *lex.Error
		if assert.ErrorAs(t, err, &fault, marked) {
			assert.Contains(t, fault.Message, want, marked)
			assert.Equal(t, strings.Index(line, "|"), fault.Offset, marked)
		}
	}
}

func TestAnUnboxedFieldIsCountedInAWarning(t *testing.T) {
	h := heaptest.New("run")
	for _, width := range []hs.ObjectID{hs.None, hs.None, h.Int(5), h.Null} {
		h.Object("Box", 16, heaptest.F("width", width))
	}
	var warnings []string
	env := &query.Env{Graph: h.Graph(t), Warn: func(text string) { warnings = append(warnings, text) }}
	boxed, err := env.Query(t.Context(), "where dead .width!=null")
	require.NoError(t, err)
	assert.Equal(t, 3, boxed.Len())
	assert.Empty(t, warnings)

	wide, err := env.Query(t.Context(), "where dead .width>1")
	require.NoError(t, err)
	assert.Equal(t, 1, wide.Len())
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "does not hold .width of 2 objects")
}

func TestAListOfValuesHasALimit(t *testing.T) {
	terms, err := values.ParseTerms("id"+strings.Repeat(",id", 999), 0)
	require.NoError(t, err)
	assert.Len(t, terms, 1000)
	_, err = values.ParseTerms("id"+strings.Repeat(",id", 200_000), 0)
	assert.ErrorContains(t, err, "limit of 1,000")
}
