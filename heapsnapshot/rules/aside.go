package rules

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// setAside has the rules that name each field. A search asks about every reference, so hasRules spares it the map.
type setAside struct {
	rules    map[hs.FieldID][]*Rule
	hasRules []bool
	// fits is by class, for a rule that names some.
	fits map[*Rule][]bool
}

// SetsAnyAside reports whether SetAside can be anything but nil.
func (h *Heap) SetsAnyAside() bool { return len(h.setAside().rules) > 0 }

// SetAside is the rule by which a reference is debug-only or an effect, or nil.
func (h *Heap) SetAside(holder hs.ObjectID, slot int) *Rule {
	aside, id := h.setAside(), h.g.FieldID(holder, slot)
	if !id.IsListed() || !aside.hasRules[id] {
		return nil
	}
	for _, rule := range aside.rules[id] {
		// A class with fixed fields has ids of its own for them, so it is known to fit.
		isKnownToFit := rule.class == nil || !h.g.FieldsVary() && (rule.class.test == nil || h.g.Class(holder).Origin == hs.OriginRuntime)
		if isKnownToFit || aside.fits[rule][h.g.ClassID(holder)] && h.fitsObject(rule.class, holder) {
			return rule
		}
	}
	return nil
}

func (h *Heap) findSetAside() setAside {
	g := h.g
	aside := setAside{rules: map[hs.FieldID][]*Rule{}, hasRules: make([]bool, len(g.Fields())), fits: map[*Rule][]bool{}}
	staticNames := make([]string, len(g.Fields()))
	for _, rule := range h.rules {
		if rule.Kind != KindDebugOnly && rule.Kind != KindEffect {
			continue
		}
		add := func(id hs.FieldID, name string) {
			if id != 0 && rule.fields.matchField(name) {
				aside.rules[id] = append(aside.rules[id], rule)
				aside.hasRules[id] = true
			}
		}
		fits := make([]bool, len(g.Classes()))
		aside.fits[rule] = fits
		for id := range g.Classes() {
			hasFields := len(g.Classes()[id].Fields) > 0 || g.FieldsVary()
			fits[id] = hasFields && rule.class != nil && h.fitsClass(rule.class, hs.ClassID(id))
			switch class := &g.Classes()[id]; {
			case class.Origin == hs.OriginRuntime && rule.fields.haveStatic():
				for _, field := range class.Fields {
					if staticNames[field] == "" {
						staticNames[field] = staticName(g.Field(field).Declarer, g.Field(field).Name)
					}
					add(field, staticNames[field])
				}
			case fits[id]:
				for _, field := range class.Fields {
					add(field, g.Field(field).Name)
				}
			}
		}
		if g.FieldsVary() && (rule.class == nil || slices.Contains(fits, true)) {
			for id, field := range g.Fields() {
				add(hs.FieldID(id), field.Name)
			}
		}
	}
	return aside
}
