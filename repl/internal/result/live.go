package result

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// subject is what a live program's main heap is called.
func subject(runtime loader.Runtime, name string) string {
	switch runtime {
	case loader.Node:
		return strings.TrimSuffix("the Node process "+name, " node")
	case loader.Chrome:
		return "the tab " + strconv.Quote(name)
	}
	return "the isolate " + name
}

// Captured is the result of capture.
type Captured struct {
	File string `json:"file"`
	// Isolate is the target's title in Node and Chrome.
	Isolate string         `json:"isolate"`
	Runtime loader.Runtime `json:"program"`
	// Bytes is the size of the snapshot, and FileBytes that after compression.
	Bytes         int64 `json:"bytes"`
	FileBytes     int64 `json:"file_bytes"`
	StoppedMillis int64 `json:"stopped_ms"`
}

// Draw implements Result.
func (r *Captured) Draw(p *render.Page) {
	size := words.Bytes(r.FileBytes)
	if r.FileBytes != r.Bytes {
		size += " (" + words.Bytes(r.Bytes) + " unpacked)"
	}
	p.Text(fmt.Sprintf("Wrote %s: %s, of %s. It stopped the app for at most %s.", r.File, size, subject(r.Runtime, r.Isolate), stop(r.StoppedMillis)))
}

// LoadedLive is the result of load with a URL.
type LoadedLive struct {
	*Loaded
	Isolate       string         `json:"isolate"`
	Program       loader.Runtime `json:"program"`
	StoppedMillis int64          `json:"stopped_ms"`
}

// Draw implements Result.
func (r *LoadedLive) Draw(p *render.Page) {
	p.Text(fmt.Sprintf("The snapshot of %s stopped the app for at most %s.", subject(r.Program, r.Isolate), stop(r.StoppedMillis)))
	r.Loaded.Draw(p)
}

// WatchEvent is one event of a watch that is running.
type WatchEvent struct {
	watch.Event
	IsOfV8 bool `json:"-"`
}

// Draw implements Result. The verdict tells of the end.
func (e WatchEvent) Draw(p *render.Page) {
	line := func(text render.Span) { p.Wrap(render.Faint.Of(clock(e.Millis)+"  "), text) }
	switch e.Kind {
	case watch.KindStart:
		line(render.Plain.Of(fmt.Sprintf("watching %s for a rise of %s", subject(e.Runtime, e.Isolate), words.Bytes(e.SpikeBytes))))
	case watch.KindSample:
		text := fmt.Sprintf("used %s, capacity %s, external %s", words.Bytes(e.Used), words.Bytes(e.Capacity), words.Bytes(e.External))
		if e.RSS > 0 {
			text += ", RSS " + words.Bytes(e.RSS)
		}
		line(render.Plain.Of(text))
	case watch.KindMark:
		line(render.Plain.Of("mark: " + e.Label))
	case watch.KindSnapshot:
		line(render.Plain.Of(describeShot(*e.Snapshot, e.IsOfV8)))
	case watch.KindWarning:
		line(render.Notice.Of("warning: " + e.Message))
	}
}
