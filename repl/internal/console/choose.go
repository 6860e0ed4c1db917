package console

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/repl/internal/render"
)

// readTyped yields each line as it is entered, until stop is called. Both are nil if there is no keyboard.
func readTyped() (_ <-chan string, stop func()) {
	const mostWaiting = 16
	lines := make(chan string, mostWaiting)
	var line []byte
	stop = readEntered(func(key byte) {
		if key != '\n' {
			line = append(line, key)
			return
		}
		select {
		case lines <- string(line):
		default: // The user is holding Enter down.
		}
		line = nil
	})
	if stop == nil {
		return nil, nil
	}
	return lines, stop
}

// chooser is nil unless the user can both see a question and answer it.
func (c *Console) chooser() func(context.Context, string, []string) (int, error) {
	if !HasKeyboard() || !c.stderr.IsTerminal() {
		return nil
	}
	return c.choose
}

func (c *Console) choose(ctx context.Context, question string, choices []string) (int, error) {
	page := c.stderr.Page()
	page.Text(question)
	for i, choice := range choices {
		page.Wrap(render.Strong.Of(fmt.Sprintf("  %d. ", i+1)), render.Plain.Of(choice))
	}
	lines, stop := readTyped()
	if stop == nil {
		return 0, errors.New("a job in the background cannot ask, so name one of: " + strings.Join(choices, "; "))
	}
	defer stop()
	// No progress is drawn over the question.
	defer c.status.pause()()
	_, _ = fmt.Fprint(c.stderr, page)
	for {
		_, _ = fmt.Fprintf(c.stderr, "Type a number from 1 to %d: ", len(choices))
		select {
		case line := <-lines:
			if n, err := strconv.Atoi(strings.TrimSpace(line)); err == nil && n >= 1 && n <= len(choices) {
				return n - 1, nil
			}
		case <-ctx.Done():
			_, _ = fmt.Fprintln(c.stderr)
			return 0, ctx.Err()
		}
	}
}
