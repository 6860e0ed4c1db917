package route

// LongestCycle is the most steps that a run may repeat.
const LongestCycle = 4

// FewestRepeats is how many make a run. Fewer read better written out.
const FewestRepeats = 3

// Run is Repeats times the same Cycle steps, starting with the step First. A step
// that is not repeated is a run with a Cycle and Repeats of 1.
type Run struct{ First, Cycle, Repeats int }

// End is the first step after the run.
func (r Run) End() int { return r.First + r.Cycle*r.Repeats }

// Runs folds one whole path, given as a key for each step. It keeps the order and
// the number of the steps, so that the path can still be followed.
func Runs[K comparable](steps []K) []Run {
	var runs []Run
	for first := 0; first < len(steps); {
		run := longestRun(steps, first)
		runs = append(runs, run)
		first = run.End()
	}
	return runs
}

func longestRun[K comparable](steps []K, first int) Run {
	longest := Run{First: first, Cycle: 1, Repeats: 1}
	for cycle := 1; cycle <= LongestCycle; cycle++ {
		end := first + cycle
		for end < len(steps) && steps[end] == steps[end-cycle] {
			end++
		}
		run := Run{First: first, Cycle: cycle, Repeats: (end - first) / cycle}
		if run.Repeats >= FewestRepeats && run.End() > longest.End() {
			longest = run
		}
	}
	return longest
}

// PathTree is paths that share their beginnings, such as routes or the frames of a profile.
type PathTree[ID any] interface {
	// StepBefore is the step that leads to id. ok is false at the start of a path.
	StepBefore(id ID) (before ID, ok bool)
}

// Unlimited lets FoldBack search a whole path.
const Unlimited = -1

// FoldBack folds many paths at once, as they are added to a tree: a step that the path
// has taken before leads back to that earlier step. Unlike Runs it forgets how often
// that happened, which is what lets the paths to all nodes of a list be one.
//
// FoldBack looks at up to limit steps, starting with last, for one that is the same.
func FoldBack[ID any](tree PathTree[ID], last ID, limit int, same func(earlier ID) bool) (earlier ID, found bool) {
	earlier = last
	for ok := true; ok && limit != 0; limit-- {
		if same(earlier) {
			return earlier, true
		}
		earlier, ok = tree.StepBefore(earlier)
	}
	return last, false
}
