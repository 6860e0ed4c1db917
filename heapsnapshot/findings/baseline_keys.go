package findings

// A map or a set without any limit stays level too, if every round writes to the same keys.
// This file tells that from a fix.

import (
	"fmt"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
)

// keysOf spells the keys under which a snapshot has the objects of an earlier finding or, if those
// only got longer, the keys in them. isKeyed is false if any is in a list or the like.
func (p *searched) keysOf(earlier Earlier) (keys map[string]bool, isKeyed bool) {
	keys = map[string]bool{}
	g := p.tracer.Reader.Graph
	for _, o := range p.objectsOf(earlier) {
		if formOf(earlier) == FormMore {
			key, isKeyed := p.keyOf(o)
			if !isKeyed {
				return nil, false
			}
			keys[key] = true
			continue
		}
		if kind := g.Class(o).Kind; kind != hs.KindMap && kind != hs.KindSet && (kind != hs.KindOther || !g.FieldsVary()) {
			return nil, false
		}
		for m := range g.Members(o) {
			if key, isKeyed := keyIn(g, o, m.Link, m.Ref.Target()); isKeyed {
				keys[key] = true
			}
		}
	}
	return keys, true
}

// keyOf is that of the last entry on the way to o.
func (p *searched) keyOf(o hs.ObjectID) (_ string, isKeyed bool) {
	for _, step := range slices.Backward(p.tracer.Trace(o).Steps) {
		if step.IsEntry {
			return keyIn(p.tracer.Reader.Graph, step.Owner, p.tracer.UnredactedLink(step), step.Target)
		}
	}
	return "", false
}

// keyIn is the key of the entry that a link leads to.
func keyIn(g *hs.Graph, owner hs.ObjectID, link hs.Link, target hs.ObjectID) (_ string, isKeyed bool) {
	switch link.Kind {
	case hs.LinkValue, hs.LinkEntry:
		return spellKey(g, link.Key, keyDepth), true
	case hs.LinkKey, hs.LinkMember:
		return spellKey(g, target, keyDepth), true
	case hs.LinkField:
		return link.Name, true
	default:
		// JavaScript's objects have the keys that are numbers as elements.
		return fmt.Sprint(link.Index), link.Kind == hs.LinkElement && !g.Class(owner).Kind.IsCollection()
	}
}

// How much of a key is looked at: the levels of its members, the members on each, and the start of a text.
// Snapshots cut a longer text at different places.
const keyDepth, keyWidth, keyBytes = 2, 16, 128

// spellKey goes by contents, since an equal key can be another object. Keys that the snapshot
// cannot tell apart read the same, which never proves a fix.
func spellKey(g *hs.Graph, o hs.ObjectID, depth int) string {
	value := g.Value(o)
	if value.HasText() {
		return value.Text[:min(len(value.Text), keyBytes)]
	}
	text := fmt.Sprint(value)
	if depth == 0 || o == hs.None {
		return text
	}
	seen := 0
	for m := range g.Members(o) {
		if seen == keyWidth {
			break
		}
		if m.Kind == hs.LinkField || m.Kind == hs.LinkElement {
			text += spellKey(g, m.Ref.Target(), depth-1)
			seen++
		}
	}
	return text
}

// reusesKeys reports whether the holder of an earlier finding goes by keys, and has none that the first snapshot lacks.
func (s *search) reusesKeys(earlier Earlier) bool {
	now, isKeyed := s.last.keysOf(earlier)
	then, _ := s.first.keysOf(earlier)
	for key := range now {
		if !then[key] {
			return false
		}
	}
	return isKeyed && (len(now) > 0 || formOf(earlier) == FormMore)
}

// hasNewRemoval reports whether the rounds ran a statement that takes entries out, which the
// baseline did not have, in a function that uses the holder of an object.
func (s *search) hasNewRemoval(earlier Earlier, held hs.ObjectID) bool {
	first, last := s.run.first, s.run.last
	if first.OnlyClasses || last.OnlyClasses {
		return false
	}
	name, _ := s.last.lastNamed(s.last.tracer.Trace(held).Steps)
	isNew := func(key string) bool {
		return !slices.ContainsFunc(earlier.Witness.Code, func(trail Trail) bool { return slices.Contains(trail.Statements, key) })
	}
	isNewRemoval := func(statement hs.Statement) bool {
		ranInRounds := last.runs[statement.Key] > first.runs[statement.Key]
		// A statement of Dart is one call, without its receiver.
		mayBeOnHolder := len(statement.Names) == 1 || slices.Contains(statement.Names, name)
		return ranInRounds && mayBeOnHolder && slices.ContainsFunc(statement.Names, knowledge.TakesOut) && isNew(statement.Key)
	}
	return slices.ContainsFunc(last.usersOf([]string{name})[name], func(f hs.Function) bool {
		return slices.ContainsFunc(f.Statements, isNewRemoval)
	})
}
