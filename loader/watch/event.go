// Package watch records the memory of a running program, in the Dart VM or in V8: a
// timeline, snapshots before, at and after each spike, and the code that ran in its rise.
// For a hunt it takes one snapshot after each round instead. It also reads timelines back,
// and judges their spikes.
package watch

import (
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// Version is that of the timeline's format. New keys and kinds of event do not
// change it, because a reader skips what it does not know.
const Version = 1

// Kind says what an Event is.
type Kind string

// The kinds of event.
const (
	KindStart    Kind = "start"
	KindSample   Kind = "sample"
	KindMark     Kind = "mark"
	KindSnapshot Kind = "snapshot"
	KindWarning  Kind = "warning"
	KindEnd      Kind = "end"
	KindSpike    Kind = "spike"
	KindStall    Kind = "stall"
	KindProfile  Kind = "profile"
	KindMove     Kind = "move"
	KindPause    Kind = "pause"
)

// Event is one line of a timeline. Its Kind says which of the parts it has.
type Event struct {
	Kind Kind `json:"event"`
	// Millis counts from the start of the watch.
	Millis int64 `json:"ms"`
	*Start
	*Sample
	*Snapshot
	Spike   *Spike   `json:"spike,omitempty"`
	Stall   *Stall   `json:"stall,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
	Move    *Move    `json:"move,omitempty"`
	Pause   *Pause   `json:"pause,omitempty"`
	// Label is that of a mark.
	Label string `json:"label,omitempty"`
	// Ending is set at the end, and Message there and in a warning.
	Ending  Ending `json:"ending,omitempty"`
	Message string `json:"message,omitempty"`
}

// Start opens a timeline.
type Start struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Isolate names the main heap: a Dart isolate, or the title of a tab or of Node.
	Isolate string `json:"isolate"`
	// Runtime is "" in an early timeline, which is Dart's and lists no spikes.
	Runtime target.Runtime `json:"runtime,omitempty"`
	// SpikeBytes is the rise that calls for a snapshot.
	SpikeBytes int64 `json:"spike_bytes"`
	// Launched says that the watch started the program, so that the snapshot Before precedes its first line.
	Launched bool `json:"launched,omitempty"`
	// IsHunt says that its snapshots are those of rounds, and that no spike was looked for.
	IsHunt bool `json:"hunt,omitempty"`
}

// IsV8 reports whether the program ran in V8, which collects the garbage before each snapshot.
func (s Start) IsV8() bool {
	return s.Runtime == target.Node || s.Runtime == target.Chrome
}

// Sample is the memory of all heaps together at one moment, in bytes.
type Sample struct {
	Used     int64 `json:"used"`
	Capacity int64 `json:"capacity"`
	External int64 `json:"external"`
	RSS      int64 `json:"rss"`
	// Collections counts those since the sample before, and FullCollections those
	// among them that covered more than the young objects.
	Collections     int64 `json:"collections"`
	FullCollections int64 `json:"full_collections"`
}

// Level is what a spike is measured by: the heap in use, with its external memory.
func (s Sample) Level() int64 { return s.Used + s.External }

// Snapshot is one that was written in full.
type Snapshot struct {
	Name string `json:"name"`
	// File is in the timeline's folder. It replaces any earlier one of that name,
	// which was moved to PreviousFile if that is set.
	File         string `json:"file"`
	PreviousFile string `json:"previous_file,omitempty"`
	FileBytes    int64  `json:"file_bytes"`
	// HeapBytes includes garbage and external memory.
	HeapBytes int64 `json:"heap_bytes"`
	// StoppedMillis is at least as long as the program stood still for it.
	StoppedMillis int64 `json:"stopped_ms"`
	// Heap names the isolate whose heap it is, unless that is the main one.
	Heap string `json:"heap,omitempty"`
	// OfSpike is the number of the spike that called for it, or 0.
	OfSpike int `json:"of_spike,omitempty"`
}

// Spike is a rise of one heap by the watch's SpikeBytes or more. An event with the
// Number of an earlier one replaces that.
type Spike struct {
	// Number counts from 1.
	Number int `json:"number"`
	// Heap names the isolate whose heap rose, unless that is the main one.
	Heap       string `json:"heap,omitempty"`
	LowMillis  int64  `json:"low_ms"`
	LowBytes   int64  `json:"low_bytes"`
	HighMillis int64  `json:"high_ms"`
	HighBytes  int64  `json:"high_bytes"`
	// OtherBytes is what the other heaps had at HighMillis.
	OtherBytes int64 `json:"other_bytes,omitempty"`
	// FellMillis is when half of the rise had gone again. It is 0 if that was not seen.
	FellMillis int64 `json:"fell_ms,omitempty"`
	// IsTurnover says that the heap was at work and collected after the spike before, but was not
	// seen to fall and rise. LowBytes is then that spike's. Only the snapshots tell whether this is one.
	IsTurnover bool `json:"turnover,omitempty"`
	// InOneCall says that most of the rise came within one synchronous call.
	InOneCall bool `json:"in_one_call,omitempty"`
	// CollectedBytes is what a collection left, when the snapshot of it was due and so came too late. It is else 0.
	CollectedBytes int64 `json:"collected_bytes,omitempty"`
}

// Rise is in bytes.
func (s Spike) Rise() int64 { return s.HighBytes - s.LowBytes }

// Exceeds compares what the whole program had at the top of two spikes.
func (s Spike) Exceeds(other Spike) bool {
	return s.HighBytes+s.OtherBytes > other.HighBytes+other.OtherBytes
}

// Stall is a synchronous call that let no snapshot through, and allocated much or never returned.
type Stall struct {
	FromMillis int64 `json:"from_ms"`
	ToMillis   int64 `json:"to_ms"`
	// AllocatedBytes is an estimate from samples, and includes what died at once.
	AllocatedBytes int64 `json:"allocated_bytes"`
}

// Pause is what V8 was running when it was paused in a rise.
type Pause struct {
	OfSpike int `json:"of_spike"`
	target.Pause
}

// Local is a large string, list or buffer in a variable of a running call.
type Local = target.Local

// Move gives a snapshot's file another name. If To is "", it was deleted.
type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// The names of the snapshots that a watch takes by itself. Peak is of the highest spike,
// and Climb the runner-up of the same spike.
const (
	Before = "before"
	Climb  = "climb"
	Peak   = "peak"
	After  = "after"
)

// Ending is why a watch ended.
type Ending string

// The endings.
const (
	EndedByTime      Ending = "time"
	EndedByRounds    Ending = "rounds"
	EndedByUser      Ending = "quit"
	EndedByInterrupt Ending = "interrupt"
	EndedByExit      Ending = "exit"
	EndedByFault     Ending = "fault"
)
