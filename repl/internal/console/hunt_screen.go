package console

import (
	"sync"

	"github.com/heapsh/heapsh/repl/internal/result"
)

// huntScreen is an engine.Hunter. It writes one line after the other, so that all of a hunt stays on the terminal.
type huntScreen struct {
	console    *Console
	stopTyping func()

	mu       sync.Mutex
	hasBegun bool
}

func (c *Console) newHuntScreen() *huntScreen {
	// A build of flutter run prints its own progress.
	c.status.silence(true)
	return &huntScreen{console: c}
}

func (s *huntScreen) Typed() <-chan string {
	var lines <-chan string
	lines, s.stopTyping = readTyped()
	return lines
}

func (s *huntScreen) Event(e *result.HuntEvent) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.console
	switch e.Step {
	case result.HuntAwaits:
		c.status.silence(true)
	case result.HuntEnded:
		c.status.silence(false)
		c.status.announce("waiting for transitions and short timers to end")
	case result.HuntTaken, result.HuntGlanced:
	}
	// The user must see what to do also if the result goes into a file.
	c.tell(c.draw(c.stderr, e))
	s.hasBegun = true
	if c.format != JSON {
		return nil
	}
	return c.writeEvent("hunt", e)
}

// Output goes to standard error, because standard output has the results.
func (s *huntScreen) Output(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.console.tell(printableOutput(line) + "\n")
}

func (s *huntScreen) End() {
	if s.stopTyping != nil {
		s.stopTyping()
	}
	if s.hasBegun {
		s.console.tell("\n")
	}
	s.console.status.silence(false)
}
