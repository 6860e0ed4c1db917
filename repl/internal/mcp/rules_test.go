package mcp

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/repl/internal/engine"
)

func TestAnAgentGetsTheAdviceOfTheUsersRules(t *testing.T) {
	file := filepath.Join(t.TempDir(), "rules.yaml")
	write(t, file, "version: 1\nrules:\n"+
		"- {id: session, class: Session, ended: .user~^user, verb: closed}\n"+
		"- {id: sessions, field: static sessions, through: Session, fix: 'Sign out the {kept} of {.user}.'}\n")
	c := withRounds(t, SettingsFor(engine.Settings{Rules: []string{file}}), Options{})
	found := c.call("find_leaks", `{}`)
	require.False(t, found.isError, found.text)
	assert.Contains(t, found.text, "6 Session were closed but are still alive")
	assert.Contains(t, found.text, "Sign out the Session of ….")
	assert.NotContains(t, found.text+found.json, "user1")
	assert.Contains(t, c.mustRun("rules session").text, "matches 6 live objects, 6 ended")
}

func TestAnAgentCannotTestTheTextWithRulesOfItsOwn(t *testing.T) {
	const guess = "version: 1\nrules:\n- {id: guess, class: Session, ended: .user==%s}\n"
	const hit = "6 live objects, 1 ended"
	users := filepath.Join(t.TempDir(), "users.yaml")
	for _, way := range []struct{ file, load string }{
		{"mine.yaml", "load --rules mine.yaml r3.heapsnapshot as again"},
		{"heapsh.yaml", "load r3.heapsnapshot as again"},
		{users, "load r3.heapsnapshot as again"},
		{users, "load --rules " + filepath.ToSlash(users) + " r3.heapsnapshot as again"},
	} {
		for _, withText := range []bool{false, true} {
			write(t, users, "version: 1\nrules:\n- {id: users, plumbing: Other}\n")
			c := withRounds(t, SettingsFor(engine.Settings{Rules: []string{users}, WithText: withText}), Options{})
			write(t, way.file, fmt.Sprintf(guess, "user3"))
			loaded := c.run(way.load)
			assert.Equal(t, !withText && way.file == "mine.yaml", loaded.isError, loaded.text)
			assert.Equal(t, !withText, strings.Contains(loaded.text, "reads them only when it starts"), loaded.text)
			assert.Equal(t, withText, strings.Contains(c.run("rules guess").text, hit), way.load)
		}
	}
}
