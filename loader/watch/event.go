// Package watch records the memory of a running Dart program: a timeline, and
// snapshots before a spike, at its peak and after it. It also reads timelines back.
package watch

import "time"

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
)

// Event is one line of a timeline. Its Kind says which of the parts it has.
type Event struct {
	Kind Kind `json:"event"`
	// Millis counts from the start of the watch.
	Millis int64 `json:"ms"`
	*Start
	*Sample
	*Snapshot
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
	Isolate string    `json:"isolate"`
	// SpikeBytes is the rise that calls for a snapshot.
	SpikeBytes int64 `json:"spike_bytes"`
}

// Sample is the memory at one moment, in bytes.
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
}

// The names of the snapshots that a watch takes by itself. Climb is the peak before the highest.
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
	EndedByUser      Ending = "quit"
	EndedByInterrupt Ending = "interrupt"
	EndedByExit      Ending = "exit"
	EndedByFault     Ending = "fault"
)
