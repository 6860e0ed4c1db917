//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// askingBrowser answers as Chromium 156 does in the mode of chrome://inspect, whose dialog needs a display.
// What it allows goes to a real browser.
func askingBrowser(t *testing.T, inspector string, allow func() bool) string {
	response, err := http.Get(inspector + "/json/version")
	require.NoError(t, err)
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&version))
	socket, err := url.Parse(strings.Replace(version.WebSocketDebuggerURL, "ws", "http", 1))
	require.NoError(t, err)
	browser := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL = socket }}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Upgrade") == "":
			w.WriteHeader(http.StatusNotFound)
		case strings.HasPrefix(r.URL.Path, "/devtools/browser") && allow():
			browser.ServeHTTP(w, r)
		default:
			http.Error(w, "Connection rejected", http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestATabOfABrowserThatAsksItsUser(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("this test waits for Chromium")
	}
	folder := t.TempDir()
	inspector, _, _ := openCuedPage(t, t.TempDir(), `<title>Shop</title><script>class Block {}; const run = [new Block, new Block]</script>`)
	var asked atomic.Int32
	address := askingBrowser(t, inspector, func() bool { return asked.Add(1) > 1 })

	refused := launch(t, folder, "heapsh", "capture", address, "-o", "a").end(t, 2)
	assert.Contains(t, refused.stderr.String(), "click Allow")
	launch(t, folder, "heapsh", "capture", address, "-o", "a").end(t, 0)
	launch(t, folder, "heapsh", "a", "-c", `assert count==2 filter live "Block"`).end(t, 0)
	assert.EqualValues(t, 2, asked.Load(), "one question for each command")
}

func TestATabsSourceMapIsFoundByItself(t *testing.T) {
	t.Parallel()
	build, folder := t.TempDir(), t.TempDir()
	const program = `
class Parcel { final int weight; Parcel(this.weight); }
final parcels = <Parcel>[];
void main() {
  for (var i = 0; i < 3; i++) parcels.add(Parcel(DateTime.now().millisecond));
  Future.delayed(const Duration(hours: 1), () => print(parcels.map((parcel) => parcel.weight)));
}`
	require.NoError(t, os.WriteFile(filepath.Join(build, "main.dart"), []byte(program), 0o600))
	heaptest.Tool(t, "chromium")
	launch(t, build, realDart(t, "dart"), "compile", "js", "-O2", "-o", "main.dart.js", "main.dart").end(t, 0)
	inspector, _, _ := openCuedPage(t, build, `<script src="main.dart.js"></script><script>const run = null</script>`)
	assertNamed := func() {
		captured := launch(t, folder, "heapsh", "capture", inspector, "-o", "a").end(t, 0)
		assert.NotContains(t, captured.stderr.String(), "warning")
		launch(t, folder, "heapsh", "a", "-c", `assert count==3 filter live "Parcel"`).end(t, 0)
		// The snapshot has the build's places too, so that the source alone names the field.
		launch(t, folder, "heapsh", "a", "--sources", build, "-c", `assert count==3 where (filter live "Parcel") .weight>=0`).end(t, 0)
	}
	assertNamed()

	// A deployment often strips the reference, and keeps the map.
	script := filepath.Join(build, "main.dart.js")
	stripped, _, _ := strings.Cut(readText(t, build, "main.dart.js"), "//# sourceMappingURL")
	require.NoError(t, os.WriteFile(script, []byte(stripped), 0o600))
	assertNamed()

	require.NoError(t, os.Remove(script+".map"))
	captured := launch(t, folder, "heapsh", "capture", inspector, "-o", "a").end(t, 0)
	assert.NotContains(t, captured.stderr.String(), "warning")
	loaded := launch(t, folder, "heapsh", "-c", "load a").end(t, 0)
	assert.Contains(t, loaded.stdout.String()+loaded.stderr.String(), "--names")
}
