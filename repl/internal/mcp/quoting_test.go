package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/repl/internal/engine"
)

func TestNoErrorQuotesAFile(t *testing.T) {
	files := []string{
		"API_KEY=SECRET\n", "SECRET\n", "export KEY=SECRET OTHER=SECRET\n", "# a comment\nuse SECRET\n", "stats ${SECRET}\n", "SECRET\x01\xff",
		`{"key": "SECRET"}`, `["SECRET", 1]`, "[SECRET]\n", "machine SECRET login SECRET\n", "source SECRET\n",
		"key: *SECRET\n", "version: SECRET\n", "version: 1\nSECRET: 1\n", "version: 1\ndisable: SECRET\n",
	}
	commands := []string{
		"source FILE", "source outer.heapsh", "load FILE", "suspects --accept FILE", "leaks r1 r2 r3 --accept FILE", "load r1.heapsnapshot --names FILE", "timeline FILE",
		"load r1.heapsnapshot --rules FILE",
	}
	// Asking for the text of heaps is not asking for that of other files.
	for _, user := range []engine.Settings{{}, {WithText: true}} {
		c := withRounds(t, SettingsFor(user), Options{AllowWrite: true})
		write(t, "outer.heapsh", "source my.env\n")
		for _, contents := range files {
			write(t, "my.env", contents)
			for _, command := range commands {
				r := c.run(strings.Replace(command, "FILE", "my.env", 1))
				assert.True(t, r.isError, "%s on %q", command, contents)
				assert.NotRegexp(t, `SECRET|'S'`, r.text+r.json, "%s on %q", command, contents)
				assert.Contains(t, r.text, "my.env", "%s on %q", command, contents)
			}
		}
		write(t, "typo.heapsh", "suspcts\n")
		assert.Contains(t, c.run("source typo.heapsh").text, "did you mean suspects")
	}
}

func TestTheTitlesOfTabsAreLeftOutUnlessAsked(t *testing.T) {
	browser := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `[{"id":"1","type":"page","title":"SECRET mail","url":"http://localhost/a"},{"id":"2","type":"page","title":"b","url":"http://localhost/SECRET"}]`)
	}))
	defer browser.Close()
	for _, withText := range []bool{false, true} {
		c := connect(t, SettingsFor(engine.Settings{WithText: withText}), Options{})
		for _, options := range []string{"", " --target localhost", " --target other"} {
			r := c.run("load " + browser.URL + options)
			assert.Contains(t, r.Error, "target")
			assert.Equal(t, withText, strings.Contains(r.text+r.json, "SECRET"), r.text)
		}
	}
}

func TestOnlyTheFirstAnswerSaysHowToGetTheText(t *testing.T) {
	c := connect(t, SettingsFor(engine.Settings{}), Options{})
	assert.Contains(t, c.InitializeResult().Instructions, "--with-text")
	assert.Contains(t, c.mustRun("snapshots").text, "--with-text")
	assert.NotContains(t, c.mustRun("snapshots").text, "--with-text")
}
