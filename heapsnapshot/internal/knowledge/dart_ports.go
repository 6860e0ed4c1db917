package knowledge

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

func (d dartCauses) unreadMessages(c *cause.Case) (cause.Cause, bool) {
	if d.Layout == nil {
		return cause.Cause{}, false
	}
	step := c.Steps[c.Culprit]
	isolate, isMessage := d.Layout.MessageFor(step.Link, step.Target)
	return cause.Cause{
		ID: "messages", Culprit: "the message queue of " + isolate, Noun: "unread message",
		Fix: "The isolate gets messages faster than it reads them. Send the next message only after it has answered the last, or drop what is out of date.",
	}, isMessage
}

func (d dartCauses) openPort(c *cause.Case) (cause.Cause, bool) {
	return openPort(c), startsAtSDKRoot(c)
}

func openPort(c *cause.Case) cause.Cause {
	return cause.Cause{
		EndsByItself: true, ID: "port", Culprit: "an open ReceivePort", Noun: "open ReceivePort",
		Fix: "Close the ReceivePort that " + c.Maker() + " listens to " + c.When + ". The VM keeps an open port and its listener alive.",
	}
}

// httpClient finds the connections that an HttpClient keeps for reuse. Their timers
// and ports are nothing that the program could cancel or close.
func (d dartCauses) httpClient(c *cause.Case) (cause.Cause, bool) {
	const connection = "_HttpClientConnection"
	code, _ := d.Code(d.TimerCallback(d.findTimer(c)))
	isIdle := dartmodel.IsSDK(code.Library) && code.Class == connection
	// An ended object behind a connection that is not idle waits for a response.
	if !startsAtSDKRoot(c) || !isIdle && (c.Ended != nil || d.findSDKClass(c, connection) == hs.None) {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "http client", Culprit: "an HttpClient that is not closed", Noun: "open HTTP connection",
		Fix: "An HttpClient keeps its connections open for reuse. Share one client, or call close() on each once its requests are done.",
	}, true
}

// isolateEntry finds the functions that isolates were spawned with, which outlive those.
func (d dartCauses) isolateEntry(c *cause.Case) (cause.Cause, bool) {
	entryPoint, step := d.Graph.Capabilities().EntryPoint, c.Steps[c.Culprit]
	if entryPoint == nil || entryPoint(step.Link, step.Target) == hs.None {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "messages", Culprit: "the VM's copy of the function given to Isolate.spawn", Noun: "entry point", Remark: "that an isolate was spawned with",
		Fix: "The VM keeps that copy, with all that it has captured, even after the isolate has exited. " +
			"Spawn a top-level or static function and pass the data as its message, or use Isolate.run.",
	}, true
}
