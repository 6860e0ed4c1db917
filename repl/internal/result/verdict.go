package result

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// WatchVerdict is the result of watch.
type WatchVerdict struct {
	// Event tells it from the events that came before it.
	Event   string       `json:"event"`
	Ending  watch.Ending `json:"ending"`
	Message string       `json:"message"`
	Error   string       `json:"error,omitempty"`
	Folder  string       `json:"folder"`
	Replay  string       `json:"replay"`

	// The heap, with its external memory, rose from LowBytes to HighBytes at HighMillis.
	LowBytes   int64 `json:"low_bytes"`
	HighBytes  int64 `json:"high_bytes"`
	HighMillis int64 `json:"high_ms"`
	HighRSS    int64 `json:"high_rss"`
	SpikeBytes int64 `json:"spike_bytes"`

	// Running is the stacks in the snapshot RunningIn. NoStack says that the VM writes none.
	Running   []hs.Stack `json:"running"`
	RunningIn string     `json:"running_in"`
	NoStack   bool       `json:"no_stack"`
	// Peak and After are nil without their snapshot.
	Peak  *Moment `json:"peak"`
	After *Moment `json:"after"`

	Snapshots []watch.Shot `json:"snapshots"`
	Notes     []string     `json:"notes,omitempty"`
}

// Moment is what one snapshot of a watch holds.
type Moment struct {
	Snapshot string   `json:"snapshot"`
	Live     hs.Total `json:"live"`
	Garbage  hs.Total `json:"garbage"`
	// Added is what the program holds and did not at the start. Holders explains the most of it.
	Added    hs.Total       `json:"added"`
	Holders  []paths.Reason `json:"holders"`
	Suspects []Finding      `json:"suspects"`
	// The native memory on no object is in none of the above. Its change is since the start.
	UnownedExternalBytes int64 `json:"unowned_external_bytes"`
	UnownedExternalDelta int64 `json:"unowned_external_bytes_delta"`
}

// NewWatchVerdict has all that the timeline alone tells.
func NewWatchVerdict(folder, replay string, t *watch.Timeline) *WatchVerdict {
	low, high := t.Extremes()
	r := &WatchVerdict{
		Event: "verdict", Ending: t.Ending, Message: t.Message, Folder: folder, Replay: replay, Snapshots: t.Snapshots,
		LowBytes: low.Level(), HighBytes: high.Level(), HighMillis: high.Millis, SpikeBytes: t.SpikeBytes,
	}
	for _, point := range t.Points {
		r.HighRSS = max(r.HighRSS, point.RSS)
	}
	// A snapshot can catch a moment between two samples.
	for _, shot := range t.Snapshots {
		if shot.HeapBytes > r.HighBytes {
			r.HighBytes = shot.HeapBytes
			r.HighMillis = shot.Millis
		}
	}
	if peak := t.Kept(watch.Peak); peak != nil && peak.HeapBytes < r.HighBytes/3*2 {
		r.Notes = append(r.Notes, fmt.Sprintf("The snapshot of the peak caught %s of the %s: the rest came later, or was collected before the app stopped.",
			words.Bytes(peak.HeapBytes), words.Bytes(r.HighBytes)))
	}
	return r
}

// Draw implements Result.
func (r *WatchVerdict) Draw(p *render.Page) {
	if r.Error == "" {
		p.Text(r.Message)
	}
	rise := fmt.Sprintf("rose by %s, from %s to %s at %s", words.Bytes(r.HighBytes-r.LowBytes), words.Bytes(r.LowBytes), words.Bytes(r.HighBytes), clock(r.HighMillis))
	if r.HighRSS > 0 {
		rise += "; RSS reached " + words.Bytes(r.HighRSS)
	}
	p.Wrap(render.Span{}, render.Strong.Of("The heap "+rise+"."))
	switch {
	case r.Peak != nil:
		r.drawRunning(p)
		r.Peak.draw(p, "At the peak", "of it is new since the start", nil)
	case r.HighBytes-r.LowBytes < r.SpikeBytes:
		p.Text("That is no spike: one takes a rise of " + words.Bytes(r.SpikeBytes) + ", which --spike changes.")
	default:
		p.Text("There is no snapshot of the peak.")
	}
	if r.After != nil {
		r.After.draw(p, "Afterwards", "that is new since the start is still held", r.Peak)
	} else {
		p.Line()
		p.Text("There is no snapshot from afterwards, so what stayed in memory is not known.")
	}
	p.Line()
	for _, note := range r.Notes {
		p.Wrap(render.Span{}, render.Notice.Of(note))
	}
	r.drawFiles(p)
}

func (r *WatchVerdict) drawRunning(p *render.Page) {
	if r.NoStack {
		p.Note("This VM writes no stack into a snapshot: what was running is not known, and what only locals held counts as garbage.")
	} else if len(r.Running) == 0 {
		p.Text("No function was running at the peak.")
	}
	for _, stack := range r.Running {
		lead := "Running"
		if len(r.Running) > 1 {
			lead += " in isolate " + stack.Thread
		}
		if r.RunningIn == watch.Climb {
			lead += " on the way up"
		}
		p.Wrap(render.Plain.Of(lead+": "), render.Accent.Of(spellStack(stack.Frames)))
	}
}

// spellStack keeps the innermost call, the program's own, and those that the program made.
func spellStack(frames []hs.Frame) string {
	const most = 8
	var names []string
	for i, f := range frames {
		name := f.Function
		if i > 0 && !f.App && (i+1 == len(frames) || !frames[i+1].App) {
			name = "…"
		}
		names = append(names, name)
	}
	names = slices.Compact(names)
	if len(names) > most {
		names = append(names[:most], "…")
	} else if len(names) > 2 && names[len(names)-1] == "…" {
		names = names[:len(names)-1]
	}
	return strings.Join(slices.Compact(names), " ← ")
}

// draw leaves out the suspects that an earlier moment has shown.
func (m *Moment) draw(p *render.Page, when, added string, earlier *Moment) {
	p.Line()
	p.Wrap(render.Span{}, render.Strong.Of(fmt.Sprintf("%s, %s was live and %s was garbage.", when, words.Bytes(m.Live.Bytes), words.Bytes(m.Garbage.Bytes))))
	if len(m.Holders) == 0 {
		p.Text(words.Bytes(m.Added.Bytes) + " " + added + ", and no one holder has much of it.")
	} else {
		p.Text(words.Bytes(m.Added.Bytes) + " " + added + ", mostly:")
	}
	for _, reason := range m.Holders {
		what := reason.Object.Full(headingWidth)
		if reason.Count > 1 {
			what = words.Count(reason.Count, "object") + ", such as " + what
		}
		p.Wrap(render.Plain.Of(fmt.Sprintf("%11s  ", words.Bytes(reason.Bytes))), render.Plain.Of(what))
		for _, hold := range reason.Holds {
			p.Wrap(render.Faint.Of(fmt.Sprintf("%13sheld by ", "")), render.Accent.Of(hold.Path))
		}
		if reason.MoreHolds > 0 {
			p.Line(render.Faint.Of(fmt.Sprintf("%13s… and %s", "", words.Count(int64(reason.MoreHolds), "more hold"))))
		}
	}
	if m.UnownedExternalBytes > 0 {
		p.Wrap(render.Span{}, render.Strong.Of(fmt.Sprintf("Another %s was native memory on no object (%s since the start).",
			words.Bytes(m.UnownedExternalBytes), words.Signed(m.UnownedExternalDelta, words.Bytes))))
	}
	for _, f := range m.Suspects {
		if earlier == nil || !slices.ContainsFunc(earlier.Suspects, func(shown Finding) bool { return shown.Message == f.Message }) {
			p.Wrap(render.Notice.Of("    suspect  "), render.Plain.Of(f.Message))
			p.Wrap(render.Plain.Of(strings.Repeat(" ", 13)), render.Faint.Of("Culprit: "+f.Culprit+". "+f.Advice))
		}
	}
}

func (r *WatchVerdict) drawFiles(p *render.Page) {
	var kept []string
	var stopped int64
	for _, shot := range r.Snapshots {
		stopped += shot.StoppedMillis
		if shot.File != "" {
			kept = append(kept, shot.Name)
		}
	}
	if len(kept) == 0 {
		p.Note("No snapshot was complete.")
		return
	}
	p.Note(fmt.Sprintf("%s stopped the app for at most %s in all. Kept in %s: %s.",
		words.Count(int64(len(r.Snapshots)), "snapshot"), stop(stopped), r.Folder, strings.Join(kept, ", ")))
	if p.Hints {
		p.Hint("Try suspects or dominators. snapshots lists what is loaded, and timeline draws the chart again.")
	} else if r.Replay != "" {
		p.Note("To go on: heapsh, then: source " + query.QuoteIfNeeded(r.Replay))
	}
}
