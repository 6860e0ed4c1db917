package inspector

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/target"
)

func TestAStallIsNotChargedForWhatTheReadingsSawBeforeIt(t *testing.T) {
	const megabyte = 1 << 20
	now := time.Now()
	// The cost keeps it from asking for a cut before the stall.
	s := &sampler{receiver: &receiver{}, due: make(chan struct{}, 1), upTo: now.Add(-10 * time.Second), cost: time.Second / 2}
	read := func(megabytes int64, waited target.Span) target.Reading {
		reading := target.Reading{Heaps: []target.Usage{{Used: megabytes * megabyte}}}
		s.observe(&reading, waited)
		return reading
	}
	read(10, target.Span{})
	read(70, target.Span{})
	stall := target.Span{From: now.Add(-time.Second), To: now}
	read(80, stall)
	s.add(&node{SelfSize: 100 * megabyte}, target.Span{From: now, To: now})
	require.Equal(t, []target.Stall{{Span: stall, AllocatedBytes: 40 * megabyte}}, read(80, target.Span{}).Stalls)
}

func TestAFetchHasOnlyWhatIsNew(t *testing.T) {
	profile := func(first, second float64, ordinals ...float64) *heapprofiler.SamplingHeapProfile {
		calls := []*node{{ID: 2, SelfSize: first, CallFrame: &runtime.CallFrame{}}, {ID: 3, SelfSize: second, CallFrame: &runtime.CallFrame{}}}
		p := &heapprofiler.SamplingHeapProfile{Head: &node{ID: 1, Children: calls}}
		for _, ordinal := range ordinals {
			p.Samples = append(p.Samples, &heapprofiler.SamplingHeapProfileSample{Ordinal: ordinal})
		}
		return p
	}
	earlier := &fetched{bytes: map[int64]float64{}}
	earlier.keepNew(profile(100, 0, 2, 1))
	later := profile(130, 50, 4, 2, 1, 3)
	earlier.keepNew(later)
	require.Equal(t, profile(30, 50, 4, 3), later)
}

func TestTheClockOfV8GoesByTheCallThatWaitedLeast(t *testing.T) {
	zero := time.Now()
	at := func(millis time.Duration) time.Time { return zero.Add(millis * time.Millisecond) }
	var clock v8Clock
	clock.notBefore(500_000, at(200)) // it waited behind a script
	clock.notBefore(900_000, at(899))
	clock.notAfter(900_000, at(940)) // a late answer
	clock.notBefore(2_000_000, at(1500))
	require.Equal(t, at(999), clock.timeOf(1_000_000))
}
