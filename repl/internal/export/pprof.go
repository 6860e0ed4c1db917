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
)

func printable(text string) string { return words.Printable(words.Clip(text, textWidth)) }

// Pprof writes frames as a profile, in bytes and objects, and returns how many stacks it has.
func Pprof(w io.Writer, frames []views.Frame, comment string) (stacks int, err error) {
	p := &profile.Profile{
		SampleType:        []*profile.ValueType{{Type: "objects", Unit: "count"}, {Type: "bytes", Unit: "bytes"}},
		DefaultSampleType: "bytes",
		PeriodType:        &profile.ValueType{Type: "bytes", Unit: "bytes"},
		Period:            1,
		Comments:          []string{printable(comment)},
		// Without this, pprof looks for a program to take symbols from.
		Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true}},
	}
	locations := map[[2]string]*profile.Location{}
	locate := func(frame views.Frame) *profile.Location {
		key := [2]string{frame.Name, frame.Library}
		if locations[key] == nil {
			id := uint64(len(locations) + 1)
			function := &profile.Function{ID: id, Name: printable(frame.Name), Filename: printable(frame.Library)}
			locations[key] = &profile.Location{ID: id, Mapping: p.Mapping[0], Line: []profile.Line{{Function: function}}}
			p.Function = append(p.Function, function)
			p.Location = append(p.Location, locations[key])
		}
		return locations[key]
	}
	for i, total := range mergeSmallest(frames, mostFrames) {
		if total.Count == 0 {
			continue
		}
		sample := &profile.Sample{Value: []int64{total.Count, total.Bytes}}
		for at := i; at >= 0; at = frames[at].Parent {
			sample.Location = append(sample.Location, locate(frames[at]))
		}
		p.Sample = append(p.Sample, sample)
	}
	return len(p.Sample), p.Write(w)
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
