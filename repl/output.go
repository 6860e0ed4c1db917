package repl

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// stream is standard output or standard error.
type stream struct {
	io.Writer
	// terminal is set if it is one that understands escape sequences.
	terminal *os.File
}

func newStream(w io.Writer) stream {
	if w == nil {
		return stream{Writer: io.Discard}
	}
	s := stream{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(file) {
		s.terminal = file
	}
	return s
}

// size is 0 by 0 if the stream is no terminal.
func (s stream) size() (width, height int) {
	if s.terminal != nil {
		width, height, _ = term.GetSize(int(s.terminal.Fd()))
	}
	return width, height
}

func (s stream) page() *render.Page {
	width, _ := s.size()
	return &render.Page{Width: width, Colour: s.terminal != nil && os.Getenv("NO_COLOR") == ""}
}

// output is the one place that writes to the user.
type output struct {
	format         Format
	stdout, stderr stream
	status         *statusLine
	// atPrompt turns on hints and paging.
	atPrompt bool
	// place is the file and line that is running, for messages.
	place string
	// lastLines is the length of the result before, which decides on a gap.
	lastLines int
}

func newOutput(config Config) *output {
	o := &output{format: config.Format, stdout: newStream(config.Stdout), stderr: newStream(config.Stderr)}
	o.status = &statusLine{stream: o.stderr}
	return o
}

// show writes a result, or an event of a command that is still running.
func (o *output) show(command string, answer result.Result) error {
	var data []byte
	switch table, isTable := answer.(result.Tabular); {
	case o.format == JSON:
		var err error
		if data, err = render.JSON(command, answer); err != nil {
			return err
		}
	case o.format == CSV && isTable:
		data = o.withGap(render.CSV(table.Table()), 2)
		// The rows cannot say that a check failed, or that some are missing.
		if verdict, ok := answer.(result.Verdict); ok && verdict.Failed() {
			o.remark(answer)
		}
		if partial, ok := answer.(result.Partial); ok && partial.OmittedRows() > 0 {
			o.warn("the table leaves out " + words.Count(partial.OmittedRows(), "row") + "; -n -1 gives all")
		}
	case o.format == CSV:
		o.remark(answer) // only tables belong in a CSV file
	default:
		page := o.stdout.page()
		page.Hints = o.atPrompt
		answer.Draw(page)
		if data = []byte(page.String()); o.atPrompt && o.paged(data) {
			return nil
		}
		data = o.withGap(data, strings.Count(page.String(), "\n"))
	}
	defer o.status.pause()()
	if _, err := o.stdout.Write(data); err != nil && len(data) > 0 {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// withGap parts the results of a script by an empty line, unless both are one-liners.
func (o *output) withGap(data []byte, lines int) []byte {
	if lines == 0 {
		return data
	}
	before := o.lastLines
	if o.lastLines = lines; before > 0 && (before > 1 || lines > 1) {
		return append([]byte("\n"), data...)
	}
	return data
}

// remark draws a result on standard error.
func (o *output) remark(answer result.Result) {
	page := o.stderr.page()
	page.Hints = o.atPrompt
	answer.Draw(page)
	o.tell(page)
}

func (o *output) tell(page *render.Page) {
	defer o.status.pause()()
	_, _ = io.WriteString(o.stderr, page.String()) // there is nowhere to report a failure
}

func (o *output) prefix() string {
	if o.place == "" {
		return ""
	}
	return o.place + ": "
}

func (o *output) warn(message string) {
	page := o.stderr.page()
	page.Line(render.Notice.Of(o.prefix()+"warning: "), render.Plain.Of(vmservice.Hide(message)))
	o.tell(page)
}

// fail reports an error, and points at its column in line if it has one.
func (o *output) fail(command, line string, err error) {
	message := words.Clip(vmservice.Hide(vmservice.HideFrom(line, err.Error())), 2000)
	line = vmservice.Hide(line)
	page := o.stderr.page()
	if fault, ok := errors.AsType[*query.Error](err); ok && fault.Offset <= len(line) {
		column := utf8.RuneCountInString(line[:fault.Offset]) + 1
		page.Line(render.Bad.Of(o.prefix()+"error: "), render.Plain.Of(fmt.Sprintf("column %d: %s", column, message)))
		point(page, line, fault.Offset)
	} else {
		page.Line(render.Bad.Of(o.prefix()+"error: "), render.Plain.Of(message))
	}
	o.tell(page)
	if o.format == JSON {
		if data, err := render.JSON(command, result.Failure{Error: message}); err == nil {
			_, _ = o.stdout.Write(data)
		}
	}
}

// point shows the line, or the part of it around offset, with a caret under offset.
func point(page *render.Page, line string, offset int) {
	const around = 60
	line = strings.ReplaceAll(line, "\t", " ")
	before := []rune(line[:offset])
	if len(before) > around {
		before = append([]rune("…"), before[len(before)-around:]...)
	}
	page.Line(render.Plain.Of("  " + string(before) + words.Clip(line[offset:], around)))
	page.Line(render.Bad.Of("  " + strings.Repeat(" ", render.Width(words.Printable(string(before)))) + "^"))
}
