package wording

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// TellFrame is the story of a removed iframe, whose path enters it at entry.
func TellFrame(tracer *leaktrace.Tracer, entry hs.ObjectID) *Story {
	s := Tell(tracer, tracer.TraceWaste(entry), nil)
	s.when = "when you remove the iframe"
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
		advice = "Clear " + s.holder.String() + " " + s.when + "."
	}
	return advice + " Anything that was made in an iframe keeps all of it alive. To keep its data, copy that with the page's own structuredClone."
}
