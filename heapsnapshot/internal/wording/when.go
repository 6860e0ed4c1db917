package wording

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// chooseWhen says where the hold should be undone.
func (s *Story) chooseWhen() string {
	const sometime = "when it is no longer needed"
	t, tr := s.tracer, s.Trace
	if when := t.WhenToUndo(tr); when != "" {
		return when
	}
	if tr.Kept == hs.None {
		return sometime
	}
	lifecycle := life.LifecycleOf(t.Reader.Graph, tr.Kept)
	title := s.title(tr.Kept)
	cleanup := t.Knowledge().CleanupOf(tr.Kept).Call
	isOwn := t.AuthorOf(tr.Kept) == author.Own
	isBehind := tr.Callback != nil && t.Routes.Forest().Parent(tr.Kept) != hs.None && t.HangsFrom(tr.Kept, tr.Object)
	switch {
	case lifecycle != nil && lifecycle.Reruns != "" && t.Needed().Has(tr.Kept):
		return "before making another: the " + title + " is still in use, and its " + lifecycle.Reruns + " run many times"
	case t.IsWrapper(tr) && !s.hasEnded():
		return "when the " + title + " is no longer needed"
	case cleanup != "" && isOwn && (lifecycle != nil || isBehind && tr.Callback.Class != ""):
		return s.inCleanup(cleanup, title)
	case lifecycle != nil && lifecycle.Ending != "":
		return "when " + lifecycle.Ending
	case isOwn && isBehind:
		return "when the " + title + " is no longer needed"
	case lifecycle != nil && s.hasEnded():
		return "when the " + title + " is " + lifecycle.Verb
	}
	return sometime
}

func (s *Story) hasEnded() bool {
	reason := s.tracer.StatusOf(s.Trace.Kept).Reason
	return reason == leaktrace.HasEnded || reason == leaktrace.Detached
}

// inCleanup is like "in PageState.dispose()". class is that of the object that is kept.
func (s *Story) inCleanup(cleanup, class string) string {
	tr := s.Trace
	// A State's base class or mixin should undo what it has done itself.
	isReceiver := tr.Steps[len(tr.Steps)-1].Link.Name == "this" && tr.Steps[len(tr.Steps)-1].Owner == tr.Closure
	if isReceiver && tr.Callback != nil && tr.Callback.Class != "" && s.tracer.AuthorOf(tr.Closure) == author.Own {
		class = tr.Callback.Declarer()
	}
	when := "in " + class + "." + cleanup
	if !s.hasEnded() && !s.IsNeverEnded() {
		when += ", and make sure that " + cleanup + " gets called"
	}
	return when
}

// IsNeverEnded reports whether the traced object is an orphan whose life is known not to be over.
func (s *Story) IsNeverEnded() bool {
	o := s.Trace.Object
	return s.tracer.StatusOf(o).Reason == leaktrace.Orphaned && rules.Of(s.tracer.Reader.Graph).Open(o)
}
