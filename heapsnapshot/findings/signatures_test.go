package findings_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// bus has n rounds of closed Presenters, each behind a _Handler in a Bus.
func bus(a *apptest.App, n int) {
	handlers := repeat(2*n, func(i int) hs.ObjectID {
		presenter := a.Object("Presenter", 16, field("_closed", a.Bool(true)), field("data", a.Buffer(300_000, false)))
		return a.Identify(a.Object("_Handler", 16, field("callback", a.TearOff("Presenter", "refresh", presenter))), uint32(1+i))
	})
	a.Global("app", a.Object("App", 16, field("bus", a.Object("Bus", 16, field("_handlers", a.List(handlers...))))))
}

func withRules(t *testing.T, series []paths.Reader, list string) []paths.Reader {
	t.Helper()
	file, err := rules.Parse("test.yaml", []byte("version: 1\nrules: ["+list+"]"))
	require.NoError(t, err)
	set, err := rules.New(file)
	require.NoError(t, err)
	for _, r := range series {
		rules.Use(r.Graph, set)
	}
	return series
}

// bothCommands is the results of suspects on the last of a series, and of leaks.
func bothCommands(t *testing.T, series []paths.Reader, accept findings.Signatures) []*findings.Results {
	t.Helper()
	suspects, err := findings.Find(t.Context(), series[len(series)-1], findings.Options{MinBytes: findings.DefaultMinBytes, Accept: accept})
	require.NoError(t, err)
	return []*findings.Results{suspects, findLeaks(t, series, findings.Options{Accept: accept}).Results}
}

func TestASignatureSurvivesEachNewRule(t *testing.T) {
	const (
		lifecycle = `{id: closed, class: Presenter, ended: "._closed==true"}`
		registry  = `{id: bus, class: Bus, field: _handlers, plumbing: _Handler, undo: "off({callback})"}`
	)
	earlier := map[string]bool{}
	for _, list := range []string{"", lifecycle, lifecycle + "," + registry} {
		series := rounds(t, bus, 1, 2, 3)
		if list != "" {
			series = withRules(t, series, list)
		}
		for signature := range earlier {
			for _, results := range bothCommands(t, series, findings.Signatures{signature: true}) {
				assert.Empty(t, results.Findings, "%s under %s", signature, list)
				assert.Len(t, results.Accepted, 1)
			}
			held, err := findings.LookUpLeak(t.Context(), series[2], signature)
			require.NoError(t, err)
			assert.Equal(t, 6, held.Len(), "%s under %s", signature, list)
		}
		both := bothCommands(t, series, nil)
		require.Len(t, both[0].Findings, 1)
		require.Len(t, both[1].Findings, 1)
		suspect, leak := both[0].Findings[0], both[1].Findings[0]
		assert.Equal(t, suspect.Signature, leak.Signature, list)
		assert.Equal(t, suspect.Bytes, leak.Bytes, list)
		earlier[leak.Signature] = true
	}
	assert.Len(t, earlier, 2, "the registry's rule moves the culprit")
}

// The second release printed these for the heaps of bus.
func TestAnOldSignatureSurvivesANewRule(t *testing.T) {
	series := withRules(t, rounds(t, bus, 1, 2, 3), `{id: closed, class: Presenter, ended: "._closed==true"}`)
	for i, results := range bothCommands(t, series, findings.Signatures{"accumulation-3e4de611": true, "leak-fd536af9": true}) {
		assert.Empty(t, results.Findings)
		require.Len(t, results.Accepted, 1)
		assert.Equal(t, []string{"accumulation-3e4de611", "leak-fd536af9"}[i], results.Accepted[0].AcceptedAs)
	}
	growing := findLeaks(t, rounds(t, bus, 1, 2, 3), findings.Options{Accept: findings.Signatures{"accumulation-3e4de611": true}})
	assert.Len(t, growing.Findings, 1, "accepting a large collection never accepted its growth")
}

func TestAcceptingACollectionDoesNotHideAMistakeBelowOneOfItsEntries(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		cart := a.Notifier("Cart", repeat(n, func(int) hs.ObjectID { return a.TearOff("PageState", "_changed", a.Disposed("PageState", a.Null)) })...)
		a.Global("model", a.List(append(identified(a, "Photo", 20, 100_000), cart)...))
	}, 1, 2, 3)
	model := bothCommands(t, series, nil)[0].Findings[0]
	require.Equal(t, "static model", model.Culprit)
	for _, results := range bothCommands(t, series, findings.Signatures{model.Signature: true}) {
		require.Len(t, results.Findings, 1)
		assert.Equal(t, "Cart._listeners", results.Findings[0].Culprit)
	}
}

func TestLeaksAreRankedByWhatTheyKeep(t *testing.T) {
	series := rounds(t, func(a *apptest.App, n int) {
		a.Global("states", a.List(repeat(n, func(int) hs.ObjectID { return a.Disposed("PageState", a.Buffer(10_000, false)) })...))
		a.Global("photos", a.List(identified(a, "Photo", n, 20_000)...))
		// Most of these are its ordinary content.
		a.Global("catalog", a.List(identified(a, "Product", 100+n, 1000)...))
	}, 1, 2, 3)
	var got []string
	for _, f := range findLeaks(t, series, findings.Options{}).Findings {
		got = append(got, fmt.Sprint(f.Culprit, " ×", f.Count, " ", f.Bytes/1000, " kB"))
	}
	assert.Equal(t, []string{"static photos ×3 60 kB", "static states ×3 30 kB", "static catalog ×2 2 kB"}, got)
}

func TestTheJSONOfAFindingHasItsTrace(t *testing.T) {
	a := apptest.New()
	a.Mounted("ShellState", a.List(a.Disposed("PageState", a.Null)))
	text, err := json.Marshal(find(t, a).Findings[0])
	require.NoError(t, err)
	type step struct {
		Text, State, Reason string
		Suspect, Culprit    bool
	}
	var finding struct{ Path []step }
	require.NoError(t, json.Unmarshal(text, &finding))
	assert.Equal(t, []step{
		{Text: "StatefulElement._state", State: "needed", Reason: "the State is in use"},
		{Text: "ShellState.data", State: "unknown", Reason: "it only passes the hold on", Suspect: true, Culprit: true},
		{Text: "[0]", State: "ended", Reason: "the State was disposed", Suspect: true},
	}, finding.Path[len(finding.Path)-3:])
}

// observers has n rounds of disposed Pages, each behind a node of a package's linked list.
func observers(a *apptest.App, n int) {
	const library = "package:signals/core.dart"
	next := a.Null
	for i := range 2 * n {
		page := a.Object("Page", 16, field("_disposed", a.Bool(true)), field("data", a.Buffer(300_000, false)))
		effect := a.In(library, "Effect", 16, field("fn", a.TearOff("Page", "refresh", page)))
		next = a.Identify(a.In(library, "_Node", 16, field("target", effect), field("next", next)), uint32(1+i))
	}
	a.Global("prefs", a.Object("Prefs", 16, field("theme", a.In(library, "Signal", 16, field("_targets", next)))))
}

// The second release knew no _disposed, and printed this for the growth of the nodes.
func TestTheOldSignatureOfAPackagesLinkedList(t *testing.T) {
	series := rounds(t, observers, 1, 2, 3)
	for i := range series {
		series[i].Packages = "app"
	}
	results := findLeaks(t, series, findings.Options{Accept: findings.Signatures{"leak-b84b9861": true}})
	assert.Empty(t, results.Findings)
	assert.Equal(t, []string{"Prefs.theme"}, culprits(results.Accepted))
}
