package console

import (
	"fmt"
	"io"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/render"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// show writes a response.
func (c *Console) show(r *engine.Response) error {
	if r.Error != nil && r.Result == nil {
		c.showError(r)
		if c.format != JSON {
			return nil
		}
		// The error is on standard error already, so a failure to write it here loses nothing.
		_ = c.showJSON(r, result.Failure{Error: r.Error.Message, Column: r.Error.Column})
		return nil
	}
	if r.Result == nil {
		return nil
	}
	err := c.showResult(r)
	if r.Error != nil {
		c.showError(r)
	}
	return err
}

func (c *Console) showResult(r *engine.Response) error {
	switch c.format {
	case JSON:
		return c.showJSON(r, r.Result)
	case CSV:
		return c.showCSV(r)
	}
	text := c.drawResult(c.stdout, r)
	// The results of a script are not paged, because each would wait for a key.
	if c.pager != nil && r.Place == "" && c.page(text) {
		return nil
	}
	return c.write(c.withGap(text, strings.Count(text, "\n")))
}

func (c *Console) showJSON(r *engine.Response, answer any) error {
	line, err := result.JSON(r.Command, answer, r.Warnings)
	if err != nil {
		return err
	}
	return c.write(string(line))
}

// writeEvent writes the line of JSON for an event of a watch or a hunt.
func (c *Console) writeEvent(command string, event any) error {
	line, err := render.JSON(command, event)
	if err != nil {
		return err
	}
	return c.write(string(line))
}

// printableOutput makes a line that a program has printed safe for the terminal.
func printableOutput(line string) string {
	return words.Printable(strings.ReplaceAll(line, "\t", "    "))
}

// showCSV keeps all but tables out of the standard output.
func (c *Console) showCSV(r *engine.Response) error {
	table, isTable := r.Result.(result.Tabular)
	// The rows cannot say that a check failed, or that some are missing.
	if !isTable || r.Outcome == engine.CheckFailed {
		c.tell(c.drawResult(c.stderr, r))
	}
	if !isTable {
		return nil
	}
	if partial, ok := r.Result.(result.Partial); ok && partial.OmittedRows() > 0 {
		c.Warn(r.Place, "the table leaves out "+words.Count(partial.OmittedRows(), "row")+"; -n -1 gives all")
	}
	const severalLines = 2
	return c.write(c.withGap(string(render.CSV(table.Table())), severalLines))
}

// drawResult has hints only for a line that was typed. A script goes on by itself.
func (c *Console) drawResult(on Stream, r *engine.Response) string {
	page := on.Page()
	page.Hints = c.atPrompt && r.Place == ""
	r.Result.Draw(page)
	return page.String()
}

func (c *Console) draw(on Stream, answer result.Result) string {
	page := on.Page()
	answer.Draw(page)
	return page.String()
}

func (c *Console) page(text string) bool {
	defer c.status.pause()()
	return c.pager(text)
}

// write is the one place that writes results.
func (c *Console) write(text string) error {
	if text == "" || c.unread {
		return nil
	}
	defer c.status.pause()()
	_, err := io.WriteString(c.stdout, text)
	if isClosedPipe(err) {
		c.unread = true
	} else if err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// withGap parts the results of a script by an empty line, unless both are one-liners.
func (c *Console) withGap(text string, lines int) string {
	if lines == 0 {
		return text
	}
	before := c.lastLines
	c.lastLines = lines
	if before > 0 && (before > 1 || lines > 1) {
		return "\n" + text
	}
	return text
}

// tell writes to standard error.
func (c *Console) tell(text string) {
	defer c.status.pause()()
	_, _ = io.WriteString(c.stderr, text) // There is nowhere to report a failure.
}

// lead is like "hunt.heapsh:3: error: ".
func lead(place, kind string) string {
	if place == "" {
		return kind + ": "
	}
	return place + ": " + kind + ": "
}

// Warn writes a warning. place is a file and line, or "".
func (c *Console) Warn(place, message string) {
	page := c.stderr.Page()
	page.Wrap(render.Notice.Of(lead(place, "warning")), render.Plain.Of(message))
	c.tell(page.String())
}

// showError points at the error's column, if it has one.
func (c *Console) showError(r *engine.Response) {
	page := c.stderr.Page()
	heading := render.Bad.Of(lead(r.Place, "error"))
	if r.Error.Column == 0 {
		page.Wrap(heading, render.Plain.Of(r.Error.Message))
	} else {
		page.Wrap(heading, render.Plain.Of(fmt.Sprintf("column %d: %s", r.Error.Column, r.Error.Message)))
		point(page, r.Error.Line, r.Error.Column)
	}
	c.tell(page.String())
}

// point shows the line, or the part of it around a column, with a caret under that.
func point(page *render.Page, line string, column int) {
	const around = 60
	characters := []rune(strings.ReplaceAll(line, "\t", " "))
	at := min(column-1, len(characters))
	before := string(characters[max(0, at-around):at])
	if at > around {
		before = "…" + before
	}
	page.Line(render.Plain.Of("  " + before + words.Clip(string(characters[at:]), around)))
	page.Line(render.Bad.Of("  " + strings.Repeat(" ", render.Width(words.Printable(before))) + "^"))
}
