package repl

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// firefox is a headless Firefox, driven through WebDriver BiDi.
type firefox struct {
	*testing.T
	ctx    context.Context
	socket *websocket.Conn
	tab    string
	calls  int
	// logged is the errors and the console's messages so far.
	logged []string
}

// firefoxPreferences keeps it from calling home.
const firefoxPreferences = `user_pref("network.dns.disabled", true);`

func startFirefox(t *testing.T) *firefox {
	if testing.Short() {
		t.Skip("runs Firefox")
	}
	program := heaptest.Tool(t, "firefox")
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	process := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	process.Env = append(os.Environ(), "HOME="+profile)
	stderr, err := process.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	f := &firefox{T: t, ctx: ctx}
	t.Cleanup(func() {
		// Killed, it would leave processes that still write to the profile.
		if f.socket == nil || wsjson.Write(ctx, f.socket, bidiCall{ID: f.calls + 1, Method: "browser.close", Params: struct{}{}}) != nil {
			stop()
		}
		_, _ = io.Copy(io.Discard, stderr)
		_ = process.Wait()
		stop()
	})
	var address string
	for lines := bufio.NewScanner(stderr); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	require.NotEmpty(t, address, "Firefox has not started")
	f.socket, _, err = websocket.Dial(ctx, address+"/session", nil)
	require.NoError(t, err)
	f.call("session.new", json.RawMessage(`{"capabilities": {}}`))
	f.call("session.subscribe", json.RawMessage(`{"events": ["log.entryAdded"]}`))
	f.tab = f.call("browsingContext.create", json.RawMessage(`{"type": "tab"}`)).Context
	return f
}

type bidiCall struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params any    `json:"params"`
}

// bidiResult has what the test reads of any call's result.
type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

func (f *firefox) call(method string, params any) bidiResult {
	f.Helper()
	f.calls++
	require.NoError(f, wsjson.Write(f.ctx, f.socket, bidiCall{ID: f.calls, Method: method, Params: params}))
	for {
		var message struct {
			ID      int
			Message string
			Params  struct{ Text string }
			Result  bidiResult
		}
		require.NoError(f, wsjson.Read(f.ctx, f.socket, &message))
		if message.ID == f.calls {
			require.Empty(f, message.Message, method)
			return message.Result
		}
		f.logged = append(f.logged, message.Params.Text)
	}
}

func (f *firefox) open(address string) {
	f.call("browsingContext.navigate", map[string]string{"context": f.tab, "url": address, "wait": "complete"})
}

// firefoxHelpers is what the scripts of the test can use. Each action waits for the page.
const firefoxHelpers = `
	const settle = async () => { do await new Promise((go) => setTimeout(go, 5)); while (document.body.classList.contains("busy")) };
	const first = (selector, text = "") => [...document.querySelectorAll(selector)].find((e) => e.textContent.includes(text));
	const click = (selector, text) => { first(selector, text).click(); return settle() };
	const back = () => new Promise((go) => { addEventListener("popstate", go, { once: true }); history.back() }).then(settle);
	await settle();`

// text runs a script that returns a string.
func (f *firefox) text(script string) string {
	f.Helper()
	type target struct {
		Context string `json:"context"`
	}
	answer := f.call("script.evaluate", struct {
		Expression   string `json:"expression"`
		Target       target `json:"target"`
		AwaitPromise bool   `json:"awaitPromise"`
	}{"(async () => {" + firefoxHelpers + script + "})()", target{f.tab}, true})
	require.Empty(f, answer.ExceptionDetails.Text, script)
	return answer.Result.Value
}

func TestBothPagesInFirefox(t *testing.T) {
	f := startFirefox(t)
	s := startServing(t, "serve", exportSnapshot("unfixed-before"), exportSnapshot("unfixed-peak"))
	s.run("timeline " + longTimeline(t, "export"))
	for _, address := range []string{fileURL(s.write("spike.html", "report --with-text %s")), s.url.String()} {
		f.open(address)
		assert.Contains(t, f.text(`return first(".finding h3").textContent`), "Binary data spelled as JSON numbers")
		assert.Contains(t, f.text(`return first(".reading").textContent`), "100.0 MiB")
		assert.Equal(t, "10px", f.text(`return getComputedStyle(first(".card")).borderRadius`), "the policy lets the style sheet through")
		assert.Equal(t, "TraceRing", f.text(`await click(".box", "TraceRing"); return first("#breadcrumb :last-child").textContent`))
		for _, view := range []string{"Dominators", "Roots", "Changes", "Types"} {
			assert.Contains(t, f.text(`await click("[role=tab]", "`+view+`"); return first("#grid").textContent`), "MiB", view)
		}
		assert.Equal(t, `Download ["trace.json"]`, f.text(`
			await click("#grid .title", "Download");
			await click(".places a", "Roots");
			return first("#grid [aria-selected=true] td").textContent`))
		assert.Equal(t, "Types", f.text(`await back(); return first("[role=tab][aria-selected=true]").textContent`))
		assert.Empty(t, f.logged, address)
	}
	f.text(`setTimeout(() => { throw new Error("planted") }); await settle()`)
	f.text("")
	assert.Equal(t, []string{"Error: planted"}, f.logged, "an error would have been heard")
}
