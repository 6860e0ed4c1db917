package watch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TimelineFile is the name of the timeline in the folder of a watch.
const TimelineFile = "timeline.jsonl"

const (
	snapshotSuffix = ".heapsnapshot"
	// maxPoints bounds the memory that a timeline of any length takes.
	maxPoints = 20_000
	maxLine   = 1 << 20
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
	// Ending is "" while the watch runs, and if it was killed.
	Ending  Ending `json:"ending"`
	Message string `json:"message"`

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

func (t *Timeline) add(e Event) {
	t.Millis = max(t.Millis, e.Millis)
	switch {
	case e.Kind == KindStart && e.Start != nil:
		t.Start = *e.Start
	case e.Kind == KindSample && e.Sample != nil:
		t.addPoint(Point{e.Millis, *e.Sample})
	case e.Kind == KindSnapshot && e.Snapshot != nil:
		t.addShot(Shot{e.Millis, *e.Snapshot})
	case e.Kind == KindMark:
		t.Marks = append(t.Marks, Note{e.Millis, e.Label})
	case e.Kind == KindWarning:
		t.Warnings = append(t.Warnings, Note{e.Millis, e.Message})
	case e.Kind == KindEnd:
		t.Ending, t.Message = e.Ending, e.Message
	}
}

func (t *Timeline) addPoint(p Point) {
	// The first point stays, because a rise is measured from it.
	if n := len(t.Points); n > 1 && t.stretch > 0 && p.Millis-t.first < t.stretch {
		t.Points[n-1] = t.Points[n-1].Merge(p)
		return
	}
	t.Points, t.first = append(t.Points, p), p.Millis
	if len(t.Points) >= maxPoints {
		all := t.Points
		t.Points, t.stretch = nil, max(2*t.stretch, 2*t.Millis/maxPoints+1)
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

func (t *Timeline) addShot(shot Shot) {
	if earlier := t.holding(shot.File); earlier != nil {
		if displaced := t.holding(shot.PreviousFile); displaced != nil {
			displaced.File = ""
		}
		if earlier.File = shot.PreviousFile; earlier.File != "" {
			earlier.Name = strings.TrimSuffix(earlier.File, snapshotSuffix)
		}
	}
	shot.PreviousFile = ""
	t.Snapshots = append(t.Snapshots, shot)
}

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

// Extremes is the highest point, and the lowest one that led up to it.
func (t *Timeline) Extremes() (low, high Point) {
	var lowest Point
	for i, p := range t.Points {
		if i == 0 || p.Level() < lowest.Level() {
			lowest = p
		}
		if i == 0 || p.Level() > high.Level() {
			low, high = lowest, p
		}
	}
	return low, high
}

// ReadTimeline reads a timeline, or the one in a folder. A last line that was cut
// short is left out, so the watch may still run, or may have been killed.
func ReadTimeline(path string) (*Timeline, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, TimelineFile)
	}
	file, err := os.Open(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, pathError.Err)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	t, err := readTimeline(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

var errNoTimeline = errors.New("this is no timeline; heapsh watch writes one as " + TimelineFile)

func readTimeline(r io.Reader) (*Timeline, error) {
	t, lines := newTimeline(), bufio.NewReaderSize(r, maxLine)
	for number, atEnd := 1, false; !atEnd; number++ {
		line, err := lines.ReadSlice('\n')
		if atEnd = errors.Is(err, io.EOF); err != nil && !atEnd && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
			continue
		}
		e, err := parseEvent(line)
		switch {
		case t.Version == 0 && (e.Kind != KindStart || e.Start == nil || e.Version < 1):
			return nil, errNoTimeline
		case e.Start != nil && e.Version > Version:
			return nil, fmt.Errorf("this timeline has version %d, and this heapsh reads up to version %d; update heapsh", e.Version, Version)
		case err == nil && t.Version != 0 && e.Kind == KindStart:
			return nil, fmt.Errorf("line %d starts a second timeline; keep each in its own file", number)
		case err == nil:
			t.add(e)
		case !atEnd || t.Version == 0:
			return nil, fmt.Errorf("line %d is damaged: %w", number, err)
		}
	}
	if t.Version == 0 {
		return nil, errNoTimeline
	}
	return t, nil
}

func parseEvent(line []byte) (e Event, err error) {
	err = json.Unmarshal(line, &e)
	switch e.Kind {
	case "", KindStart, KindSample, KindMark, KindSnapshot, KindWarning, KindEnd:
	default:
		// A later version may give the keys of a new kind any meaning.
		return Event{Kind: e.Kind}, nil
	}
	figures := []int64{e.Millis}
	if s := e.Sample; s != nil {
		figures = append(figures, s.Used, s.Capacity, s.External, s.RSS, s.Collections, s.FullCollections)
	}
	for _, n := range figures {
		if n < 0 || n > maxFigure {
			return e, fmt.Errorf("%d is out of range", n)
		}
	}
	return e, err
}
