package locate

import (
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// clues are the names that the line of a registration is likely to have.
type clues struct {
	// verbs are the calls that register, by the rules. makers are the classes and
	// functions of others that have left something on the path.
	verbs, makers names
	// entry is what the holder's field calls one of its entries, such as "listener".
	entry string
	// holders is what the program calls the holder, or something else on the suspect path.
	holders names
	// owners is what it calls the objects that the holder hangs from. Other holders can hang there too.
	owners names
	// rivals is what it calls other things of the holder's kind.
	rivals names
	// labels has the field that holds the callback, which is often named like its parameter.
	labels names
}

// names is a set that tells no _session from a session or a Session.
type names map[string]bool

func plain(name string) string { return strings.ToLower(strings.TrimLeft(name, "_#")) }

func (n names) add(all ...string) {
	for _, name := range all {
		if plain(name) != "" {
			n[plain(name)] = true
		}
	}
}

func (n names) hasAny(all ...string) bool {
	return slices.ContainsFunc(all, func(name string) bool { return n[plain(name)] })
}

func (s *search) gatherClues() {
	s.clues = clues{verbs: names{}, makers: names{}, holders: names{}, owners: names{}, rivals: names{}, labels: names{}}
	s.gatherVerbs()
	s.gatherMakers()
	s.gatherHolders()
	s.gatherAliases()
	s.gatherRivals()
	for _, step := range s.steps {
		if step.Target == s.trace.Closure && step.Link.Kind == hs.LinkField {
			s.labels.add(step.Link.Name)
		}
	}
}

// gatherVerbs also asks the rules that a narrower one has gone before.
func (s *search) gatherVerbs() {
	known, culprit := rules.Of(s.tracer.Reader.Graph), s.trace.CulpritStep()
	isMissed := func(pattern *rules.Pattern) bool {
		return !slices.ContainsFunc(s.suspect, func(step leaktrace.Step) bool {
			return known.MatchStep(pattern, step.Owner, step.Link, step.Target) != hs.None
		})
	}
	for _, rule := range known.Rules() {
		goesByPath := len(rule.Through) > 0 && len(rule.Under) == 0 && rule.Kept == nil
		if rule.ID == s.trace.Rule.ID {
			s.verbs.add(rule.MadeBy...)
			s.verbs.add(opposites(rule.Undo.Calls())...)
		} else if goesByPath && known.FitsCulprit(rule, culprit.Owner, culprit.Link) && !slices.ContainsFunc(rule.Through, isMissed) {
			s.verbs.add(rule.MadeBy...)
		}
	}
	for _, step := range s.suspect {
		if step.IsEntry {
			break
		}
		if entry, isPlural := strings.CutSuffix(plain(step.Link.Name), "s"); isPlural && s.entry == "" {
			s.entry = entry
		}
	}
}

// undoing has the words with which calls start that take something back, and those of the calls that they undo.
var undoing = map[string]string{
	"remove": "add", "unregister": "register", "unsubscribe": "subscribe", "off": "on", "detach": "attach", "disconnect": "connect", "unobserve": "observe",
}

var firstWord = regexp.MustCompile(`^[a-z]*`)

func opposites(calls []string) (all []string) {
	for _, call := range calls {
		if word := firstWord.FindString(call); undoing[word] != "" {
			all = append(all, undoing[word]+strings.TrimPrefix(call, word))
		}
	}
	return all
}

func isUndo(call string) bool { return undoing[firstWord.FindString(call)] != "" }

// isVerb reports whether a call of this name registers, by a rule or because it is named after the holder's entries.
func (c *clues) isVerb(call string) bool {
	isAdding := slices.Contains([]string{"add", "register", "push"}, firstWord.FindString(call))
	return c.verbs.hasAny(call) || isAdding && c.entry != "" && strings.HasSuffix(plain(call), c.entry)
}

func (s *search) gatherMakers() {
	objects := []hs.ObjectID{s.trace.Closure}
	for _, step := range s.suspect {
		objects = append(objects, step.Target)
	}
	for _, o := range objects {
		code, isCode := s.tracer.CodeOf(o)
		class := s.g.Class(o)
		switch {
		case o == hs.None || s.isOwn(o):
		case isCode && code.IsMethod:
			s.addMaker(code.Class)
		case isCode:
			s.addMaker(code.Member)
		case class.Kind == hs.KindOther && o != s.trace.CulpritTarget():
			s.addMaker(class.Name)
		}
	}
}

func (s *search) addMaker(name string) {
	if !isPrivate(name) {
		s.makers.add(name)
	}
}

// gatherHolders goes up from the culprit to the nearest field or variable of the program's.
func (s *search) gatherHolders() {
	isFound := false
	for _, step := range slices.Backward(s.steps[:s.trace.Culprit+1]) {
		isOwn := step.Author == author.Own
		if !step.Link.Kind.IsRoot() && !s.tracer.IsPlumbing(step.Owner) {
			s.owners.add(s.g.Class(step.Owner).Name)
		}
		switch {
		case !namesVariable(step.Link):
		case isFound:
			s.owners.add(step.Link.Name)
		case isOwn:
			s.holders.add(step.Link.Name)
			s.holders.add(s.accessors(step)...)
			isFound = true
		case !isPrivate(step.Link.Name):
			s.holders.add(step.Link.Name)
		}
	}
}

func namesVariable(link hs.Link) bool {
	return link.Name != "this" && (link.Kind == hs.LinkField || link.Kind == hs.LinkStatic || link.Kind == hs.LinkCaptured)
}

// accessors names the members through which other classes get at a field of the program's.
func (s *search) accessors(step leaktrace.Step) (all []string) {
	holder, found := s.holderOf(step)
	if !found || holder.class.file == nil {
		return nil
	}
	for _, member := range holder.class.members() {
		if member.name() != holder.class.name() && len(member.file.Named(member.Code, holder.name)) > 0 {
			all = append(all, member.name())
		}
	}
	return all
}

// gatherRivals names the like of each object that the program's fields and statics lead to, on the
// way to the culprit's target: the other streams of a repository, or the other notifiers at the top of a file.
func (s *search) gatherRivals() {
	if s.program.sources == nil {
		return
	}
	for _, step := range s.steps[max(0, s.trace.Culprit-1) : s.trace.Culprit+1] {
		if step.Author != author.Own || step.Link.Kind != hs.LinkField && step.Link.Kind != hs.LinkStatic {
			continue
		}
		for _, m := range s.membersByClass(step.Owner)[s.g.ClassID(step.Target)] {
			if m.Kind == step.Link.Kind && m.Ref.Target() != step.Target {
				s.rivals.add(m.Name)
				s.rivals.add(s.accessors(leaktrace.Step{Step: cause.Step{Owner: step.Owner, Link: m.Link}, Hop: step.Hop, Author: author.Own})...)
			}
		}
	}
}

// gatherAliases adds the fields and variables by which what is kept refers back to the objects
// that hold it, as a State does to its controller or its subscription.
func (s *search) gatherAliases() {
	const mostMembers, deepest = 500, 2
	holding := map[hs.ObjectID]bool{}
	if culprit := s.trace.CulpritStep(); culprit.Author != author.Own && !culprit.Link.Kind.IsRoot() {
		holding[culprit.Owner] = true
	}
	for _, step := range s.suspect {
		if step.Target == s.trace.Closure || step.Target == s.trace.Kept {
			break
		}
		holding[step.Target] = true
	}
	budget := mostMembers
	var visit func(o hs.ObjectID, depth int)
	visit = func(o hs.ObjectID, depth int) {
		for m := range s.g.Members(o) {
			if budget--; budget < 0 {
				return
			}
			if target := m.Ref.Target(); holding[target] && namesVariable(m.Link) {
				s.holders.add(m.Name)
			} else if depth < deepest && s.isOwn(target) {
				visit(target, depth+1)
			}
		}
	}
	for _, o := range []hs.ObjectID{s.trace.Kept, s.trace.Closure} {
		if s.isOwn(o) {
			visit(o, 1)
		}
	}
}

// membersByClass sorts the fields or statics of an object by the class of their targets. It remembers them,
// since the root has all statics, and is the owner in many traces.
func (l *Locator) membersByClass(owner hs.ObjectID) map[hs.ClassID][]hs.Member {
	if l.members[owner] == nil {
		byClass := map[hs.ClassID][]hs.Member{}
		for m := range l.g.Members(owner) {
			if m.Kind == hs.LinkField || m.Kind == hs.LinkStatic {
				class := l.g.ClassID(m.Ref.Target())
				byClass[class] = append(byClass[class], m)
			}
		}
		l.members[owner] = byClass
	}
	return l.members[owner]
}
