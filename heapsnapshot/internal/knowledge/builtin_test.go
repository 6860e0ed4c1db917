package knowledge_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

// example is how a built-in rule is tested.
type example struct {
	// build makes a path of objects: the case if isCase, and else a near miss, which differs in one
	// thing. A registration is tried on the whole path, and any other rule on its first object.
	build func(t *testing.T, isCase bool) (*hs.Graph, []hs.ObjectID)
	// culprit is the index of the object that has the reference to undo.
	culprit int
	// says is a part of what the rule is to make of the case: see verdict.
	says string
}

func TestEachBuiltInRuleHasACaseAndANearMiss(t *testing.T) {
	examples := map[string]example{}
	for _, table := range []map[string]example{flutterExamples, registryExamples, packageExamples, dartExamples, javaScriptExamples} {
		maps.Copy(examples, table)
	}
	require.ElementsMatch(t, rules.BuiltIn().IDs(), slices.Collect(maps.Keys(examples)), "each rule needs an example")
	for _, rule := range rules.BuiltIn().All() {
		t.Run(rule.ID, func(t *testing.T) {
			example := examples[rule.ID]
			require.NotEmpty(t, example.says)
			g, path := example.build(t, true)
			assert.Contains(t, verdict(t, g, rule, path, example.culprit), example.says)
			g, path = example.build(t, false)
			assert.Empty(t, verdict(t, g, rule, path, example.culprit), "the near miss")
		})
	}
}

// verdict is what the rule makes of a path, or "" if it does not apply.
func verdict(t *testing.T, g *hs.Graph, rule *rules.Rule, path []hs.ObjectID, culprit int) string {
	known, first := knowledge.Of(g), path[0]
	switch rule.Kind {
	case rules.KindLifecycle:
		if kind, state := life.LifecycleOf(g, first), life.StateOf(g, first); state != life.Unknown && kind == rule {
			return string(state) + " " + kind.Noun
		}
	case rules.KindCleanup:
		if rules.Of(g).CleanupOf(first) == rule {
			return known.WhenToUndo(first)
		}
	case rules.KindRegistration:
		if rule.Navigator != nil {
			return pick(rules.Of(g).Fits(rule.Navigator, first), rule.YAML(), "")
		}
		if found, _ := known.Recognize(caseOf(t, g, path, culprit)); found.Rule == rule.ID {
			return strings.Join([]string{found.Culprit, found.Noun, found.Remark, found.Fix}, " | ")
		}
	case rules.KindPlumbing:
		if known.Plumbing(g.ClassID(first)) == cause.Wrapper {
			return "plumbing"
		}
	case rules.KindDebugOnly, rules.KindEffect:
		holder, slot := first, 0
		for root := range g.Members(hs.Root) {
			if root.Kind == hs.LinkStatic && root.Ref.Target() == first {
				holder, slot = root.Holder, root.Slot
			}
		}
		if rules.Of(g).SetAside(holder, slot) == rule {
			return "set aside"
		}
	case rules.KindFramework:
		if author.Of(g, "").OfObject(first) == author.Framework {
			return "framework"
		}
	}
	return ""
}

// caseOf reads the links between the objects of a path, each of which must hold the next.
func caseOf(t *testing.T, g *hs.Graph, path []hs.ObjectID, culprit int) *cause.Case {
	c := &cause.Case{Culprit: culprit, Holder: "HOLDER", When: "WHEN", Authors: author.Of(g, ""), Kept: path[len(path)-1], Traced: path[len(path)-1]}
	for i, target := range path[1:] {
		members := slices.Collect(g.Members(path[i]))
		at := slices.IndexFunc(members, func(m hs.Member) bool { return m.Ref.Target() == target })
		require.GreaterOrEqual(t, at, 0, "object %d of the path does not hold the next", i)
		c.Steps = append(c.Steps, cause.Step{Owner: path[i], Target: target, Link: members[at].Link})
		if code, ok := g.Runtime().Program().Code(target); ok && author.Of(g, "").OfLibrary(code.Library) == author.Own {
			c.Callback = &code
		}
	}
	c.Nesting = func(test func(hs.ObjectID) bool) int {
		return len(slices.DeleteFunc(slices.Clone(path), func(o hs.ObjectID) bool { return !test(o) }))
	}
	return c
}

func pick[T any](isCase bool, inCase, inMiss T) T {
	if isCase {
		return inCase
	}
	return inMiss
}
