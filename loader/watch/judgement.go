package watch

import "slices"

// This file decides what a watch has shown: which rises were spikes, which were garbage or
// a part of a climb, and which snapshot speaks for each.

// Examiner reads the snapshots of a watch.
type Examiner interface {
	// Examine compares a snapshot with an earlier one, which may be nil. It is nil if the snapshot cannot be read.
	Examine(shot Shot, earlier *Shot) *Contents
	// ShowsWork reports whether a snapshot has one of the program's functions on a stack.
	ShowsWork(shot Shot) bool
}

// Contents is what a snapshot holds, in bytes.
type Contents struct {
	Shot
	Live, Garbage int64
	// IsCompared says that the earlier snapshot could be used. Else all that the program holds counts as new.
	IsCompared bool
	// New is what the program holds and did not then. Net is how much more is live. Both include native memory.
	New, Net int64
}

// Judgement is what a watch has shown.
type Judgement struct {
	// Spikes is in the order of time. Swings is lower rises that were found to be garbage.
	Spikes []*JudgedSpike
	Swings []Spike
	// Climb is nil unless there was one. ClimbContents tells what grows, and is nil without a snapshot.
	Climb         *SteadyClimb
	ClimbContents *Contents
	// Top is the highest rise, even if it is only a part of the climb. It is nil without any.
	Top *JudgedSpike
	// After has what stayed in each heap that has such a snapshot, the main one first.
	After []*Contents
}

// JudgedSpike is a spike with what its snapshots show.
type JudgedSpike struct {
	Account
	IsHighest bool `json:"highest"`
	// IsGarbage says that little of it was live. The highest spike gets its full account whatever it was.
	IsGarbage bool `json:"-"`
	// Contents is of the snapshot that shows most of it, and AtWork is the one that shows what was running. Both may be nil.
	Contents *Contents `json:"-"`
	AtWork   *Shot     `json:"-"`
}

// Timing is when a snapshot was taken, in the course of its spike.
type Timing int

// The timings.
const (
	OnTheWayUp Timing = iota
	AtThePeak
	AfterThePeak
)

// Timing is that of Contents, which must not be nil.
func (s *JudgedSpike) Timing() Timing {
	const slackMillis = 250
	shot := s.Contents.Shot
	hasMost := shot.HeapBytes-s.LowBytes >= s.Rise()/100*85
	isJustAfter := shot.Millis >= s.HighMillis && shot.Millis <= s.HighMillis+slackMillis && shot.HeapBytes >= s.HighBytes/2
	switch {
	case hasMost || isJustAfter:
		return AtThePeak
	case shot.Millis < s.HighMillis:
		return OnTheWayUp
	}
	return AfterThePeak
}

// FallsShort reports whether the snapshot has much less than the spike had.
func (s *JudgedSpike) FallsShort() bool {
	return s.Contents != nil && s.Contents.HeapBytes < s.HighBytes/3*2
}

// Judge weighs the timeline against its snapshots.
func (t *Timeline) Judge(examiner Examiner) *Judgement {
	j := &Judgement{}
	for _, account := range t.Accounts() {
		j.Spikes = append(j.Spikes, &JudgedSpike{Account: account})
	}
	climb := t.SteadyClimb()
	for _, heap := range j.heaps() {
		before := t.KeptOf(Before, heap)
		kept := t.examineSpikes(examiner, j.spikesOf(heap), before, climb)
		j.Spikes = slices.DeleteFunc(j.Spikes, func(s *JudgedSpike) bool { return s.Heap == heap && !slices.Contains(kept, s) })
		if after := t.KeptOf(After, heap); after != nil {
			if contents := examiner.Examine(*after, before); contents != nil {
				j.After = append(j.After, contents)
			}
		}
	}
	j.Top = j.highest()
	if climb != nil && t.bearsOut(j, climb) {
		j.Climb = climb
		j.Spikes = slices.DeleteFunc(j.Spikes, func(s *JudgedSpike) bool { return climb.Has(s.Spike) })
	}
	t.sortOutGarbage(j)
	j.dropBystanders()
	return j
}

// heaps has the main one, which is "", and all others that spiked.
func (j *Judgement) heaps() []string {
	heaps := []string{""}
	for _, s := range j.Spikes {
		if !slices.Contains(heaps, s.Heap) {
			heaps = append(heaps, s.Heap)
		}
	}
	return heaps
}

func (j *Judgement) spikesOf(heap string) []*JudgedSpike {
	return slices.DeleteFunc(slices.Clone(j.Spikes), func(s *JudgedSpike) bool { return s.Heap != heap })
}

func (j *Judgement) highest() (highest *JudgedSpike) {
	for _, s := range j.Spikes {
		if highest == nil || s.Exceeds(highest.Spike) {
			highest = s
		}
	}
	return highest
}

// examineSpikes compares each of a heap with the start or, if it stands on the shoulders of one
// that did not fall, with that one. It returns those that are spikes of their own.
func (t *Timeline) examineSpikes(examiner Examiner, spikes []*JudgedSpike, before *Shot, climb *SteadyClimb) (kept []*JudgedSpike) {
	// latestBaseline is what the last one that was kept has been compared with.
	baseline, latestBaseline := before, before
	for _, s := range spikes {
		if s.IsTurnover {
			baseline = t.lastShotBefore(s.Spike)
		}
		t.examineSpike(examiner, s, baseline)
		// A turnover is only a suspicion. What was held before may still be there, and have grown.
		isCompared := s.Contents != nil && s.Contents.IsCompared
		hasGoneOn := isCompared && s.Contents.Net >= max(t.SpikeBytes/8, s.Contents.New/2)
		switch {
		case s.IsTurnover && hasGoneOn && len(kept) > 0 && kept[len(kept)-1].FellMillis == 0:
			latest := kept[len(kept)-1]
			*latest = JudgedSpike{Account: t.joined(latest.Account, s.Account)}
			t.examineSpike(examiner, latest, latestBaseline)
			s = latest
		case !s.IsTurnover || isCompared && s.Contents.New >= t.SpikeBytes:
			kept = append(kept, s)
			latestBaseline = baseline
		}
		baseline = before
		if s.FellMillis == 0 && s.Contents != nil && s.Timing() == AtThePeak && !climb.Has(s.Spike) {
			baseline = &s.Contents.Shot
		}
	}
	return kept
}

// lastShotBefore is the last one that is kept of an earlier spike of the same heap, or nil.
func (t *Timeline) lastShotBefore(spike Spike) *Shot {
	for _, shot := range slices.Backward(t.Snapshots) {
		if shot.File != "" && shot.Heap == spike.Heap && shot.OfSpike > 0 && shot.OfSpike < spike.Number {
			return &shot
		}
	}
	return nil
}

// examineSpike reads no more snapshots than it must. The largest often comes just as the work
// returns. Then the runner-up has more that is live, or at least tells what was running.
func (t *Timeline) examineSpike(examiner Examiner, s *JudgedSpike, baseline *Shot) {
	for _, shot := range s.Shots {
		if isMostlyLive := s.Contents != nil && s.Contents.Garbage <= s.Contents.Live/4; !isMostlyLive {
			contents := examiner.Examine(shot, baseline)
			if contents != nil && (s.Contents == nil || contents.New > s.Contents.New/4*5) {
				s.Contents = contents
			}
		}
		// V8 writes no calls into a snapshot.
		if s.AtWork == nil && !t.IsV8() && examiner.ShowsWork(shot) {
			s.AtWork = &shot
		}
	}
}

// bearsOut is false if a snapshot shows that what climbed was garbage, or the passing need of one piece of work.
// It sets the snapshot that tells what grows.
func (t *Timeline) bearsOut(j *Judgement, climb *SteadyClimb) bool {
	witnesses := slices.Clone(j.After)
	isBrief := t.ranMillis(*climb) < longWorkMillis && len(j.After) > 0
	hasOtherSpikes := false
	for _, s := range j.Spikes {
		switch {
		case !climb.Has(s.Spike):
			hasOtherSpikes = true
		case s.Contents != nil && !isBrief:
			witnesses = append(witnesses, s.Contents)
		}
	}
	var best *Contents
	for _, c := range witnesses {
		if best == nil || c.stayed() > best.stayed() {
			best = c
		}
	}
	// What a spike left behind could pass for a small climb.
	if climb.Growth() < t.SpikeBytes && (hasOtherSpikes || best == nil) {
		return false
	}
	if best != nil {
		climbed := min(climb.Growth(), climb.BytesPerSecond*(best.Millis-climb.FromMillis)/1000)
		if climbed <= 0 || best.stayed() < climbed/3 || best.HeapBytes-climb.FromBytes < climbed/3 && t.IsV8() {
			return false
		}
	}
	j.ClimbContents = best
	return true
}

// stayed leaves out new objects that only took the place of others.
func (c *Contents) stayed() int64 { return min(c.New, c.Net) }

// sortOutGarbage marks the highest spike, and makes swings of much lower ones that were garbage.
func (t *Timeline) sortOutGarbage(j *Judgement) {
	highest := j.highest()
	if highest == nil {
		return
	}
	highest.IsHighest = true
	var spikes []*JudgedSpike
	for _, s := range j.Spikes {
		wasCollected := s.Contents == nil && s.CollectedBytes > 0 && s.CollectedBytes-s.LowBytes < t.SpikeBytes/2
		hadLittle := s.Contents != nil && s.Contents.New < t.SpikeBytes/2
		// What a call held only meanwhile is garbage afterwards, and was a spike all the same.
		s.IsGarbage = !s.IsHighest && (wasCollected || hadLittle) && len(s.Stalls) == 0 && s.Cause == nil
		if s.IsGarbage && s.Rise() < highest.Rise()/2 {
			j.Swings = append(j.Swings, s.Spike)
		} else {
			spikes = append(spikes, s)
		}
	}
	j.Spikes = spikes
}
