package repl

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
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

// screen shows a watch as it runs: on a terminal as a chart that stays below all
// other lines, and elsewhere as one result per event.
type screen struct {
	out       *output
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

func openScreen(out *output, ask func(watch.Request)) *screen {
	s := &screen{out: out, stopTicks: make(chan struct{})}
	if width, _ := out.stdout.size(); width == 0 || out.format == JSON || out.format == CSV {
		return s
	}
	s.isLive = true
	out.status.silence(true)
	s.stopKeys = readKeys(func(key byte) {
		if request, ok := map[byte]watch.Request{'s': watch.TakeSnapshot, 'm': watch.AddMark, 'q': watch.Quit}[key]; ok {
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
	return s
}

// close leaves the whole timeline on the terminal.
func (s *screen) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.isLive {
		return
	}
	close(s.stopTicks)
	s.view.IsOver, s.stale = true, true
	s.redraw()
	if s.closed = true; s.stopKeys != nil {
		s.stopKeys()
	}
	s.out.status.silence(false)
}

func (s *screen) event(e watch.Event, timeline *watch.Timeline) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	shown := result.WatchEvent{Event: e}
	switch {
	case s.isLive:
		// The timeline goes on changing while the chart is drawn.
		s.view.Timeline, s.stale = timeline.Clone(), true
		if e.Kind != watch.KindSample {
			s.above(s.out.stdout, shown.Draw)
		}
		return nil
	case s.out.format != JSON && e.Kind == watch.KindSample:
		if s.lastPlain != nil && e.Millis-s.lastPlain.Millis < plainInterval.Milliseconds() {
			return nil
		}
		s.lastPlain = &e
	case s.out.format != JSON && e.Kind == watch.KindWarning:
		s.out.warn(e.Message)
		return nil
	}
	// Events are one stream, and need no gaps between them.
	s.out.lastLines = min(s.out.lastLines, 1)
	return s.out.show("watch", shown)
}

func (s *screen) progress(name string, bytes int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.view.Taking, s.view.TakenBytes, s.stale = name, bytes, true
	s.out.status.progress(name, bytes, 0)
}

// programLine goes to standard error, because standard output has the results.
func (s *screen) programLine(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	line = words.Printable(strings.ReplaceAll(line, "\t", "    "))
	if s.isLive && !s.closed && s.out.stderr.terminal != nil {
		s.above(s.out.stderr, func(p *render.Page) { p.Line(render.Plain.Of(line)) })
		return
	}
	defer s.out.status.pause()()
	_, _ = io.WriteString(s.out.stderr, line+"\n")
}

// above writes where the chart was, which then comes back below.
func (s *screen) above(to stream, draw func(*render.Page)) {
	page := to.page()
	if draw(page); page.String() != "" {
		write(s.out.stdout.terminal, s.rewind()+"\x1b[J")
		write(to.terminal, page.String())
		s.stale = true
	}
}

// rewind moves the cursor to the top of the chart.
func (s *screen) rewind() string {
	lines := s.lines
	if s.lines = 0; lines == 0 {
		return "\r"
	}
	return fmt.Sprintf("\r\x1b[%dA", lines)
}

func (s *screen) redraw() {
	if !s.stale || s.closed || s.view.Timeline == nil {
		return
	}
	page := s.out.stdout.page()
	_, s.view.Height = s.out.stdout.size()
	s.view.Draw(page)
	// Lines are overwritten, not erased first, so that nothing flickers.
	write(s.out.stdout.terminal, s.rewind()+wrapOff+strings.ReplaceAll(page.String(), "\n", "\x1b[K\n")+"\x1b[J"+wrapOn)
	s.lines, s.stale = strings.Count(page.String(), "\n"), false
}

// write adds the carriage returns that a terminal in raw mode needs.
func write(terminal *os.File, text string) {
	_, _ = terminal.WriteString(strings.ReplaceAll(text, "\n", "\r\n")) // a terminal that is gone sends SIGHUP
}
