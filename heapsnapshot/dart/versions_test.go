package dart_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func simulated(t *testing.T, name string) *hs.Graph {
	return heaptest.Load(t, heaptest.Testdata("simulated", "simulated-"+name+".heapsnapshot.gz"))
}

func routesOf(t *testing.T, g *hs.Graph) *route.Routes {
	forest, err := route.Preferred(t.Context(), g)
	require.NoError(t, err)
	return paths.Reader{Graph: g}.NewRoutes(forest)
}

func TestFeaturesAreFoundOneByOne(t *testing.T) {
	type features struct{ noStack, noFrames, obfuscated bool }
	for file, want := range map[string]features{
		"zoo/dart-2.17.heapsnapshot.gz":                    {noStack: true},
		"zoo/dart-2.18.heapsnapshot.gz":                    {noStack: true},
		"zoo/dart-3.12.heapsnapshot.gz":                    {},
		"zoo/devtools.data.gz":                             {},
		"simulated/simulated-early-dart-3.heapsnapshot.gz": {},
		"simulated/simulated-new-closures.heapsnapshot.gz": {},
		"simulated/simulated-aot.heapsnapshot.gz":          {noFrames: true},
	} {
		info := heaptest.Load(t, heaptest.Testdata(file)).Info()
		assert.Equal(t, want, features{info.NoStack, info.NoFrames, info.Obfuscated}, file)
	}
}

func TestEarlyDart3RunsEveryCheck(t *testing.T) {
	found, skipped := suspects(t, heaptest.Testdata("simulated", "simulated-early-dart-3.heapsnapshot.gz"))
	assert.Empty(t, skipped)
	assert.Contains(t, kinds(found), "pinned-buffer")
}

// The labels follow from simulated.dart. The signatures are those that the first
// release printed for the buffer in each object, when it read these links wrongly.
func TestCorrectedLinksKeepTheirSignatures(t *testing.T) {
	for _, c := range []struct{ file, class, label, signature string }{
		{"aot", "InLocal", "a local or a native handle, isolate main", "4b3469d7"},
		{"aot", "InAwait", "a local in suspended async code", "5f44a6fd"},
		{"early-dart-3", "InLocal", "a local in exportData() ← main(), isolate main", "3c2e8e73"},
		{"new-closures", "InClosure2", "variable payload of the closure in makeG()", "0d72914b"},
		{"new-closures", "G", "variable this of the tear-off G.m()", "431c0bed"},
	} {
		g := simulated(t, c.file)
		routes := routesOf(t, g)
		o := instances(t, g, c.class)[0]
		assert.Equal(t, c.label, paths.Reader{Graph: g}.Label(routes.Above(o), routes.LinkTo(o), false))
		assert.Equal(t, c.signature, routes.Signature(routes.Of(g.Follow(o, "b"))), c.class)
	}
}

func TestTheSlotsOfTypedDataAreNoElements(t *testing.T) {
	h := heaptest.New("run")
	buffer := h.Raw("_Uint8List", "dart:typed_data", 1024, nil, h.Int(1000))
	view := h.Static("view", h.Raw("_Uint8ArrayView", "dart:typed_data", 48, nil, h.Int(10), buffer, h.Int(5)))
	g := h.Graph(t)
	names := func(runtime hs.Runtime) []string {
		name := func(o hs.ObjectID, slot int) string { return runtime.Link(o, o, slot).Name }
		return []string{name(buffer, 0), name(view, 0), name(view, 1), name(view, 2)}
	}
	assert.Equal(t, []string{"length", "length", "buffer", "offsetInBytes"}, names(g.Runtime()))
	assert.Equal(t, []string{"", "", "buffer", ""}, names(g.SignedRuntime()))
}

// Forty references are five variables of eight, or four of ten.
func TestBothShapesOfScope(t *testing.T) {
	for _, shape := range []struct{ size, slot int }{{8, 6}, {10, 7}} {
		h := heaptest.New("run")
		var scope, want []string
		var entries []hs.ObjectID
		variables := []hs.ObjectID{h.Null}
		for i := range 40 / shape.size {
			entry := slices.Repeat([]hs.ObjectID{h.Int(0)}, shape.size)
			entry[2] = h.String(fmt.Sprint("v", i))
			entry[shape.slot] = h.Int(int64(i))
			entries = append(entries, entry...)
			variables = append(variables, h.Object("Value", 16))
			want = append(want, fmt.Sprint("v", i))
		}
		data := h.Raw("ClosureData", "", 8, []string{"context_scope_"}, h.Raw("ContextScope", "", 8, nil, entries...))
		function := h.Raw("Function", "", 8, []string{"data_"}, data)
		closure := h.Raw("_Closure", "dart:core", 8, []string{"function_", "context_"}, function, h.Raw("Context", "", 8, nil, variables...))
		for m := range h.Graph(t).Members(closure) {
			if m.Kind == hs.LinkCaptured {
				scope = append(scope, m.Name)
			}
		}
		assert.Equal(t, want, scope)
	}
}

func TestAnObfuscatedHeapIsNoticed(t *testing.T) {
	data := heaptest.Read(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz"))
	for i, name := range []string{"StringBuffer", "ListQueue", "_HashMap", "_Timer"} {
		data = bytes.ReplaceAll(data, fmt.Appendf(nil, "%c%s", len(name), name), fmt.Appendf(nil, "%c%0*d", len(name), len(name), i))
	}
	assert.True(t, heaptest.Decode(t, data).Info().Obfuscated)
}

func staticNamed(g *hs.Graph, name string) hs.ObjectID {
	for m := range g.Members(hs.Root) {
		if m.Kind == hs.LinkStatic && m.Name == name {
			return m.Ref.Target()
		}
	}
	return hs.None
}

func heapOf(t *testing.T, program string) *hs.Graph {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	path := filepath.Join(t.TempDir(), "r3.heapsnapshot")
	if filepath.Dir(program) == "cases" {
		heaptest.RunDart(t, program, filepath.Dir(path))
	} else {
		heaptest.RunDart(t, program, path)
	}
	return heaptest.Load(t, path)
}

func TestSharedStaticsLendNoNames(t *testing.T) {
	export := heaptest.Load(t, heaptest.Testdata("zoo", "devtools.data.gz"))
	assert.Equal(t, hs.None, staticNamed(export, "one"))
	assert.NotEqual(t, hs.None, staticNamed(export, "topStatic"))

	g := heapOf(t, "cases/shared_statics.dart")
	assert.Equal(t, hs.None, staticNamed(g, "isLinux"))
	assert.Equal(t, hs.None, staticNamed(g, "one"))
	// The slots are those of ClassID, whose values the class table confirms. The
	// file puts a few classes of its own first, and cidContext's slot is beyond doubt.
	extra := int64(g.ClassID(instances(t, g, "Context")[0])) - g.Value(staticNamed(g, "cidContext")).Int
	for static, class := range map[string]string{"cidFunction": "Function", "cidCode": "Code"} {
		assert.Equal(t, class, g.Classes()[g.Value(staticNamed(g, static)).Int+extra].Name)
	}
}

func TestTypesQueuesAndNativeMemory(t *testing.T) {
	g := heapOf(t, "programs/types.dart")
	var titles []string
	for m := range g.Members(staticNamed(g, "typed")) {
		if m.Kind == hs.LinkElement {
			titles = append(titles, g.Runtime().Title(m.Ref.Target()))
		}
	}
	assert.Equal(t, []string{
		"List<A>", "Map<A, B>", "Set<A>", "ListQueue<A>", "Future<A>", "Expando<A>",
		"List<void Function()>",
		"List<void Function(dynamic)>",
		"List<int Function(String, [int?])>",
		"List<void Function({required int a, B? b})>",
		"List<void Function()?>",
		"List<void Function(int) Function(List<void Function()>)>",
		"Map<String, void Function(int, int)>",
		"List<(int, String)>",
		"List<(int,)>",
		"List<({int a, void Function(int) f})>",
	}, titles)
	assert.Equal(t, []string{"0 f", "1 g", "2 ", "3 i", "4 j"}, elementsOf(g, staticNamed(g, "wrapped")))
	assert.Equal(t, int64(3*4_000_000), g.Info().UnownedExternalBytes)
}

func elementsOf(g *hs.Graph, collection hs.ObjectID) (elements []string) {
	for m := range g.Members(collection) {
		if m.Kind == hs.LinkElement {
			elements = append(elements, fmt.Sprint(m.Index, " ", g.Value(m.Ref.Target()).Text))
		}
	}
	return elements
}

func TestAQueueWithAnUnboxedHead(t *testing.T) {
	h := heaptest.New("run")
	ring := h.Array(h.String("c"), h.Null, h.String("a"), h.String("b"))
	queue := h.Raw("ListQueue", "dart:collection", 48, []string{"_table", "_head", "_tail"}, ring, hs.None, hs.None)
	assert.Equal(t, []string{"0 a", "1 b", "2 c"}, elementsOf(h.Graph(t), queue))
}

// The zoo has 300,000 external bytes in one buffer, and 32 in a handle.
func TestExternalBytesAreOwnedUnlessDevToolsDropsThem(t *testing.T) {
	assert.Zero(t, heaptest.Load(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")).Info().UnownedExternalBytes)
	assert.Equal(t, int64(300_032), heaptest.Load(t, heaptest.Testdata("zoo", "devtools.data.gz")).Info().UnownedExternalBytes)
}
