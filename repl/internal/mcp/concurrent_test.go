package mcp

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/repl/internal/engine"
)

// An agent may make several calls at once, and the SDK runs them side by side.
func TestCallsAtOnceAnswerAsTheyDoAlone(t *testing.T) {
	calls := [][2]string{
		{"find_leaks", `{}`},
		{"find_leaks", `{"snapshots":["r3"]}`},
		{"explain", `{"object":"filter live Session"}`},
		{"compare", `{"before":"r1","after":"r3"}`},
		{"run", `{"command":"dominators"}`},
		{"run", `{"command":"select -n -1 id,class,bytes live"}`},
		{"run", `{"command":"sessions = filter live Session"}`},
	}
	calm, busy := withRounds(t, engine.Settings{}, Options{}), withRounds(t, engine.Settings{}, Options{})
	var want []string
	for _, call := range calls {
		r := calm.call(call[0], call[1])
		require.False(t, r.isError, r.text)
		data, _ := calm.readOn(r)
		want = append(want, data)
	}
	var called sync.WaitGroup
	for range 2 {
		for i, call := range calls {
			called.Go(func() {
				data, _ := busy.readOn(busy.call(call[0], call[1]))
				assert.Equal(t, want[i], data, call)
			})
		}
	}
	called.Wait()
}
