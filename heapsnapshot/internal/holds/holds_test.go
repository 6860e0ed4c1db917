package holds_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/holds"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// trial is the answer for some targets of a random heap, along with the heap's naive model.
type trial struct {
	*holds.Answer
	name    string
	random  *rand.Rand
	model   *heaptest.Heap
	forest  *route.Forest
	targets heaptest.Objects
}

// eachTrial asks about each class of many heaps, and about a few single objects of each.
func eachTrial(t *testing.T, limit int, check func(trial)) {
	for seed := range uint64(150) {
		model := heaptest.RandomIsolates(seed, 10+int(seed%50))
		g := model.Graph(t)
		preferred, err := route.Preferred(t.Context(), g)
		require.NoError(t, err)
		reader := paths.Reader{Graph: g}
		routes := route.NewExact(preferred, reader)
		random := rand.New(rand.NewPCG(seed, 3))
		for _, class := range []string{"A", "B", "C"} {
			all := slices.DeleteFunc(model.Live(nil).Sorted(), func(o hs.ObjectID) bool { return model.ClassName(o) != class })
			if len(all) == 0 {
				continue
			}
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			for _, objects := range [][]hs.ObjectID{all, all[:1], all[len(all)/2:]} {
				set := g.NewSet(objects...)
				answer, err := holds.Prepare(t.Context(), g, set).Find(t.Context(), reader, author.Of(g, ""), routes, set, limit)
				require.NoError(t, err)
				targets := heaptest.Objects{}
				for _, o := range objects {
					targets[o] = true
				}
				check(trial{answer, fmt.Sprintf("seed %d, objects %v", seed, objects), random, model, preferred, targets})
			}
		}
	}
}

// liveWithout is what the model keeps once some references are cleared.
func (c trial) liveWithout(cuts ...[]route.Hop) heaptest.Objects {
	isCut := map[reach.Edge]bool{}
	for _, h := range slices.Concat(cuts...) {
		isCut[c.forest.Edge(h)] = true
	}
	return c.model.Live(func(e heaptest.Edge) bool { return isCut[reach.Edge{Holder: e.Holder, Slot: e.Slot}] })
}

// retained is what goes along with the targets.
func (c trial) retained() heaptest.Objects {
	return c.model.Freed(func(e heaptest.Edge) bool { return c.targets[e.Target] })
}

func common(a, b heaptest.Objects) heaptest.Objects {
	both := heaptest.Objects{}
	for o := range a {
		if b[o] {
			both[o] = true
		}
	}
	return both
}

func cutsOf(some []*holds.Hold) (cuts [][]route.Hop) {
	for _, hold := range some {
		cuts = append(cuts, hold.Cut)
	}
	return cuts
}

func TestBreakingEachHoldAtAnyStepFreesWhatIsPromised(t *testing.T) {
	merged, forked := 0, 0
	eachTrial(t, -1, func(c trial) {
		retained := c.retained()
		require.Equal(t, c.model.Bytes(retained), c.FreedBytes, c.name)
		require.Zero(t, c.MoreHolds, c.name)
		require.Empty(t, common(retained, c.liveWithout(cutsOf(c.Holds)...)), c.name)

		var later [][]route.Hop
		for _, hold := range c.Holds {
			levels := hold.Levels()
			later = append(later, levels[c.random.IntN(len(levels))])
			if hold.References > 1 {
				merged++
			}
		}
		require.Empty(t, common(retained, c.liveWithout(later...)), c.name)

		if c.ShareLastStep && len(c.Holds) > 1 {
			forked++
			first := c.Holds[0]
			require.Less(t, first.SharedFrom, len(first.Hops), c.name)
			for _, level := range first.Levels() {
				if slices.ContainsFunc(first.Hops[first.SharedFrom:], func(h route.Hop) bool { return slices.Contains(level, h) }) {
					require.Empty(t, common(retained, c.liveWithout(level)), c.name)
				}
			}
		}
	})
	require.Greater(t, merged, 50, "the heaps must have holds that stand for several references")
	require.Greater(t, forked, 50, "the heaps must have holds that fork")
}

func TestEachPathIsOneThatTheHeapHas(t *testing.T) {
	eachTrial(t, -1, func(c trial) {
		for _, hold := range c.Holds {
			at := hs.Root
			for _, h := range hold.Hops {
				require.Equal(t, at, h.Holder, c.name)
				require.False(t, c.targets[at], "%s: the path goes through a target", c.name)
				edge := c.forest.Edge(h)
				ref := c.forest.Graph().Refs(edge.Holder)[edge.Slot]
				require.Equal(t, h.Target, ref.Target(), c.name)
				require.False(t, ref.IsWeak(), c.name)
				at = h.Target
			}
			require.True(t, c.targets[at], c.name)
		}
	})
}

func TestSharesHoldWhereverTheHoldsAreBroken(t *testing.T) {
	checked, exact := 0, 0
	for _, limit := range []int{-1, 2} {
		eachTrial(t, limit, func(c trial) {
			retained := c.retained()
			var anyStep [][]route.Hop
			for _, hold := range c.Holds {
				levels := hold.Levels()
				anyStep = append(anyStep, levels[c.random.IntN(len(levels))])
			}
			for i, hold := range c.Holds {
				if hold.Share == nil {
					continue
				}
				checked++
				for _, cuts := range [][][]route.Hop{cutsOf(c.Holds), anyStep} {
					freed := c.FreedBytes - c.model.Bytes(common(retained, c.liveWithout(cuts[:i+1]...)))
					require.GreaterOrEqual(t, freed, hold.Share.FreedBytes, "%s, hold %d", c.name, i)
					if c.MoreHolds > 0 {
						continue
					}
					kept := c.model.Bytes(common(retained, c.liveWithout(slices.Concat(cuts[:i], cuts[i+1:])...)))
					require.LessOrEqual(t, kept, hold.Share.KeptBytes, "%s, hold %d", c.name, i)
				}
				if c.MoreHolds == 0 && c.holdsAreApart() {
					exact++
					others := cutsOf(slices.Concat(c.Holds[:i], c.Holds[i+1:]))
					require.Equal(t, c.model.Bytes(common(retained, c.liveWithout(others...))), hold.Share.KeptBytes, "%s, hold %d", c.name, i)
				}
			}
		})
	}
	require.Greater(t, checked, 2000)
	require.Greater(t, exact, 100)
}

// holdsAreApart reports whether breaking one hold leaves all others as they are.
func (c trial) holdsAreApart() bool {
	live := c.model.Live(nil)
	if slices.ContainsFunc(c.model.Edges(), func(e heaptest.Edge) bool { return live[e.Holder] && live[e.Key] }) {
		return false
	}
	holders := c.liveWithout(cutsOf(c.Holds)...)
	cut := slices.Concat(cutsOf(c.Holds)...)
	for i, h := range cut {
		if !holders[h.Holder] || slices.Contains(cut[:i], h) {
			return false
		}
	}
	return true
}

func TestEveryRootThatMustLetGoIsNamedOrCounted(t *testing.T) {
	counted := 0
	for _, limit := range []int{-1, 2} {
		eachTrial(t, limit, func(c trial) {
			isStatic := func(e heaptest.Edge) bool { return c.model.ClassName(e.Holder) == "Isolate" }
			named := func(e heaptest.Edge) bool {
				hop := route.Hop{Holder: e.Holder, Slot: uint32(e.Slot), Target: e.Target}
				return slices.ContainsFunc(c.Holds, func(hold *holds.Hold) bool { return slices.Contains(hold.Hops, hop) })
			}
			unnamed := 0
			for _, static := range c.model.Edges() {
				if !isStatic(static) || named(static) {
					continue
				}
				// It must let go if it keeps a target alive when all other statics have.
				if len(common(c.targets, c.model.Live(func(e heaptest.Edge) bool { return isStatic(e) && e != static }))) > 0 {
					unnamed++
				}
			}
			require.False(t, c.Incomplete, c.name)
			require.GreaterOrEqual(t, c.OtherRoots, unnamed, c.name)
			counted += unnamed
			if c.OneStatic {
				require.Empty(t, common(c.targets, c.model.Live(func(e heaptest.Edge) bool { return isStatic(e) && named(e) })), c.name)
			}
		})
	}
	require.Greater(t, counted, 50, "the heaps must have roots that are only counted")
}
