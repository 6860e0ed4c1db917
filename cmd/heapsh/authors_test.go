//go:build unix

package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// These programs go by the clock, so they do not run beside other tests.

// watchCase returns the first verdict that names anybody. A spike of a few milliseconds can get too
// few samples, and then it is right to name nobody. A wrong name gets no second try.
func watchCase(t *testing.T, program string, path ...string) (v verdict) {
	const tries = 5
	script := heaptest.Testdata(append([]string{"cases"}, path...)...)
	for try := 0; try < tries && len(v.Allocations) == 0; try++ {
		v = lastJSON[verdict](t, launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", "--format=json", "--", program, script).end(t, 0))
	}
	require.NotEmpty(t, v.Allocations)
	return v
}

func TestAFunctionThatIsOnlyBusyIsNotBlamed(t *testing.T) {
	v := watchCase(t, realDart(t, "dart"), "watch_short_spike.dart")
	assert.Equal(t, "big()", v.Allocations[0].Function)
	assert.Equal(t, "static cache → [*]", v.After.Holders[0].Holds[0].Path)
	assert.InEpsilon(t, 200e6, v.After.Holders[0].Bytes, 0.01)
}

func TestBuffersOutsideTheHeapHaveTheirAuthor(t *testing.T) {
	for _, node := range []string{"node", "node26"} {
		v := watchCase(t, realNode(t, node), "watch_buffers.js")
		// A sample can fall on the function or on its closure, and both make the buffers.
		assert.Contains(t, []string{"a closure in makeBuffers()", "makeBuffers()"}, v.Allocations[0].Function, node)
		for _, a := range v.Allocations {
			assert.NotContains(t, a.Function, "innocent", node)
		}
	}
}

func TestADependencyIsNamedWhereTheProgramIsNotOnTheStack(t *testing.T) {
	v := watchCase(t, realDart(t, "dart"), "with_package", "watch_in_package.dart")
	assert.Equal(t, "a closure in join()", v.Allocations[0].Function)
	assertNames(t, v.Allocations, allocation{Function: "a closure in join()", Location: "package:kit/joiner.dart:5", Basis: "time", Share: 0.1})
	assert.Less(t, v.After.Added.Bytes, int64(1<<20))
}

// compiledProgram is what a compiler might make of a source that has fill() at its line 6, and the call of rows() at 7.
const compiledProgram = `function fill() {
  globalThis.kept = rows();
}
function rows() { return new Array(8e6).fill(1.5); }
setTimeout(fill, 100);
setTimeout(() => {}, 500);
//# sourceMappingURL=`

func TestOrdinarySourceMapsAreFollowed(t *testing.T) {
	t.Parallel()
	// Only fill() has a source, in segments without names. rows() is a dependency's.
	plain := func(root, source string) string {
		return `{"version":3,"sourceRoot":"` + root + `","sources":["` + source + `","../node_modules/rows/index.ts"],"names":[],"mappings":"AAKA;AACA;AACA;ACAA"}`
	}
	for name, c := range map[string]struct{ reference, file, text string }{
		"beside it":         {"app.js.map", "dist/app.js.map", plain("", "../src/app.ts")},
		"in another folder": {"../maps/app.js.map", "maps/app.js.map", plain("", "../src/app.ts")},
		"with a root":       {"app.js.map", "dist/app.js.map", plain("../src", "app.ts")},
		"an index map":      {"app.js.map", "dist/app.js.map", `{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":` + plain("", "../src/app.ts") + `}]}`},
		"inline":            {"data:application/json;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(plain("", "../src/app.ts"))), "unused", ""},
	} {
		t.Run(name, func(t *testing.T) {
			folder, err := filepath.EvalSymlinks(t.TempDir())
			require.NoError(t, err)
			for file, text := range map[string]string{"dist/app.js": compiledProgram + c.reference + "\n", "src/app.ts": "", c.file: c.text} {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, file)), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(folder, file), []byte(text), 0o600))
			}
			p := launch(t, folder, "heapsh", "watch", "--out", "w", "--format=json", "--max-disk", "0", "--", realNode(t, "node"), "dist/app.js")
			v := lastJSON[verdict](t, p.end(t, 0))
			require.NotEmpty(t, v.Allocations)
			top := v.Allocations[0]
			assert.Equal(t, "fill() rows() "+filepath.Join(folder, "src", "app.ts:7"), strings.Join([]string{top.Function, top.Calls, top.Location}, " "))
		})
	}
}

func TestABlobIsSaidToLieOutsideTheHeap(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("this test waits for Chromium")
	}
	url, _, cue := openCuedPage(t, t.TempDir(), `<script>function run() { globalThis.download = new Blob([new Uint8Array(1e6)]); }</script>`)
	p := launch(t, t.TempDir(), "heapsh", "watch", "--out", "w", url)
	p.stdout.await(t, "before.heapsnapshot", 1)
	cue()
	p.stdout.await(t, "  used ", strings.Count(p.stdout.String(), "  used ")+2)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	text := p.end(t, 130).stdout.String()
	assert.Contains(t, text, "Its bytes lie outside the heap")
	assert.NotContains(t, text, "RSS", "a tab does not tell it")
}
