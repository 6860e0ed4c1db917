package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

var className = regexp.MustCompile(`^[\pL_$][\pL\pN_$&]*$`)

// parseBase reads what follows the "+" of a pattern.
func (p *pattern) parseBase(text string) error {
	name, _ := lex.Unquote(text)
	if !className.MatchString(name) {
		return lex.Errorf(p.Offset, "+ takes the exact name of one class, as in +Screen")
	}
	p.base = name
	p.class = lex.Pattern{Source: name, Matches: func(declarer string) bool { return declarer == name }}
	return nil
}

// bind finds the subtypes of a pattern with a base. It returns a warning if the file does
// not tell them, which is a gap unless their fields give the subclasses away.
func (p *pattern) bind(g *hs.Graph) (warning string, isGap bool) {
	if p.base == "" {
		return "", false
	}
	ids, known := g.Subtypes(p.base)
	if !known {
		var byFields bool
		ids, byFields = likelySubclasses(g, p.base)
		warning = fmt.Sprintf("this snapshot has no class hierarchy, so +%s is only that class", p.base)
		isGap = !byFields
		if byFields {
			warning += " and those whose fields begin with its fields"
		} else {
			warning += "; use a debug build, or name the classes, as in '^(Home|Cart)Screen$'"
		}
	}
	p.subtypes = map[*hs.Class]bool{}
	names := map[string]bool{p.base: true}
	for _, id := range ids {
		class := &g.Classes()[id]
		p.subtypes[class] = true
		names[class.Name] = true
	}
	// The class that declares a static is known only by its name.
	p.class.Matches = func(declarer string) bool { return names[declarer] }
	return warning, isGap
}

// leastInherited is how many fields it takes to tell a subclass from a chance likeness.
const leastInherited = 2

// likelySubclasses lists the classes with a name, and those that are laid out as
// their subclasses would be. byFields says whether that could be looked for.
func likelySubclasses(g *hs.Graph, name string) (ids []hs.ClassID, byFields bool) {
	sameName := func(a, b hs.FieldID) bool { return g.Field(a).Name == g.Field(b).Name }
	var inherited [][]hs.FieldID
	for _, class := range g.Classes() {
		if class.Name == name && len(class.Fields) >= leastInherited {
			inherited = append(inherited, class.Fields)
		}
	}
	for id, class := range g.Classes() {
		begins := func(fields []hs.FieldID) bool {
			return len(class.Fields) >= len(fields) && slices.EqualFunc(class.Fields[:len(fields)], fields, sameName)
		}
		if class.Name == name || slices.ContainsFunc(inherited, begins) {
			ids = append(ids, hs.ClassID(id))
		}
	}
	return ids, len(inherited) > 0
}

// namesOneClass reports whether a pattern is a class's name, which its author may
// expect to cover the subclasses.
func (p *pattern) namesOneClass() bool {
	if p.base != "" || p.negated || p.field != nil || p.kind != hs.KindOther {
		return false
	}
	return p.exact || p.Text == p.class.Source && className.MatchString(p.Text) && !strings.Contains(p.Text, "$")
}

// isBaseWithoutClass reports whether a pattern names an ancestor that the file has
// no class for, as V8's have none for a constructor without objects of its own.
// The name is then no slip.
func isBaseWithoutClass(g *hs.Graph, p *pattern) bool {
	if p.field != nil || p.base == "" && !p.namesOneClass() {
		return false
	}
	subtypes, _ := g.Subtypes(p.class.Source)
	return len(subtypes) > 0 || p.base != "" && subtypes != nil
}

// missedSubtypes lists the subtypes of the class that p names, other than those
// that some pattern selects or excludes. A bare word is mostly meant as a piece of
// a name, so only the program's own classes count for it.
func (m *matcher) missedSubtypes(p *pattern) []hs.ClassID {
	if !p.namesOneClass() || p.warned {
		return nil
	}
	subtypes, known := m.g.Subtypes(p.class.Source)
	if !known {
		subtypes, _ = likelySubclasses(m.g, p.class.Source)
	}
	// A word that matches no class itself can only be meant as the name of their base.
	isOnlyABase := !slices.ContainsFunc(m.g.Classes(), func(c hs.Class) bool { return p.matchesClass(&c) })
	var missed []hs.ClassID
	for _, id := range subtypes {
		if !m.passes[id] && !m.banned[id] && (p.exact || isOnlyABase || m.g.Classes()[id].Origin == hs.OriginApp) {
			missed = append(missed, id)
		}
	}
	return missed
}

// warnOfLiveSubtypes is warnOfSubtypes for operators that test what references lead to.
func (ev *evaluator) warnOfLiveSubtypes(m *matcher) error {
	if !slices.ContainsFunc(m.patterns, func(p pattern) bool { return len(m.missedSubtypes(&p)) > 0 }) {
		return nil
	}
	live, err := reach.Live(ev.ctx, ev.Graph)
	if err != nil {
		return err
	}
	return ev.warnOfSubtypes(m, live)
}

// warnOfSubtypes tells of the objects in a set that are of a class that a pattern
// names, but that it does not match because they are of a subtype.
func (ev *evaluator) warnOfSubtypes(m *matcher, set hs.Set) error {
	g := ev.Graph
	missed := make([][]hs.ClassID, len(m.patterns))
	wanted := make([]bool, len(g.Classes()))
	for i := range m.patterns {
		if err := ev.ctx.Err(); err != nil {
			return err
		}
		if err := ev.warnOfNoHierarchy(m, &m.patterns[i], set); err != nil {
			return err
		}
		missed[i] = m.missedSubtypes(&m.patterns[i])
		for _, id := range missed[i] {
			wanted[id] = true
		}
	}
	if !slices.Contains(wanted, true) {
		return nil
	}
	objects, err := g.SelectByClassID(ev.ctx, set, func(class hs.ClassID) bool { return wanted[class] })
	if err != nil {
		return err
	}
	counts := make([]int64, len(wanted))
	for o := range objects.All() {
		counts[g.ClassID(o)]++
	}
	for i, p := range m.patterns {
		if described := describeCounts(g, missed[i], counts); described != "" {
			ev.miss(hs.GapSubtypes, fmt.Sprintf("%s leaves out %s; +%s includes subtypes", p.Text, described, p.class.Source))
		}
	}
	return nil
}

// warnOfNoHierarchy keeps "none" from being trusted when a literal names a class of
// the program, and the file does not tell whether the set has objects of its subtypes.
func (ev *evaluator) warnOfNoHierarchy(m *matcher, p *pattern, set hs.Set) error {
	if !p.exact || !p.namesOneClass() {
		return nil
	}
	g := ev.Graph
	isNamed := func(class hs.Class) bool { return class.Name == p.class.Source && class.Origin == hs.OriginApp }
	if _, known := g.Subtypes(p.class.Source); known || !slices.ContainsFunc(g.Classes(), isNamed) {
		return nil
	}
	own, err := g.SelectClasses(ev.ctx, set, p.matchesClass)
	if err != nil || own.First() != hs.None {
		return err
	}
	message := "no object is exactly a " + p.Text + ", but this snapshot has no class hierarchy to tell whether any is of a subtype"
	// A subtype is often named after its base, as HomeScreen is after Screen.
	namesakes, err := g.SelectClasses(ev.ctx, set, func(c *hs.Class) bool {
		return c.Origin == hs.OriginApp && strings.HasSuffix(c.Name, p.class.Source) && !m.isMentioned(c)
	})
	if o := namesakes.First(); o != hs.None {
		ev.miss(hs.GapSubtypes, message+", as "+g.Class(o).Name+" may be; name the classes that you mean")
	} else {
		ev.warn(message)
	}
	return err
}

// isMentioned reports whether some pattern selects or excludes a class.
func (m *matcher) isMentioned(class *hs.Class) bool {
	return slices.ContainsFunc(m.patterns, func(p pattern) bool { return p.field == nil && p.matchesClass(class) })
}

// describeCounts is like "3 objects of its subtypes HomeScreen, CartScreen", with
// the commonest first. It is "" if the classes have no objects.
func describeCounts(g *hs.Graph, classes []hs.ClassID, counts []int64) string {
	const mostNames = 3
	slices.SortStableFunc(classes, func(a, b hs.ClassID) int { return int(counts[b] - counts[a]) })
	var total int64
	var names []string
	for _, id := range classes {
		total += counts[id]
		if counts[id] > 0 && len(names) <= mostNames {
			names = append(names, g.Classes()[id].Name)
		}
	}
	if len(names) > mostNames {
		names[mostNames] = "…"
	}
	switch len(names) {
	case 0:
		return ""
	case 1:
		return words.Count(total, "object") + " of its subtype " + names[0]
	}
	return words.Count(total, "object") + " of its subtypes " + strings.Join(names, ", ")
}
