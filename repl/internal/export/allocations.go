package export

import (
	"io"
	"slices"
	"strconv"

	"github.com/google/pprof/profile"

	"github.com/heapsh/heapsh/loader/watch"
)

// column is one kind of value in a profile of allocations.
type column struct {
	basis watch.Basis
	kind  profile.ValueType
	value func(watch.Stack) int64
}

func amount(s watch.Stack) int64 { return s.Amount }

// columns has the names of Go's own heap profiles, where they mean the same.
var columns = []column{
	{watch.Bytes, profile.ValueType{Type: "alloc_space", Unit: "bytes"}, amount},
	{watch.Objects, profile.ValueType{Type: "alloc_objects", Unit: "count"}, amount},
	{watch.Time, profile.ValueType{Type: "growth", Unit: "bytes"}, func(s watch.Stack) int64 { return s.Growth }},
	{watch.Time, profile.ValueType{Type: "samples", Unit: "count"}, amount},
}

// Allocations writes the profiles of a watch as one, and returns how many stacks it has.
// Each has the label "spike", so that pprof can focus on one.
func Allocations(w io.Writer, profiles []watch.Profile) (stacks int, err error) {
	used := slices.DeleteFunc(slices.Clone(columns), func(c column) bool {
		return !slices.ContainsFunc(profiles, func(p watch.Profile) bool { return p.Basis == c.basis })
	})
	out := &profile.Profile{Comments: []string{profileMark + "the code that ran in the rises of a watch"}}
	for _, c := range used {
		out.SampleType = append(out.SampleType, &c.kind)
		if out.DefaultSampleType == "" {
			out.DefaultSampleType = c.kind.Type
		}
		if c.kind.Type == "growth" {
			out.Comments = append(out.Comments, "growth is the heap's, shared among the CPU samples of the same time; it was not measured for each function")
		}
	}
	places := newLocations(out)
	for _, p := range profiles {
		for _, stack := range p.Stacks {
			sample := &profile.Sample{Value: make([]int64, len(used)), Label: map[string][]string{"spike": {"#" + strconv.Itoa(p.OfSpike)}}}
			for i, c := range used {
				if c.basis == p.Basis {
					sample.Value[i] = c.value(stack)
				}
			}
			for _, call := range stack.Calls {
				frame := p.Frames[call]
				sample.Location = append(sample.Location, places.find(place{frame.Function, frame.File, frame.Line}))
			}
			out.Sample = append(out.Sample, sample)
		}
	}
	return len(out.Sample), out.Write(w)
}
