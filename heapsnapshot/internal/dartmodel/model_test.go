package dartmodel_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// otherCompiler offers the DartObjects of a VM's heap, and nothing else of that decoder: no other capability.
type otherCompiler struct {
	hs.Runtime
	source hs.DartObjects
}

func (r otherCompiler) Capabilities() hs.Capabilities { return hs.Capabilities{Dart: r.source} }

func fromOtherCompiler(t *testing.T, vm *hs.Graph) *hs.Graph {
	b := hs.NewBuilder()
	for _, field := range vm.Fields()[1:] {
		b.AddField(field)
	}
	for _, class := range vm.Classes() {
		b.AddClass(class)
	}
	b.Expect(vm.Len(), vm.RefCount(), vm.Len())
	for o := hs.Root; int(o) <= vm.Len(); o++ {
		copy(b.AddRefs(b.AddObject(vm.ClassID(o), uint64(vm.Bytes(o))), len(vm.Refs(o))), vm.Refs(o))
	}
	g, err := b.Build(t.Context(), vm.Info(), func(*hs.Graph, *hs.Info) hs.Runtime { return otherCompiler{vm.Runtime(), vm.Capabilities().Dart} })
	require.NoError(t, err)
	return g
}

func TestTheDiagnosisNeedsOnlyASource(t *testing.T) {
	a := apptest.New()
	a.Global("cart", a.Notifier("Cart", a.TearOff("CartState", "_changed", a.Disposed("CartState", a.Null))))
	a.Global("orders", a.Broadcast(a.Closure("OrdersState", "initState", a.Disposed("OrdersState", a.Null))))
	a.Timers(true, a.Closure("ClockState", "initState", a.Disposed("ClockState", a.Null)))
	g := fromOtherCompiler(t, a.Reader(t).Graph)
	require.Nil(t, dartmodel.Of(g).Layout)

	found, err := findings.Find(t.Context(), paths.Reader{Graph: g}, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	var advice []string
	for _, finding := range found.Findings {
		advice = append(advice, finding.Advice)
	}
	assert.ElementsMatch(t, []string{
		"Call removeListener(_changed) in CartState.dispose().",
		"Keep the subscription that OrdersState.initState() gets from listen(), and cancel it in OrdersState.dispose().",
		"Keep the Timer that ClockState.initState() starts, and cancel it in ClockState.dispose(). A periodic one never ends by itself.",
	}, advice)
}

func TestDecodersAndTheDiagnosisDoNotImportEachOther(t *testing.T) {
	const prefix = "github.com/heapsh/heapsh/heapsnapshot/"
	decoders, diagnosis := []string{"dart", "v8"}, []string{"findings", "rules", "internal/knowledge"}
	for _, pair := range [][2][]string{{decoders, diagnosis}, {diagnosis, decoders}} {
		for _, importer := range pair[0] {
			out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", prefix+importer).Output()
			require.NoError(t, err)
			for _, forbidden := range pair[1] {
				assert.NotContains(t, strings.Fields(string(out)), prefix+forbidden, importer)
			}
		}
	}
}
