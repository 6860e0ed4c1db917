package knowledge

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

func (d dartCauses) subscription(c *cause.Case) (cause.Cause, bool) {
	subscription := c.Find(func(o hs.ObjectID) bool { return d.Is(o, hs.DartSubscription) })
	found := cause.Cause{Noun: "stream subscription"}
	switch listener := d.FinalListener(subscription); {
	case d.IsCancelled(subscription):
		found.Noun = "cancelled stream subscription"
		found.Fix = "They are cancelled already, but still hold their callbacks. Take each out of " + c.Holder + " when you cancel it."
		return found, true
	case d.IsOfSDK(listener, "_AsBroadcastStreamController") && d.Get(listener, "_firstSubscription") == hs.None:
		found.Remark = "that asBroadcastStream() has left behind"
		found.Fix = "asBroadcastStream() never cancels its source, even when its last listener has cancelled. " +
			"Pass it onCancel: (source) => source.cancel(), or leave it out if the source is a broadcast stream already."
	case d.IsOfSDK(listener, "_StreamIterator"):
		found.Remark = "of an await for"
		found.Fix = "An await for ends only with its stream or at an event. Use listen() in " + c.Maker() + ", and cancel the subscription " + c.When + "."
	default:
		found.Fix = "Keep the subscription that " + c.Maker() + " gets from listen(), and cancel it " + c.When + "."
	}
	switch {
	case !startsAtSDKRoot(c):
	case d.findSDKClass(c, "_Timer") != hs.None:
		found.ID = "periodic stream"
		found.Culprit = "a subscription to a Stream.periodic, whose Timer runs"
	case d.findSDKClass(c, "_RawReceivePort", "_RawReceivePortImpl") != hs.None && d.findSDKClass(c, "_NativeSocket") == hs.None:
		return openPort(c), true
	default:
		found.ID = "subscription"
		found.Culprit = "a stream subscription"
	}
	return found, true
}

// queuedEvents finds events that a stream has not delivered.
func (d dartCauses) queuedEvents(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool { return d.Is(s.Target, hs.DartEventQueue) })
	if i < 0 {
		return cause.Cause{}, false
	}
	owner := steps[i].Owner
	found := cause.Cause{Noun: "event"}
	isSink := func(o hs.ObjectID) bool {
		code, _ := d.Code(o)
		return d.HasFields(d.Graph.ClassID(o), "_controllerInstance") || code.Member == "addStream" && code.Library == "dart:io"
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
	case !d.Is(owner, hs.DartSubscription):
		found.Remark = "buffered in a stream that has no listener"
		found.Fix = "Listen to the stream, or add events only from onListen on, or make it a broadcast stream."
	case d.IsOfSDK(d.FinalListener(owner), "_StreamIterator"):
		found.Remark = "waiting for an await for that lags behind"
		found.Fix = "The loop's body takes longer than the events do. Make it quicker, or drop or batch the events before it."
	case d.IsOfSDK(owner, "_BroadcastSubscription"):
		found.Remark = "buffered in a subscription to a broadcast stream that is paused or lags behind"
		found.Fix = "A broadcast stream goes on sending to a paused subscription. Cancel it instead of pausing it, and listen again later."
	default:
		found.Remark = "buffered in a subscription that is paused or lags behind"
		found.Fix = "Stop adding events while the controller is paused: see onPause and isPaused."
	}
	return found, true
}
