package inspector

import (
	"context"
	"regexp"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Launch starts Node, which prints its inspector's URL.
type Launch struct{ *target.Announcement }

// NewLaunch is for one run.
func NewLaunch() Launch { return Launch{target.NewAnnouncement()} }

// Flags implements target.Launch.
func (Launch) Flags() []string { return startFlags }

// IsTool implements target.Launch.
func (Launch) IsTool() bool { return false }

var (
	listening = regexp.MustCompile(`^Debugger listening on (ws://127\.0\.0\.1:\S+)`)
	chatter   = regexp.MustCompile(`^(For help, see: https://nodejs\.org/\S+|Debugger attached\.|Debugger ending on ws://\S+|Waiting for the debugger to disconnect\.\.\.)$`)
)

// Hear implements target.Launch.
func (l Launch) Hear(line string) bool {
	if match := listening.FindStringSubmatch(line); match != nil && l.URL() == "" {
		l.Announce(match[1])
		return true
	}
	return chatter.MatchString(line)
}

// Close implements target.Launch.
func (Launch) Close() {}

// forgetFlags keeps child processes, which inherit execArgv, from waiting for a debugger.
const forgetFlags = `void (process.execArgv = process.execArgv.filter((flag) => !/^--inspect-(brk=127\.0\.0\.1:0|publish-uid=stderr)$/.test(flag)))`

// startFlags make Node wait before its first line, and tell the id only to its parent.
var startFlags = []string{"--inspect-brk=127.0.0.1:0", "--inspect-publish-uid=stderr"}

// reachFirstLine lets a Node with startFlags load its script, and stop before it.
func (t *Target) reachFirstLine(ctx context.Context) error {
	if err := t.session.do(ctx, "Debugger.enable"); err != nil {
		return err
	}
	send(t.session, followWorkers, workerSettings{})
	t.session.tell("Runtime.runIfWaitingForDebugger")
	select {
	case <-t.pauser.firstPause.Raised:
	case <-t.signals.AtEnd.Raised:
		// It cannot end while this session lasts.
		t.session.HangUp()
		return target.ErrExited
	case <-t.session.Closed():
		return t.session.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
	_, err := call(ctx, t.session, runtime.Evaluate, quietly(forgetFlags))
	return err
}

type workerSettings struct {
	Wait bool `json:"waitForDebuggerOnStart"`
}

type workerMessage struct {
	Worker  string `json:"sessionId"`
	Message string `json:"message,omitempty"`
}

var (
	followWorkers = cdp.Command[workerSettings, cdp.Empty]{Method: "NodeWorker.enable"}
	tellWorker    = cdp.Command[workerMessage, cdp.Empty]{Method: "NodeWorker.sendMessageToWorker"}
	leaveWorker   = cdp.Command[workerMessage, cdp.Empty]{Method: "NodeWorker.detach"}
)

// releaseWorker lets a worker thread run. It has inherited the wait before the first line.
func (t *Target) releaseWorker(worker string) {
	send(t.session, tellWorker, workerMessage{worker, `{"id":1,"method":"Runtime.runIfWaitingForDebugger"}`})
	send(t.session, leaveWorker, workerMessage{Worker: worker})
}
