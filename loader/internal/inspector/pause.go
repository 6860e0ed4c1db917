package inspector

import (
	"context"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// pauser stops a program, to look at its stack and for a snapshot. Newer versions of V8 take
// one only between two tasks or in a pause, so without it a busy loop makes the snapshot wait.
type pauser struct {
	session   *session
	isAllowed bool
	// staysEnabled is for a browser, which hears a pause in a busy loop, but not
	// the call that turns the debugger on.
	staysEnabled bool
	firstPause   target.Flag
	// came gets the stack of a pause that hold has asked for.
	came chan []pausedFrame

	mu       sync.Mutex
	isPaused bool
	// holds says that the pause was asked for here, not by the user's own debugger.
	holds bool
	// owesResume says that the pause had not come when the snapshot was over. An idle
	// program pauses only at its next statement.
	owesResume bool
}

func newPauser(s *session, isAllowed, staysEnabled bool) *pauser {
	return &pauser{session: s, isAllowed: isAllowed, staysEnabled: staysEnabled, firstPause: target.NewFlag(), came: make(chan []pausedFrame, 1)}
}

type breakpoints struct {
	Active bool `json:"active"`
}

var setBreakpointsActive = cdp.Command[breakpoints, cdp.Empty]{Method: "Debugger.setBreakpointsActive"}

// prepare turns the debugger on, so that no debugger statement stops the program.
func (p *pauser) prepare() {
	if p.isAllowed {
		p.session.tell("Debugger.enable")
		send(p.session, setBreakpointsActive, breakpoints{Active: false})
	}
}

// pauseWait is how long a program may take to reach its next statement, before it counts as idle.
const pauseWait = 50 * time.Millisecond

// hold pauses the program if it runs, and if that is allowed. It returns the stack, if there is one.
func (p *pauser) hold(ctx context.Context) []pausedFrame {
	asked := p.ask()
	if asked == nil {
		return nil
	}
	if _, err := asked.await(ctx, p.session.timeout); err != nil {
		return nil // the snapshot meets the same fault, and reports it
	}
	if stack := p.await(ctx); stack != nil {
		return stack
	}
	if p.staysEnabled {
		p.takeBack(ctx)
	}
	return nil
}

// mostProbes ends the wait for a pause on a machine where no answer is prompt.
const mostProbes = 10

// await returns the stack of the pause that was asked for, or nil if the program is idle.
// A tab answers only in a pause or between two tasks. Node answers within a script, and pauses only
// when no call is left in its queue, so it counts as idle after two prompt answers in a row.
func (p *pauser) await(ctx context.Context) []pausedFrame {
	prompt := 0
	for range mostProbes {
		select {
		case stack := <-p.came:
			return stack
		case <-time.After(pauseWait):
		}
		// The first pause of a large script takes half a second to describe. If it is under way, it comes before this reply.
		probed := time.Now()
		if err := p.session.do(ctx, ping); err != nil {
			return nil
		}
		if len(p.came) > 0 {
			return <-p.came
		}
		prompt++
		if time.Since(probed) > 2*pauseWait {
			prompt = 0
		}
		if p.staysEnabled || prompt == 2 {
			return nil
		}
		// An evaluation may have been sent just as the pause was asked for.
		p.session.tell("Debugger.pause")
	}
	return nil
}

// isAwaited reports whether a pause is on its way. Code that is evaluated in Node now would swallow it.
func (p *pauser) isAwaited() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.holds && !p.isPaused
}

// takeBack ends a pause that an idle tab has not come to yet, by giving it a statement to stop at.
// Else it would stop at the user's next click, and a paused tab drops all input.
func (p *pauser) takeBack(ctx context.Context) {
	p.release()
	params := quietly("(() => {})()")
	params.DisableBreaks = nil
	_, _ = call(ctx, p.session, runtime.Evaluate, params) // The snapshot meets the same fault.
}

// isHolding reports whether the program stands still now.
func (p *pauser) isHolding() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.isPaused
}

// dropHandles lets go of the locals of a pause, which would else be holds in the snapshot.
func (p *pauser) dropHandles() {
	if p.isAllowed {
		send(p.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "backtrace"})
	}
}

func (p *pauser) ask() *pendingCall[cdp.Empty] {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.isAllowed || p.isPaused {
		return nil
	}
	p.holds = true
	p.owesResume = false
	if len(p.came) > 0 {
		<-p.came
	}
	if !p.staysEnabled {
		p.prepare()
	}
	return send(p.session, plain("Debugger.pause"), cdp.Empty{})
}

// release undoes hold.
func (p *pauser) release() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !p.holds:
	case !p.staysEnabled:
		// This also takes back a pause that has not come yet. V8 sends no event for it.
		p.session.tell("Debugger.disable")
		p.isPaused = false
	case p.isPaused:
		p.session.tell("Debugger.resume")
		p.isPaused = false
	default:
		p.owesResume = true
	}
	p.holds = false
}

func (p *pauser) onPaused(stack []pausedFrame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owesResume {
		p.owesResume = false
		p.session.tell("Debugger.resume")
		return
	}
	p.isPaused = p.staysEnabled || p.holds || !p.firstPause.IsRaised()
	p.firstPause.Raise()
	if p.holds && len(p.came) == 0 {
		p.came <- stack
	}
}

func (p *pauser) onResumed() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.isPaused = false
}
