package watch

import (
	"cmp"
	"slices"
)

// Account is all that a timeline tells of one spike.
type Account struct {
	Spike
	Authors
	// Stalls is the calls in its rise that let no snapshot through.
	Stalls []Stall `json:"stalls,omitempty"`
	// Pause is the last time that V8 was paused in it, or nil. Cause is nil unless one was recognised.
	Pause *Pause `json:"pause,omitempty"`
	Cause *Cause `json:"cause,omitempty"`
	// Shots is those of its snapshots that are kept, the largest first.
	Shots []Shot `json:"-"`

	// numbers has its own, and those of the spikes that were joined to it.
	numbers []int
}

// Accounts has one for each spike, in order.
func (t *Timeline) Accounts() []Account {
	if t.Runtime == "" {
		return t.inferAccounts()
	}
	accounts := make([]Account, len(t.spikes))
	for i, spike := range t.spikes {
		accounts[i] = t.accountOf(spike, []int{spike.Number})
	}
	return accounts
}

// accountOf gathers what was recorded under some numbers, which together are one spike.
func (t *Timeline) accountOf(spike Spike, numbers []int) Account {
	account := Account{Spike: spike, Authors: t.authorsOf(t.growthOf(spike.Rise(), spike.LowMillis, spike.HighMillis), numbers...), numbers: numbers}
	for _, stall := range t.Stalls {
		if stall.FromMillis < spike.HighMillis && stall.ToMillis > spike.LowMillis {
			account.Stalls = append(account.Stalls, stall)
		}
	}
	for i, pause := range t.Pauses {
		if slices.Contains(numbers, pause.OfSpike) {
			account.Pause = &t.Pauses[i]
		}
	}
	account.Cause = t.causeOf(account)
	account.Shots = t.keptOf(numbers...)
	return account
}

// joined is a spike along with a later one that was only its continuation.
func (t *Timeline) joined(first, rest Account) Account {
	spike := first.Spike
	spike.FellMillis = rest.FellMillis
	if rest.Exceeds(first.Spike) {
		spike.HighMillis = rest.HighMillis
		spike.HighBytes = rest.HighBytes
		spike.OtherBytes = rest.OtherBytes
	}
	return t.accountOf(spike, slices.Concat(first.numbers, rest.numbers))
}

// keptOf is the snapshots of some spikes that are on disk, the largest first.
func (t *Timeline) keptOf(spikes ...int) (shots []Shot) {
	for _, shot := range slices.Backward(t.Snapshots) {
		if slices.Contains(spikes, shot.OfSpike) && shot.File != "" {
			shots = append(shots, shot)
		}
	}
	slices.SortStableFunc(shots, func(a, b Shot) int { return cmp.Compare(b.HeapBytes, a.HeapBytes) })
	return shots
}

// inferAccounts is for a timeline that lists no spikes, and had snapshots of only one.
// That need not be the highest, which then has none.
func (t *Timeline) inferAccounts() (accounts []Account) {
	for points := t.Points; len(points) > 0; {
		low, high := extremes(points)
		account := Account{Authors: t.authorsOf(growth{})}
		account.Spike = Spike{LowMillis: low.Millis, LowBytes: low.Level(), HighMillis: high.Millis, HighBytes: high.Level()}
		end := slices.IndexFunc(points, func(p Point) bool { return p.Millis > high.Millis && p.Level() <= low.Level()+account.Rise()/2 })
		if end >= 0 {
			account.FellMillis = points[end].Millis
		}
		foot := footOf(points, low, high)
		account.LowMillis = foot.Millis
		account.LowBytes = foot.Level()
		isEarlier := false
		for _, name := range []string{Peak, Climb} {
			shot := t.Kept(name)
			switch {
			case shot == nil || shot.Millis > points[len(points)-1].Millis:
			case shot.Millis < account.LowMillis:
				isEarlier = true
			case end < 0 || shot.Millis <= account.FellMillis:
				account.Shots = append(account.Shots, *shot)
			}
		}
		if high.Level()-low.Level() < t.SpikeBytes && len(account.Shots) == 0 {
			break
		}
		accounts = slices.Insert(accounts, 0, account)
		if !isEarlier {
			break
		}
		// The foot is where the one before has fallen to.
		points = points[:min(len(points)-1, 1+slices.Index(points, foot))]
	}
	for i := range accounts {
		accounts[i].Number = i + 1
	}
	return accounts
}

// footOf is where the rise to high set off: the bottom of the last time that the heap was low.
func footOf(points []Point, low, high Point) Point {
	foot := 0
	for i, p := range points {
		if p.Millis >= low.Millis && p.Millis < high.Millis && p.Level() <= low.Level()+(high.Level()-low.Level())/4 {
			foot = i
		}
	}
	for foot > 0 && points[foot-1].Level() < points[foot].Level() {
		foot--
	}
	return points[foot]
}
