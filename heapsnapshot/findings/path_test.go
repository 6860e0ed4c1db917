package findings_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
)

func TestARunOfElementsReadsAsTheProgramsWidgets(t *testing.T) {
	a := apptest.New()
	for _, widget := range []string{"Shop", "", "", "Tabs", ""} {
		shown := a.In(apptest.Framework, "Padding", 16)
		if widget != "" {
			shown = a.Object(widget, 16)
		}
		a.Root = a.Mount(a.Root, shown)
	}
	a.Mounted("ShellState", a.List(a.Disposed("PageState", a.Null)))
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.Equal(t,
		"static WidgetsBinding._instance → WidgetsFlutterBinding._rootElement → widgets Shop › Tabs › Page (6 Elements) → StatefulElement._state → ShellState.data → [0]",
		found[0].Holder)
}

func TestShorteningKeepsTheCulpritAndTheProgramsSteps(t *testing.T) {
	a := apptest.New()
	held := a.Notifier("Cart", a.TearOff("PageState", "_changed", a.Disposed("PageState", a.Null)))
	for i := range 20 {
		held = a.In(apptest.Framework, "Wrapper"+strconv.Itoa(i), 16, field("inner", held))
		if i == 10 {
			held = a.Object("Services", 16, field("cart", held))
		}
	}
	a.Global("app", held)
	found := find(t, a).Findings
	require.Len(t, found, 1)
	short := found[0].Path.Shortened().String()
	assert.Regexp(t, `^static app → … → Services\.cart → … → Cart\._listeners → .*_changed\(\)$`, short)
}

func TestARunOfRenderObjectsReadsAsOneStep(t *testing.T) {
	a := apptest.New()
	held := a.Object("Painter", 16, field("state", a.Disposed("PageState", a.Null)))
	for _, class := range []string{"RenderCustomPaint", "RenderPadding", "RenderFlex", "RenderView"} {
		held = a.In(apptest.Framework, class, 16, field("parentData", a.Null), field("_needsLayout", a.Null), field("_owner", a.Null), field("_in"+class, held))
	}
	a.Global("view", held)
	found := find(t, a).Findings
	require.Len(t, found, 1)
	assert.Equal(t, "static view → 3 RenderObjects → RenderCustomPaint._inRenderCustomPaint → Painter.state", found[0].Holder)
}
