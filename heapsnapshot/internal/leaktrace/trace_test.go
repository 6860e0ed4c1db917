package leaktrace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

var field = apptest.F

func tracerOf(t *testing.T, a *apptest.App) *leaktrace.Tracer {
	t.Helper()
	tracer, err := leaktrace.New(t.Context(), a.Reader(t))
	require.NoError(t, err)
	t.Cleanup(tracer.Close)
	return tracer
}

// spell has a line for each step of a trace, with ~ before the culprit, and one for the rest.
func spell(tracer *leaktrace.Tracer, trace *leaktrace.Trace) (lines []string) {
	reasons := map[leaktrace.Reason]string{
		leaktrace.InUse: "in use", leaktrace.HasEnded: "ended", leaktrace.Surplus: "surplus", leaktrace.Plumbing: "plumbing",
	}
	for i, s := range trace.Steps {
		line := fmt.Sprintf("%s %s → %s: %s %s %s", s.Link.Kind, s.Link.Name, tracer.Reader.Graph.Class(s.Target).Name, s.State, reasons[s.Reason], s.Rule)
		if i == trace.Culprit {
			line = "~" + line
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return append(lines, fmt.Sprintf("subject %q, rule %q, callback of %q", trace.Subject, trace.Rule.ID, trace.CallbackDeclarer()))
}

func onlyMistake(t *testing.T, a *apptest.App) (*leaktrace.Mistake, []string) {
	t.Helper()
	tracer := tracerOf(t, a)
	require.Len(t, tracer.Mistakes, 1)
	return tracer.Mistakes[0], spell(tracer, tracer.Mistakes[0].Trace)
}

func TestTheCulpritIsTheLastFieldBeforePlumbing(t *testing.T) {
	a := apptest.New()
	state := a.Disposed("PageState", a.Null)
	a.Global("services", a.Object("Services", 16, field("cart", a.Notifier("Cart", a.TearOff("PageState", "_changed", state)))))

	m, trace := onlyMistake(t, a)
	assert.Equal(t, []string{
		"static services → Services: unknown",
		"field cart → Cart: unknown",
		"~field _listeners → _List: unknown plumbing",
		"element → _Closure: unknown plumbing",
		"captured this → PageState: ended ended state",
		`subject "PageState", rule "notifier-listener", callback of "PageState"`,
	}, trace)
	assert.Equal(t, []hs.ObjectID{state}, m.Objects)
	assert.EqualValues(t, apptest.StateBytes+apptest.WidgetBytes, m.Bytes)
	assert.True(t, m.IsGrave)
}

func TestATraceStartsAtTheLastNeededObject(t *testing.T) {
	a := apptest.New()
	shell := a.Mounted("ShellState", a.Disposed("PageState", a.Null))

	m, trace := onlyMistake(t, a)
	assert.Equal(t, []string{
		"~field data → PageState: ended ended state",
		`subject "PageState", rule "", callback of ""`,
	}, trace)
	assert.Equal(t, shell, m.Steps[0].Owner)
}

func TestARegistrationStandsForItsPlumbing(t *testing.T) {
	a := apptest.New()
	a.Timers(true, a.Closure("PageState", "initState", a.Disposed("PageState", a.Null)))

	m, trace := onlyMistake(t, a)
	assert.Equal(t, []string{
		"~static _heap → _TimerHeap: unknown plumbing",
		"field _list → _List: unknown plumbing",
		"element → _Timer: unknown plumbing",
		"field _callback → _Closure: unknown plumbing",
		"captured → PageState: ended ended state",
		`subject "PageState", rule "periodic-timer", callback of "PageState"`,
	}, trace)
	assert.NotEmpty(t, m.Rule.Registration)
}

func TestAnEntryOfWhichThereAreSeveralMovesTheCulpritToItsCollection(t *testing.T) {
	culprit := func(entries int) string {
		a := apptest.New()
		a.Global("visits", a.List(apptest.Repeat(entries, func(int) hs.ObjectID {
			return a.Object("Visit", 16, field("page", a.Disposed("PageState", a.Null)))
		})...))
		m, _ := onlyMistake(t, a)
		return m.CulpritStep().Link.Name
	}
	assert.Equal(t, "page", culprit(2))
	assert.Equal(t, "visits", culprit(3))
}

func TestATraceLooksThroughPlumbingForTheCallback(t *testing.T) {
	a := apptest.New()
	controller := a.Broadcast(a.Closure("Ticker", "start", a.Object("Feed", 16)))
	a.Global("bus", a.Object("Bus", 16, field("events", controller)))

	tracer := tracerOf(t, a)
	assert.Empty(t, tracer.Mistakes)
	assert.Equal(t, []string{
		"static bus → Bus: unknown",
		"~field events → _AsyncBroadcastStreamController: unknown plumbing",
		"field _firstSubscription → _BroadcastSubscription: unknown plumbing",
		`subject "Ticker", rule "open-subscription", callback of "Ticker"`,
	}, spell(tracer, tracer.Trace(tracer.Reader.Graph.Follow(controller, "_firstSubscription"))))
}

func TestANeededObjectHasNoSuspectSteps(t *testing.T) {
	a := apptest.New()
	state := a.Mounted("PageState", a.Null)

	tracer := tracerOf(t, a)
	assert.Equal(t, []string{`subject "PageState", rule "", callback of ""`}, spell(tracer, tracer.Trace(state)))
	assert.Equal(t, leaktrace.InUse, tracer.StatusOf(state).Reason)
}

func TestTheShapeOfObjectsThatHoldEachOther(t *testing.T) {
	a := apptest.New()
	node := func(left, right hs.ObjectID) hs.ObjectID {
		return a.Object("Node", 16, field("left", left), field("right", right))
	}
	alone, last, leaf := node(a.Null, a.Null), node(a.Null, a.Null), node(a.Null, a.Null)
	a.Global("list", a.List(alone))
	a.Global("chain", node(node(last, a.Null), a.Null))
	a.Global("tree", node(node(leaf, node(a.Null, a.Null)), node(node(a.Null, a.Null), a.Null)))

	tracer := tracerOf(t, a)
	assert.Equal(t, leaktrace.Flat, tracer.Trace(alone).Shape)
	assert.Equal(t, leaktrace.Chain, tracer.Trace(tracer.Routes.Above(last)).Shape)
	assert.Equal(t, leaktrace.Tree, tracer.Trace(tracer.Routes.Above(leaf)).Shape)
}

func TestADigestIsMadeOfNamesAlone(t *testing.T) {
	digest := func(callback func(a *apptest.App, state hs.ObjectID) hs.ObjectID) string {
		a := apptest.New()
		a.Global("cart", a.Notifier("Cart", callback(a, a.Disposed("PageState", a.Null))))
		m, _ := onlyMistake(t, a)
		return m.Short
	}
	want := leaktrace.Digest("Cart._listeners", "PageState")
	assert.Equal(t, want, digest(func(a *apptest.App, state hs.ObjectID) hs.ObjectID { return a.TearOff("PageState", "_changed", state) }))
	assert.Equal(t, want, digest(func(a *apptest.App, state hs.ObjectID) hs.ObjectID { return a.Closure("PageState", "build", state) }))
}
