package wording

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// CountFrames is like "3 removed iframes". wasLeft is as in heapsnapshot.JSFrame.
func CountFrames(count int64, wasLeft bool) string {
	if wasLeft {
		return words.Count(count, "earlier page") + " of an iframe"
	}
	return words.Count(count, "removed iframe")
}

// TellFrame is the story of a removed iframe, whose path enters it at entry.
func TellFrame(tracer *leaktrace.Tracer, entry hs.ObjectID, wasLeft bool) *Story {
	s := Tell(tracer, tracer.TraceWaste(entry), nil)
	s.when = "when you remove the iframe"
	if wasLeft {
		s.when = "when the iframe loads another page"
	}
	s.known = tracer.Recognize(s.Trace, s.holder.String(), s.when)
	return s
}

// OfFrame is like "its function refresh", for the entries of some frames.
func (s *Story) OfFrame(frames int64) string {
	if frames == 1 {
		return "its " + s.title(s.Trace.Object)
	}
	return "the " + s.title(s.Trace.Object) + " of each"
}

// FrameAdvice says how to let go of the frame.
func (s *Story) FrameAdvice() string {
	advice := s.undoAdvice()
	switch {
	case advice != "":
	case s.Trace.IsInCollection():
		advice = s.takeOut("entry")
	default:
		advice = s.clearHolder()
	}
	return advice + " Anything that was made in an iframe keeps all of it alive. To keep its data, copy that with the page's own structuredClone."
}
