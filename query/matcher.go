package query

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// maxFieldPatterns is the bits in a mask.
const maxFieldPatterns = 64

// matcher is a list of patterns resolved against the classes and fields of one
// graph, so that testing an object or a reference takes a few lookups.
type matcher struct {
	// No pattern matches a hidden name, nor an index if those are hidden: it may be a key.
	hidden       values.DataNames
	hidesIndices bool

	g *hs.Graph
	// passes says, by class, whether the class patterns let it through.
	passes []bool
	// banned says, by class, whether a negated class pattern matches.
	banned []bool
	// patterns are bound to g.
	patterns []pattern
	// Each field pattern is a bit. A reference matches those that are set for its
	// field and either for its holder's class or, as a static, for the class that declares it.
	byClass, byField, byDeclarer []uint64
	wanted, unwanted             uint64
	// byIndex is the field patterns that could match an array index.
	byIndex []indexPattern
}

type indexPattern struct {
	*lex.Pattern
	bit uint64
}

func (ev *evaluator) matcher(patterns []pattern) (*matcher, error) {
	hidden, err := ev.hiddenNames()
	if err != nil {
		return nil, err
	}
	g := ev.Graph
	m := &matcher{
		hidden: hidden, hidesIndices: ev.Redact,
		g: g, passes: make([]bool, len(g.Classes())), byClass: make([]uint64, len(g.Classes())),
		byField: make([]uint64, len(g.Fields())), byDeclarer: make([]uint64, len(g.Fields())),
	}
	anyClass := !slices.ContainsFunc(patterns, func(p pattern) bool { return p.field == nil && !p.negated })
	m.banned = make([]bool, len(m.passes))
	fieldPatterns := 0
	for _, p := range patterns {
		// Each pattern is tried on every class, and a script can have thousands.
		if err := ev.ctx.Err(); err != nil {
			return nil, err
		}
		if message, isGap := p.bind(g); isGap {
			ev.miss(hs.GapSubtypes, message)
		} else if message != "" {
			ev.warn(message)
		}
		var found bool
		switch {
		case p.field != nil && fieldPatterns == maxFieldPatterns:
			return nil, lex.Errorf(p.Offset, "more than %d field patterns; join them, as in :(a|b)", maxFieldPatterns)
		case p.field != nil:
			found = m.addField(&p, 1<<fieldPatterns)
			fieldPatterns++
		case p.negated:
			found = m.addClass(&p, m.banned)
		default:
			found = m.addClass(&p, m.passes)
		}
		if err := p.check(); err != nil {
			return nil, err
		}
		// Dart names an interface's own class after it, which makes a better hint than its subtypes.
		p.warned = p.exact && p.field == nil && ev.warnOfInterface(p.class.Source)
		if !p.warned && !found && p.kind == hs.KindOther && !isBaseWithoutClass(g, &p) && !ev.namesUnusedClass(&p) {
			ev.miss(hs.GapUnknownName, m.nearMisses(&p))
		}
		m.patterns = append(m.patterns, p)
	}
	for class := range m.passes {
		m.passes[class] = (anyClass || m.passes[class]) && !m.banned[class]
	}
	return m, nil
}

// namesUnusedClass reports whether a pattern that matches nothing is spelled right as far as
// one can tell, and the program merely has no such object.
func (ev *evaluator) namesUnusedClass(p *pattern) bool {
	g := ev.Graph
	if p.field == nil {
		return isUnusedClass(g, p)
	}
	// A file need not tell the fields of a class that is not in use. If it tells any, the name is none of them.
	hasFields := func(c hs.Class) bool { return p.matchesClass(&c) && len(c.Fields) > 0 }
	// V8 gives a class hidden statics of its own, whose names are no identifiers.
	isStatic := func(f hs.Field) bool { return p.matchesDeclarer(f) && className.MatchString(f.Name) }
	if p.class.Source == "" || slices.ContainsFunc(g.Fields(), isStatic) || slices.ContainsFunc(g.Classes(), hasFields) {
		return false
	}
	objects, err := g.SelectClasses(ev.ctx, g.Everything(), p.matchesClass)
	isListed := slices.ContainsFunc(g.Classes(), func(c hs.Class) bool { return p.matchesClass(&c) })
	return err == nil && objects.First() == hs.None && (isListed || isUnusedClass(g, p))
}

func isUnusedClass(g *hs.Graph, p *pattern) bool {
	return slices.ContainsFunc(g.UnusedClasses(), func(c hs.Class) bool {
		switch {
		case p.base != "":
			return p.base == c.Name
		case c.Origin != hs.OriginApp && p.namesOneClass():
			// The host has so many classes that a piece of some name is no sign of right spelling.
			return c.Name == p.class.Source || slices.Contains(strings.Fields(c.Name), p.class.Source)
		}
		return p.matchesClass(&c)
	})
}

func (m *matcher) addClass(p *pattern, matched []bool) (found bool) {
	for id := range m.g.Classes() {
		if id > 0 && p.matchesClass(&m.g.Classes()[id]) {
			matched[id] = true
			found = true
		}
	}
	return found
}

func (m *matcher) addField(p *pattern, bit uint64) (found bool) {
	if p.negated {
		m.unwanted |= bit
	} else {
		m.wanted |= bit
	}
	anyField := m.g.FieldsVary() && !m.hidesIndices && p.field.CanMatchNumber()
	if anyField {
		m.byIndex = append(m.byIndex, indexPattern{p.field, bit})
	}
	for id, field := range m.g.Fields() {
		if !m.hidden.Has(field.Name) && p.matchesField(field) {
			m.byField[id] |= bit
			anyField = true
			if p.matchesDeclarer(field) {
				m.byDeclarer[id] |= bit
			}
		}
	}
	for id := range m.g.Classes() {
		if p.matchesClass(&m.g.Classes()[id]) {
			m.byClass[id] |= bit
			found = found || anyField && m.g.FieldsVary()
		}
		found = found || m.declared(hs.ClassID(id))&bit != 0
	}
	return found
}

func (m *matcher) hits(class hs.ClassID, field hs.FieldID) (hits uint64) {
	if field.IsListed() {
		return m.byField[field] & (m.byClass[class] | m.byDeclarer[field])
	}
	for _, p := range m.byIndex {
		if index, ok := field.Element(); ok && m.byClass[class]&p.bit != 0 && p.Matches(strconv.Itoa(index)) {
			hits |= p.bit
		}
	}
	return hits
}

// declared is the field patterns that match any field of a class.
func (m *matcher) declared(class hs.ClassID) (hits uint64) {
	for _, field := range m.g.Classes()[class].Fields {
		hits |= m.hits(class, field)
	}
	return hits
}

func (m *matcher) accepts(hits uint64) bool {
	return hits&m.unwanted == 0 && (m.wanted == 0 || hits&m.wanted != 0)
}

func (m *matcher) hasFields() bool { return m.wanted|m.unwanted != 0 }

func (m *matcher) crosses(holder hs.ObjectID, slot int) bool {
	return !m.hasFields() || m.accepts(m.hits(m.g.ClassID(holder), m.g.FieldID(holder, slot)))
}

// outward tests a reference and the class of its target.
func (m *matcher) outward() reach.Rule {
	return func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
		return m.crosses(holder, slot) && m.passes[m.g.ClassID(target)]
	}
}

// inward tests a reference and the class of its holder.
func (m *matcher) inward() reach.Rule {
	return func(holder hs.ObjectID, slot int, _ hs.ObjectID) bool {
		return m.passes[m.g.ClassID(holder)] && m.crosses(holder, slot)
	}
}

// filter keeps the objects whose class passes and has the fields asked for.
func (m *matcher) filter(ctx context.Context, set hs.Set) (hs.Set, error) {
	g := m.g
	if m.hasFields() && g.FieldsVary() {
		return g.Select(ctx, set, func(o hs.ObjectID) bool {
			var hits uint64
			for slot := range g.Refs(o) {
				hits |= m.hits(g.ClassID(o), g.FieldID(o, slot))
			}
			return m.passes[g.ClassID(o)] && m.accepts(hits)
		})
	}
	return g.SelectByClassID(ctx, set, func(class hs.ClassID) bool { return m.passes[class] && m.accepts(m.declared(class)) })
}

// warnOfInterface catches a literal such as "Uint8List", which is how answers spell
// a type, but names a class of the SDK that has no objects of its own.
func (ev *evaluator) warnOfInterface(name string) (warned bool) {
	g := ev.Graph
	instead := name
	if kinds[name] == hs.KindOther {
		instead = lex.Quote("_" + name)
		if !slices.ContainsFunc(g.Classes(), func(c hs.Class) bool { return c.Name == "_"+name && c.Origin == hs.OriginSDK }) {
			return false
		}
	}
	isOwn := func(c hs.Class) bool { return c.Name == name && c.Origin == hs.OriginApp }
	if slices.ContainsFunc(g.Classes(), isOwn) || slices.ContainsFunc(g.UnusedClasses(), isOwn) {
		return false
	}
	own, err := g.SelectClasses(ev.ctx, g.Everything(), func(c *hs.Class) bool { return c.Name == name })
	warned = err == nil && own.First() == hs.None
	if warned {
		ev.miss(hs.GapSubtypes, lex.Quote(name)+" is an interface, and no object has exactly that class; did you mean "+instead+"?")
	}
	return warned
}

func (m *matcher) nearMisses(p *pattern) string {
	g := m.g
	var classes, fields []string
	classFound := false
	for i := range g.Classes() {
		class := &g.Classes()[i]
		classes = append(classes, class.Name)
		classFound = classFound || p.matchesClass(class)
	}
	for _, class := range g.UnusedClasses() {
		if class.Origin == hs.OriginApp {
			classes = append(classes, class.Name)
		}
	}
	for _, field := range g.Fields() {
		fields = append(fields, field.Name)
		classFound = classFound || p.matchesDeclarer(field)
	}
	if parts := dottedField.FindStringSubmatch(p.Text); parts != nil && slices.Contains(fields, parts[2]) && !m.hidden.Has(parts[2]) {
		return fmt.Sprintf("%s matches no class; for the field, write %s:%s", p.Text, parts[1], parts[2])
	}
	if p.field == nil || !classFound {
		return fmt.Sprintf("%s matches no class%s", p.Text, lex.Suggestion(lex.Nearest(p.class.Source, classes, 3)))
	}
	fields = slices.DeleteFunc(fields, m.hidden.Has)
	return fmt.Sprintf("%s matches no field%s", p.Text, lex.Suggestion(lex.Nearest(p.field.Source, fields, 3)))
}
