package result

import (
	"fmt"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Hunt is the result of hunt: that of leaks, and how it came about.
type Hunt struct {
	*Findings
	Folder string `json:"folder"`
	// Rounds counts those after the warm-up that were complete.
	Rounds int          `json:"rounds"`
	Ending watch.Ending `json:"ending"`
	// Error is set if the hunt ended in one.
	Error string `json:"error,omitempty"`

	// Again is the command line that proves a fix.
	Again string `json:"-"`
}

// Draw implements Result.
func (r *Hunt) Draw(p *render.Page) {
	r.Findings.Draw(p)
	p.Line()
	p.Note("The snapshots are in " + r.Folder + ".")
	if len(r.Findings.Findings) > 0 || r.hasUnverified() {
		p.Note("To prove a fix, restart the program and do the same rounds:")
		p.Line(render.Plain.Of("  " + r.Again))
	}
}

// HuntStep says what a HuntEvent is.
type HuntStep string

// The steps of a hunt.
const (
	// HuntAwaits comes when a round is under way, and HuntEnded when it is over and its snapshot is not yet taken.
	HuntAwaits HuntStep = "round"
	HuntEnded  HuntStep = "round-ended"
	// HuntTaken has the round's snapshot, and HuntGlanced what that shows by itself. The next round may be under way by then.
	HuntTaken   HuntStep = "snapshot"
	HuntGlanced HuntStep = "certain"
)

// HuntEvent is what a hunt tells as it goes.
type HuntEvent struct {
	Step HuntStep `json:"event"`
	// Round is 0 for the warm-up, and Rounds the number of the last.
	Round  int `json:"round"`
	Rounds int `json:"rounds"`
	*watch.Snapshot
	// CalmMillis is the wait before the snapshot, and Millis all the time from the end of the round.
	CalmMillis int64 `json:"calm_ms,omitempty"`
	Millis     int64 `json:"ms,omitempty"`
	// Certain is the findings that are news.
	Certain []findings.Finding `json:"certain,omitempty"`

	// Prompt says what the user is to do.
	Prompt string `json:"-"`
}

// Draw implements Result.
func (e *HuntEvent) Draw(p *render.Page) {
	title := "Warm-up"
	name := "warm-up"
	if e.Round > 0 {
		title = fmt.Sprintf("Round %d of %d", e.Round, e.Rounds)
		name = fmt.Sprintf("round %d", e.Round)
	}
	switch e.Step {
	case HuntAwaits:
		p.Wrap(render.Strong.Of(title+": "), render.Plain.Of(e.Prompt))
	case HuntGlanced:
		const most = 5
		for _, f := range e.Certain[:min(len(e.Certain), most)] {
			drawLocated(p, render.Faint.Of("  after "+name+": "), render.Notice.Of(headline(f)), f.Location)
		}
		if more := len(e.Certain) - most; more > 0 {
			p.Note("  … and " + words.Count(int64(more), "other leak"))
		}
	case HuntEnded, HuntTaken:
	}
}

// headline goes before a finding's location. Without one, it names the culprit.
func headline(f findings.Finding) string {
	if f.Location == "" {
		return f.Message + ", kept by " + f.Culprit
	}
	return f.Message + " "
}
