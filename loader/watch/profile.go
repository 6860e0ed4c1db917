package watch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Frame is one call on a stack.
type Frame = target.Frame

// Basis is what the samples of a Profile measure.
type Basis = target.Basis

// Bytes are sampled allocations, Objects traced ones, and Time samples of the CPU while it allocated.
const (
	Bytes   = target.Bytes
	Objects = target.Objects
	Time    = target.Time
)

// Profile is the stacks that were sampled or traced in a part of a rise.
type Profile struct {
	// OfSpike is 0 for growth that was no spike.
	OfSpike int     `json:"of_spike"`
	Basis   Basis   `json:"basis"`
	Frames  []Frame `json:"frames"`
	Stacks  []Stack `json:"stacks"`
	// Incomplete says that some fell out of the runtime's buffer.
	Incomplete bool `json:"incomplete,omitempty"`
	// LacksIsolate says that an isolate exited, and took its samples along.
	LacksIsolate bool `json:"lacks_isolate,omitempty"`
	// UnexplainedBytes is for the basis Time: growth that came in a leap of which there is no sample.
	UnexplainedBytes int64 `json:"unexplained_bytes,omitempty"`
	// MadeBlob says that the program was seen to make a Blob, whose bytes are in no heap.
	MadeBlob bool `json:"made_blob,omitempty"`
}

// Stack is all samples that have the same calls.
type Stack struct {
	// Calls has indices into the profile's Frames, the innermost first.
	Calls []int `json:"calls"`
	// Amount is bytes, objects or samples of the CPU.
	Amount int64 `json:"amount"`
	// Growth is for the basis Time: what the heap grew while these samples were taken.
	Growth int64 `json:"growth,omitempty"`
}

// weight is what shares are counted in. A function that ran for long while the heap
// hardly grew has many samples, but little to do with the rise.
func (p *Profile) weight(s Stack) int64 {
	if p.Basis == Time {
		return s.Growth
	}
	return s.Amount
}

func (p *Profile) check() error {
	if p.Basis != Bytes && p.Basis != Objects && p.Basis != Time {
		// A later version may know more of them.
		p.Stacks = nil
	}
	if p.UnexplainedBytes < 0 || p.UnexplainedBytes > maxFigure {
		return errors.New("the unexplained bytes are out of range")
	}
	for _, s := range p.Stacks {
		if min(s.Amount, s.Growth) < 0 || max(s.Amount, s.Growth) > maxFigure {
			return errors.New("the amount of a stack is out of range")
		}
		for _, call := range s.Calls {
			if call < 0 || call >= len(p.Frames) {
				return fmt.Errorf("there is no frame %d", call)
			}
		}
	}
	return nil
}

// maxProfileBytes keeps a profile within one line of a timeline.
const maxProfileBytes = maxLine / 2

// shareGrowth says how much of the growth each tick of the CPU stands for, by the index of its
// step. A step's growth goes to its own ticks. Small steps often have none, and theirs goes to
// all ticks alike. A leap without any is unexplained: whatever ran nearby may be a bystander.
func shareGrowth(sampled target.Profile, steps []step, leap int64) (perTick []int64, unexplained int64) {
	ticks := make([]int64, len(steps))
	var allTicks, pooled int64
	for _, sample := range sampled.Samples {
		ticks[sample.Span] += sample.Amount
		allTicks += sample.Amount
	}
	perTick = make([]int64, len(steps))
	for i, step := range steps {
		switch {
		case ticks[i] > 0:
			perTick[i] = step.growth / ticks[i]
		case allTicks == 0 || step.growth >= leap && i >= sampled.FirstSpan:
			unexplained += step.growth
		default:
			pooled += step.growth
		}
	}
	for i := range perTick {
		perTick[i] += pooled / max(1, allTicks)
	}
	return perTick, unexplained
}

// newProfile merges samples with equal stacks. Growth of leap or more within one step must have a sample of its own.
func newProfile(sampled target.Profile, steps []step, leap int64) Profile {
	var perTick []int64
	var unexplained int64
	if sampled.Basis == Time {
		perTick, unexplained = shareGrowth(sampled, steps, leap)
	}
	whole := newProfileBuilder(sampled)
	for _, sample := range sampled.Samples {
		stack := Stack{Amount: sample.Amount}
		if sampled.Basis == Time {
			stack.Growth = perTick[sample.Span] * sample.Amount
		}
		whole.add(sample.Stack, stack)
	}
	profile := whole.profile
	slices.SortStableFunc(profile.Stacks, func(a, b Stack) int { return cmp.Compare(profile.weight(b), profile.weight(a)) })
	for kept := min(len(profile.Stacks), 500); ; kept /= 2 {
		short := newProfileBuilder(sampled)
		for i, stack := range profile.Stacks {
			short.add(shorten(profile.framesOf(stack), i < kept, kept > 0), stack)
		}
		if line, _ := json.Marshal(short.profile); len(line) <= maxProfileBytes || kept == 0 {
			short.profile.UnexplainedBytes = unexplained
			return short.profile
		}
	}
}

// authorIn is the index of the frame that a stack is charged to: the program's innermost
// function or, failing that, a dependency's. It is -1 if only the runtime's are on it.
func authorIn(frames []Frame) int {
	if own := slices.IndexFunc(frames, func(f Frame) bool { return f.Own }); own >= 0 {
		return own
	}
	return slices.IndexFunc(frames, Frame.IsDependency)
}

// shorten cuts a stack, but keeps its author if there is any room.
func shorten(frames []Frame, isLarge, hasRoom bool) []Frame {
	const deepest = 64
	author := authorIn(frames)
	switch {
	case isLarge && author < deepest:
		return frames[:min(len(frames), deepest)]
	case isLarge:
		return frames[author+1-deepest : author+1]
	case author >= 0 && hasRoom:
		return frames[author : author+1]
	}
	return nil
}

func (p *Profile) framesOf(s Stack) []Frame {
	frames := make([]Frame, len(s.Calls))
	for i, call := range s.Calls {
		frames[i] = p.Frames[call]
	}
	return frames
}

type profileBuilder struct {
	profile Profile
	frames  map[Frame]int
	stacks  map[string]int
}

func newProfileBuilder(like target.Profile) *profileBuilder {
	empty := Profile{
		Basis: like.Basis, Incomplete: like.Incomplete, LacksIsolate: like.LacksIsolate, MadeBlob: like.MadeBlob,
		Frames: []Frame{}, Stacks: []Stack{},
	}
	return &profileBuilder{profile: empty, frames: map[Frame]int{}, stacks: map[string]int{}}
}

// add takes only the amounts from figures.
func (b *profileBuilder) add(frames []Frame, figures Stack) {
	calls := make([]int, len(frames))
	for i, frame := range frames {
		if _, known := b.frames[frame]; !known {
			b.frames[frame] = len(b.profile.Frames)
			b.profile.Frames = append(b.profile.Frames, frame)
		}
		calls[i] = b.frames[frame]
	}
	key := fmt.Sprint(calls)
	if _, known := b.stacks[key]; !known {
		b.stacks[key] = len(b.profile.Stacks)
		b.profile.Stacks = append(b.profile.Stacks, Stack{Calls: calls})
	}
	stack := &b.profile.Stacks[b.stacks[key]]
	stack.Amount += figures.Amount
	stack.Growth += figures.Growth
}
