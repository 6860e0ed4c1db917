package watch

import "slices"

// V8's samples include garbage. This file keeps a function that only made garbage from
// being named for a rise that a snapshot shows to be live.

// dropBystanders goes through all rises of which a snapshot has at least half.
func (j *Judgement) dropBystanders() {
	spikes := slices.Clone(j.Spikes)
	if j.Top != nil && !slices.Contains(spikes, j.Top) {
		spikes = append(spikes, j.Top)
	}
	for _, s := range spikes {
		if s.Contents == nil || s.Contents.stayed() < s.Rise()/2 {
			continue
		}
		hasDropped := s.dropUnproven(s.Rise())
		// That cause rests on the same samples.
		if hasDropped && s.Cause != nil && s.Cause.Kind == ListAsJSON {
			s.Cause = nil
		}
	}
	if j.Climb != nil && j.ClimbContents != nil {
		j.Climb.dropUnproven(j.Climb.Growth())
	}
}

// dropUnproven forgets the names from sampled bytes if most of those were garbage, and the functions
// after the first allocated enough to have made the rise without it. It reports whether it did.
func (a *Authors) dropUnproven(rise int64) bool {
	isSampled := func(one Allocation) bool { return one.Basis == Bytes }
	first := slices.IndexFunc(a.Allocations, isSampled)
	if first < 0 {
		return false
	}
	evidence := &a.Evidence[slices.IndexFunc(a.Evidence, func(e Evidence) bool { return e.Basis == Bytes })]
	sampled := float64(evidence.Amount)
	live := evidence.Coverage * float64(rise)
	byOthers := sampled * (1 - a.Allocations[first].Share/evidence.Coverage)
	if sampled < 2*live || byOthers <= (1-leastCoverage)*live {
		return false
	}
	evidence.MostlyGarbage = true
	a.Allocations = slices.DeleteFunc(a.Allocations, isSampled)
	return true
}
