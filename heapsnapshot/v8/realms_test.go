package v8_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestAPathStartsAtWhatOwnsTheObject(t *testing.T) {
	w := newWorkshop(t)
	w.run("node", "chromium.js", heaptest.Tool(w, "chromium"), "owners.html", "out.heapsnapshot")
	h := heap{t, decode(t, w.read("out"))}
	for class, path := range map[string]string{
		"Sizes":    `^window → its [^<]* → variable kept of`,
		"Clicks":   `^window.document → its <html> .* → its <main> .* → its <button> → its [^<]* → variable kept of`,
		"Tables":   `^static globalThis.Function → function Function.prototype → anonymous function.tables$`,
		"Registry": `^variable registry of owners.html$`,
		"Form":     `^static globalThis.handlers → \[.+\] → variable form of`,
	} {
		assert.Regexp(t, path, h.holds(h.one(`filter live "` + class + `"`))[0])
	}
}

func TestTheBrowsersOwnReferencesAreOneHold(t *testing.T) {
	h := heap{t, decode(t, heaptest.Read(t, storedPath("page")))}
	assert.Equal(t, []string{"window.document"}, h.holds(h.one("largest filter live HTMLDocument")))
	holds := h.holds(h.one(`filter live "<main>"`))
	assert.Len(t, holds, 1)
	assert.Regexp(t, `^window.document → its <html> .* its <body> → its <main>$`, holds[0])
}

func TestAFindingInTheDocumentIsNotRootedAtADetachedNode(t *testing.T) {
	h := heap{t, decode(t, heaptest.Read(t, storedPath("page")))}
	var roots []string
	for _, f := range h.findings(500_000).Findings {
		if f.Kind == "giant-object" && f.Bytes == 800_000 && f.FoldedInto == "" {
			roots = append(roots, f.Path[0].Text)
		}
	}
	assert.Equal(t, []string{"window.document"}, roots, "the model of the table that is open")
}
