package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/render"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// The most that a transcript keeps, however long a script runs.
const (
	mostTextBytes = 1 << 20
	mostResponses = 50
	mostWarnings  = 100
	// longestLine is in characters. Any line fits a page, even if each needs an escape.
	longestLine = 600
)

// transcript is what the commands of one call have answered.
type transcript struct {
	// lines is the text, all of it printable. lostLines counts those past mostTextBytes.
	lines     []string
	textBytes int
	lostLines int
	headings  []*heading

	// responses is the first of those that have a result or an error. commands counts all.
	responses []*engine.Response
	commands  int
	// nestsLater says that the first response is the answer, and the others only add to it.
	nestsLater bool
	// warnings is the first of all commands' warnings. warned counts all.
	warnings []string
	warned   int
	// fault is the response with the error that ended the call, or nil.
	fault   *engine.Response
	outcome engine.Outcome
	// remarks is what the server has chosen or changed. It goes above the lines, as it names snapshots, which a heap can do.
	remarks []string
	// baseline is the id under which verify_fix knows the findings, if there are any.
	baseline string
	// advice is what the server itself has to say. It has nothing from a heap.
	advice []string
}

func (t *transcript) addLine(line string) {
	if t.textBytes >= mostTextBytes {
		t.lostLines++
		return
	}
	line = printableLine(line)
	t.lines = append(t.lines, line)
	t.textBytes += len(line) + 1
}

func printableLine(line string) string { return clipMiddle(words.Printable(line), longestLine) }

// heading is the line above the answer of a command.
type heading struct {
	// line is its index among the lines.
	line int
	// snapshot is the one that the answer is about, or "".
	snapshot string
	command  string
}

func (h *heading) String() string { return h.snapshot + "> " + h.command }

// addHeading shows the line that a tool stands for, from which an agent learns the language. It may return nil.
func (t *transcript) addHeading(command string) *heading {
	if command == "" {
		return nil
	}
	if len(t.lines) > 0 {
		t.addLine("")
	}
	h := &heading{line: len(t.lines), command: vmservice.Hide(command)}
	t.addLine(h.String())
	if h.line == len(t.lines) {
		return nil // The transcript is full.
	}
	t.headings = append(t.headings, h)
	return h
}

// nameSnapshot completes a heading like the shell's prompt, once the command has run.
func (t *transcript) nameSnapshot(h *heading, r *engine.Response) {
	if h == nil {
		return
	}
	h.snapshot = r.Snapshot
	if found, ok := r.Result.(*result.Findings); ok {
		h.snapshot = found.Snapshot // Those of leaks are in the last of its series.
	}
	t.lines[h.line] = printableLine(h.String())
}

func (t *transcript) remark(remark string) { t.remarks = append(t.remarks, printableLine(remark)) }

func (t *transcript) addEarlierWarnings(warnings []string) {
	for _, warning := range warnings {
		t.addWarning("on loading the server's sources: " + warning)
	}
}

func (t *transcript) addWarning(warning string) {
	t.addLine("warning: " + warning)
	t.warned++
	if len(t.warnings) < mostWarnings {
		t.warnings = append(t.warnings, warning)
	}
}

func (t *transcript) add(r *engine.Response) {
	t.outcome = max(t.outcome, r.Outcome)
	hasAnswer := r.Result != nil || r.Error != nil
	if hasAnswer && r.Place != "" {
		t.nameSnapshot(t.addHeading(r.Command+"  # "+r.Place), r)
	}
	for _, warning := range r.Warnings {
		t.addWarning(warning)
	}
	if !hasAnswer {
		return
	}
	t.commands++
	if len(t.responses) < mostResponses {
		t.responses = append(t.responses, r)
	}
	if r.Result != nil {
		t.addResult(r)
	}
	if r.Error != nil {
		t.fault = r
		t.addLine(errorLine(r))
	}
}

func (t *transcript) addResult(r *engine.Response) {
	text := draw(r.Result)
	for line := range strings.Lines(text) {
		t.addLine(strings.TrimSuffix(line, "\n"))
	}
	if r.Limited && strings.Count(text, "\n") >= mostRows {
		t.advise("A limit stops at " + words.Number(mostRows) + " rows here, -1 included. For the others, narrow the set or group it with stats --by.")
	}
	if r.Quit {
		t.advise("That ends a script. The server runs until its client closes it.")
	}
}

// draw leaves lines whole if it can, because a line that was broken is hard to quote.
func draw(answer result.Result) string {
	page := &render.Page{}
	answer.Draw(page)
	for line := range strings.Lines(page.String()) {
		if render.Width(line) > longestLine {
			// One long cell would pad every row of its table.
			page = &render.Page{Width: longestLine / 3}
			answer.Draw(page)
			break
		}
	}
	return page.String()
}

func errorLine(r *engine.Response) string {
	if r.Error.Column == 0 {
		return "error: " + r.Error.Message
	}
	return fmt.Sprintf("error: column %d: %s", r.Error.Column, r.Error.Message)
}

func (t *transcript) advise(advice string) {
	if !slices.Contains(t.advice, advice) {
		t.advice = append(t.advice, advice)
	}
}

// refused is the effects for which the last error refused a command, if it did.
func (t *transcript) refused() engine.Effects {
	if t.fault == nil {
		return 0
	}
	if refusal, ok := errors.AsType[*engine.Refusal](t.fault.Error); ok {
		return refusal.Effects
	}
	return 0
}
