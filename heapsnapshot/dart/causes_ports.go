package dart

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// The VM parks a message for an isolate of the same group in a list of this length,
// under a persistent handle and with the payload first.
const messageLength = 3

func (r *runtime) unreadMessages(c *cause.Case) (cause.Cause, bool) {
	step := c.Steps[c.Culprit]
	isMessage := step.Link.Kind == hs.LinkHandle && step.Link.Name != vmHandle && r.capacity(step.Target) == messageLength
	if !isMessage || len(r.isolates) == 0 {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "messages", Culprit: "the message queue of " + r.likelyReceiver(r.g.Target(step.Target, firstElement)), Noun: "unread message",
		Fix: "The isolate gets messages faster than it reads them. Have it answer each, and send the next only then, or drop what is out of date.",
	}, true
}

// likelyReceiver names the isolate that is handling a message like the given one.
// The file does not say whom a waiting message is for.
func (r *runtime) likelyReceiver(payload hs.ObjectID) string {
	g := r.g
	var handling []string
	for o, in := range r.isolates {
		for _, ref := range g.Refs(o)[min(len(g.Class(o).Fields), len(g.Refs(o))):] {
			held := ref.Target()
			if r.capacity(held) == messageLength && g.ClassID(g.Target(held, firstElement)) == g.ClassID(payload) {
				handling = append(handling, in.name+in.busyIn())
				break
			}
		}
	}
	if len(handling) != 1 {
		return "an isolate"
	}
	return "isolate " + handling[0]
}

// busyIn is like ", which is busy in encode()", or "". A file has only numbers for the
// isolates that did not write it, and this tells more.
func (in *isolate) busyIn() string {
	i := slices.IndexFunc(in.frames, func(f frame) bool { return f.app })
	if i < 0 {
		return ""
	}
	return ", which is busy in " + in.frames[i].function
}

func (r *runtime) openPort(c *cause.Case) (cause.Cause, bool) {
	if !startsAtSDKRoot(c) || r.findSDKClass(c, "_RawReceivePort", "_RawReceivePortImpl") == hs.None {
		return cause.Cause{}, false
	}
	return openPort(c), true
}

func openPort(c *cause.Case) cause.Cause {
	return cause.Cause{
		ID: "port", Culprit: "an open ReceivePort", Noun: "open ReceivePort",
		Fix: "Close the ReceivePort " + c.When + ". The VM holds an open one, and with it its listener.",
	}
}

// httpClient finds the connections that an HttpClient keeps for reuse. Their timers
// and ports are nothing that the program could cancel or close.
func (r *runtime) httpClient(c *cause.Case) (cause.Cause, bool) {
	const connection = "_HttpClientConnection"
	code, _ := r.Code(r.innermostCallback(r.findSDKClass(c, "_Timer")))
	isIdle := isSDK(code.Library) && code.Class == connection
	// An ended object behind a connection that is not idle waits for a response.
	if !startsAtSDKRoot(c) || !isIdle && (c.Ended != nil || r.findSDKClass(c, connection) == hs.None) {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "http client", Culprit: "an HttpClient that is not closed", Noun: "open HTTP connection",
		Fix: "An HttpClient keeps its connections open for reuse. Share one client, or call close() on each once its requests are done.",
	}, true
}

// innermostCallback is a timer's closure without those that zones wrap it in, or None.
func (r *runtime) innermostCallback(timer hs.ObjectID) hs.ObjectID {
	closure := r.g.Follow(timer, "_callback")
	for range maxNesting {
		code, _ := r.Code(closure)
		if code.Library != "dart:async" && code.Library != "dart:isolate" {
			break
		}
		inner := hs.None
		for m := range r.g.Members(closure) {
			if m.Kind == hs.LinkCaptured && r.role(m.Ref.Target()) == roleClosure {
				inner = m.Ref.Target()
			}
		}
		if inner == hs.None {
			break
		}
		closure = inner
	}
	return closure
}
