package query

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

const noStack = "this snapshot has no stack frames, so objects that only a local holds look dead"

const noFrames = "this snapshot does not mark stack frames, as in a profile build, so stack also has what native handles hold, and no local's function is known"

func dead(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) {
	if ev.Graph.Info().NoStack {
		ev.warn(noStack)
	}
	return reach.Dead(ev.ctx, ev.Graph)
}

func statics(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) {
	return reach.Roots(ev.Graph, hs.LinkStatic), nil
}

func stack(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) {
	if ev.Graph.Info().NoStack {
		ev.miss(hs.GapMissingValues, noStack)
	}
	if ev.Graph.Info().NoFrames {
		ev.warn(noFrames)
	}
	return reach.Roots(ev.Graph, hs.LinkLocal), nil
}

func filter(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	m, err := ev.matcher(e.patterns)
	if err != nil {
		return hs.Set{}, err
	}
	if err := ev.warnOfSubtypes(m, in[0]); err != nil {
		return hs.Set{}, err
	}
	if isOfEnded(e) {
		ev.checkCanEnd(m)
	}
	return m.filter(ev.ctx, in[0])
}

// isOfEnded reports whether an expression only narrows down ended.
func isOfEnded(e *Expr) bool {
	for e.operator != nil && len(e.operands) == 1 && slices.Contains([]string{"filter", "mine", "app"}, e.operator.Name) {
		e = e.operands[0]
	}
	return e.operator != nil && e.operator.Name == "ended"
}

// checkCanEnd tells of patterns that select only classes whose objects are never in ended.
func (ev *evaluator) checkCanEnd(m *matcher) {
	example := ""
	for id, passes := range m.passes {
		if passes && census.CanEnd(ev.Graph, hs.ClassID(id)) {
			return
		}
		if passes && example == "" {
			example = ev.Graph.Classes()[id].Name
		}
	}
	if example != "" {
		ev.miss(hs.GapLifecycles, "ended has no way to tell when the life of a "+example+" is over")
	}
}

func walk(
	traverse func(context.Context, *hs.Graph, hs.Set, reach.Rule) (hs.Set, error),
	rule func(*matcher) reach.Rule,
) evalFunc {
	return func(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
		if len(e.patterns) == 0 {
			return traverse(ev.ctx, ev.Graph, in[0], nil)
		}
		m, err := ev.matcher(e.patterns)
		if err != nil {
			return hs.Set{}, err
		}
		if err := ev.warnOfLiveSubtypes(m); err != nil {
			return hs.Set{}, err
		}
		return traverse(ev.ctx, ev.Graph, in[0], rule(m))
	}
}

func freed(ev *evaluator, e *Expr, _ []hs.Set) (hs.Set, error) {
	m, err := ev.matcher(e.patterns)
	if err != nil {
		return hs.Set{}, err
	}
	if err := ev.warnOfLiveSubtypes(m); err != nil {
		return hs.Set{}, err
	}
	if m.wanted == 0 {
		ev.warn("no pattern names a field, as Cache:entries does, so this clears every reference to the matching classes")
	}
	return reach.Freed(ev.ctx, ev.Graph, m.outward())
}

func app(ev *evaluator, _ *Expr, in []hs.Set) (hs.Set, error) {
	return ev.Graph.SelectClasses(ev.ctx, in[0], func(class *hs.Class) bool { return class.Origin == hs.OriginApp })
}

func mine(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	if warning := PackageWarning(ev.Graph, ev.Packages); warning != "" {
		ev.miss(hs.GapUnknownName, warning)
	}
	if o := census.FirstUnplaced(ev.Graph, in[0]); o != hs.None {
		ev.miss(hs.GapSources, "without its map and its sources, this web build does not tell whether classes such as "+ev.Graph.Class(o).Name+" are yours")
	}
	if isOfEnded(e) {
		unsure, err := census.MaybeMine(ev.ctx, ev.Graph, in[0], ev.Packages)
		if err != nil {
			return hs.Set{}, err
		}
		if o := unsure.First(); o != hs.None {
			class := ev.Graph.Class(o)
			ev.miss(hs.GapPackages, "a "+class.Name+" of "+class.Package+" has ended, and this profile build does not tell whether that is yours; name your packages with --package")
		}
	}
	return census.Mine(ev.ctx, ev.Graph, in[0], ev.Packages)
}

// PackageWarning is "" if a heap has classes of all the packages that the user calls their own.
func PackageWarning(g *hs.Graph, packages string) string {
	absent := census.AbsentPackages(g, packages)
	if len(absent) == 0 {
		return ""
	}
	return "this snapshot has no class of the package " + strings.Join(absent, " or ") + "; stats --by package lists those that it has"
}

func ended(ev *evaluator, _ *Expr, _ []hs.Set) (hs.Set, error) {
	if gap, reason := census.EndedGap(ev.Graph); gap != "" {
		ev.miss(gap, reason+", so ended cannot tell whose life is over")
	}
	doubts, err := rules.Doubts(ev.ctx, ev.Graph)
	if err != nil {
		return hs.Set{}, err
	}
	for _, doubt := range doubts {
		ev.miss(doubt.Gap, doubt.Message)
	}
	return census.Ended(ev.ctx, ev.Graph)
}

func largest(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	objects, err := census.Largest(ev.ctx, ev.Graph, in[0], e.count)
	return ev.Graph.NewSet(objects...), err
}

// sample takes each object with the chance that leaves all choices equally likely.
func sample(ev *evaluator, e *Expr, in []hs.Set) (hs.Set, error) {
	chosen := ev.Graph.NewSet()
	random := rand.NewPCG(1, 1)
	left := uint64(in[0].Len())
	wanted := uint64(e.count)
	for o := range in[0].All() {
		if wanted == 0 {
			break
		}
		if random.Uint64()%left < wanted {
			chosen.Add(o)
			wanted--
		}
		left--
	}
	return chosen, nil
}

func owners(ev *evaluator, _ *Expr, in []hs.Set) (hs.Set, error) {
	tree, err := dominator.Of(ev.ctx, ev.Graph)
	if err != nil {
		return hs.Set{}, err
	}
	found := ev.Graph.NewSet()
	for o := range in[0].All() {
		found.Add(tree.Dominator(o))
	}
	found.Remove(hs.None)
	return found, nil
}

// folded is for operators whose fold has done the work already.
func folded(ev *evaluator, _ *Expr, in []hs.Set) (hs.Set, error) {
	if len(in) == 0 {
		return ev.Graph.NewSet(), nil
	}
	return in[0], nil
}
