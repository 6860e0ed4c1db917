package findings

// A map or a set without any limit stays level too, if every round writes to the same keys.
// This file tells that from a fix.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/match"
)

// key is what a collection has an object under: a text or a number, or else another object.
// It is zero if the snapshot does not tell.
type key struct {
	value  hs.Value
	object hs.ObjectID
}

// keyOf is that of the last entry on the way to o. isKeyed is false for an element of a list.
func (p *searched) keyOf(o hs.ObjectID) (_ key, isKeyed bool) {
	g := p.tracer.Reader.Graph
	keyFor := func(object hs.ObjectID) key {
		if value := g.Value(object); value.Type != hs.ValueNone && value.Type != hs.ValueLength && !value.Truncated {
			return key{value: value}
		}
		return key{object: object}
	}
	for _, step := range slices.Backward(p.tracer.Trace(o).Steps) {
		if !step.IsEntry {
			continue
		}
		switch link := p.tracer.UnredactedLink(step); link.Kind {
		case hs.LinkValue, hs.LinkEntry:
			return keyFor(link.Key), true
		case hs.LinkKey, hs.LinkMember:
			return keyFor(step.Target), true
		case hs.LinkField:
			return key{value: hs.Value{Type: hs.ValueName, Text: link.Name}}, true
		default:
			// JavaScript's objects have the keys that are numbers as elements.
			isKeyed = link.Kind == hs.LinkElement && !g.Class(step.Owner).Kind.IsCollection()
			return key{value: hs.Value{Type: hs.ValueInt, Int: int64(link.Index)}}, isKeyed
		}
	}
	return key{}, false
}

// reusesKeys reports whether a holder has its objects under keys, of which none is known to be new since the first snapshot.
func (s *search) reusesKeys(earlier Earlier, held []hs.ObjectID, pairing *match.Pairing) bool {
	atFirst := map[hs.Value]bool{{}: true}
	for _, o := range s.first.objectsOf(earlier) {
		old, _ := s.first.keyOf(o)
		atFirst[old.value] = true
	}
	return !slices.ContainsFunc(held, func(o hs.ObjectID) bool {
		now, isKeyed := s.last.keyOf(o)
		return !isKeyed || pairing.SameRun && (!atFirst[now.value] || pairing.Added.Has(now.object))
	})
}

// hasNewCode reports whether the code around a holder differs from the baseline's in a way that
// would explain its level: a statement is gone, or the rounds ran a new one that takes entries out.
func (s *search) hasNewCode(earlier Earlier, held hs.ObjectID) bool {
	first, last := s.run.first, s.run.last
	if first.OnlyClasses || last.OnlyClasses || len(earlier.Witness.Code) == 0 {
		return false
	}
	witnessed := map[string]bool{}
	for _, trail := range earlier.Witness.Code {
		for _, statement := range trail.Statements {
			witnessed[statement] = true
			if _, isLeft := last.runs[statement]; !isLeft && last.hasRun(trail.Function) {
				return true
			}
		}
	}
	isNewRemoval := func(statement hs.Statement) bool {
		ranInRounds := last.runs[statement.Key] > first.runs[statement.Key]
		return ranInRounds && !witnessed[statement.Key] && slices.ContainsFunc(statement.Names, knowledge.TakesOut)
	}
	name, _ := s.last.lastNamed(s.last.tracer.Trace(held).Steps)
	return slices.ContainsFunc(last.usersOf([]string{name})[name], func(f hs.Function) bool {
		return slices.ContainsFunc(f.Statements, isNewRemoval)
	})
}
