package findings

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// NameMistakes adds to each group of an explanation the mistakes that keep its objects, as
// suspects and leaks name them.
func NameMistakes(ctx context.Context, r paths.Reader, explanation *paths.Explanation) error {
	// Tracing takes another search of the heap, which most answers can do without.
	if !slices.ContainsFunc(explanation.Groups, passesKnownLife) {
		return nil
	}
	tracer, err := leaktrace.New(ctx, r)
	if err != nil {
		return err
	}
	defer tracer.Close()
	mistakes := (&pipeline{tracer: tracer}).signedMistakes(map[string]int{})
	for i := range explanation.Groups {
		group := &explanation.Groups[i]
		objects := r.Graph.NewSet(group.Objects...)
		charged := map[*leaktrace.Mistake]bool{}
		for _, o := range group.Objects {
			charged[tracer.MistakeOf(o)] = true
		}
		unexplained := objects.Clone()
		named := map[*leaktrace.Mistake]bool{}
		for _, d := range mistakes {
			m := d.mistake
			if (m.IsSuspected && !m.IsNotable) || !charged[m] && !slices.ContainsFunc(m.Objects, objects.Has) {
				continue
			}
			story := wording.TellMistake(tracer, m)
			_, advice := story.Mistake(m)
			group.Mistakes = append(group.Mistakes, paths.Mistake{Signature: d.Signature, Culprit: story.Culprit(), Advice: advice})
			for _, o := range m.Objects {
				unexplained.Remove(o)
			}
			named[m] = true
		}
		isUnexplained := func(o hs.ObjectID) bool { return unexplained.Has(o) && !named[tracer.MistakeOf(o)] }
		group.IsAllMistaken = !slices.ContainsFunc(group.Objects, isUnexplained)
	}
	return ctx.Err()
}

// passesKnownLife reports whether a hold passes an object that is needed or has ended.
func passesKnownLife(group paths.Reason) bool {
	return slices.ContainsFunc(group.Holds, func(hold paths.Hold) bool {
		return slices.ContainsFunc(hold.Steps, func(step paths.Step) bool { return step.State != string(life.Unknown) })
	})
}
