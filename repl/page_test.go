package repl

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// pageLeaks has, for each leak of page_leaks.js that is large, its subject and culprit, and the call that the fixed page makes.
var pageLeaks = []struct{ subject, culprit, fix string }{
	{"Chart", "the listeners of window", "removeEventListener when the Chart"},
	{"Editor", "the listeners of the <button>", "removeEventListener when the Editor"},
	{"Theme", "the listeners of each MediaQueryList", "removeEventListener when the Theme"},
	{"Clock", "a timer of setInterval or setTimeout", "clearInterval"},
	{"Spinner", "a callback of requestAnimationFrame", "cancelAnimationFrame"},
	{"Outline", "the MutationObserver that is still connected", "disconnect()"},
	{"Ruler", "the ResizeObserver that is still connected", "disconnect()"},
	{"Teaser", "the IntersectionObserver that is still connected", "disconnect()"},
	{"Presence", "the BroadcastChannel that is still open", "close()"},
	{"", "static tooltips", ""},
	{"", "static lastSettings", "structuredClone"},
	{"", "the listeners of window", "removeEventListener when you remove the iframe"},
}

func TestEachLeakOfAPageIsAFindingWithItsFix(t *testing.T) {
	t.Parallel()
	eachCase(t, func(t *testing.T, h *harness) {
		suspects, leaks := h.shown("suspects -n -1"), h.shown("leaks -n -1 r1 r2 r3")
		// Besides those, both have the two listeners of the document and the pages of the reader, and leaks has the lines of the log.
		assert.Len(t, suspects, len(pageLeaks)+3)
		assert.Len(t, leaks, len(pageLeaks)+4)
		for _, found := range [][]result.Finding{suspects, leaks} {
			var signatures []string
			for _, f := range found {
				if f.Culprit == "the listeners of window.document" && f.Count == 9 {
					signatures = append(signatures, f.Signature)
					assert.EqualValues(t, 9, h.total(f.Query).Count)
				}
			}
			assert.Len(t, slices.Compact(signatures), 2)
			assert.True(t, slices.ContainsFunc(found, func(f result.Finding) bool {
				return f.Culprit == "static pages" && strings.Contains(f.Message, "8 earlier pages of an iframe")
			}))
		}
		for _, want := range pageLeaks {
			fits := func(f result.Finding) bool {
				return f.Subject == want.subject && f.Culprit == want.culprit && strings.Contains(f.Advice, want.fix) && f.Count == 9
			}
			assert.True(t, slices.ContainsFunc(suspects, fits), "suspects lacks %v", want)
			assert.True(t, slices.ContainsFunc(leaks, fits), "leaks lacks %v", want)
		}
		assert.True(t, slices.ContainsFunc(leaks, func(f result.Finding) bool {
			return strings.Contains(f.Message, "<li>") && strings.Contains(f.Advice, "They are in the document")
		}))

		chart := suspects[slices.IndexFunc(suspects, func(f result.Finding) bool { return f.Subject == "Chart" })]
		assert.Empty(t, decode[paths.Explanation](h, "why "+chart.Query).Groups[0].Shortcut, "nobody can clear the window")

		frames := slices.DeleteFunc(suspects, func(f result.Finding) bool { return f.Kind != "detached-iframe" || f.Culprit == "static pages" })
		assert.Len(t, frames, 2)
		for _, f := range frames {
			assert.Greater(t, f.Bytes, int64(9*160_000), "each has 20,000 doubles")
			i := slices.IndexFunc(leaks, func(leak result.Finding) bool { return leak.Signature == f.Signature })
			assert.True(t, i >= 0 && strings.Contains(leaks[i].Message, "9 removed iframes"), f.Message)
		}
	}, "page_leaks.js")
}

func TestThePageThatFollowsTheAdviceIsQuiet(t *testing.T) {
	t.Parallel()
	eachCase(t, func(t *testing.T, h *harness) {
		assert.Empty(t, h.shown("suspects"))
		assert.Empty(t, h.shown("leaks r1 r2 r3"))
	}, "page_leaks.js fixed")
}
