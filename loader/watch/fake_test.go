package watch

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/sidecar"
	"github.com/heapsh/heapsh/loader/internal/target"
)

const mib = 1 << 20

// phase is what a fake program does until a time, in seconds: it goes evenly to a level, in MiB.
type phase struct {
	until, level float64
	function     string
}

// script is the life of one heap, which exists from its first phase to its last.
type script []phase

func (s script) at(seconds float64) (level int64, function string, exists bool) {
	for i := 1; i < len(s); i++ {
		if from, to := s[i-1], s[i]; from.until <= seconds && seconds < to.until {
			return int64(mib * (from.level + (to.level-from.level)*(seconds-from.until)/(to.until-from.until))), to.function, true
		}
	}
	return int64(mib * s[len(s)-1].level), "", false
}

// fake is a target that plays scripts. A snapshot's file says which heap it is of, and its level in MiB.
type fake struct {
	runtime target.Runtime
	// heaps has "main", which ends the program with its last phase.
	heaps map[string]script
	// A snapshot begins after delay, takes stop, and has fileBytes.
	delay, stop time.Duration
	fileBytes   int64
	// blocked is a time in which it answers nothing, and allocates blockedBytes.
	blocked      [2]float64
	blockedBytes int64
	// collected is the end of a poll in which it has several collections, and a full one.
	collected  float64
	captureErr func(number int) error
	// call is a time in which a tab is measured, but lets no snapshot through. It allocates blockedBytes too.
	call [2]float64
	// busy is the function that runs without allocating.
	busy string

	began   time.Time
	signals *target.Signals

	mu       sync.Mutex
	captures int
	asked    []target.Span
	isClosed bool
	// hasToldOfCall says that its stall has been in a reading.
	hasToldOfCall bool
}

func (f *fake) seconds(t time.Time) float64 { return t.Sub(f.began).Seconds() }

func (f *fake) timeOf(seconds float64) time.Time {
	return f.began.Add(time.Duration(seconds * float64(time.Second)))
}

func (f *fake) Runtime() target.Runtime { return f.runtime }
func (f *fake) Main() target.Heap       { return target.Heap{ID: "main", Name: "main"} }

func (f *fake) Follow(context.Context) (*target.Signals, error) {
	f.began = time.Now()
	f.signals = target.NewSignals()
	main := f.heaps["main"]
	time.AfterFunc(time.Until(f.timeOf(main[len(main)-1].until)), f.signals.AtEnd.Raise)
	return f.signals, nil
}

func (f *fake) Sample(context.Context) (reading target.Reading, _ error) {
	if now := f.seconds(time.Now()); f.blocked[0] <= now && now < f.blocked[1] {
		time.Sleep(time.Until(f.timeOf(f.blocked[1])))
		reading.Stalls = []target.Stall{{Span: target.Span{From: f.timeOf(f.blocked[0]), To: time.Now()}, AllocatedBytes: f.blockedBytes}}
	}
	// A tab tells what a call allocated a second after it.
	if now := f.seconds(time.Now()); f.call[1] > 0 && now >= f.call[0] && !f.hasToldOfCall {
		reading.InCall = now < f.call[1]
		reading.OwesStall = !reading.InCall && now < f.call[1]+1
		if f.hasToldOfCall = now >= f.call[1]+1; f.hasToldOfCall {
			reading.Stalls = []target.Stall{{Span: target.Span{From: f.timeOf(f.call[0]), To: f.timeOf(f.call[1])}, AllocatedBytes: f.blockedBytes}}
		}
	}
	if f.collected > 0 && math.Abs(f.seconds(time.Now())-f.collected) < 0.01 {
		reading.Collections = 4
		reading.FullCollections = 1
	}
	for _, name := range []string{"main", "worker"} {
		if f.heaps[name] == nil {
			continue
		}
		if level, _, exists := f.heaps[name].at(f.seconds(time.Now())); exists || name == "main" {
			reading.Heaps = append(reading.Heaps, target.Usage{Heap: target.Heap{ID: name, Name: name}, Used: level})
		}
	}
	return reading, nil
}

func (f *fake) Capture(_ context.Context, heap target.Heap, path string, options target.CaptureOptions) (taken target.Capture, err error) {
	f.mu.Lock()
	f.captures++
	if f.captureErr != nil {
		err = f.captureErr(f.captures)
	}
	f.mu.Unlock()
	time.Sleep(f.delay)
	level, _, _ := f.heaps[heap.ID].at(f.seconds(time.Now()))
	if f.runtime != target.Dart && level < options.LeastBytes {
		taken.HeapBytes = level
		return taken, target.ErrFallen
	}
	time.Sleep(f.stop)
	if err != nil {
		return taken, err
	} else if f.fileBytes > options.MaxBytes {
		return taken, target.ErrTooLarge
	}
	taken.Bytes = f.fileBytes
	taken.HeapBytes = level
	taken.Stopped = f.stop
	content := fmt.Appendf(nil, "%s %d", heap.ID, (level+mib/2)/mib)
	if err := os.WriteFile(sidecar.Path(path), content, 0o600); err != nil {
		return taken, err
	}
	return taken, os.WriteFile(path, content, 0o600)
}

// Allocations has one sample of the CPU for each millisecond.
func (f *fake) Allocations(_ context.Context, heap target.Heap, spans []target.Span) ([]target.Profile, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	profile := target.Profile{Basis: target.Time}
	for i, span := range spans {
		f.asked = append(f.asked, span)
		for t := span.From; t.Before(span.To); t = t.Add(time.Millisecond) {
			if _, function, _ := f.heaps[heap.ID].at(f.seconds(t)); function != "" && function != f.busy {
				stack := []Frame{{Function: "List()"}, {Function: function, File: "app.dart", Line: len(function), Own: true}, {Function: "main()", Own: true}}
				profile.Samples = append(profile.Samples, target.Sample{Stack: stack, Amount: 1, Span: i})
			}
		}
	}
	if f.runtime != target.Dart && slices.ContainsFunc(spans, target.Span{From: f.timeOf(f.blocked[0]), To: f.timeOf(f.blocked[1])}.Overlaps) {
		return []target.Profile{{Basis: target.Bytes, Samples: []target.Sample{{Stack: []Frame{{Function: "stringify()", Own: true}}, Amount: f.blockedBytes}}}}, nil
	}
	return []target.Profile{profile}, nil
}

func (f *fake) Trace(context.Context, []string, []target.Class) error { return nil }
func (f *fake) Resume(context.Context) error                          { return nil }
func (f *fake) Reconnect(context.Context) bool                        { return false }

func (f *fake) BeginRound(context.Context) error                    { return nil }
func (f *fake) EndRound(context.Context, bool) (target.Calm, error) { return target.Calm{}, nil }

func (f *fake) Close() error {
	f.isClosed = true
	return nil
}

// watched is a watch of a fake, as it is read back from its folder.
type watched struct {
	*Timeline
	// files has the content of each snapshot, by its name.
	files map[string]string
	err   error
}

// play runs the recorder on a clock that skips all waiting. Whatever the script, the
// timeline must list just the files that are there, each with its own notes.
func play(t *testing.T, f *fake, adjust ...func(*Options)) (w watched) {
	t.Helper()
	options := Options{Folder: t.TempDir(), MaxDisk: -1, Timeout: time.Minute}
	for _, change := range adjust {
		change(&options)
	}
	if f.runtime == "" {
		f.runtime = target.Dart
	}
	var r *recorder
	synctest.Test(t, func(t *testing.T) {
		r = newRecorder(options)
		w.err = r.run(t.Context(), f)
		time.Sleep(time.Hour) // the fake's timer has to be through
	})
	assert.True(t, f.isClosed)
	var err error
	w.Timeline, err = ReadTimeline(options.Folder)
	require.NoError(t, err)
	assert.Equal(t, r.timeline.Accounts(), w.Accounts())

	w.files = map[string]string{}
	for _, shot := range w.Snapshots {
		if shot.File == "" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(options.Folder, shot.File))
		require.NoError(t, err)
		notes, err := os.ReadFile(sidecar.Path(filepath.Join(options.Folder, shot.File)))
		require.NoError(t, err)
		assert.Equal(t, content, notes)
		assert.Contains(t, string(content), fmt.Sprint(" ", (shot.HeapBytes+mib/2)/mib))
		w.files[shot.Name] = string(content)
	}
	entries, err := os.ReadDir(options.Folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1+2*len(w.files))
	return w
}

// spikes spells each with its levels in MiB, and the function that has most of it.
func (w watched) spikes() (spelled []string) {
	for _, a := range w.Accounts() {
		text := fmt.Sprintf("%d-%d", (a.LowBytes+mib/2)/mib, (a.HighBytes+mib/2)/mib)
		if a.Heap != "" {
			text += " in " + a.Heap
		}
		if len(a.Allocations) > 0 {
			text += " " + a.Allocations[0].Function
		}
		spelled = append(spelled, text)
	}
	return spelled
}
