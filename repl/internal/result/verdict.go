package result

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/loader/watch"
)

// WatchVerdict is the result of watch.
type WatchVerdict struct {
	// Event tells it from the events that came before it.
	Event   string       `json:"event"`
	Ending  watch.Ending `json:"ending"`
	Message string       `json:"message"`
	Error   string       `json:"error,omitempty"`
	Folder  string       `json:"folder"`
	Replay  string       `json:"replay"`

	// All heaps together, with their external memory, rose from LowBytes at LowMillis to HighBytes at HighMillis.
	LowBytes      int64 `json:"low_bytes"`
	LowMillis     int64 `json:"low_ms"`
	HighBytes     int64 `json:"high_bytes"`
	HighMillis    int64 `json:"high_ms"`
	HighRSS       int64 `json:"high_rss"`
	HighRSSMillis int64 `json:"high_rss_ms"`
	SpikeBytes    int64 `json:"spike_bytes"`

	// Spikes is in the order of time. Swings is lower rises that were found to be garbage.
	Spikes []SpikeAccount `json:"spikes"`
	Swings []watch.Spike  `json:"swings,omitempty"`
	Climb  *ClimbAccount  `json:"climb,omitempty"`

	// These repeat what is known of the highest rise, be it a spike or the climb.
	watch.Authors
	Cause     *watch.Cause `json:"cause,omitempty"`
	Running   []hs.Stack   `json:"running"`
	RunningIn string       `json:"running_in"`
	// NoStack says that the VM writes none into a snapshot.
	NoStack bool `json:"no_stack"`
	// Peak and After are nil without their snapshot. After is of the main heap, and
	// AfterElsewhere of the others that spiked.
	Peak           *Moment   `json:"peak"`
	After          *Moment   `json:"after"`
	AfterElsewhere []*Moment `json:"after_elsewhere,omitempty"`

	Snapshots []watch.Shot `json:"snapshots"`
	Notes     []string     `json:"notes,omitempty"`

	isV8 bool
	// The heap had firstBytes at the start, and lastBytes at the end.
	firstBytes, lastBytes int64
	// lastSilence is the one of the Notes which says that the program died in a call that let no reading through.
	lastSilence string
}

// SpikeAccount is all that is known of one spike.
type SpikeAccount struct {
	*watch.JudgedSpike
	// Peak is nil without a snapshot.
	Peak *Moment `json:"peak"`
	// Running is the stacks in the snapshot RunningIn.
	Running       []hs.Stack `json:"running"`
	RunningIn     string     `json:"running_in"`
	RunningMillis int64      `json:"running_ms"`
}

// ClimbAccount is a slow and steady climb.
type ClimbAccount struct {
	*watch.SteadyClimb
	// Grown tells what grows. It is nil without a snapshot.
	Grown *Moment `json:"grown"`
}

// Moment is what one snapshot of a watch holds.
type Moment struct {
	Snapshot string `json:"snapshot"`
	Millis   int64  `json:"ms"`
	// Heap names the isolate, unless it is the main one's.
	Heap      string   `json:"heap,omitempty"`
	HeapBytes int64    `json:"heap_bytes"`
	Live      hs.Total `json:"live"`
	Garbage   hs.Total `json:"garbage"`
	// Added is what the program holds and did not at Since or, if that is nil, all that it holds.
	// Holders and Rest add up to it.
	Since    *Since         `json:"since"`
	Added    hs.Total       `json:"added"`
	Holders  []paths.Reason `json:"holders"`
	Rest     hs.Total       `json:"rest"`
	Suspects []Finding      `json:"suspects"`
	// The native memory on no object is in none of the above. Its change is over the same time as Added.
	UnownedExternalBytes int64 `json:"unowned_external_bytes"`
	UnownedExternalDelta int64 `json:"unowned_external_bytes_delta"`
	// NewBlobs counts those among Added. Their bytes are in no heap.
	NewBlobs int64 `json:"new_blobs,omitempty"`
}

// Since is the snapshot with which another is compared.
type Since struct {
	Snapshot string `json:"snapshot"`
	Millis   int64  `json:"ms"`
	IsStart  bool   `json:"-"`
}

// Readings is what the snapshots of a watch were found to hold.
type Readings struct {
	// Moments is by what the judgement was told of each.
	Moments map[*watch.Contents]*Moment
	// Stacks and Names, which are the session's, are by a snapshot's file.
	Stacks map[string][]hs.Stack
	Names  map[string]string
	// NoStack says that the runtime writes none into a snapshot.
	NoStack bool
}

// NewWatchVerdict puts a judgement together with the details of what it rests on.
func NewWatchVerdict(t *Timeline, judgement *watch.Judgement, read Readings, replay string) *WatchVerdict {
	r := verdictOfTimeline(t)
	r.Replay = replay
	r.NoStack = read.NoStack
	r.Swings = judgement.Swings
	for _, spike := range judgement.Spikes {
		r.Spikes = append(r.Spikes, read.accountOf(spike))
	}
	for _, after := range judgement.After {
		if after.Heap == "" {
			r.After = read.Moments[after]
		} else {
			r.AfterElsewhere = append(r.AfterElsewhere, read.Moments[after])
		}
	}
	top := judgement.Top
	if top != nil {
		account := read.accountOf(top)
		r.Authors = top.Authors
		r.Cause = top.Cause
		r.Peak = account.Peak
		r.Running = account.Running
		r.RunningIn = account.RunningIn
		if note := r.shortfall(&account); note != "" {
			r.Notes = append(r.Notes, note)
		}
	}
	if climb := judgement.Climb; climb != nil {
		r.Climb = &ClimbAccount{SteadyClimb: climb, Grown: read.Moments[judgement.ClimbContents]}
		if top == nil || climb.Has(top.Spike) {
			r.Authors = climb.Authors
		}
	}
	return r
}

func (read Readings) accountOf(spike *watch.JudgedSpike) SpikeAccount {
	account := SpikeAccount{JudgedSpike: spike, Peak: read.Moments[spike.Contents]}
	shot := spike.AtWork
	if shot == nil && spike.Contents != nil {
		shot = &spike.Contents.Shot
	}
	if shot != nil {
		account.Running = read.Stacks[shot.File]
		account.RunningIn = read.Names[shot.File]
		account.RunningMillis = shot.Millis
	}
	return account
}

// verdictOfTimeline has all that needs no judgement.
func verdictOfTimeline(t *Timeline) *WatchVerdict {
	low, high := t.Extremes()
	r := &WatchVerdict{
		Event: "verdict", Ending: t.Ending, Message: t.Message, Folder: t.Folder, Snapshots: t.Snapshots,
		LowBytes: low.Level(), LowMillis: low.Millis, HighBytes: high.Level(), HighMillis: high.Millis, SpikeBytes: t.SpikeBytes,
		Spikes: []SpikeAccount{}, Authors: watch.Authors{Allocations: []watch.Allocation{}, Evidence: []watch.Evidence{}}, isV8: t.IsV8(),
	}
	for _, point := range t.Points {
		if point.RSS > r.HighRSS {
			r.HighRSS = point.RSS
			r.HighRSSMillis = point.Millis
		}
	}
	if len(t.Points) > 0 {
		r.firstBytes = t.Points[0].Level()
		r.lastBytes = t.Points[len(t.Points)-1].Level()
	}
	// A snapshot can catch a moment between two samples.
	for _, shot := range t.Snapshots {
		if shot.HeapBytes > r.HighBytes {
			r.HighBytes = shot.HeapBytes
			r.HighMillis = shot.Millis
		}
	}
	if last := len(t.Stalls) - 1; last >= 0 && t.Stalls[last].AllocatedBytes == 0 {
		r.lastSilence = fmt.Sprintf("A synchronous call let no reading through from %s until the program was gone at %s. What the heap did meanwhile is not known.",
			clock(t.Stalls[last].FromMillis), clock(t.Stalls[last].ToMillis))
		r.Notes = append(r.Notes, r.lastSilence)
	}
	return r
}
