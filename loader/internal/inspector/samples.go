package inspector

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/heapprofiler"
)

const (
	// samplingBytes is the mean distance between two samples. The least spike gets about thirty.
	samplingBytes = 1 << 20
	// A profile with more than mostEntries calls and samples is not worth fetching again.
	mostEntries = 5000
)

// node is a call in the tree of a profile.
type node = heapprofiler.SamplingHeapProfileNode

// heapProfiler runs V8's sampling heap profiler, which sees even what comes and goes within one call.
//
// To fetch the profile, V8 collects all garbage, and a click that comes meanwhile runs right after.
// If that had ended the profile, all that the click allocates would be missed. So the profile goes
// on, and what was fetched before is taken off. Only one that has grown large is begun anew.
type heapProfiler struct {
	session *session
	fetched *fetched
}

// fetched describes the last fetch of a profile.
type fetched struct {
	// bytes is by the id of a call, and ordinal is that of the latest sample.
	bytes   map[int64]float64
	ordinal float64
	entries int
}

func (p *heapProfiler) start() {
	p.fetched = &fetched{bytes: map[int64]float64{}}
	send(p.session, heapprofiler.StartSampling, heapprofiler.StartSamplingParams{
		SamplingInterval: samplingBytes, IncludeObjectsCollectedByMajorGC: new(true), IncludeObjectsCollectedByMinorGC: new(true),
	})
}

// pendingSamples is a profile that has been asked for.
type pendingSamples struct {
	call    *pendingCall[heapprofiler.StopSamplingResult]
	earlier *fetched
}

// getSamplingProfile has the answer of StopSampling.
var getSamplingProfile = cdp.Command[cdp.Empty, heapprofiler.StopSamplingResult]{Method: "HeapProfiler.getSamplingProfile"}

func (p *heapProfiler) ask() pendingSamples {
	if p.fetched.entries <= mostEntries {
		return pendingSamples{send(p.session, getSamplingProfile, cdp.Empty{}), p.fetched}
	}
	last := pendingSamples{send(p.session, heapprofiler.StopSampling, cdp.Empty{}), p.fetched}
	p.start()
	return last
}

// await returns what was sampled since the fetch before.
func (p *heapProfiler) await(ctx context.Context, pending pendingSamples) (*heapprofiler.SamplingHeapProfile, error) {
	answer, err := pending.call.awaitForever(ctx)
	if err != nil && !isRefusal(err) {
		return nil, err
	}
	if answer.Profile == nil {
		// A tab that has moved to another process has lost the profiler.
		p.start()
		return &heapprofiler.SamplingHeapProfile{}, nil
	}
	pending.earlier.keepNew(answer.Profile)
	return answer.Profile, nil
}

// keepNew takes what the last fetch had off a profile, and notes what this one has.
func (f *fetched) keepNew(profile *heapprofiler.SamplingHeapProfile) {
	f.entries = len(profile.Samples)
	walk(profile.Head, func(stack []*node) {
		call := stack[len(stack)-1]
		total := call.SelfSize
		call.SelfSize -= f.bytes[call.ID]
		f.bytes[call.ID] = total
		f.entries++
	})
	known := f.ordinal
	var fresh []*heapprofiler.SamplingHeapProfileSample
	for _, sample := range profile.Samples {
		if sample != nil && sample.Ordinal > known {
			fresh = append(fresh, sample)
			f.ordinal = max(f.ordinal, sample.Ordinal)
		}
	}
	profile.Samples = fresh
}

// selfBytes keeps a figure that makes no sense from overflowing the sums.
func selfBytes(n *node) int64 { return int64(min(max(n.SelfSize, 0), 1<<40)) }

// walk visits each call of a tree with the calls that lead to it, the outermost first.
// The decoder of JSON has bounded the depth.
func walk(tree *node, visit func(stack []*node)) {
	var descend func(stack []*node)
	descend = func(stack []*node) {
		visit(stack)
		for _, child := range stack[len(stack)-1].Children {
			if child != nil && child.CallFrame != nil {
				descend(append(stack, child))
			}
		}
	}
	if tree != nil {
		descend([]*node{tree})
	}
}
