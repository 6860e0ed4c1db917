package growth

// This file decides which growths are one mistake.

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// groupByChange puts together the candidates that one change to the program would mend.
func (s *Series) groupByChange(candidates []*candidate) [][]*candidate {
	type change struct {
		culprit placeID
		maker   string
	}
	changeOf := func(c *candidate) change {
		if c.trace.Rule.IsHoldersFault {
			return change{culprit: s.culpritPlace(c.trace)}
		}
		return change{s.culpritPlace(c.trace), cmp.Or(c.holder.Callback.Declarer(), c.trace.CallbackDeclarer())}
	}
	return bulk.Split(candidates, func(c *candidate) change {
		values := s.valuesFor(c, candidates)
		c.isAccessory = values != nil
		return changeOf(cmp.Or(values, c))
	})
}

// valuesFor is the candidate that c goes along with, or nil. A map's keys go with its values, whoever has
// made those. So does what a package has in another such map, if nothing of the program's lies behind it.
func (s *Series) valuesFor(c *candidate, candidates []*candidate) (values *candidate) {
	at := s.last
	isBare := func(c *candidate) bool {
		return c.trace.CulpritStep().Author == author.Dependency && at.AuthorOf(c.trace.Kept) != author.Own && at.AuthorOf(c.trace.Closure) != author.Own
	}
	isInKeys := c.trace.IsInKeys()
	if !isInKeys && !isBare(c) {
		return nil
	}
	for _, other := range candidates {
		switch {
		case other.trace.IsInKeys():
		case isInKeys && s.culpritPlace(other.trace) == s.culpritPlace(c.trace) && (other.kind == c.kind || other.kind == KindGrowth):
			return other
		case isBare(c) && !isBare(other) && other.kind == KindGrowth && at.CulpritIdentity(other.trace) == at.CulpritIdentity(c.trace):
			values = cmp.Or(values, other)
		}
	}
	return values
}

// isBookkeepingOfPile reports whether a candidate is what a router notes of the pages that have piled up in it.
func (s *Series) isBookkeepingOfPile(c *candidate) bool {
	at := s.last
	if len(c.trace.Steps) == 0 || c.trace.IsOwnCulprit() || at.AuthorOf(c.trace.Closure) == author.Own && s.added.Has(c.trace.Closure) {
		return false
	}
	// The culprit can be a field of the framework's, in what the router has handed to that.
	var keeper string
	for _, step := range c.trace.Steps[:c.trace.Culprit+1] {
		if step.Author == author.Dependency || step.Author == author.Own {
			keeper = at.graph.Class(step.Owner).Library
		}
	}
	packageOf := func(library string) string { return at.Knowledge().Library(library).Package }
	return slices.ContainsFunc(at.Mistakes, func(m *leaktrace.Mistake) bool {
		hasManager := m.Pile != nil && m.Pile.Manager != hs.None
		return hasManager && rises(s.stepsOf(m), countOf) && packageOf(at.graph.Class(m.Pile.Manager).Library) == packageOf(keeper)
	})
}

// isInUse is Growth.IsInUse.
func (s *Series) isInUse(c *candidate) bool {
	if c.kind != KindSurvivor || c.steps[len(c.steps)-1].Count > c.steps[1].Count {
		return false
	}
	if c.isTree || len(c.trace.Steps) == 0 {
		return true
	}
	// A callback in a mounted widget's registry is not in use just because that is.
	if s.last.Needed().Has(c.trace.Steps[0].Owner) && c.trace.Callback == nil {
		return true
	}
	used := s.last.graph.NewSet(c.objects...)
	used.Add(cmp.Or(c.trace.Kept, c.example))
	for o := range s.last.Needed().All() {
		if used.Has(o) || slices.ContainsFunc(s.last.graph.Refs(o), func(ref hs.Ref) bool { return used.Has(ref.Target()) }) {
			return true
		}
	}
	return false
}
