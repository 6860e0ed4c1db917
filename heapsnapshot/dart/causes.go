package dart

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart/internal/flutter"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// Plumbing implements cause.Source.
func (r *runtime) Plumbing(id hs.ClassID) cause.Plumbing {
	class := &r.g.Classes()[id]
	switch {
	case r.layouts[id].role == roleRecord:
		return cause.Anonymous
	case class.Origin != hs.OriginApp, flutter.IsWrapper(class) && r.isFramework(class):
		return cause.Wrapper
	}
	return cause.NoPlumbing
}

func (r *runtime) isFramework(class *hs.Class) bool {
	guess, _ := r.GuessAuthor(class.Library)
	return guess == author.Framework
}

// DebugFields implements cause.Source.
func (r *runtime) DebugFields() map[hs.FieldID]bool {
	g := r.g
	fields := map[hs.FieldID]bool{}
	for i := range g.Classes() {
		class := &g.Classes()[i]
		if class.Library != "dart:ui" && (class.Origin != hs.OriginApp || !r.isFramework(class)) {
			continue
		}
		for _, id := range class.Fields {
			if id != 0 && flutter.IsDebugField(class, g.Field(id).Name) {
				fields[id] = true
			}
		}
	}
	return fields
}

// Piles implements cause.PileSource.
func (r *runtime) Piles(lives life.Sets, authors *author.Table) []cause.Pile {
	return r.framework().Piles(lives, authors)
}

// Recognize implements cause.Source. The order matters where plumbing is nested: the
// subscription to a Stream.periodic is what a program can cancel, not its timer.
func (r *runtime) Recognize(c *cause.Case) (cause.Cause, bool) {
	for _, recognize := range []func(*cause.Case) (cause.Cause, bool){
		r.framework().Recognize, r.unreadMessages, r.queuedEvents, r.subscription, r.timer, r.waitingCallback, r.openPort,
	} {
		if found, ok := recognize(c); ok {
			return found, true
		}
	}
	return cause.Cause{}, false
}

// isSDKClass reports whether o is of one of some classes of the SDK.
func (r *runtime) isSDKClass(o hs.ObjectID, names ...string) bool {
	class := r.g.Class(o)
	return class.Origin == hs.OriginSDK && slices.Contains(names, class.Name)
}

func (r *runtime) findSDKClass(c *cause.Case, names ...string) hs.ObjectID {
	return c.Find(func(o hs.ObjectID) bool { return r.isSDKClass(o, names...) })
}

// startsAtSDKRoot reports whether the culprit is nothing that the program could name.
func startsAtSDKRoot(c *cause.Case) bool {
	link := c.Steps[c.Culprit].Link
	return link.Kind.IsRoot() && !link.App
}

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

func (r *runtime) timer(c *cause.Case) (cause.Cause, bool) {
	timer := r.findSDKClass(c, "_Timer")
	switch {
	case timer == hs.None || r.isNull(r.g.Follow(timer, "_callback")):
		return cause.Cause{}, false
	case r.isTrue(timer, "_repeating"):
		return cause.Cause{
			ID: "periodic timer", Culprit: "a periodic Timer", Noun: "periodic Timer",
			Fix: "Keep the Timer that " + c.Maker() + " starts, and cancel it " + c.When + ". A periodic one never ends by itself.",
		}, true
	case c.Find(func(o hs.ObjectID) bool { return r.isClosureIn(o, "Future", "delayed") }) != hs.None:
		return cause.Cause{
			ID: "delay", Culprit: "the Timer of a Future.delayed", Noun: "pending call", Remark: "of Future.delayed",
			Fix: "A Future.delayed cannot be cancelled, and holds on until it is due. Use a Timer in " + c.Maker() + ", and cancel it " + c.When + ".",
		}, true
	case c.Find(func(o hs.ObjectID) bool { return r.isClosureIn(o, "_Future", "timeout") }) != hs.None:
		return cause.Cause{
			ID: "timeout", Culprit: "the Timer of a Future.timeout", Noun: "pending timeout",
			Fix: "A timeout holds on until it is due or its future completes. Complete that future " + c.When + ", or make the limit shorter.",
		}, true
	}
	return cause.Cause{
		ID: "timer", Culprit: "a pending Timer", Noun: "pending Timer",
		Fix: "Keep the Timer that " + c.Maker() + " starts, and cancel it " + c.When + ". It holds on until it is due.",
	}, true
}

// isClosureIn reports whether o is a closure that a function of the SDK has made.
func (r *runtime) isClosureIn(o hs.ObjectID, class, member string) bool {
	code, ok := r.Code(o)
	return ok && isSDK(code.Library) && code.Class == class && code.Member == member
}

// waitingCallback finds what waits for a future that has not completed.
func (r *runtime) waitingCallback(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool { return r.role(s.Owner) == roleFuture && s.Link.Kind == hs.LinkPhrase })
	if i < 0 {
		return cause.Cause{}, false
	}
	future := steps[i].Owner
	found := cause.Cause{Noun: "callback", Remark: "waiting for a Future that has not completed"}
	if !startsAtSDKRoot(c) {
		found.Culprit = "the listeners of the Future in " + c.Holder
	}
	callback := r.g.Follow(r.g.Follow(future, "_resultOrListeners"), "callback")
	code, _ := r.Code(callback)
	switch {
	case r.isClosureIn(callback, "Future", "any"):
		found.Remark = "that Future.any() added to a Future that has not completed"
		found.Fix = "Future.any never takes its callback off the futures that lose. Race against a Completer of each call's own, " +
			"which the long-lived side completes through a set that you remove it from."
	case isSDK(code.Library) && strings.HasPrefix(code.Class, "_SuspendState"), r.role(steps[i].Target) == roleSuspendState:
		found.Noun = "suspended call"
		found.Fix = "An await holds its function's variables until the future completes. Complete it " + c.When +
			", with an error if need be, or wait for something that can be cancelled, such as a stream subscription."
	default:
		found.Fix = "A callback cannot be taken off a Future. Complete the future " + c.When + ", or use a listener or a subscription, which can be removed."
	}
	return found, true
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
