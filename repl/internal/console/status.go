package console

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const (
	// A command that is quicker than statusDelay shows no progress.
	statusDelay = 400 * time.Millisecond
	statusTick  = 100 * time.Millisecond
	eraseLine   = "\r\x1b[K"
)

// statusLine shows on a terminal that a command is at work, and how far it has got.
type statusLine struct {
	stream Stream

	mu          sync.Mutex
	started     time.Time
	running     int
	what        string
	done, total int64
	drawn       bool
	// silent is set by a command that draws on the terminal itself.
	silent bool
}

// begin starts the line for a command, and returns the function that ends it.
func (l *statusLine) begin() (end func()) {
	if l.stream.terminal == nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.started = time.Now()
	l.what = ""
	l.silent = false
	l.running++
	stop := make(chan struct{})
	go func() {
		ticker := time.NewTicker(statusTick)
		defer ticker.Stop()
		for {
			select {
			case <-stop:
				return
			case <-ticker.C:
				l.draw()
			}
		}
	}()
	return func() {
		defer l.pause()()
		l.running--
		l.started = time.Now()
		close(stop)
	}
}

// progress says what is being done. total is 0 if it is not known.
func (l *statusLine) progress(what string, done, total int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.what = what
	l.done = done
	l.total = total
}

// announce says what is being waited for.
func (l *statusLine) announce(what string) { l.progress(what, -1, 0) }

// silence keeps the line away while a command draws on the terminal itself.
func (l *statusLine) silence(silent bool) {
	defer l.pause()()
	l.silent = silent
	l.started = time.Now()
	l.what = ""
}

// pause erases the line, and keeps it away until resume is called.
func (l *statusLine) pause() (resume func()) {
	l.mu.Lock()
	if l.drawn {
		_, _ = io.WriteString(l.stream, eraseLine)
		l.drawn = false
	}
	return l.mu.Unlock
}

func (l *statusLine) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	elapsed := time.Since(l.started)
	if l.running == 0 || l.silent || elapsed < statusDelay {
		return
	}
	text := fmt.Sprintf("working, %.1f s (Ctrl-C cancels)", elapsed.Seconds())
	switch {
	case l.what == "":
	case l.total > 0:
		const cells = 20
		full := int(cells * min(l.done, l.total) / l.total)
		text = fmt.Sprintf("[%s%s] %s of %s, %s", strings.Repeat("#", full), strings.Repeat(".", cells-full),
			words.Percent(l.done, l.total), words.Bytes(l.total), l.what)
	case l.done < 0:
		text = l.what
	default:
		text = words.Bytes(l.done) + ", " + l.what
	}
	if width, _ := l.stream.Size(); width > 2 {
		text = words.Clip(text, width-2)
	}
	_, _ = io.WriteString(l.stream, eraseLine+words.Printable(text))
	l.drawn = true
}
