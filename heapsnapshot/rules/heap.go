package rules

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// Heap is a Set that is bound to the classes of one graph. It is safe for concurrent use.
type Heap struct {
	g       *hs.Graph
	program hs.Program
	// dart is nil unless the heap has Dart's objects.
	dart *dartmodel.Heap
	// rules is those of the Set that are for the heap's language.
	rules []*Rule

	// The rest is worked out on first use. The slices are by class.
	frameworks           func() map[string]*Rule
	lifecycles, plumbing func() []*Rule
	setAside             func() setAside
	samples              func() [][]hs.ObjectID
	// tests maps a *test to its *values.Test, readers the text of a term to its *values.Reader,
	// subtypes a name to a set of classes, and bases a *Pattern to the classes that declare its fields.
	tests, readers, subtypes, bases sync.Map
}

// The rules must not depend on redaction, so a graph shares them with its redacted twin.
var (
	givenIndex = hs.NewSharedIndex(func(context.Context, *hs.Graph) (*atomic.Pointer[Set], error) { return &atomic.Pointer[Set]{}, nil })
	heapIndex  = hs.NewSharedIndex(func(ctx context.Context, g *hs.Graph) (*Heap, error) {
		given, err := givenIndex.Of(ctx, g)
		return bind(g, cmp.Or(given.Load(), BuiltIn())), err
	})
)

// Use has all analyses of a graph go by a set. It must come before the first of them.
// A graph that is given none, or nil, has the built-in rules.
func Use(g *hs.Graph, set *Set) {
	givenIndex.Must(g).Store(set)
}

// Of is the rules of a graph.
func Of(g *hs.Graph) *Heap {
	return heapIndex.Must(g)
}

func bind(g *hs.Graph, set *Set) *Heap {
	h := &Heap{g: g, program: g.Runtime().Program(), dart: dartmodel.Of(g)}
	for _, rule := range set.rules {
		isOfLanguage := rule.language == "" || rule.language == dart && h.dart != nil || rule.language == javaScript && g.Capabilities().JavaScript != nil
		if isOfLanguage && (rule.alongWith == "" || h.hasPackage(rule.alongWith)) {
			h.rules = append(h.rules, rule)
		}
	}
	h.frameworks = sync.OnceValue(h.findFrameworks)
	h.lifecycles = sync.OnceValue(func() []*Rule {
		return h.firstByClass(func(r *Rule) *Pattern {
			if r.Kind != KindLifecycle {
				return nil
			}
			return r.class
		})
	})
	h.plumbing = sync.OnceValue(func() []*Rule { return h.firstByClass(func(r *Rule) *Pattern { return r.plumbing }) })
	h.setAside = sync.OnceValue(h.findSetAside)
	h.samples = sync.OnceValue(h.findSamples)
	return h
}

// Rules lists those that are for the heap's language, in their order.
func (h *Heap) Rules() []*Rule { return h.rules }

// Applies reports whether a rule is among Rules.
func (h *Heap) Applies(r *Rule) bool { return slices.Contains(h.rules, r) }

// firstByClass finds for each class the first rule whose pattern it fits.
func (h *Heap) firstByClass(patternOf func(*Rule) *Pattern) []*Rule {
	first := make([]*Rule, len(h.g.Classes()))
	for _, rule := range h.rules {
		p := patternOf(rule)
		if p == nil {
			continue
		}
		for class := range first {
			if first[class] == nil && h.fitsClass(p, hs.ClassID(class)) {
				first[class] = rule
			}
		}
	}
	return first
}

// Lifecycles has the lifecycle of each class, or nil.
func (h *Heap) Lifecycles() []*Rule { return h.lifecycles() }

// Ended tells whether o's life is over.
func (h *Heap) Ended(o hs.ObjectID) Truth {
	return h.lifeTruth(o, 0, func(l *Rule) condition { return l.ended })
}

// Needed tells whether o is known to be in use.
func (h *Heap) Needed(o hs.ObjectID) Truth {
	return h.lifeTruth(o, 0, func(l *Rule) condition { return l.needed })
}

// Abandoned tells whether o looks like one that nobody will end any more.
func (h *Heap) Abandoned(o hs.ObjectID) Truth {
	return h.lifeTruth(o, 0, func(l *Rule) condition { return l.abandoned })
}

// Open tells whether o is known not to have ended yet.
func (h *Heap) Open(o hs.ObjectID) bool {
	return h.Ended(o) == False && h.lifeTruth(o, 0, func(l *Rule) condition { return l.open }) == True
}

// GoesBy lists the objects after which o is to be named, the best first.
func (h *Heap) GoesBy(o hs.ObjectID) (namesakes []hs.ObjectID) {
	rule := h.lifecycles()[h.g.ClassID(o)]
	if rule == nil {
		return nil
	}
	for _, term := range rule.goesBy {
		if d := h.read(term, o); d.Kind != values.Null && d.Kind != values.Missing && d.Object != hs.None {
			namesakes = append(namesakes, d.Object)
		}
	}
	return namesakes
}

// CanEnd reports whether the rule can prove that a life is over.
func (r *Rule) CanEnd() bool { return r.ended != nil }

// LacksForEnd names a field for want of which the end of a class's objects cannot be told, or is "". unread lists those
// that the class declares and that the heap does not show. A field of Flutter's debug builds is expected to be missing.
func (h *Heap) LacksForEnd(class hs.ClassID, unread []string) (lacked string) {
	rule := h.lifecycles()[class]
	if rule == nil {
		return ""
	}
	for _, all := range rule.ended {
		isReadable := true
		for _, t := range all {
			if len(t.Term.Steps) == 0 {
				continue
			}
			name := t.Term.Steps[0].Name
			isUnread := slices.Contains(unread, name)
			if isUnread && !strings.HasPrefix(name, "_debug") {
				lacked = cmp.Or(lacked, name)
			}
			isReadable = isReadable && !isUnread && h.hasFields(class, []string{name})
		}
		if isReadable {
			return ""
		}
	}
	return lacked
}

func (h *Heap) lifeTruth(o hs.ObjectID, depth int, conditionOf func(*Rule) condition) Truth {
	rule := h.lifecycles()[h.g.ClassID(o)]
	if rule == nil {
		return False
	}
	truth := h.evaluate(conditionOf(rule), o, depth)
	if truth != False && rule.class.test != nil {
		truth = min(truth, h.evaluate(rule.class.test, o, depth))
	}
	return truth
}

// IsPlumbing reports whether a rule says that a class only passes a hold on.
func (h *Heap) IsPlumbing(class hs.ClassID) bool { return h.plumbing()[class] != nil }
