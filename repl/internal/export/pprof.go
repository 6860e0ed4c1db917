// Package export writes views of a heap in the formats of other tools: profiles
// for pprof, and graphs for Graphviz.
package export

import (
	"io"
	"slices"

	"github.com/google/pprof/profile"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const (
	// StackDepth is the most frames of a stack.
	StackDepth = 64
	// mostFrames keeps a profile small enough for a browser to draw.
	mostFrames = 50_000
	// textWidth bounds a name from the heap.
	textWidth = 200
	pathWidth = 4096
)

func printable(text string) string { return words.Printable(words.Clip(text, textWidth)) }

// Pprof writes frames as a profile, in bytes and objects, and returns how many stacks it has.
func Pprof(w io.Writer, frames []views.Frame, subject string) (stacks int, err error) {
	p := &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: "objects", Unit: "count"}, {Type: "bytes", Unit: "bytes"}},
		DefaultSampleType: "bytes",
		PeriodType:        &profile.ValueType{Type: "bytes", Unit: "bytes"},
		Period:            1,
		Comments:          []string{printable(profileMark + subject)},
	}
	places := newLocations(p)
	for i, total := range mergeSmallest(frames, mostFrames) {
		if total.Count == 0 {
			continue
		}
		sample := &profile.Sample{Value: []int64{total.Count, total.Bytes}}
		for at := i; at >= 0; at = frames[at].Parent {
			sample.Location = append(sample.Location, places.find(place{function: frames[at].Name, file: frames[at].Library}))
		}
		p.Sample = append(p.Sample, sample)
	}
	return len(p.Sample), p.Write(w)
}

// place is where a frame is. A line of 0 is none.
type place struct {
	function, file string
	line           int
}

// locations adds each function and place to a profile once.
type locations struct {
	profile   *profile.Profile
	functions map[place]*profile.Function
	known     map[place]*profile.Location
}

func newLocations(p *profile.Profile) *locations {
	// Without this, pprof looks for a program to take symbols from.
	p.Mapping = []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true}}
	return &locations{profile: p, functions: map[place]*profile.Function{}, known: map[place]*profile.Location{}}
}

func (l *locations) find(at place) *profile.Location {
	p := l.profile
	whole := place{function: at.function, file: at.file}
	if l.functions[whole] == nil {
		// A path stays whole, so that pprof can list the source.
		l.functions[whole] = &profile.Function{ID: uint64(len(p.Function) + 1), Name: printable(at.function), Filename: words.Printable(words.Clip(at.file, pathWidth))}
		p.Function = append(p.Function, l.functions[whole])
	}
	if l.known[at] == nil {
		l.known[at] = &profile.Location{ID: uint64(len(p.Location) + 1), Mapping: p.Mapping[0], Line: []profile.Line{{Function: l.functions[whole], Line: int64(at.line)}}}
		p.Location = append(p.Location, l.known[at])
	}
	return l.known[at]
}

// mergeSmallest is the total of each frame, after all but about limit of them gave theirs to the frame above.
func mergeSmallest(frames []views.Frame, limit int) []hs.Total {
	totals := make([]hs.Total, len(frames))
	below := make([]int64, len(frames))
	for i, frame := range slices.Backward(frames) {
		totals[i] = frame.Total
		below[i] += frame.Bytes
		if frame.Parent >= 0 {
			below[frame.Parent] += below[i]
		}
	}
	if len(frames) <= limit {
		return totals
	}
	tooSmall := slices.Sorted(slices.Values(below))[len(frames)-limit-1]
	for i, frame := range slices.Backward(frames) {
		if tooSmall > 0 && below[i] <= tooSmall && frame.Parent >= 0 {
			totals[frame.Parent] = totals[frame.Parent].Plus(totals[i])
			totals[i] = hs.Total{}
		}
	}
	return totals
}
