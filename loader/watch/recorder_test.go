package watch

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/target"
)

func only(phases ...phase) *fake {
	return &fake{heaps: map[string]script{"main": phases}, stop: 30 * time.Millisecond, fileBytes: 1000}
}

// hump starts at a time from a level of 5, holds another for a second and a half, and is over after two.
func hump(start, level float64, function string) script {
	return script{{start, 5, ""}, {start + 0.05, level, function}, {start + 1.55, level, ""}, {start + 1.6, 5, ""}, {start + 2, 5, ""}}
}

func humps(levels ...float64) *fake {
	phases := script{{0, 5, ""}}
	for i, level := range levels {
		phases = append(phases, hump(1+2.5*float64(i), level, string(rune('a'+i%26))+"()")...)
	}
	return only(phases...)
}

func TestWhatCountsAsASpike(t *testing.T) {
	for name, c := range map[string]struct {
		phases script
		want   []string
	}{
		"below the default":        {script{{0, 10, ""}, {1, 41, "f()"}, {2, 10, ""}, {3, 41, "f()"}, {6, 41, ""}}, nil},
		"a large heap swings more": {script{{0, 1000, ""}, {1, 1240, "f()"}, {3, 1240, ""}}, nil},
		"from the lowest level":    {script{{0, 30, ""}, {1, 10, ""}, {1.05, 50, "f()"}, {3, 50, ""}}, []string{"10-50 f()"}},
		"not from an old drift":    {script{{0, 10, ""}, {50, 30, "drift()"}, {51, 30, ""}, {51.05, 130, "f()"}, {53, 130, ""}}, []string{"30-130 f()"}},
		"a collection on the way":  {script{{0, 5, ""}, {1, 100, "f()"}, {1.1, 30, ""}, {2, 200, "f()"}, {4, 200, ""}}, []string{"5-200 f()"}},
		"other work's garbage on top": {
			script{{0, 5, ""}, {0.05, 150, "f()"}, {2, 150, ""}, {3, 200, "junk()"}, {3.05, 5, ""}, {5, 5, ""}}, []string{"5-150 f()"},
		},
		"a staircase": {
			script{{0, 5, ""}, {0.05, 150, "f()"}, {2, 150, ""}, {2.05, 200, "g()"}, {4, 200, ""}}, []string{"5-150 f()", "150-200 g()"},
		},
		"growth that picks up speed": {script{{0, 5, ""}, {10, 55, "f()"}, {20, 205, "f()"}, {23, 205, ""}}, []string{"5-205 f()"}},
		"a spike on a climb": {
			script{{0, 5, ""}, {10, 55, "leak()"}, {11, 55, ""}, {11.05, 255, "f()"}, {13, 255, ""}}, []string{"5-55 leak()", "55-255 f()"},
		},
		"it ends at once": {script{{0, 5, ""}, {1.01, 5, ""}, {1.02, 100, "f()"}}, []string{"5-100 f()"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := play(t, only(c.phases...), func(o *Options) { o.Spike = 0 })
			require.NoError(t, w.err)
			assert.Equal(t, c.want, w.spikes())
		})
	}
}

func TestEachSpikeKeepsItsSnapshot(t *testing.T) {
	w := play(t, humps(150, 200, 100))
	assert.Equal(t, []string{"5-150 a()", "5-200 b()", "5-100 c()"}, w.spikes())
	assert.Equal(t, map[string]string{"before": "main 5", "spike-1": "main 150", "peak": "main 200", "spike-3": "main 100", "after": "main 5"}, w.files)
	for i, account := range w.Accounts() {
		assert.InDelta(t, 1100+2500*i, account.HighMillis, 1)
		assert.InDelta(t, 2600+2500*i, account.FellMillis, 1)
		assert.Equal(t, []Allocation{{Function: account.Allocations[0].Function, Location: "app.dart:3", Share: 1, Basis: Time, Callers: []string{"main()"}}},
			rounded(account.Allocations))
	}
}

func rounded(allocations []Allocation) []Allocation {
	for i, a := range allocations {
		allocations[i].Share = float64(int(a.Share*10+0.5)) / 10
	}
	return allocations
}

func TestASpikeThatReplacesGarbageGetsASnapshotAlthoughNothingFell(t *testing.T) {
	for _, level := range []float64{45, 100, 110} {
		f := only(phase{0, 5, ""}, phase{0.05, 100, "first()"}, phase{3, 100, ""}, phase{3.05, level, "second()"}, phase{5, level, ""})
		assert.Len(t, play(t, f).Accounts(), 1, "without a collection")

		f = only(f.heaps["main"]...)
		f.collected = 3.1
		w := play(t, f)
		assert.Equal(t, []string{"5-100 first()", fmt.Sprintf("5-%.0f second()", level)}, w.spikes())
		second := w.Accounts()[1]
		assert.True(t, second.IsTurnover)
		assert.Greater(t, second.Shots[0].Millis, int64(3050))
	}
}

func TestASpikeThatOvertakesAnotherGetsTheNamePeak(t *testing.T) {
	w := play(t, only(append(hump(0.5, 150, "a()"), phase{3, 5, ""}, phase{5, 305, "b()"}, phase{7, 305, ""})...))
	assert.Equal(t, "main 150", w.files["spike-1"])
	assert.Equal(t, "main 305", w.files["peak"])
	assert.Equal(t, 2, w.Kept(Climb).OfSpike)
	assert.Len(t, w.files, 5)
}

func TestSharesGoByGrowthAndNotByTime(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{0.2, 95, "quick()"}, phase{1, 105, "slow()"}, phase{3, 105, ""})
	shares := map[string]float64{}
	for _, a := range rounded(play(t, f).Accounts()[0].Allocations) {
		shares[a.Function] = a.Share
	}
	assert.Equal(t, map[string]float64{"quick()": 0.9, "slow()": 0.1}, shares)
	for i := 1; i < len(f.asked); i++ {
		assert.False(t, f.asked[i].From.Before(f.asked[i-1].To), "no moment is asked about twice")
	}
}

func TestAHeapThatStartsLaterIsWatched(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{6, 5, ""})
	f.heaps["worker"] = script{{1.05, 100, ""}, {1.5, 150, "tiles()"}, {3, 150, ""}}
	w := play(t, f)
	assert.Equal(t, []string{"0-150 in worker tiles()"}, w.spikes())
	assert.Equal(t, "worker 150", w.files["peak"])
	assert.Equal(t, "main 5", w.files["after"])
	_, high := w.Extremes()
	assert.EqualValues(t, 155*mib, high.Level(), "the chart has all heaps")
}

func TestEachHeapHasItsOwnBeforeAndAfter(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{2, 5, ""})
	f.heaps["worker"] = script{{0, 20, ""}, {1, 20, ""}, {1.05, 120, "tiles()"}, {9, 120, ""}}
	w := play(t, f)
	assert.Equal(t, "worker 20", w.files[w.KeptOf(Before, "worker").Name])
	assert.Equal(t, "worker 120", w.files[w.KeptOf(After, "worker").Name])
}

func TestTheDiskGoesToTheHighestSpikes(t *testing.T) {
	w := play(t, humps(150, 100, 300, 200, 60), func(o *Options) { o.MaxDisk = 4000 })
	assert.Equal(t, map[string]string{"before": "main 5", "peak": "main 300", "spike-4": "main 200", "after": "main 5"}, w.files)
	assert.Len(t, w.spikes(), 5)
}

func TestTheStopsAreBounded(t *testing.T) {
	levels := make([]float64, 100)
	for i := range levels {
		levels[i] = 100 + float64(i%7)
	}
	f := humps(append(levels, 400)...)
	f.stop = 400 * time.Millisecond
	w := play(t, f)
	assert.Len(t, w.spikes(), 101)
	assert.Less(t, time.Duration(f.captures)*f.stop, time.Duration(w.Millis)*time.Millisecond/15)
	assert.LessOrEqual(t, len(w.files), 2+2*maxKeptSpikes)
	assert.Equal(t, "main 400", w.files["peak"], "a record is always worth a stop")

	f = only(phase{0, 5, ""}, phase{100, 40_000, "f()"})
	play(t, f)
	assert.Less(t, f.captures, 22, "a thousandfold rise")
}

func TestACallThatLetsNothingThroughIsStillASpike(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{4, 5, ""})
	f.runtime = target.Node
	f.blocked = [2]float64{1, 2}
	f.blockedBytes = 185 * mib
	w := play(t, f)
	assert.Equal(t, []string{"5-5 stringify()"}, w.spikes())
	assert.Equal(t, []Stall{{FromMillis: 1000, ToMillis: 2000, AllocatedBytes: 185 * mib}}, w.Accounts()[0].Stalls)
	assert.Equal(t, []Evidence{{Basis: Bytes, Amount: 185 * mib, Coverage: 1}}, w.Accounts()[0].Evidence)
}

func TestFaultsOfASnapshot(t *testing.T) {
	failSecond := func(err error) watched {
		f := humps(150, 200)
		f.captureErr = func(number int) error {
			if number == 2 {
				return err
			}
			return nil
		}
		return play(t, f)
	}
	w := failSecond(target.ErrBusy)
	require.NoError(t, w.err)
	assert.Contains(t, w.Warnings[0].Text, "given up")
	assert.Equal(t, "main 200", w.files["peak"])

	w = failSecond(target.ErrClosed)
	require.ErrorIs(t, w.err, target.ErrClosed)
	assert.Equal(t, EndedByFault, w.Ending)
	assert.Equal(t, []string{"5-150 a()"}, w.spikes(), "who allocated is known although the program died of it")
	assert.Equal(t, map[string]string{"before": "main 5"}, w.files)
}

func TestAPatternThatCannotBeTracedEndsTheWatch(t *testing.T) {
	w := play(t, humps(150), func(o *Options) {
		o.Trace = []string{"Nothing"}
		o.FindClasses = func(context.Context, string) ([]Class, error) { return nil, errors.New("no such class") }
	})
	assert.EqualError(t, w.err, "--trace: no such class")
}

// play checks that the files and the timeline agree.
func TestRandomProgramsLeaveAWholeFolder(t *testing.T) {
	for seed := range uint64(25) {
		random := rand.New(rand.NewPCG(seed, 1))
		f := only()
		f.stop = time.Duration(random.IntN(500)) * time.Millisecond
		for _, name := range []string{"main", "worker"} {
			for now := 0.0; now < 40; now += 0.05 + 3*random.Float64()*random.Float64() {
				level := 5 + 300*random.Float64()*random.Float64()
				if n := len(f.heaps[name]); n > 0 && random.IntN(2) == 0 {
					level = f.heaps[name][n-1].level
				}
				f.heaps[name] = append(f.heaps[name], phase{now, level, "f()"})
			}
		}
		room := int64(4 + random.IntN(30))
		w := play(t, f, func(o *Options) { o.MaxDisk = room * f.fileBytes })
		require.NoError(t, w.err, seed)
		assert.LessOrEqual(t, int64(len(w.files)), room, seed)
		for _, account := range w.Accounts() {
			if peak := w.Kept(Peak); peak != nil {
				assert.False(t, len(account.Shots) > 0 && account.Exceeds(w.Accounts()[peak.OfSpike-1].Spike), seed)
			}
			assert.LessOrEqual(t, len(account.Shots), 2, seed)
			assert.Less(t, account.LowMillis, account.HighMillis, seed)
		}
	}
}

func TestOneCallIsOneSpikeAndNoClimb(t *testing.T) {
	for name, phases := range map[string]script{
		"slow":                 {{0, 5, ""}, {1, 5, ""}, {21, 405, "save()"}},
		"with a rest":          {{0, 5, ""}, {1, 5, ""}, {2, 205, "save()"}, {20, 205, ""}, {21, 405, "save()"}},
		"with a collection in": {{0, 5, ""}, {1, 5, ""}, {9, 205, "save()"}, {9.1, 20, ""}, {12, 20, ""}, {21, 405, "save()"}},
	} {
		f := only(append(phases, phase{21.05, 5, ""}, phase{30, 5, ""})...)
		f.runtime = target.Chrome
		f.call = [2]float64{1, 21.05}
		f.blockedBytes = 400 * mib
		w := play(t, f)
		assert.Equal(t, []string{"5-405 save()"}, w.spikes(), name)
		assert.True(t, w.Accounts()[0].InOneCall, name)
		assert.Nil(t, w.SteadyClimb(), name)
		assert.Equal(t, map[string]string{"before": "main 5", "after": "main 5"}, w.files, name)
		assert.Len(t, w.Snapshots, 2, "a V8 that kept nothing is not stopped for it")
	}
}

func TestAWatchThatEndsInACallSeesItThrough(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{1, 5, ""}, phase{5, 405, "save()"}, phase{5.05, 5, ""}, phase{30, 5, ""})
	f.runtime = target.Chrome
	f.call = [2]float64{1, 5.05}
	f.blockedBytes = 400 * mib
	w := play(t, f, func(o *Options) { o.Duration = 2 * time.Second })
	assert.Equal(t, []string{"5-405 save()"}, w.spikes())
	assert.Len(t, w.Accounts()[0].Stalls, 1)
}

func TestASnapshotAfterTheFallIsNoPeak(t *testing.T) {
	for _, runtime := range []target.Runtime{target.Dart, target.Node} {
		f := only(phase{0, 5, ""}, phase{3, 5, ""}, phase{3.05, 105, "f()"}, phase{3.3, 105, ""}, phase{3.35, 5, ""}, phase{9, 5, ""})
		f.runtime = runtime
		f.delay = time.Second
		w := play(t, f)
		assert.Equal(t, map[string]string{"before": "main 5", "after": "main 5"}, w.files, runtime)
		assert.EqualValues(t, 5*mib, w.Accounts()[0].CollectedBytes, runtime)
	}
}

func TestOnlyTheHighestSpikeHasThePeak(t *testing.T) {
	f := humps(100, 300)
	f.captureErr = func(number int) error {
		if number == 3 {
			return fmt.Errorf("too many objects; %w", target.ErrTooDear)
		}
		return nil
	}
	w := play(t, f)
	require.NoError(t, w.err)
	assert.Equal(t, map[string]string{"before": "main 5", "spike-1": "main 100", "after": "main 5"}, w.files)
	assert.Equal(t, "the snapshot peak was not taken, because too many objects; --force tries anyway", w.Warnings[0].Text)
}

func TestALeapThatNoSampleCaughtHasNoAuthor(t *testing.T) {
	f := only(phase{0, 5, ""}, phase{1, 5, ""}, phase{1.1, 7, "small()"}, phase{1.2, 200, "unseen()"}, phase{4, 200, ""})
	f.busy = "unseen()"
	assert.Equal(t, []string{"5-200"}, play(t, f).spikes())
}
