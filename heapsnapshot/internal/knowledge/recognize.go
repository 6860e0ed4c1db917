package knowledge

// This file tries the registrations among the rules on a path.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// Recognize names the cause of a case by the first rule that fits, if any does.
func (h *Heap) Recognize(c *cause.Case) (cause.Cause, bool) {
	for _, rule := range h.rules.Rules() {
		if rule.Kind != rules.KindRegistration || rule.Navigator != nil {
			continue
		}
		matched, fits := h.match(rule, c)
		var found cause.Cause
		switch {
		case !fits:
		case rule.Code != "":
			found, fits = h.recognizers[rule.Code](c)
		default:
			found = h.word(rule, c, matched)
			if rule.Kept == nil && rule.IsBuiltIn && h.isMadeByDependency(c, matched) {
				found.Fix = ""
			}
		}
		if fits {
			found.Rule = rule.ID
			found.NamesField = rule.NamesField()
			found.EndsByItself = found.EndsByItself || rule.EndsByItself
			found.Excuse = rule.Excuse
			found.GoesByKept = rule.Kept != nil
			found.KeepsHolder = rule.KeepsHolder
			found.IsUsers = !rule.IsBuiltIn
			return found, true
		}
	}
	return cause.Cause{}, false
}

// isMadeByDependency reports whether it is a package that has registered with the SDK or the framework, as
// when it starts a timer. The program then has no way to take that very hold back.
func (h *Heap) isMadeByDependency(c *cause.Case, registry hs.ObjectID) bool {
	if h.dart == nil || c.Authors.OfObject(registry) == author.Dependency {
		return false
	}
	for _, s := range c.Suspect() {
		code, isCode := h.Code(s.Target)
		if by := c.Authors.OfLibrary(code.Library); isCode && by >= author.Dependency {
			isItsOwn := !code.IsMethod || strings.HasPrefix(code.Member, "_")
			return by == author.Dependency && isItsOwn && s.Target != registry
		}
	}
	return false
}

// match also gives the object that the rule's placeholders are about: that of its first
// pattern under through or else under, and without one the culprit's owner.
func (h *Heap) match(rule *rules.Rule, c *cause.Case) (matched hs.ObjectID, fits bool) {
	culprit := c.Steps[c.Culprit]
	if !h.rules.FitsCulprit(rule, culprit.Owner, culprit.Link) || rule.Kept != nil && !h.rules.Fits(rule.Kept, c.Kept) {
		return hs.None, false
	}
	for i, pattern := range slices.Concat(rule.Through, rule.Under) {
		steps := c.Steps
		if i < len(rule.Through) {
			steps = c.Suspect()
		}
		o := h.find(pattern, steps)
		if o == hs.None {
			return hs.None, false
		}
		matched = cmp.Or(matched, o)
	}
	isPassed := func(pattern *rules.Pattern) bool { return h.find(pattern, c.Suspect()) != hs.None }
	return cmp.Or(matched, culprit.Owner), !slices.ContainsFunc(rule.NotThrough, isPassed)
}

func (h *Heap) find(pattern *rules.Pattern, steps []cause.Step) hs.ObjectID {
	for _, s := range steps {
		if o := h.rules.MatchStep(pattern, s.Owner, s.Link, s.Target); o != hs.None {
			return o
		}
	}
	return hs.None
}

func (h *Heap) word(rule *rules.Rule, c *cause.Case, matched hs.ObjectID) cause.Cause {
	title := func(o hs.ObjectID) string { return h.titleOf(o, c.Authors) }
	blanks := rules.Blanks{When: c.When, Maker: c.Maker(), Holder: c.Holder, Kept: "object", Class: title(matched), Object: matched}
	callback := callbackName(c)
	blanks.Callback = cmp.Or(callback, "…")
	if c.Kept != hs.None {
		blanks.Kept = title(c.Kept)
	}
	if code, isCode := h.Code(matched); isCode {
		blanks.Class = code.Class
		blanks.Method = code.Member
	}
	fill := func(t rules.Template) string { return h.rules.Fill(t, blanks, title) }
	name := &rule.Name
	if rule.WithoutHolder != nil && c.NamedHolder() == "" {
		name = rule.WithoutHolder
	}
	found := cause.Cause{ID: name.Identity, Culprit: fill(name.Culprit), Noun: rule.Noun, Remark: fill(rule.Remark), Fix: fill(rule.Fix)}
	if call := h.EndHandle(c.Handles, rule.EndsWith); call != "" {
		found.Fix = fmt.Sprintf("Call %s %s.", call, c.When)
		return found
	}
	if rule.Undo.IsEmpty() {
		return found
	}
	switch call, adder := fill(rule.Undo), h.adderOf(c); {
	case adder != "":
		found.Remark = "of " + adder + " objects"
		found.Fix = "Each " + adder + " adds one. Make it once, not in build(), and dispose it when it is no longer needed."
	case !rule.Undo.NamesCallback() || callback != "":
		found.Fix = fmt.Sprintf("Call %s %s.", call, c.When)
	case c.Callback == nil:
		found.Fix = fmt.Sprintf("Call %s %s, or dispose the object that added the %s.", call, c.When, cmp.Or(rule.Noun, "entry"))
	case c.UndoesInPlace:
		found.Fix = fmt.Sprintf("Name the closure that %s adds, and call %s with it %s.", c.Maker(), call, c.When)
	default:
		// An equal closure that is written out again would remove nothing.
		found.Fix = fmt.Sprintf("Keep the closure from %s in a field, and call %s with it %s.", c.Maker(), call, c.When)
	}
	return found
}

// callbackName is how the program can name the registered function again where it undoes that, or "".
func callbackName(c *cause.Case) string {
	if i := slices.IndexFunc(c.Handles, func(handle cause.Handle) bool { return handle.IsCallback }); i >= 0 {
		return c.Handles[i].Field
	}
	switch {
	case c.Callback == nil:
		return ""
	case c.Callback.IsMethod:
		return c.Callback.Member
	case c.UndoesInPlace:
		return c.Callback.Inner
	}
	return ""
}

// adderOf is the class of Flutter whose method is registered, if no callback of the program is.
func (h *Heap) adderOf(c *cause.Case) string {
	if h.dart == nil || c.Callback != nil || c.Ended != nil {
		return ""
	}
	tearOff := c.Find(func(o hs.ObjectID) bool { return h.dart.Receiver(o) != hs.None })
	code, _ := h.Code(tearOff)
	// A State of the framework's is nothing that the program makes or disposes.
	if !code.IsMethod || h.Library(code.Library).IsSDK || life.LifecycleOf(h.g, h.dart.Receiver(tearOff)) != nil {
		return ""
	}
	return code.Class
}

// chainOf is the cause of pending futures or promises of which each waits for the next.
func chainOf(c *cause.Case, noun string) cause.Cause {
	holder := c.NamedHolder()
	found := cause.Cause{
		Culprit: "the chain of " + noun + "s that starts at " + holder,
		Noun:    "pending " + noun, Remark: "in a chain, each waiting for the next",
		Fix: "If " + c.Maker() + " calls itself, use a loop: a call that awaits or returns the next one lasts until the very last has ended. " +
			"If the chain is a queue, it is filled faster than it runs, or its head never completes.",
	}
	if holder == "" {
		found.ID = "chain"
		found.Culprit = "a chain of " + noun + "s"
	}
	return found
}
