package watch

import (
	"slices"
	"sort"
	"strings"
)

// TimelineFile is the name of the timeline in the folder of a watch.
const TimelineFile = "timeline.jsonl"

// FindingsFile is the name of the result in the folder of a hunt.
const FindingsFile = "findings.json"

const (
	snapshotSuffix = ".heapsnapshot"
	// maxPoints bounds the memory that a timeline of any length takes.
	maxPoints = 10_000
	// maxFigure keeps sums and scales from overflowing.
	maxFigure = 1 << 48
)

// Timeline is what a watch saw.
type Timeline struct {
	Start
	Millis int64 `json:"duration_ms"`
	// Points has all samples or, of a very long watch, the highest of each stretch.
	Points    []Point `json:"samples"`
	Marks     []Note  `json:"marks"`
	Snapshots []Shot  `json:"snapshots"`
	Warnings  []Note  `json:"warnings"`
	// Stalls, Profiles and Pauses are best read through Accounts.
	Stalls   []Stall   `json:"-"`
	Profiles []Profile `json:"-"`
	Pauses   []Pause   `json:"-"`
	// Ending is "" while the watch runs, and if it was killed.
	Ending  Ending `json:"ending"`
	Message string `json:"message"`

	// spikes has each at its Number less one.
	spikes []Spike
	// stretch is the least time between two Points, and first the time of the last one's first sample.
	stretch, first int64
}

// Point is a sample with its time.
type Point struct {
	Millis int64 `json:"ms"`
	Sample
}

// Note is a text with its time.
type Note struct {
	Millis int64  `json:"ms"`
	Text   string `json:"text"`
}

// Shot is a snapshot with its time. Its File is "" if a later one replaced it.
type Shot struct {
	Millis int64 `json:"ms"`
	Snapshot
}

func newTimeline() *Timeline {
	return &Timeline{Points: []Point{}, Marks: []Note{}, Snapshots: []Shot{}, Warnings: []Note{}}
}

// Clone is a copy that stays as it is while the watch goes on.
func (t *Timeline) Clone() *Timeline {
	clone := *t
	// The other lists are only ever appended to.
	clone.Points = slices.Clone(t.Points)
	clone.Snapshots = slices.Clone(t.Snapshots)
	clone.spikes = slices.Clone(t.spikes)
	return &clone
}

func (t *Timeline) add(e Event) {
	t.Millis = max(t.Millis, e.Millis)
	switch {
	case e.Kind == KindStart && e.Start != nil:
		t.Start = *e.Start
	case e.Kind == KindSample && e.Sample != nil:
		t.addPoint(Point{e.Millis, *e.Sample})
	case e.Kind == KindSnapshot && e.Snapshot != nil:
		t.addShot(Shot{e.Millis, *e.Snapshot})
	case e.Kind == KindSpike && e.Spike != nil:
		t.addSpike(*e.Spike)
	case e.Kind == KindStall && e.Stall != nil:
		t.Stalls = append(t.Stalls, *e.Stall)
	case e.Kind == KindProfile && e.Profile != nil:
		t.Profiles = append(t.Profiles, *e.Profile)
	case e.Kind == KindPause && e.Pause != nil:
		t.Pauses = append(t.Pauses, *e.Pause)
	case e.Kind == KindMove && e.Move != nil:
		t.move(*e.Move)
	case e.Kind == KindMark:
		t.Marks = append(t.Marks, Note{e.Millis, e.Label})
	case e.Kind == KindWarning:
		t.Warnings = append(t.Warnings, Note{e.Millis, e.Message})
	case e.Kind == KindEnd:
		t.Ending = e.Ending
		t.Message = e.Message
	}
}

func (t *Timeline) addPoint(p Point) {
	// The first point stays, because a rise is measured from it.
	if n := len(t.Points); n > 1 && t.stretch > 0 && p.Millis-t.first < t.stretch {
		t.Points[n-1] = t.Points[n-1].Merge(p)
		return
	}
	t.Points = append(t.Points, p)
	t.first = p.Millis
	if len(t.Points) >= maxPoints {
		all := t.Points
		t.Points = nil
		t.stretch = max(2*t.stretch, 2*t.Millis/maxPoints+1)
		for _, p := range all {
			t.addPoint(p)
		}
	}
}

// Merge is the higher of two points, with the collections and the larger RSS of both.
func (p Point) Merge(other Point) Point {
	if other.Level() > p.Level() {
		p, other = other, p
	}
	p.Collections += other.Collections
	p.FullCollections += other.FullCollections
	p.RSS = max(p.RSS, other.RSS)
	return p
}

func (t *Timeline) addSpike(spike Spike) {
	if spike.Number > len(t.spikes) {
		t.spikes = append(t.spikes, spike)
	} else {
		t.spikes[spike.Number-1] = spike
	}
}

func (t *Timeline) addShot(shot Shot) {
	t.move(Move{From: shot.File, To: shot.PreviousFile})
	shot.PreviousFile = ""
	t.Snapshots = append(t.Snapshots, shot)
}

func (t *Timeline) move(m Move) {
	moved := t.holding(m.From)
	if moved == nil {
		return
	}
	if displaced := t.holding(m.To); displaced != nil {
		displaced.File = ""
	}
	moved.File = m.To
	if m.To != "" {
		moved.Name = nameOf(m.To)
	}
}

func nameOf(file string) string { return strings.TrimSuffix(file, snapshotSuffix) }

func (t *Timeline) holding(file string) *Shot {
	for i := len(t.Snapshots) - 1; i >= 0 && file != ""; i-- {
		if t.Snapshots[i].File == file {
			return &t.Snapshots[i]
		}
	}
	return nil
}

// Kept is the snapshot of a name that is still on disk, or nil.
func (t *Timeline) Kept(name string) *Shot { return t.holding(name + snapshotSuffix) }

// KeptOf is the snapshot Before or After of a heap, or nil. The main heap is "".
func (t *Timeline) KeptOf(name, heap string) *Shot {
	if heap == "" {
		return t.Kept(name)
	}
	for i, shot := range t.Snapshots {
		if shot.Heap == heap && shot.File != "" && (shot.Name == name || strings.HasPrefix(shot.Name, name+"-")) {
			return &t.Snapshots[i]
		}
	}
	return nil
}

// Extremes is the highest point, and the lowest one that led up to it.
func (t *Timeline) Extremes() (low, high Point) { return extremes(t.Points) }

func extremes(points []Point) (low, high Point) {
	var lowest Point
	for i, p := range points {
		if i == 0 || p.Level() < lowest.Level() {
			lowest = p
		}
		if i == 0 || p.Level() > high.Level() {
			low = lowest
			high = p
		}
	}
	return low, high
}

// pointAt is the last point up to a time, or else the first.
func (t *Timeline) pointAt(millis int64) Point {
	if len(t.Points) == 0 {
		return Point{}
	}
	next := sort.Search(len(t.Points), func(i int) bool { return t.Points[i].Millis > millis })
	return t.Points[max(0, next-1)]
}
