package mcp

import (
	"path/filepath"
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
