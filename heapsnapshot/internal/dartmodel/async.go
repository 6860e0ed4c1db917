package dartmodel

// This file reads dart:async, which is the same code under every compiler.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// DeepestNesting bounds walks along wrappers and scopes, which a damaged file can make cyclic.
const DeepestNesting = 64

// IsCancelled reports whether a subscription is known to be cancelled.
func (h *Heap) IsCancelled(subscription hs.ObjectID) bool {
	const cancelled = 1 << 3
	state, isKnown := h.Integer(subscription, "_state")
	return isKnown && state&cancelled != 0
}

// OnData is the callback of a subscription.
func (h *Heap) OnData(subscription hs.ObjectID) hs.ObjectID { return h.Get(subscription, "_onData") }

// FinalListener follows a subscription through transformers such as map and where,
// to the object that the last of them hands the events to. It is None for a plain callback.
func (h *Heap) FinalListener(subscription hs.ObjectID) hs.ObjectID {
	listener := subscription
	for depth := 0; depth < DeepestNesting && h.Is(listener, hs.DartSubscription); depth++ {
		listener = h.Receiver(h.OnData(listener))
	}
	return listener
}

// Events lists those in an EventQueue, up to a limit.
func (h *Heap) Events(queue hs.ObjectID, limit int) (events []hs.ObjectID) {
	for at := h.Get(queue, "firstPendingEvent"); at != hs.None && len(events) < limit; at = h.Get(at, "next") {
		events = append(events, at)
	}
	return events
}

// TimerCallback is a timer's closure without those that the SDK and zones wrap it in, or None.
func (h *Heap) TimerCallback(timer hs.ObjectID) hs.ObjectID {
	closure := h.Get(timer, "_callback")
	for range DeepestNesting {
		// In a file without names, any closure may be such a wrapper.
		if code, isNamed := h.Code(closure); isNamed && code.Library != "dart:async" && code.Library != "dart:isolate" {
			break
		}
		captured := slices.DeleteFunc(h.Captured(closure), func(o hs.ObjectID) bool { return !h.Is(o, hs.DartClosure) })
		if len(captured) == 0 {
			break
		}
		closure = captured[len(captured)-1]
	}
	return closure
}

// BufferedLength is how many characters a StringBuffer has, if the snapshot tells.
func (h *Heap) BufferedLength(buffer hs.ObjectID) (_ int64, isKnown bool) {
	return h.Integer(buffer, "_partsCodeUnits")
}
