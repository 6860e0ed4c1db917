package rules

// This file tells how well rules fit a heap, so that none does nothing in silence.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Survey is what a rule makes of a heap.
type Survey struct {
	// Matches counts the live objects that it is about. It is nil for a rule that only code can match.
	Matches *int64 `json:"matches,omitempty"`
	// Ended counts those of them whose life is over. It is nil for a rule that does not tell.
	Ended *int64 `json:"ended,omitempty"`
	// Problems each go on from the rule's name, as in "matches nothing".
	Problems []string `json:"problems,omitempty"`
}

// Survey tries a rule on the heap.
func (h *Heap) Survey(ctx context.Context, r *Rule) (s Survey, err error) {
	matches, isCountable, err := h.matches(ctx, r)
	if err != nil || !isCountable {
		return s, err
	}
	s.Matches = new(int64(matches.Len()))
	if *s.Matches == 0 {
		s.Problems = []string{strings.TrimSuffix("matches nothing: "+h.whyNothing(r), ": ")}
	}
	if !r.CanEnd() {
		return s, nil
	}
	ended, err := h.g.Select(ctx, matches, func(o hs.ObjectID) bool { return h.Ended(o) == True })
	if err != nil {
		return s, err
	}
	s.Ended = new(int64(ended.Len()))
	doubts, err := h.doubtsOf(ctx, r)
	for _, doubt := range doubts {
		s.Problems = append(s.Problems, doubt.Message)
	}
	return s, err
}

// matches is the live objects that a rule is about: those of a lifecycle, those that have a
// registry or lie on a registration's path, and so on. isCountable is false for a rule that only code can match.
func (h *Heap) matches(ctx context.Context, r *Rule) (_ hs.Set, isCountable bool, err error) {
	g := h.g
	if !h.Applies(r) {
		return g.NewSet(), true, nil
	}
	var p Pattern
	var isOfRule func(hs.ClassID) bool
	switch {
	case r.Kind == KindLifecycle:
		p = *r.class
		isOfRule = func(class hs.ClassID) bool { return h.lifecycles()[class] == r }
	case r.Kind == KindPlumbing:
		p = *r.plumbing
	case r.Kind == KindFramework:
		isOfRule = func(id hs.ClassID) bool {
			class := &g.Classes()[id]
			return class.Origin == hs.OriginApp && h.frameworks()[h.program.Library(class.Library).Package] == r
		}
	case r.class != nil || len(r.fields) > 0:
		if r.class != nil {
			p = *r.class
		}
		p.field = r.fields
	case len(r.Through) > 0:
		p = *r.Through[0]
	case len(r.Under) > 0:
		p = *r.Under[len(r.Under)-1]
	case r.Kept != nil:
		p = *r.Kept
	case r.Navigator != nil:
		p = *r.Navigator
	case r.madeIn != nil:
		p = *r.madeIn
	default:
		return g.NewSet(), false, nil
	}
	matches, err := h.selectLive(ctx, &p, isOfRule)
	return matches, true, err
}

func (h *Heap) selectLive(ctx context.Context, p *Pattern, isOfRule func(hs.ClassID) bool) (hs.Set, error) {
	g := h.g
	live, err := reach.Live(ctx, g)
	if err != nil {
		return hs.Set{}, err
	}
	isNamed := make([]bool, len(g.Fields()))
	for id, field := range g.Fields() {
		isNamed[id] = id > 0 && p.field.matchField(field.Name)
	}
	isWanted := func(id hs.FieldID) bool { return id.IsListed() && isNamed[id] }
	candidates, err := g.SelectByClassID(ctx, live, func(id hs.ClassID) bool {
		class := &g.Classes()[id]
		mayHaveField := len(p.field) == 0 || g.FieldsVary() || class.Origin < hs.OriginRuntime && slices.ContainsFunc(class.Fields, isWanted)
		return mayHaveField && (isOfRule == nil || isOfRule(id)) && h.fitsClass(p, id)
	})
	if err != nil {
		return hs.Set{}, err
	}
	hasField := func(o hs.ObjectID) bool {
		for slot := range g.Refs(o) {
			if isWanted(g.FieldID(o, slot)) {
				return true
			}
		}
		return false
	}
	matches, err := g.Select(ctx, candidates, func(o hs.ObjectID) bool { return (len(p.field) == 0 || hasField(o)) && h.fitsObject(p, o) })
	if err == nil && p.field.haveStatic() {
		for m := range g.Members(hs.Root) {
			if m.Ref.Target() != hs.None && m.Kind == hs.LinkStatic && p.field.matchLink(m.Link) {
				matches.Add(m.Ref.Target())
			}
		}
	}
	return matches, err
}

// Doubt is a reason why a rule can miss objects of a heap.
type Doubt struct {
	Gap     hs.Gap
	Message string
}

var doubtsIndex = hs.NewSharedIndex(func(ctx context.Context, g *hs.Graph) (all []Doubt, err error) {
	h := Of(g)
	var files []string
	fitsAnyClass := map[string]bool{}
	for _, rule := range h.rules {
		if rule.IsBuiltIn || !rule.CanEnd() {
			continue
		}
		doubts, err := h.doubtsOf(ctx, rule)
		if err != nil {
			return nil, err
		}
		for _, doubt := range doubts {
			all = append(all, Doubt{doubt.Gap, fmt.Sprintf("the rule %s (%s) %s", rule.ID, rule.Place, doubt.Message)})
		}
		if !slices.Contains(files, rule.File) {
			files = append(files, rule.File)
		}
		fitsAnyClass[rule.File] = fitsAnyClass[rule.File] || len(doubts) > 0 || slices.Contains(h.lifecycles(), rule)
	}
	// An app need not have each class of a file, but it has some. A heap of JavaScript lists
	// only the classes that have objects, and none of those may be left.
	for _, file := range files {
		if !fitsAnyClass[file] && !g.FieldsVary() {
			all = append(all, Doubt{hs.GapUnknownName, "no lifecycle of " + file + " fits a class of this snapshot; the command rules says more"})
		}
	}
	return all, nil
})

// Doubts lists why the user's lifecycles can miss ended objects of a heap. A check must not pass on them.
func Doubts(ctx context.Context, g *hs.Graph) ([]Doubt, error) { return doubtsIndex.Of(ctx, g) }

// doubtsOf is Doubts for any one rule, with messages that go on from its name.
func (h *Heap) doubtsOf(ctx context.Context, r *Rule) (doubts []Doubt, err error) {
	if !h.Applies(r) {
		return nil, nil
	}
	doubt := func(gap hs.Gap, format string, args ...any) {
		doubts = append(doubts, Doubt{gap, fmt.Sprintf(format, args...)})
	}
	if len(r.class.extends) > 0 {
		if _, isKnown := h.g.Subtypes(r.class.extends[0]); !isKnown {
			doubt(hs.GapSubtypes, "goes by extends, but the snapshot has no class hierarchy; give its class by fields")
		}
	}
	matches, _, err := h.matches(ctx, r)
	if err != nil {
		return nil, err
	}
	unknown, err := h.g.Select(ctx, matches, func(o hs.ObjectID) bool { return h.Ended(o) == Unknown })
	if err != nil {
		return nil, err
	}
	if count := unknown.Len(); count > 0 {
		doubt(hs.GapMissingValues, "cannot tell the state of %s, since the snapshot lacks a value that it reads", words.Count(int64(count), "object"))
	}
	if lacking := h.lackingField(r.ended, matches); lacking != nil {
		last := len(lacking.Steps) - 1
		doubt(hs.GapUnknownName, "reads the field %s, which none of its objects has%s", lacking.Steps[last].Name, h.suggestField(ctx, matches, lacking))
	}
	return doubts, ctx.Err()
}

// lackingField is the term up to a field that no object has, if each alternative of a condition has one, or nil.
// One such alternative is no fault: it can be for another version of a package.
func (h *Heap) lackingField(c condition, objects hs.Set) (lacking *values.Term) {
	for _, all := range c {
		var found *values.Term
		for _, t := range all {
			if found == nil {
				found = h.firstLacking(t.Term, objects)
			}
		}
		if found == nil {
			return nil
		}
		lacking = found
	}
	return lacking
}

// firstLacking is the start of a term up to a field that no object has, or nil. A null on the way is no such lack.
func (h *Heap) firstLacking(term values.Term, objects hs.Set) *values.Term {
	for i, step := range term.Steps {
		prefix := reading(values.Term{Text: fmt.Sprint(term.Steps[:i+1]), Steps: term.Steps[:i+1]})
		var isThere, leadsOn bool
		for o := range objects.All() {
			kind := h.read(prefix, o).Kind
			isThere = isThere || kind != values.Missing
			if leadsOn = kind != values.Missing && kind != values.Null; leadsOn {
				break
			}
		}
		if !isThere && objects.First() != hs.None && step.Name != "" {
			return &prefix.Term
		}
		if !leadsOn {
			return nil
		}
	}
	return nil
}

// suggestField offers no name of JavaScript's, which can be the program's data.
func (h *Heap) suggestField(ctx context.Context, objects hs.Set, lacking *values.Term) string {
	if h.g.FieldsVary() {
		return ""
	}
	last := len(lacking.Steps) - 1
	// Only the end of the context can fail it, which the caller sees to.
	names, _ := values.Names(ctx, h.g, objects, lacking.Steps[:last])
	return strings.TrimSuffix(lex.Suggest(lacking.Steps[last].Name, names), "?")
}

// whyNothing guesses why a rule matches no object. It is "" if there is nothing to add.
func (h *Heap) whyNothing(r *Rule) string {
	p := r.class
	if r.Kind == KindPlumbing {
		p = r.plumbing
	}
	if !h.Applies(r) {
		if r.alongWith != "" && !h.hasPackage(r.alongWith) {
			return "the snapshot has no package " + r.alongWith
		}
		return "it is for " + r.language
	}
	if p == nil {
		return ""
	}
	var names []string
	for id, class := range h.g.Classes() {
		switch first := h.lifecycles()[id]; {
		case !h.fitsClass(p, hs.ClassID(id)):
			names = append(names, class.Name)
		case r.Kind == KindLifecycle && first != r:
			return "the rule " + first.ID + " comes first"
		case len(r.fields) > 0 && !h.g.FieldsVary() && !slices.ContainsFunc(class.Fields, func(f hs.FieldID) bool { return r.fields.match(h.g.Field(f).Name) }):
			return class.Name + " has no such field"
		default:
			return "no live object of its class fits"
		}
	}
	if name := p.plainName(); name != "" && !slices.Contains(names, name) && !h.g.FieldsVary() {
		return "no class fits" + lex.Suggest(name, names)
	}
	return "no class fits"
}
