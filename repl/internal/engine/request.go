package engine

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/query"
)

// Request is something to do, and where to tell of it meanwhile. Only Input is required.
type Request struct {
	Input Input
	// Snapshot names the one to work on, in place of the current one.
	Snapshot string
	// Forbid refuses the commands that have any of these effects, in scripts too.
	Forbid Effects
	// MostRows, unless 0, is what any larger limit on rows comes down to, -1 included.
	MostRows int
	// Baseline, if set, stands in for the file of --baseline.
	Baseline *findings.Baseline
	Events   Events

	// place is the file and line of a script's line, such as "hunt.heapsh:3".
	place string
	// scripts is the files that are running, the innermost last.
	scripts []string
}

// Effects is what a command does besides giving an answer.
type Effects uint8

// The effects.
const (
	// ChangesSession is loading, choosing or dropping a snapshot, or naming a set.
	// A request that forbids it also leaves no line in what save writes.
	ChangesSession Effects = 1 << iota
	WritesFiles
	// OpensStream is naming a pipe, a device, or standard input or output, in place of a file.
	OpensStream
	// ReachesProgram is connecting to a live program, or starting one.
	ReachesProgram
	// Listens is opening a port, through which others can read the snapshots.
	Listens
)

func (e Effects) String() string {
	var phrases []string
	for bit, phrase := range []string{"changes the session", "writes files", "opens a pipe, a device or a standard stream", "reaches a live program", "listens on a port"} {
		if e&(1<<bit) != 0 {
			phrases = append(phrases, phrase)
		}
	}
	return strings.Join(phrases, " and ")
}

// Input is a Line, a Script, a ScriptFile, a Source or a Subcommand.
type Input interface {
	run(c *call) error
}

// Line is one line of the language.
type Line string

func (line Line) run(c *call) error {
	c.line = string(line)
	cleaned, err := query.Clean(c.line, c.engine.settings.Variables)
	if err != nil {
		// The error should still carry the name of its command.
		named := table.lookup(query.Words(c.line)[0].Text)
		if named != nil && !query.IsAssignment(c.line) {
			c.command = named
		}
		return err
	}
	if err := checkUTF8(cleaned); err != nil {
		return err
	}
	c.line = cleaned
	if len(query.Words(cleaned)) == 0 {
		return nil
	}
	return c.perform(c.parseLine)
}

// Script is lines to run in turn. Their responses come as events.
type Script struct {
	// Name stands for it in messages.
	Name string
	Text io.Reader
}

func (script Script) run(c *call) error {
	c.command = table.source
	return c.runScript(script, c.request.scripts)
}

// ScriptFile is the path of a Script. Relative paths in it are tried beside it first.
type ScriptFile string

func (path ScriptFile) run(c *call) error {
	c.command = table.source
	return c.runScriptFile(expandHome(string(path)))
}

// Source is a file or a URL to load. Unlike a word of a Line, it needs no quotes.
type Source string

func (source Source) run(c *call) error {
	c.command = table.load
	return c.perform(func() error {
		c.words = []query.Word{{Text: string(source)}}
		return c.parseOptions(nil)
	})
}

// Subcommand is a command in separate words, as the system's shell passes them.
type Subcommand struct {
	Words []string
	// Program is what watch or hunt is to start in place of a URL, and Do the command of a hunt's
	// rounds. No line can set these, so no script can run anything.
	Program []string
	Do      string
	// Stdin is the input of a watched program, or has the lines that end a hunt's rounds. It may be nil.
	Stdin *os.File
}

func (sub Subcommand) run(c *call) error {
	if len(sub.Words) == 0 {
		return nil
	}
	quoted := make([]string, len(sub.Words))
	for i, word := range sub.Words {
		quoted[i] = quoteArgument(word)
	}
	c.line = strings.Join(quoted, " ")
	return c.perform(c.parseLine)
}

// quoteArgument spells an argument as one word of a line. An option stays an option.
func quoteArgument(word string) string {
	if !query.IsOption(word) {
		return query.QuoteIfNeeded(word)
	}
	name, value, hasValue := strings.Cut(word, "=")
	if !hasValue {
		return name
	}
	return name + "=" + query.QuoteIfNeeded(value)
}

// Events is how a front end follows a request while it runs. Any of them may be nil.
type Events struct {
	// Busy is called when a command begins, and done when it ends.
	Busy func() (done func())
	// Progress may be called from another goroutine. total is 0 if it is not known.
	Progress func(what string, done, total int64)
	// Warning hears of a warning at once. The response lists it too.
	Warning func(place, message string)
	// Response gets that of each line of a script. An error ends the script.
	Response func(*Response) error
	// Watch is called when a watch begins.
	Watch func(place string) Watcher
	// Hunt is called when a hunt begins. Without it, there can be none.
	Hunt func() Hunter
	// Found hears which app a command has taken, for want of a URL.
	Found func(app string)
	// Choose asks the user to pick one of several things, and returns its index. Without it, having to choose is an error.
	Choose func(ctx context.Context, question string, choices []string) (int, error)
	// NextInterrupt derives a context that ends if the user interrupts once more. A
	// watch needs it, because it still has work to do after its context has ended.
	NextInterrupt func(context.Context) (context.Context, context.CancelFunc)
}

// fillIn replaces the events that nobody listens to with ones that do nothing.
func (events *Events) fillIn() {
	if events.Busy == nil {
		events.Busy = func() func() { return func() {} }
	}
	if events.Progress == nil {
		events.Progress = func(string, int64, int64) {}
	}
	if events.Warning == nil {
		events.Warning = func(string, string) {}
	}
	if events.Response == nil {
		events.Response = func(*Response) error { return nil }
	}
	if events.Watch == nil {
		events.Watch = func(string) Watcher { return unattended{} }
	}
	if events.Found == nil {
		events.Found = func(string) {}
	}
	if events.NextInterrupt == nil {
		events.NextInterrupt = context.WithCancel
	}
}
