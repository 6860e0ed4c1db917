package dart

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

func (r *runtime) isSubscription(o hs.ObjectID) bool {
	class := r.g.Class(o)
	return class.Origin == hs.OriginSDK && r.HasFields(class, "_cancelFuture")
}

// receiver is the object that a tear-off was torn from, or None.
func (r *runtime) receiver(closure hs.ObjectID) hs.ObjectID {
	if r.role(closure) != roleClosure || r.role(r.store(closure)) == roleContext {
		return hs.None
	}
	return r.store(closure)
}

// finalListener follows a subscription through transformers such as map and where,
// to the object that the last of them hands the events to. It is None for a plain callback.
func (r *runtime) finalListener(subscription hs.ObjectID) hs.ObjectID {
	listener := subscription
	for range maxNesting {
		if !r.isSubscription(listener) {
			break
		}
		listener = r.receiver(r.g.Follow(listener, "_onData"))
	}
	return listener
}

func (r *runtime) subscription(c *cause.Case) (cause.Cause, bool) {
	subscription := c.Find(r.isSubscription)
	if subscription == hs.None {
		return cause.Cause{}, false
	}
	found := cause.Cause{Noun: "stream subscription"}
	switch listener := r.finalListener(subscription); {
	case r.hasState(subscription, subscriptionCancelled):
		found.Noun = "cancelled stream subscription"
		found.Fix = "They are cancelled already, but still hold their callbacks. Take each out of " + c.Holder + " when you cancel it."
		return found, true
	case r.isSDKClass(listener, "_AsBroadcastStreamController") && r.isNull(r.g.Follow(listener, "_firstSubscription")):
		found.Remark = "that asBroadcastStream() has left behind"
		found.Fix = "asBroadcastStream() never cancels its source, even when its last listener has cancelled. " +
			"Pass it onCancel: (source) => source.cancel(), or leave it out if the source is a broadcast stream already."
	case r.isSDKClass(listener, "_StreamIterator"):
		found.Remark = "of an await for"
		found.Fix = "An await for ends only with its stream or at an event. Use listen() in " + c.Maker() + ", and cancel the subscription " + c.When + "."
	default:
		found.Fix = "Keep the subscription that " + c.Maker() + " gets from listen(), and cancel it " + c.When + "."
	}
	switch {
	case !startsAtSDKRoot(c):
	case r.findSDKClass(c, "_Timer") != hs.None:
		found.ID = "periodic stream"
		found.Culprit = "a subscription to a Stream.periodic, whose Timer runs"
	case r.findSDKClass(c, "_RawReceivePort", "_RawReceivePortImpl") != hs.None && r.findSDKClass(c, "_NativeSocket") == hs.None:
		return openPort(c), true
	default:
		found.ID = "subscription"
		found.Culprit = "a stream subscription"
	}
	return found, true
}

// queuedEvents finds events that a stream has not delivered.
func (r *runtime) queuedEvents(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool { return r.isSDKClass(s.Target, "_PendingEvents", "_StreamImplEvents") })
	if i < 0 {
		return cause.Cause{}, false
	}
	owner := steps[i].Owner
	found := cause.Cause{Noun: "event"}
	isSink := func(o hs.ObjectID) bool {
		code, _ := r.Code(o)
		return r.HasFields(r.g.Class(o), "_controllerInstance") || code.Member == "addStream" && code.Library == "dart:io"
	}
	switch {
	case slices.ContainsFunc(steps[:i], func(s cause.Step) bool { return isSink(s.Target) }):
		found.Noun = "write"
		found.Remark = "queued in an IOSink"
		found.Culprit = "the IOSink in " + c.Holder
		found.Fix = "An IOSink buffers every write until the file or socket takes it. Write larger chunks, and await flush() between them."
		if startsAtSDKRoot(c) {
			found.ID = "sink"
			found.Culprit = "an IOSink"
		}
	case !r.isSubscription(owner):
		found.Remark = "buffered in a stream that has no listener"
		found.Fix = "Listen to the stream, or add events only from onListen on, or make it a broadcast stream."
	case r.isSDKClass(r.finalListener(owner), "_StreamIterator"):
		found.Remark = "waiting for an await for that lags behind"
		found.Fix = "The loop's body takes longer than the events do. Make it quicker, or drop or batch the events before it."
	case r.isSDKClass(owner, "_BroadcastSubscription"):
		found.Remark = "buffered in a subscription to a broadcast stream that is paused or lags behind"
		found.Fix = "A broadcast stream goes on sending to a paused subscription. Cancel it instead of pausing it, and listen again later."
	default:
		found.Remark = "buffered in a subscription that is paused or lags behind"
		found.Fix = "Stop adding events while the controller is paused: see onPause and isPaused."
	}
	return found, true
}
