package watch

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"
)

// Do runs a shell command that is one round, and records meanwhile. It is false if the hunt cannot go on.
//
// A server that was just started may not listen yet. So in round 0, if the hunt started the
// program, a command that fails is tried again, for as long as the program may be silent.
func (h *Hunt) Do(ctx context.Context, command string, round int) bool {
	r := h.recorder
	h.hasCommand = true
	mayRetry := round == 0 && len(r.options.Command) > 0
	if mayRetry && !h.awaitStart(ctx) {
		return false
	}
	deadline := time.Now().Add(r.options.Timeout)
	for pause := 250 * time.Millisecond; ; pause *= 2 {
		state, goesOn := h.runCommand(ctx, command, round)
		if !goesOn || state.Success() {
			return goesOn
		}
		// Shells end so if they cannot find or start the command.
		const cannotRun, notFound = 126, 127
		if code := state.ExitCode(); !mayRetry || code == cannotRun || code == notFound || time.Now().Add(pause).After(deadline) {
			h.Fail(fmt.Errorf("the command of --do failed (%v), so its round does not count; see what it printed", state))
			return false
		}
		r.warn("the command of --do failed; it is tried again, since the program may still be starting")
		again := time.Now().Add(pause)
		if !h.recordUntil(ctx, nil, func() bool { return time.Now().After(again) }) {
			return false
		}
	}
}

func (h *Hunt) runCommand(ctx context.Context, command string, round int) (_ *os.ProcessState, goesOn bool) {
	cmd := shellCommand(command)
	cmd.Env = append(os.Environ(), "HEAPSH_ROUND="+strconv.Itoa(round))
	running, err := start(cmd, func(string) bool { return false }, h.recorder.options.Output)
	if err != nil {
		h.Fail(fmt.Errorf("cannot run the command of --do: %w", err))
		return nil, false
	}
	goesOn = h.recordUntil(ctx, running.exited, running.hasExited)
	running.stop()
	return cmd.ProcessState, goesOn
}
