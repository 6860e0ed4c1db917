package growth

// This file finds the growth that adds no objects: numbers in a collection, or a string or
// a buffer that gets longer.

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
)

// measure sets the lengths of a snapshot.
func (at *snapshot) measure(ctx context.Context) {
	g := at.graph
	measurable, _ := g.SelectClasses(ctx, at.program.Minus(at.explained).Minus(at.leading), func(c *hs.Class) bool {
		return c.Kind != hs.KindScalar && (c.Kind != hs.KindOther || c.Origin == hs.OriginSDK)
	})
	filling := g.Capabilities().Filling
	for o := range measurable.All() {
		var indexed, unlisted int64
		if filling != nil {
			indexed, unlisted = filling(o)
		}
		length, _ := g.Runtime().Length(o)
		if length+indexed+unlisted > 0 && g.Bytes(o) > 0 && ctx.Err() == nil {
			if id, isPart := at.placed.PlaceOf(o); !isPart {
				at.lengths.Add(id, hs.Total{Count: length + indexed, Bytes: unlisted})
			}
		}
	}
}

// lengthens reports whether what lies at a place is longer at every step. Text
// must be so by more than a counter's digits.
func (s *Series) lengthens(id placeID) bool {
	const fewestChars = 1000
	length := func(at *snapshot) int64 { return at.lengths.At(id).Count }
	return rises(s.snapshots, length) && (s.classAt(id).Kind != hs.KindString || length(s.last)-length(s.snapshots[0]) >= fewestChars)
}

// leaps finds storage that doubles or more when it is full, and so stands still at some
// steps. One leap alone must be large, or that of a buffer, of which no file tells how full it is.
func (s *Series) leaps(id placeID) bool {
	bytes := func(at *snapshot) int64 { return at.counts.At(id).Bytes }
	leaps := s.countLeaps(bytes)
	gained := bytes(s.last) - bytes(s.snapshots[0])
	if leaps >= min(2, len(s.snapshots)-1) && gained >= s.least(QuietBytes) {
		return true
	}
	isBuffer := s.classAt(id).Kind == hs.KindBytes
	return leaps > 0 && s.isSameStorage(id, bytes) && (gained >= LateBytes || isBuffer && gained >= s.least(QuietBytes) && s.isLeap(bytes))
}

// outgrows finds a collection that has needed more storage for entries that the file does
// not list. Its storage is all there is to go by, so one leap is enough, even a small one.
func (s *Series) outgrows(id placeID) bool {
	const leastBytes = 1000
	unlisted := func(at *snapshot) int64 { return at.lengths.At(id).Bytes }
	gained := unlisted(s.last) - unlisted(s.snapshots[0])
	return gained >= s.least(leastBytes) && s.countLeaps(unlisted) > 0 && s.isSameStorage(id, unlisted) && s.isLeap(unlisted)
}

// countLeaps is the number of steps at which a figure rises, or 0 if it ever falls.
func (s *Series) countLeaps(figure func(*snapshot) int64) (leaps int) {
	for i, at := range s.snapshots[1:] {
		change := figure(at) - figure(s.snapshots[i])
		if change < 0 {
			return 0
		}
		if change > 0 {
			leaps++
		}
	}
	return leaps
}

// isSameStorage reports whether a place had storage from the start, and has no more objects in the end.
func (s *Series) isSameStorage(id placeID, bytes func(*snapshot) int64) bool {
	first := s.snapshots[0]
	return bytes(first) > 0 && s.last.counts.At(id).Count == first.counts.At(id).Count
}

// isLeap reports whether storage has grown as it does when it is full: by half at least,
// which a header makes a little less.
func (s *Series) isLeap(bytes func(*snapshot) int64) bool {
	return 10*bytes(s.last) >= 14*bytes(s.snapshots[0])
}

// Uncounted traces the program's large collections whose entries the snapshots do not
// list. They have not outgrown their storage, but may have grown within it.
func (s *Series) Uncounted() (traces []*leaktrace.Trace) {
	for id := firstPlace; int(id) < len(s.places.All); id++ {
		place := &s.places.All[id]
		if s.last.lengths.At(id).Bytes < QuietBytes || place.Routes != s.last.placed || s.outgrows(id) || s.lengthens(id) || s.leaps(id) {
			continue
		}
		if trace := s.last.TraceWaste(place.Example); trace.IsOwnCulprit() && !s.last.IsDeepInRuntime(trace) {
			traces = append(traces, trace)
		}
	}
	return traces
}
