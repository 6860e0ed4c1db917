package watch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// endedWell reports whether a connection that broke did so because the program was done.
func (r *recorder) endedWell() bool {
	if r.program != nil {
		return r.program.awaitExit() && r.program.cmd.ProcessState.Success()
	}
	return r.signals.Exited.IsRaised()
}

// conclude lets a program go that the watch started, and says how it all ended.
func (r *recorder) conclude(ctx context.Context) {
	if r.program == nil {
		if err := r.target.Close(); err != nil && !r.gone {
			r.warn(err.Error())
		}
	}
	switch {
	case r.program != nil:
		r.concludeProgram(ctx)
	case r.gone && r.options.inRounds:
		r.ending = EndedByExit
		r.message = "The app went away: it quit, was killed, or the connection was lost."
		if r.signals.Exited.IsRaised() {
			r.message = "The isolate exited, which a hot restart makes it do too."
		}
	case r.gone && r.signals.Exited.IsRaised():
		r.ending = EndedByExit
		r.message = "The isolate exited, which a hot restart makes it do too. To get a snapshot at its end, " +
			"run it with --pause-isolates-on-exit, or start it with heapsh watch --out DIR -- dart app.dart."
	case r.gone && r.target.Runtime() == target.Chrome:
		r.ending = EndedByExit
		r.message = "The tab went away: it was closed, or it crashed. If it ran out of memory, a lower --spike takes the snapshots earlier."
	case r.gone:
		r.ending = EndedByExit
		r.message = "The app went away: it quit, was killed, or the device was disconnected. " +
			"If it ran out of memory, a lower --spike takes the snapshots earlier."
	case r.atExit && r.target.Runtime() == target.Dart:
		r.message += " It waits there, as its own flags ask."
	}
	if r.tool != nil {
		r.tool.stop()
		r.message += " flutter was stopped."
	}
	if r.fault != nil {
		r.ending = EndedByFault
		r.message = r.fault.Error()
	}
	r.emit(Event{Kind: KindEnd, Ending: r.ending, Message: r.message})
}

func (r *recorder) concludeProgram(ctx context.Context) {
	if r.atExit {
		_ = r.target.Resume(ctx) // if this fails, it is stopped
	}
	if !r.atExit && !r.gone || !r.program.awaitExit() {
		r.program.stop()
		r.ending = cmp.Or(r.ending, EndedByExit)
		r.message = cmp.Or(r.message, "The isolate exited.") + " The program was stopped."
		return
	}
	state := r.program.cmd.ProcessState
	switch {
	case r.fault != nil:
		r.fault = fmt.Errorf("%w (%v)", r.fault, state)
	case !state.Exited() && r.options.inRounds:
		r.fault = fmt.Errorf("the program was killed (%v)", state)
	case !state.Exited():
		r.fault = fmt.Errorf("the program was killed (%v); if it ran out of memory, a lower --spike takes the snapshots earlier", state)
	case !state.Success():
		r.fault = fmt.Errorf("the program failed (%v); see what it printed", state)
	case !r.atExit:
		r.ending = EndedByExit
		r.message = "The program called exit(), which leaves no time for a last snapshot; return from main instead."
	}
}
