package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Response is what came of a request. None of its messages has the token of a VM.
type Response struct {
	// Command is the command's main name.
	Command string
	// Place is the file and line in a script, such as "hunt.heapsh:3", or "".
	Place string
	// Snapshot names the one that the command worked on, if it needs one.
	Snapshot string
	// Result is nil for an empty line and for a script. With an Error, only a watch or
	// a hunt has one: what was complete gets its result, however the recording ended.
	Result   result.Result
	Warnings []string
	Error    *Error
	// Outcome is, for a script, the worst among its lines. Their errors are in their
	// own responses.
	Outcome Outcome
	// Limited says that Request.MostRows took the place of a larger limit.
	Limited bool
	// Quit says that the user asked to end.
	Quit bool

	// choseSnapshot says that the command made a snapshot current.
	choseSnapshot bool
}

// Outcome is how a request went. A larger one is worse.
type Outcome uint8

// The outcomes.
const (
	Succeeded Outcome = iota
	// CheckFailed is for an assert that does not hold, and a finding under --fail.
	CheckFailed
	Errored
	Interrupted
)

// Error is why a command did not succeed.
type Error struct {
	Message string
	// Column counts characters in Line from 1. It is 0 if the error is at no one place.
	Column int
	Line   string

	cause error
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Refusal is the cause of an Error if the request forbids what a command would do.
type Refusal struct {
	Command string
	Effects Effects
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("this use of %s %v, which is not allowed here", r.Command, r.Effects)
}

// longestMessage keeps an error from repeating a pasted megabyte.
const longestMessage = 2000

func newError(line string, cause error) *Error {
	message := vmservice.Hide(vmservice.HideFrom(line, cause.Error()))
	e := &Error{Message: words.Clip(message, longestMessage), Line: vmservice.Hide(line), cause: cause}
	if placed, ok := errors.AsType[*lex.Error](cause); ok && placed.Offset <= len(e.Line) {
		e.Column = utf8.RuneCountInString(e.Line[:placed.Offset]) + 1
	}
	return e
}

// respond completes the response, which the command has added to while it ran.
func (c *call) respond(err error) *Response {
	r := &c.response
	r.Command = c.command.name
	r.Place = c.request.place
	switch {
	case err != nil && c.ctx.Err() != nil:
		r.Error = &Error{Message: "interrupted", cause: c.ctx.Err()}
		r.Outcome = Interrupted
	case err != nil:
		c.fail(err)
	case checkFailed(r.Result):
		r.Outcome = max(r.Outcome, CheckFailed)
	}
	return new(*r) // A copy does not keep the call, and its snapshots, alive.
}

// fail puts an error into the response.
func (c *call) fail(err error) {
	c.response.Error = newError(c.line, c.withoutQuotation(err))
	c.response.Outcome = max(c.response.Outcome, Errored)
}

func checkFailed(answer result.Result) bool {
	check, isCheck := answer.(result.Check)
	return isCheck && check.Failed()
}

// warn tells of something that may make the answer misleading.
func (c *call) warn(message string) {
	message = vmservice.Hide(message)
	c.response.Warnings = append(c.response.Warnings, message)
	c.request.Events.Warning(c.request.place, message)
}

// hint is a warning that --strict lets pass, because the answers are right without heeding it.
func (c *call) hint(message string) {
	if !slices.Contains(c.response.Warnings, message) {
		c.warn(message)
		c.hints++
	}
}

// skip notes a check that could not run. The result has to say so itself.
func (c *call) skip(check, reason string) {
	c.skipped = append(c.skipped, fmt.Sprintf("%s (%s)", check, reason))
}

// strictError is what Settings.Strict makes of the warnings and skipped checks so far, or nil.
func (c *call) strictError() error {
	switch {
	case !c.engine.settings.Strict:
		return nil
	case len(c.skipped) > 0:
		return errors.New("--strict needs every check to run, and these could not: " + strings.Join(c.skipped, ", "))
	case len(c.response.Warnings) > c.hints:
		return errors.New("--strict allows no warning")
	}
	return nil
}
