package v8

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// GuessAuthor implements author.Source.
func (r *runtime) GuessAuthor(script string) (author.Author, string) {
	switch {
	case !isAppScript(script):
		return author.SDK, ""
	case strings.Contains(strings.ReplaceAll(script, `\`, "/"), packagesFolder):
		return author.Dependency, packageOf(classKey{library: script})
	}
	return author.Own, ""
}

// LifeKinds implements life.Source. Detached nodes make no finding by themselves,
// because detachedTrees knows how they hang together.
func (r *runtime) LifeKinds() []*life.Kind { return r.lifeKinds() }

func (r *runtime) findLifeKinds() []*life.Kind {
	detached := &life.Kind{Noun: "DOM node", Verb: "detached", StateOf: func(hs.ObjectID) life.State { return life.Ended }}
	kinds := make([]*life.Kind, len(r.g.Classes()))
	for o := range r.detached.All() {
		kinds[r.g.ClassID(o)] = detached
	}
	return kinds
}

// Code implements cause.Source.
func (r *runtime) Code(o hs.ObjectID) (cause.Code, bool) {
	function := o
	if r.roles[o] == roleGenerator {
		function = r.internal(o, "function")
	}
	if r.roles[function] != roleClosure {
		return cause.Code{}, false
	}
	code := cause.Code{Title: r.Title(function), Member: r.g.Value(function).Text, Library: r.scriptName(function)}
	if function != o {
		code.Title = "suspended " + r.functionOf(o)
	}
	return code, true
}

// scriptName is the script that declares a function, or "" for a built-in one.
func (r *runtime) scriptName(function hs.ObjectID) string {
	name := r.g.Value(r.script(function)).Text
	name = strings.TrimPrefix(strings.TrimPrefix(name, "system / Script"), " / ")
	if r.isRedacted {
		return words.RedactedScript(name)
	}
	return name
}

// RootLibrary implements cause.Source. The file does not say who made a global.
func (r *runtime) RootLibrary(holder hs.ObjectID, _ int) string { return r.exports()[holder].script }

// DebugFields implements cause.Source.
func (r *runtime) DebugFields() map[hs.FieldID]bool { return nil }

// Plumbing implements cause.Source.
func (r *runtime) Plumbing(id hs.ClassID) cause.Plumbing {
	switch class := &r.g.Classes()[id]; {
	case class.Origin == hs.OriginApp && !class.Kind.IsCollection():
		return cause.NoPlumbing
	case class.Name == "Object":
		return cause.Anonymous
	}
	return cause.Wrapper
}

// Recognize implements cause.Source.
func (r *runtime) Recognize(c *cause.Case) (cause.Cause, bool) {
	for _, recognize := range []func(*cause.Case) (cause.Cause, bool){r.queuedChunks, r.timer, r.listener, r.reaction, r.userTiming, r.layout} {
		if found, ok := recognize(c); ok {
			return found, true
		}
	}
	return cause.Cause{}, false
}

// findBuiltIn is the first object of a case whose class is one of some of the host's, or None.
func (r *runtime) findBuiltIn(c *cause.Case, names ...string) hs.ObjectID {
	return c.Find(func(o hs.ObjectID) bool {
		class := r.g.Class(o)
		return class.Origin != hs.OriginApp && slices.Contains(names, class.Name)
	})
}

// holderOr names what the program keeps a host's object in, if it is known to.
func holderOr(c *cause.Case, thing, id string) cause.Cause {
	if c.NamedHolder() == "" {
		return cause.Cause{ID: id, Culprit: "a " + thing}
	}
	return cause.Cause{Culprit: "the " + thing + " in " + c.Holder}
}

func (r *runtime) queuedChunks(c *cause.Case) (cause.Cause, bool) {
	switch {
	case r.findBuiltIn(c, "WritableState") != hs.None:
		found := holderOr(c, "Writable stream", "writable")
		found.Noun = "write"
		found.Remark = "queued in a Writable stream"
		found.Fix = "When write() returns false, wait for the 'drain' event before you write again, or use stream.pipeline."
		return found, true
	case r.findBuiltIn(c, "ReadableState") != hs.None:
		found := holderOr(c, "Readable stream", "readable")
		found.Noun = "chunk"
		found.Remark = "buffered in a Readable stream"
		found.Fix = "Read or resume the stream, and stop calling push() or write() once it returns false."
		return found, true
	}
	return cause.Cause{}, false
}

func (r *runtime) timer(c *cause.Case) (cause.Cause, bool) {
	timer := r.findBuiltIn(c, "Timeout", "DOMTimer", "blink::DOMTimer")
	if timer == hs.None || r.g.Value(r.follow(timer, edgeProperty, "_destroyed")) == (hs.Value{Type: hs.ValueBool, Int: 1}) {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "timer", Culprit: "a timer of setInterval or setTimeout", Noun: "timer",
		Fix: "Keep what setInterval or setTimeout returns, and pass it to clearInterval or clearTimeout " + c.When + ".",
	}, true
}

func (r *runtime) listener(c *cause.Case) (cause.Cause, bool) {
	isEmitter := slices.ContainsFunc(c.Suspect(), func(s cause.Step) bool { return s.Link.Name == "_events" })
	switch {
	case isEmitter && c.Find(func(o hs.ObjectID) bool { return r.roles[o] == roleClosure }) != hs.None:
		return cause.Cause{Noun: "listener", Fix: "Keep the listener that you pass to on(), and pass it to off() " + c.When + "."}, true
	case r.findBuiltIn(c, "Listener", "EventListener", "V8EventListener") != hs.None:
		found := cause.Cause{Noun: "event listener", Fix: "Keep the listener that you pass to addEventListener, and pass it to removeEventListener " + c.When + "."}
		if r.findBuiltIn(c, "AbortController", "AbortSignal") != hs.None {
			found.Culprit = "the listeners of " + holderOr(c, "signal", "").Culprit
			found.Fix += " With once, it goes only if the signal aborts."
		}
		return found, true
	}
	return cause.Cause{}, false
}

// userTiming finds the performance entries that the program adds, for which the host has no limit.
func (r *runtime) userTiming(c *cause.Case) (cause.Cause, bool) {
	isInHost := r.findBuiltIn(c, "blink::UserTiming") != hs.None || slices.ContainsFunc(c.Steps, func(s cause.Step) bool {
		return s.Link.Name == "markEntryBuffer" || s.Link.Name == "measureEntryBuffer"
	})
	if !isInHost {
		return cause.Cause{}, false
	}
	return cause.Cause{Fix: "Marks and measures stay until they are cleared. Call performance.clearMarks() and clearMeasures() once they are read."}, true
}

// layout finds what the browser keeps to draw an element, which grows along with its children.
func (r *runtime) layout(c *cause.Case) (cause.Cause, bool) {
	for _, s := range slices.Backward(c.Suspect()) {
		if !strings.HasPrefix(r.g.Class(s.Target).Name, "blink::") {
			break
		}
		if element := r.g.Class(s.Owner).Name; r.roles[s.Owner] == roleDOM && strings.HasPrefix(element, "<") {
			return cause.Cause{Fix: "The browser keeps this for what is in the " + element + ". Remove the child nodes that are done with."}, true
		}
	}
	return cause.Cause{}, false
}

// reaction finds what waits for a promise that has not settled.
func (r *runtime) reaction(c *cause.Case) (cause.Cause, bool) {
	steps := c.Suspect()
	i := slices.IndexFunc(steps, func(s cause.Step) bool {
		return r.roles[s.Owner] == rolePromise && r.roles[r.internal(s.Owner, "reactions_or_result")] == roleReaction
	})
	if i < 0 {
		return cause.Cause{}, false
	}
	if c.Nesting(func(o hs.ObjectID) bool { return r.roles[o] == rolePromise }) >= cause.DeepNesting {
		return c.Chain("Promise", steps[i].Owner), true
	}
	found := holderOr(c, "Promise", "promise")
	found.Culprit = "the reactions of " + found.Culprit
	found.Noun = "callback"
	found.Remark = "waiting for a Promise that has not settled"
	found.Fix = "A callback cannot be taken off a Promise. Settle it " + c.When + ", or use a listener that can be removed, such as an AbortSignal's."
	if r.resolvesAnother(r.internal(steps[i].Owner, "reactions_or_result")) {
		found.Remark = "that Promise.race or a resolve() added to a Promise that has not settled"
		found.Fix = "Promise.race never takes its callbacks off the promises that lose. Race against a promise of each call's own, " +
			"which the long-lived side settles through a listener that you remove afterwards."
	}
	return found, true
}

// resolvesAnother reports whether a reaction calls the built-in function that resolves
// another promise. That has no name, no script, and the promise in its context.
func (r *runtime) resolvesAnother(reaction hs.ObjectID) bool {
	return slices.ContainsFunc(r.g.Refs(reaction), func(ref hs.Ref) bool {
		function := ref.Target()
		if r.roles[function] != roleClosure || r.scriptName(function) != "" {
			return false
		}
		return slices.ContainsFunc(r.g.Refs(r.internal(function, "context")), func(held hs.Ref) bool { return r.roles[held.Target()] == rolePromise })
	})
}

// CopyAdvice implements cause.ViewSource.
func (r *runtime) CopyAdvice(o hs.ObjectID) string {
	if r.roles[o] != roleSlice || !r.unmeasured.Has(o) && r.g.Value(o).Int > r.g.Value(r.internal(o, "parent")).Int/2 {
		return ""
	}
	return "A slice keeps the whole string that it was cut from. Copy what you keep, as structuredClone does."
}
