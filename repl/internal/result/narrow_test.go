package result_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// deepHeap has 30 steps of a framework, and then two screens. Each has a cache of
// one class, whose photos multiply with the rounds, and both hold one Theme.
func deepHeap(rounds int) *heaptest.Heap {
	h := heaptest.New("run")
	inFramework := func(class string, fields []string, targets ...hs.ObjectID) hs.ObjectID {
		return h.Raw(class, "package:flutter/src/widgets.dart", 16, fields, targets...)
	}
	theme := h.Object("Theme", 16)
	var screens []hs.ObjectID
	for _, screen := range []string{"Inbox", "Gallery"} {
		var photos []hs.ObjectID
		for i := range 2 * rounds {
			photos = append(photos, h.Identify(h.Object("Photo", 1_000_000), uint32(100*len(screen)+i)))
		}
		below := inFramework("ImageCache", []string{"_keptPhotos", "_theme"}, h.List(photos...), theme)
		for i := range 6 {
			below = inFramework(fmt.Sprint("InheritedWrapper", i), []string{"_wrapped"}, below)
		}
		screens = append(screens, inFramework(screen, []string{"_body"}, below))
	}
	top := inFramework("Tabs", []string{"inbox", "gallery"}, screens...)
	for i := range 30 {
		top = inFramework(fmt.Sprint("SharedStart", i), []string{"_next"}, top)
	}
	h.Static("binding", top)
	return h
}

// drawer runs commands on some files, and checks that their text fits a width.
func drawer(t *testing.T, files ...string) func(command string, width int) string {
	e := engine.New(engine.Settings{})
	t.Cleanup(e.Close)
	for _, file := range files {
		require.Nil(t, e.Do(t.Context(), engine.Request{Input: engine.Source(file)}).Error)
	}
	return func(command string, width int) string {
		response := e.Do(t.Context(), engine.Request{Input: engine.Line(command)})
		require.Nil(t, response.Error, command)
		page := &render.Page{Width: width}
		response.Result.Draw(page)
		for line := range strings.Lines(page.String()) {
			if width > 0 {
				assert.LessOrEqual(t, render.Width(strings.TrimSuffix(line, "\n")), width, "%s: %s", command, line)
			}
		}
		return page.String()
	}
}

func TestALongPathLosesItsSharedStartAndNeverItsHolder(t *testing.T) {
	var files []string
	for round := 1; round <= 3; round++ {
		files = append(files, filepath.Join(t.TempDir(), fmt.Sprint("r", round)))
		require.NoError(t, os.WriteFile(files[round-1], deepHeap(round).Encode(), 0o600))
	}
	draw := drawer(t, files...)
	for _, width := range []int{100, 80} {
		for _, command := range []string{
			"suspects --all", "leaks --all r1 r2 r3", "why filter live Photo", "retainers filter live Photo", "path (roots) (filter live Photo)",
			"tree -d -1 filter live Photo", "refs -d -1 largest filter live Photo", "dominators -d -1", "assert count==0 filter live Photo",
			"diff --by path r1 r3", "diff --by tree -d -1 r1 r3", "diff --by dominators -d -1 r1 r3",
		} {
			assert.Contains(t, draw(command, width), "_keptPhotos", "%s in %d columns", command, width)
		}

		difference := draw("diff --by path r1 r3", width)
		assert.NotContains(t, difference, "static binding")
		var photos []string
		for _, row := range strings.Split(difference, " Photo\n")[1:] {
			path, _, _ := strings.Cut(row, "[*]")
			photos = append(photos, path)
		}
		require.Len(t, photos, 2)
		assert.NotEqual(t, photos[0], photos[1], "the rows of the two screens should differ")
	}
	assert.Contains(t, draw("diff --by path r1 r3", 0), "static binding → SharedStart29._next", "a file or a pipe gets all")
}

func TestAHoldRefersToAnEarlierOneForTheirSharedStart(t *testing.T) {
	h := heaptest.New("run")
	photo := h.Object("Photo", 100)
	inbox := h.Object("Inbox", 16, heaptest.F("preview", photo))
	gallery := h.Object("Gallery", 16, heaptest.F("selected", photo))
	top := h.Object("Tabs", 16, heaptest.F("inbox", inbox), heaptest.F("gallery", gallery))
	for i := range 8 {
		top = h.Object(fmt.Sprint("SharedStart", i), 16, heaptest.F("next", top))
	}
	h.Static("binding", top)
	file := filepath.Join(t.TempDir(), "heap")
	require.NoError(t, os.WriteFile(file, h.Encode(), 0o600))
	draw := drawer(t, file)
	assert.Regexp(t, `2\. \(as in 1\) → SharedStart0.next → Tabs.\w+ → \w+\.(preview|selected)\n`, draw("why filter live Photo", 80))
	assert.NotContains(t, draw("why filter live Photo", 0), "as in")
}

func TestPathsOfAFlutterAppFit(t *testing.T) {
	shared := heaptest.Shared(t)
	draw := drawer(t, filepath.Join(shared, "flutter", "leaky-[13].heapsnapshot.zst"))
	for _, width := range []int{100, 80} {
		for command, holder := range map[string]string{
			"suspects":                                       "→ NavigatorState._history",
			"diff --by path leaky-1 leaky-3":                 "CartModel._listeners",
			"why filter live _ProductPageState":              "(as in ",
			"retainers filter live _SearchPageState":         "  _SearchPageState._showHints()\n",
			"tree filter live _WheelPageState":               "captured this: _WheelPageState",
			"refs -d 12 largest filter live _WheelPageState": "_transientCallbacks",
		} {
			assert.Contains(t, draw(command, width), holder, command)
		}
	}
}
