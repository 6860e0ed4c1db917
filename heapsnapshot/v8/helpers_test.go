package v8_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/query"
)

var update = flag.Bool("update", false, "replace the snapshots in testdata/web with fresh ones")

func decode(t testing.TB, data []byte) *hs.Graph {
	t.Helper()
	g, err := v8.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{SizeHint: int64(len(data))})
	require.NoError(t, err)
	return g
}

func storedPath(name string) string { return heaptest.Testdata("web", name+".heapsnapshot.zst") }

// workshop is a copy of testdata/web in which its programs run.
type workshop struct {
	*testing.T
	folder string
}

func newWorkshop(t *testing.T) workshop {
	if testing.Short() {
		t.Skip("it runs other programs")
	}
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(folder, os.DirFS(heaptest.Testdata("web"))))
	return workshop{t, folder}
}

func (w workshop) run(tool string, args ...string) {
	w.Helper()
	run := exec.CommandContext(w.Context(), heaptest.Tool(w, tool), args...)
	run.Dir, run.Env = w.folder, append(os.Environ(), "HOME="+w.folder, "NODE_PATH=")
	output, err := run.CombinedOutput()
	require.NoError(w, err, "%s", output)
}

func (w workshop) read(name string) []byte {
	return heaptest.Read(w, filepath.Join(w.folder, name+".heapsnapshot"))
}

// store puts the workshop's snapshot into testdata/web, without the paths of the machine.
func (w workshop) store(name string) {
	data := w.read("out")
	node := filepath.Dir(filepath.Dir(heaptest.Tool(w, "node")))
	for _, path := range [][2]string{{w.folder, "/app"}, {filepath.Dir(w.folder), "/home"}, {`"` + os.TempDir(), `"/var`}, {`"` + node + "/", `"/node/`}} {
		data = bytes.ReplaceAll(data, []byte(path[0]), []byte(path[1]))
	}
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression))
	require.NoError(w, err)
	require.NoError(w, os.WriteFile(storedPath(name), encoder.EncodeAll(data, nil), 0o644))
}

// recipes make the snapshots that testdata/web stores, as out.heapsnapshot.
var recipes = map[string]func(workshop){
	"node": func(w workshop) { w.run("node", "zoo.js", "out.heapsnapshot") },
	"page": func(w workshop) {
		w.run("node", "chromium.js", heaptest.Tool(w, "chromium"), "page.html", "out.heapsnapshot")
	},
	"dart2js": func(w workshop) {
		w.run("dart", "compile", "js", "-o", "export.js", heaptest.Testdata("web", "export_node.dart"))
		w.run("node", "run_dart2js.js", "export.js", "out.heapsnapshot")
	},
	"wasm": func(w workshop) {
		w.run("dart", "compile", "wasm", "--no-minify", "--no-strip-wasm", "-o", "export.wasm", heaptest.Testdata("web", "export_wasm.dart"))
		w.run("node", "chromium.js", heaptest.Tool(w, "chromium"), "wasm.html", "out.heapsnapshot")
	},
}

// storedAndFresh checks a stored snapshot, and one that the installed tools make.
func storedAndFresh(t *testing.T, name string, check func(*testing.T, heap)) {
	t.Run("fresh", func(t *testing.T) {
		w := newWorkshop(t)
		recipes[name](w)
		data := w.read("out")
		if *update {
			w.store(name)
		}
		check(t, heap{t, decode(t, data)})
	})
	t.Run("stored", func(t *testing.T) { check(t, heap{t, decode(t, heaptest.Read(t, storedPath(name)))}) })
}

// heap asks a graph what a user would.
type heap struct {
	t *testing.T
	*hs.Graph
}

func (h heap) set(expression string) hs.Set {
	h.t.Helper()
	set, err := (&query.Env{Graph: h.Graph}).Query(h.t.Context(), expression)
	require.NoError(h.t, err)
	return set
}

func (h heap) one(expression string) hs.ObjectID {
	h.t.Helper()
	set := h.set(expression)
	require.Equal(h.t, 1, set.Len(), expression)
	return set.First()
}

// holds is the paths that why gives for one object.
func (h heap) holds(o hs.ObjectID) (holds []string) {
	h.t.Helper()
	why, err := paths.Why(h.t.Context(), paths.Reader{Graph: h.Graph}, h.NewSet(o), paths.WhyOptions{Groups: -1, Holds: -1})
	require.NoError(h.t, err)
	for _, hold := range why.Groups[0].Holds {
		holds = append(holds, hold.Path)
	}
	return holds
}

func (h heap) findings(minBytes int64) *findings.Results {
	h.t.Helper()
	found, err := findings.Find(h.t.Context(), paths.Reader{Graph: h.Graph}, findings.Options{MinBytes: minBytes})
	require.NoError(h.t, err)
	return found
}

// suspects is the findings of the kinds that start with a prefix.
func (h heap) suspects(prefix string) (chosen []findings.Finding) {
	h.t.Helper()
	for _, finding := range h.findings(findings.DefaultMinBytes).Findings {
		if strings.HasPrefix(finding.Kind, prefix) {
			chosen = append(chosen, finding)
		}
	}
	return chosen
}

// smallFile has the global "greeting", a rope of two strings.
func smallFile() *heaptest.V8File {
	f := heaptest.NewV8File()
	f.Static("greeting", addRope(f, f.Add("string", "hello ", 24), f.Add("string", "wörld\n", 24)))
	return f
}

func addRope(f *heaptest.V8File, first, second int) int {
	rope := f.Add("concatenated string", "(concatenated string)", 32)
	f.Link(rope, "internal", "first", first)
	f.Link(rope, "internal", "second", second)
	return rope
}
