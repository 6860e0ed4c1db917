package main

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

const servedURL = `^(http://127\.0\.0\.1:\d+/\?token=\w{26})\n`

// sessionAt is what a page at a URL is told of the session.
func sessionAt(t *testing.T, page string) string {
	return get(t, strings.Replace(page, "/?", "/session?", 1))
}

func get(t *testing.T, address string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestServeRunsUntilItIsInterrupted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("cannot send an interrupt")
	}
	shop := heaptest.Testdata("shop", "shop.heapsnapshot.zst")
	for _, args := range [][]string{{"serve", shop}, {shop, "-c", "serve"}} {
		p := launch(t, t.TempDir(), "heapsh", args...)
		require.NoError(t, p.stdin.Close())
		page := p.stdout.await(t, servedURL, 1)[1]
		p.stderr.await(t, "Ctrl-C", 1)
		assert.Contains(t, sessionAt(t, page), `"snapshot":"shop"`)

		parsed, err := url.Parse(page)
		require.NoError(t, err)
		second := launch(t, t.TempDir(), "heapsh", "serve", "--port", parsed.Port()).end(t, 2)
		assert.Contains(t, second.stderr.String(), "without --port, a free one is taken")

		require.NoError(t, p.Process.Signal(os.Interrupt))
		p.end(t, 0)
	}
}

func TestServeInTheShellSharesItsSets(t *testing.T) {
	p := launch(t, t.TempDir(), "heapsh", heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	p.say("serve")
	page := p.stdout.await(t, servedURL, 1)[1]
	p.say("pages = filter live _ProductPageState")
	p.stdout.await(t, "pages", 1)
	assert.Contains(t, sessionAt(t, page), `"sets":["pages"]`)
	p.say("quit")
	p.end(t, 0)
}

func TestServeFailsBeforeItListens(t *testing.T) {
	for message, args := range map[string][]string{"missing": {"missing"}, "up to 65535": {"--port", "65536"}, "unknown flag": {"--host", "0.0.0.0"}} {
		p := launch(t, t.TempDir(), "heapsh", append([]string{"serve"}, args...)...).end(t, 2)
		assert.Contains(t, p.stderr.String(), message)
		assert.Empty(t, p.stdout.String())
	}
}

// The system's shell makes such a list of dir/*.
func TestServeAndMCPPassOverNotesAmongTheirSources(t *testing.T) {
	sources := []string{heaptest.Testdata("shop", "shop.heapsnapshot.zst"), "shop.heapsnapshot.zst.notes"}
	p := launch(t, t.TempDir(), "heapsh", append([]string{"serve", "--redact"}, sources...)...)
	page := p.stdout.await(t, servedURL, 1)[1]
	assert.Contains(t, sessionAt(t, page), `"snapshots":["shop"]`)
	assert.Contains(t, get(t, page), `<span class="badge">redacted</span>`)

	text, isError := startAgent(t, sources...).run("snapshots")
	assert.False(t, isError, text)
}
