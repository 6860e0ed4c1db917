package console

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/render"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const (
	// plainInterval is the least time between two lines of figures where there is no chart.
	plainInterval = time.Second
	redrawTick    = 100 * time.Millisecond
	// With wrapping off, a line that is too long does not add to the height of the chart.
	wrapOff, wrapOn = "\x1b[?7l", "\x1b[?7h"
)

// screen is an engine.Watcher. It shows a watch on a terminal as a chart that stays
// below all other lines, and elsewhere as one line for each event.
type screen struct {
	console *Console
	// place is that of the watch in a script.
	place     string
	ask       func(watch.Request)
	isLive    bool
	stopKeys  func()
	stopTicks chan struct{}

	mu   sync.Mutex
	view result.WatchView
	// lines is the height of the chart on the terminal, and stale says that it has to be drawn again.
	lines         int
	stale, closed bool
	// lastPlain is the last sample that got a line.
	lastPlain *watch.Event
}

func (s *screen) Begin(ask func(watch.Request)) {
	s.ask = ask
	width, _ := s.console.stdout.Size()
	if width == 0 || s.console.format == JSON || s.console.format == CSV {
		return
	}
	s.isLive = true
	s.stopTicks = make(chan struct{})
	s.console.status.silence(true)
	s.stopKeys = readKeys(func(key byte) {
		if request, ok := map[byte]watch.Request{'s': watch.TakeSnapshot, 'm': watch.AddMark, 'q': watch.Quit, 'r': watch.HotReload}[key]; ok {
			ask(request)
		}
	})
	s.view.HasKeys = s.stopKeys != nil
	go func() {
		ticker := time.NewTicker(redrawTick)
		defer ticker.Stop()
		for {
			select {
			case <-s.stopTicks:
				return
			case <-ticker.C:
				s.mu.Lock()
				s.redraw()
				s.mu.Unlock()
			}
		}
	}()
}

// End leaves the whole timeline on the terminal.
func (s *screen) End() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isLive {
		return
	}
	close(s.stopTicks)
	s.view.IsOver = true
	s.stale = true
	s.redraw()
	s.closed = true
	if s.stopKeys != nil {
		s.stopKeys()
	}
	s.console.status.silence(false)
}

func (s *screen) Event(e watch.Event, timeline *watch.Timeline) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isLive {
		wasRead := !s.console.unread
		err := s.printEvent(result.WatchEvent{Event: e, IsOfV8: timeline.IsV8()})
		// In a script, later checks may depend on the whole watch.
		if wasRead && s.console.unread && s.place == "" {
			s.ask(watch.Quit)
		}
		return err
	}
	// The timeline goes on changing while the chart is drawn.
	s.view.Timeline = timeline.Clone()
	s.stale = true
	if e.Kind != watch.KindSample {
		s.above(s.console.stdout, result.WatchEvent{Event: e, IsOfV8: timeline.IsV8()}.Draw)
	}
	return nil
}

// printEvent is for where there is no chart.
func (s *screen) printEvent(e result.WatchEvent) error {
	c := s.console
	if e.Kind == watch.KindWarning {
		c.Warn(s.place, vmservice.Hide(e.Message))
	}
	if c.format == JSON {
		return c.writeEvent("watch", e)
	}
	switch e.Kind {
	case watch.KindWarning:
		return nil
	case watch.KindSample:
		if s.lastPlain != nil && e.Millis-s.lastPlain.Millis < plainInterval.Milliseconds() {
			return nil
		}
		s.lastPlain = &e.Event
	}
	// Events are one stream, and need no gaps between them.
	c.lastLines = min(c.lastLines, 1)
	return c.showResult(&engine.Response{Place: s.place, Result: e})
}

func (s *screen) Progress(name string, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.Taking = name
	s.view.TakenBytes = bytes
	s.stale = true
	s.console.status.progress(name, bytes, 0)
}

// Output goes to standard error, because standard output has the results.
func (s *screen) Output(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line = printableOutput(line)
	if s.isLive && !s.closed && s.console.stderr.terminal != nil {
		s.above(s.console.stderr, func(p *render.Page) { p.Line(render.Plain.Of(line)) })
		return
	}
	s.console.tell(line + "\n")
}

// above writes where the chart was, which then comes back below.
func (s *screen) above(to Stream, draw func(*render.Page)) {
	page := to.Page()
	draw(page)
	if page.String() != "" {
		writeRaw(s.console.stdout.terminal, s.rewind()+"\x1b[J")
		writeRaw(to.terminal, page.String())
		s.stale = true
	}
}

// rewind moves the cursor to the top of the chart.
func (s *screen) rewind() string {
	lines := s.lines
	s.lines = 0
	if lines == 0 {
		return "\r"
	}
	return fmt.Sprintf("\r\x1b[%dA", lines)
}

func (s *screen) redraw() {
	if !s.stale || s.closed || s.view.Timeline == nil {
		return
	}
	page := s.console.stdout.Page()
	_, s.view.Height = s.console.stdout.Size()
	s.view.Draw(page)
	// Lines are overwritten, not erased first, so that nothing flickers.
	writeRaw(s.console.stdout.terminal, s.rewind()+wrapOff+strings.ReplaceAll(page.String(), "\n", "\x1b[K\n")+"\x1b[J"+wrapOn)
	s.lines = strings.Count(page.String(), "\n")
	s.stale = false
}

// writeRaw adds the carriage returns that a terminal in raw mode needs.
func writeRaw(terminal *os.File, text string) {
	_, _ = terminal.WriteString(strings.ReplaceAll(text, "\n", "\r\n")) // a terminal that is gone sends SIGHUP
}
