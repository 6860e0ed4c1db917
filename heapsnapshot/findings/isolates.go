package findings

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Each isolate has routes of its own, so nothing else sees that isolates themselves multiply.

const kindIdleIsolates = "idle-isolates"

// fewestIdle is how many isolates that wait alike are worth a look. One is a background worker.
const fewestIdle = 2

// idleIsolates is isolates that have not exited for one reason.
type idleIsolates struct {
	roots []hs.ObjectID
	bytes int64
	// trace is that of the port or timer that keeps the first of them.
	trace   *leaktrace.Trace
	digests leaktrace.Digests
	// mayGetWork says that a timer or another isolate can still wake one of them, as in a pool of workers.
	mayGetWork bool
	// heaviest is what the first of them keeps most in.
	heaviest hs.ObjectID
}

// findIdleIsolates groups the isolates that run no code by the function that waits in them.
func findIdleIsolates(ctx context.Context, tracer *leaktrace.Tracer) ([]*idleIsolates, error) {
	g := tracer.Reader.Graph
	idle := idleWorkers(g)
	if len(idle) == 0 {
		return nil, nil
	}
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return nil, err
	}
	var groups bulk.Grouping[leaktrace.Digests, idleIsolates]
	for _, worker := range idle {
		trace := whatWaitsIn(tracer, worker)
		digests := digestsAbout(kindIdleIsolates + " " + trace.Rule.Registration + " " + trace.CallbackDeclarer())
		group, isNew := groups.At(digests)
		if isNew {
			heaviest := slices.MaxFunc(append(slices.Collect(tree.Children(worker.Root)), trace.Object), func(a, b hs.ObjectID) int {
				return cmp.Compare(tree.Retained(a), tree.Retained(b))
			})
			*group = idleIsolates{trace: trace, digests: digests, heaviest: heaviest}
		}
		group.roots = append(group.roots, worker.Root)
		group.bytes += tree.Retained(worker.Root)
		group.mayGetWork = group.mayGetWork || slices.ContainsFunc(worker.Ports, func(port hs.Port) bool {
			// The isolates of a group share an address, and do not copy it.
			return !tree.Dominates(worker.Root, port.Address) || port.IsForEvents
		})
	}
	return groups.Groups, nil
}

func idleWorkers(g *hs.Graph) []hs.Worker {
	if g.Capabilities().Workers == nil {
		return nil
	}
	return slices.DeleteFunc(g.Capabilities().Workers(), func(w hs.Worker) bool { return w.IsBusy || len(w.Ports) == 0 })
}

// whatWaitsIn traces the port of an isolate that the program has opened or, without one, its timer.
func whatWaitsIn(tracer *leaktrace.Tracer, worker hs.Worker) *leaktrace.Trace {
	var candidates []hs.ObjectID
	for _, port := range worker.Ports {
		if !port.IsForEvents {
			candidates = append(candidates, port.Receiver)
		}
	}
	candidates = append(candidates, worker.Timers...)
	for _, o := range candidates {
		if trace := tracer.Trace(o); trace.Callback != nil {
			return trace
		}
	}
	return tracer.Trace(append(candidates, worker.Ports[0].Receiver)[0])
}

// tell puts a draft of the isolates into words. It must have the story of their trace.
func (group *idleIsolates) tell(d *draft, tracer *leaktrace.Tracer, count string) {
	d.Message = count + " that have not exited, since each has " + d.Culprit
	if callback := group.trace.Callback; callback != nil && callback.Member != "" {
		d.Culprit += " of " + callback.Declarer()
		d.Message += " (" + callback.Title + ")"
	}
	if step := tracer.StepTo(group.heaviest); step.Link.Kind == hs.LinkStatic && tracer.AuthorOfStep(step) >= author.Dependency {
		step.Link.Thread = ""
		d.Message += ", and keeps its own " + tracer.Reader.Label(step.Owner, step.Link, true)
	}
	d.Advice = d.story.Advice() + " Until then its isolate lives on, with all its statics. " +
		"You can also end the isolate with Isolate.exit or kill(), as Isolate.run does."
	d.digests = group.digests
	d.isSetApart = false
}

// idleIsolatePiles is the detector.
func idleIsolatePiles(h *Heap) error {
	if len(idleWorkers(h.Graph)) < fewestIdle {
		return nil
	}
	groups, err := findIdleIsolates(h.Ctx, h.tracer)
	for _, group := range groups {
		if len(group.roots) < fewestIdle || group.bytes < h.MinBytes || group.mayGetWork && len(group.roots) < leastPile {
			continue
		}
		d := h.newDraft(&Cluster{Total: hs.Total{Count: int64(len(group.roots)), Bytes: group.bytes}, Objects: group.roots, Largest: group.trace.Object})
		if group.mayGetWork {
			d.Excuse = "they can still get work, as those of a pool do; leaks tells whether they multiply"
		}
		d.describe = func() {
			h.blame(d, wording.Tell(h.tracer, group.trace, nil))
			group.tell(d, h.tracer, words.Count(d.Count, "isolate"))
		}
	}
	return err
}

// addIdleIsolates adds the isolates that multiply over a series. What each of them holds is then no finding of its own.
func (p *pipeline) addIdleIsolates(ctx context.Context, tracers []*leaktrace.Tracer, minBytes int64) (err error) {
	g := p.tracer.Reader.Graph
	if len(idleWorkers(g)) < fewestIdle {
		return nil
	}
	// In the end, groups is those of the last snapshot.
	var groups []*idleIsolates
	steps := map[leaktrace.Digests][]hs.Total{}
	for i, tracer := range tracers {
		if groups, err = findIdleIsolates(ctx, tracer); err != nil {
			return err
		}
		for _, group := range groups {
			if steps[group.digests] == nil {
				steps[group.digests] = make([]hs.Total, len(tracers))
			}
			steps[group.digests][i] = hs.Total{Count: int64(len(group.roots)), Bytes: group.bytes}
		}
	}
	tree, err := dominator.Of(ctx, g)
	if err != nil {
		return err
	}
	for _, group := range groups {
		series := steps[group.digests]
		if !growth.Multiply(series) || len(group.roots) < fewestIdle || group.bytes < minBytes {
			continue
		}
		d := &draft{
			Finding: Finding{Kind: KindGrowth, Count: int64(len(group.roots)), Bytes: group.bytes, Select: Selector{Objects: group.roots}, Series: series},
			holders: []growth.Holder{{Route: p.tracer.Routes.Of(group.trace.Object)}}, isLeak: true,
		}
		d.tell(wording.Tell(p.tracer, group.trace, nil), group.trace.Object, true)
		group.tell(d, p.tracer, "Grows at every step, from "+words.Number(series[0].Count)+" to "+words.Count(d.Count, "isolate"))
		p.drafts = slices.DeleteFunc(p.drafts, func(other *draft) bool {
			isInside := other.mistake == nil && slices.ContainsFunc(group.roots, func(root hs.ObjectID) bool { return tree.Dominates(root, other.trace.Object) })
			if isInside {
				// What a user has accepted under those signatures stays so.
				d.holders = append(d.holders, other.holders...)
			}
			return isInside
		})
		p.drafts = append(p.drafts, d)
	}
	return nil
}

// idleIsolatesAt is the isolates that a digest stands for.
func idleIsolatesAt(ctx context.Context, tracer *leaktrace.Tracer, digest string) ([]hs.ObjectID, error) {
	groups, err := findIdleIsolates(ctx, tracer)
	if i := slices.IndexFunc(groups, func(group *idleIsolates) bool { return group.digests.Short == digest }); i >= 0 {
		return groups[i].roots, nil
	}
	return nil, err
}
