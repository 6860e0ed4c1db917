package watch

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// profiler asks the target what ran in the rises, one question at a time. It does so
// beside the snapshots, which must not wait for it.
type profiler struct {
	ctx   context.Context
	queue []question
	// done is nil unless a question is out.
	done chan answer
}

type question struct {
	spike *spike
	steps []step
}

type answer struct {
	question
	profiles []target.Profile
	err      error
}

// orderProfile asks about the part of a spike that has not been asked about.
func (r *recorder) orderProfile(s *spike) {
	if !s.isExplained && !r.affords(s) {
		return
	}
	if steps := s.heap.takeSteps(s.rise); len(steps) > 0 {
		r.profiler.queue = append(r.profiler.queue, question{s, steps})
		r.beginProfile()
	}
}

func (r *recorder) beginProfile() {
	p := &r.profiler
	if p.done != nil || len(p.queue) == 0 {
		return
	}
	outcome := answer{question: p.queue[0]}
	p.queue = p.queue[1:]
	var spans []target.Span
	for _, step := range outcome.steps {
		spans = append(spans, target.Span{From: r.started.Add(step.from), To: r.started.Add(step.to), Lag: step.lag})
	}
	done := make(chan answer, 1)
	p.done = done
	heap := outcome.spike.heap.Heap
	go func() {
		outcome.profiles, outcome.err = r.target.Allocations(p.ctx, heap, spans)
		done <- outcome
	}()
}

func (r *recorder) endProfile(outcome answer) {
	r.profiler.done = nil
	for _, sampled := range outcome.profiles {
		r.markOwn(sampled)
		profile := newProfile(sampled, outcome.steps, r.timeline.SpikeBytes/4)
		profile.OfSpike = outcome.spike.number
		if len(profile.Stacks) > 0 || profile.UnexplainedBytes > 0 || profile.LacksIsolate || profile.MadeBlob {
			r.emit(Event{Kind: KindProfile, Profile: &profile})
		}
	}
	// Where the program has ended, the verdict says that nothing is known.
	if err := outcome.err; err != nil && r.profiler.ctx.Err() == nil && !errors.Is(err, target.ErrClosed) && !errors.Is(err, target.ErrExited) {
		r.warn("what ran in a part of a rise is not known: " + err.Error())
	}
	r.beginProfile()
}

// markOwn lets the packages that the user named overrule the target's guess.
func (r *recorder) markOwn(profile target.Profile) {
	if len(r.options.Packages) == 0 {
		return
	}
	for _, sample := range profile.Samples {
		for i, frame := range sample.Stack {
			if path, isPackage := strings.CutPrefix(frame.Library, "package:"); isPackage {
				name, _, _ := strings.Cut(path, "/")
				sample.Stack[i].Own = slices.Contains(r.options.Packages, name)
			}
		}
	}
}

// awaitProfiles gives the open questions a little time, and then calls giveUp.
func (r *recorder) awaitProfiles(giveUp context.CancelFunc) {
	patience := r.options.Timeout
	switch {
	case r.fault != nil:
		patience = 2 * time.Second
	case r.ending == EndedByInterrupt:
		// A question that waited behind the last snapshot may still have a large source map to read.
		patience = min(patience, 8*time.Second)
	}
	defer time.AfterFunc(patience, giveUp).Stop()
	for r.profiler.done != nil {
		r.endProfile(<-r.profiler.done)
	}
}
