package knowledge

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// jsCauses has the recognisers for JavaScript that are too much for a rule.
type jsCauses struct{ hs.JSObjects }

// nodes finds that what there is too much of is in the document.
func (j jsCauses) nodes(c *cause.Case) (cause.Cause, bool) {
	if j.JSObjects == nil || j.JavaScriptRole(c.Traced) != hs.JSNode || j.DetachedNodes().Has(c.Traced) {
		return cause.Cause{}, false
	}
	return cause.Cause{Fix: "They are in the document. Remove the nodes that are no longer needed, or show only a part of a long list at a time."}, true
}

// reaction finds what waits for a promise that has not settled.
func (j jsCauses) reaction(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool {
		isAwaited, _ := j.Reaction(s.Owner)
		return isAwaited
	})
	if i < 0 {
		return cause.Cause{}, false
	}
	if c.Nesting(func(o hs.ObjectID) bool { return j.JavaScriptRole(o) == hs.JSPromise }) >= cause.DeepNesting {
		return chainOf(c, "Promise"), true
	}
	found := cause.Cause{Culprit: "the reactions of the Promise in " + c.Holder}
	if c.NamedHolder() == "" {
		found = cause.Cause{ID: "promise", Culprit: "the reactions of a Promise"}
	}
	found.Noun = "callback"
	found.Remark = "waiting for a Promise that has not settled"
	found.Fix = "A callback cannot be taken off a Promise. Settle it " + c.When + ", or use a listener that can be removed, such as an AbortSignal's."
	if _, resolvesAnother := j.Reaction(steps[i].Owner); resolvesAnother {
		found.Remark = "that Promise.race or a resolve() added to a Promise that has not settled"
		found.Fix = "Promise.race never takes its callbacks off the promises that lose. Give each call its own promise to race against, " +
			"settle that from a listener, and remove the listener when the call ends."
	}
	return found, true
}
