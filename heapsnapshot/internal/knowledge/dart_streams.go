package knowledge

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

func (h *Heap) subscription(c *cause.Case) (cause.Cause, bool) {
	d := dartCauses{h.dart}
	subscription := d.firstListening(c)
	feeder, c := d.splitAt(c, subscription)
	found := cause.Cause{Noun: "stream subscription"}
	cancel := h.EndHandle(c.Handles, "cancel()")
	switch listener := d.FinalListener(subscription); {
	case d.isController(c.Traced):
		found.Noun = "StreamController"
		found.IsEntry = true
		found.Fix = "Close each StreamController that is no longer needed, and remove it from " + c.Holder + ". Cancelling its subscriptions leaves it there."
		return found, true
	case d.IsCancelled(subscription):
		found.Noun = "cancelled stream subscription"
		found.Fix = "They are cancelled already, but still hold their callbacks. Remove each from " + c.Holder + " when you cancel it."
		return found, true
	case d.IsOfSDK(listener, "_AsBroadcastStreamController") && d.Get(listener, "_firstSubscription") == hs.None:
		found.Remark = "that asBroadcastStream() has left behind"
		found.Fix = "asBroadcastStream() never cancels its source, even when its last listener has cancelled. " +
			"Pass it onCancel: (source) => source.cancel(), or leave it out if the source is a broadcast stream already."
	case d.IsOfSDK(listener, "_StreamIterator"):
		found.Remark = "of an await for"
		found.Fix = "An await for ends only with its stream or at an event. Use listen() in " + c.Maker() + ", and cancel the subscription " + c.When + "."
	case cancel != "":
		found.Fix = "Call " + cancel + " " + c.When + "."
	case !d.isListenedByDependency(c):
		found.Fix = "Keep the subscription that " + c.Maker() + " gets from listen(), and cancel it " + c.When + "."
	}
	switch {
	case (startsAtSDKRoot(c) || startsAtBrowser(c)) && d.findTimer(c) != hs.None:
		found.ID = "periodic stream"
		found.Culprit = "a subscription to a Stream.periodic, whose Timer runs"
		if feeder != "" {
			found.Culprit = "a subscription to the stream that " + feeder + " feeds, whose Timer runs"
		}
	case !startsAtSDKRoot(c):
	case d.findSDKClass(c, "_RawReceivePort", "_RawReceivePortImpl") != hs.None && d.findSDKClass(c, "_NativeSocket") == hs.None:
		return openPort(c), true
	default:
		found.EndsByItself = true
		found.ID = "subscription"
		found.Culprit = "a stream subscription"
	}
	return found, true
}

// splitAt is for a path with a function of the program's on either side of a subscription. The first feeds
// the stream, as an async* function does. It is the second that listens, and so the callback of the new case.
func (d dartCauses) splitAt(c *cause.Case, subscription hs.ObjectID) (feeder string, listening *cause.Case) {
	var hasFeeder, isBehind bool
	for _, s := range c.Suspect() {
		isBehind = isBehind || s.Target == subscription
		switch code, isCode := d.Code(s.Target); {
		case !isCode || c.Authors.OfLibrary(code.Library) != author.Own:
		case !isBehind:
			hasFeeder = true
		case hasFeeder:
			behind := *c
			behind.Callback = &code
			return c.Maker(), &behind
		}
	}
	return "", c
}

// firstListening is the first subscription through whose callback the path goes. Those before it only link to the next of their stream.
func (d dartCauses) firstListening(c *cause.Case) (subscription hs.ObjectID) {
	for _, s := range c.Suspect() {
		if d.Is(s.Target, hs.DartSubscription) {
			subscription = s.Target
		} else if subscription != hs.None {
			break
		}
	}
	return subscription
}

func (d dartCauses) isController(o hs.ObjectID) bool {
	class := d.Graph.ClassID(o)
	return d.Graph.Class(o).Origin == hs.OriginSDK && (d.HasField(class, "_firstSubscription") || d.HasField(class, "_varData"))
}

// isListenedByDependency reports whether it was a package that called listen() for the last
// subscription on the path, so that the program has nothing to cancel.
func (d dartCauses) isListenedByDependency(c *cause.Case) (isDependencys bool) {
	// The program can itself pass on a package's public method, but hardly to a list of that package's.
	isInPackage := c.Authors.OfObject(c.Steps[c.Culprit].Owner) == author.Dependency
	awaitsListener := false
	for _, s := range c.Suspect() {
		code, isCode := d.Code(s.Target)
		switch by := c.Authors.OfLibrary(code.Library); {
		case d.Is(s.Target, hs.DartSubscription):
			awaitsListener = true
		case awaitsListener && isCode && by != author.SDK:
			awaitsListener = false
			isDependencys = by == author.Dependency && (!code.IsMethod || strings.HasPrefix(code.Member, "_") || isInPackage)
		}
	}
	return isDependencys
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
		found.Fix = "Listen to the stream, or add events only after onListen has been called, or make it a broadcast stream."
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
