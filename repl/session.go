// Package repl runs heapsh's commands: typed at a prompt, or read from scripts.
package repl

import (
	"context"
	"io"
	"os"

	"github.com/heapsh/heapsh/repl/internal/console"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/shell"
	"github.com/heapsh/heapsh/repl/internal/web"
)

// Format is how results are written.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
	CSV  Format = "csv"
)

// The exit statuses.
const (
	StatusOK = 0
	// StatusFailed means that an assert failed, or a check with --fail.
	StatusFailed      = 1
	StatusError       = 2
	StatusInterrupted = 130
)

// Config sets up a Session.
type Config struct {
	// Stdout gets the results, and Stderr progress, warnings and errors.
	Stdout, Stderr io.Writer
	// Format is Text if it is empty.
	Format Format
	// Variables has the values for ${NAME}.
	Variables map[string]string
	// KeepGoing lets a script run on after an error.
	KeepGoing bool
	// Strict makes an error of a warning, and of a check that could not run.
	Strict bool
	// Force loads a snapshot even if it seems too large for the memory.
	Force bool
	// Packages names the program's own packages. If there are none, heapsh guesses.
	Packages []string
	// Redact keeps the contents of strings, the keys of maps, and numbers out of all answers.
	Redact bool
	// WithText lets reports, exports and the answers to an agent have them, unless Redact is set.
	WithText bool
	// Names is the path of a source map or an obfuscation map, which restores the names of a release build.
	Names string
	// Rules has the paths of files with more rules. heapsh.yaml in the working folder is read too.
	Rules []string
	// SourceFolders has the folders of packages' sources, for the lines of findings. The usual places are searched too.
	SourceFolders []string
	// Stdin is what the source "-" reads. Leave it nil if a script or the shell reads it.
	Stdin io.Reader
}

// Session is the loaded snapshots and named sets of one user. It reports errors
// itself: its methods only say whether to go on. It is not safe for concurrent use.
type Session struct {
	settings engine.Settings
	engine   *engine.Engine
	console  *console.Console
}

// New starts a session without a snapshot. Close it when done.
func New(config Config) *Session {
	settings := engine.Settings{
		Variables: config.Variables, KeepGoing: config.KeepGoing, Strict: config.Strict, Force: config.Force, Stdin: config.Stdin,
		Packages: config.Packages, Names: config.Names, Rules: config.Rules, SourceFolders: config.SourceFolders,
		Redact: config.Redact, WithText: config.WithText, Serve: web.Start,
	}
	e := engine.New(settings)
	return &Session{settings: settings, engine: e, console: console.New(e, config.Stdout, config.Stderr, console.Format(config.Format))}
}

// Close frees what the session holds outside memory.
func (s *Session) Close() { s.engine.Close() }

// Status is the exit status that the commands so far call for.
func (s *Session) Status() int {
	switch s.console.Outcome() {
	case engine.CheckFailed:
		return StatusFailed
	case engine.Errored:
		return StatusError
	case engine.Interrupted:
		return StatusInterrupted
	}
	return StatusOK
}

// Load loads files or a URL as a source on the command line is loaded: without
// a result on standard output. It reports whether to go on.
func (s *Session) Load(ctx context.Context, source string) bool {
	return s.console.Run(ctx, engine.Source(source))
}

// Run runs the lines of a script, and reports whether to go on. name stands for
// it in messages.
func (s *Session) Run(ctx context.Context, name string, script io.Reader) bool {
	return s.console.Run(ctx, engine.Script{Name: name, Text: script})
}

// RunFile is Run for a file, beside which relative paths are tried first.
func (s *Session) RunFile(ctx context.Context, path string) bool {
	return s.console.Run(ctx, engine.ScriptFile(path))
}

// RunCommand runs one command that comes as separate words, as on a command line. program is what
// watch or hunt is to start in place of a URL, or nil, and round the shell command that is a
// round of a hunt, or "". No script can reach this, so none can start a program.
func (s *Session) RunCommand(ctx context.Context, words, program []string, round string) {
	subcommand := engine.Subcommand{Words: words, Program: program, Do: round}
	// The keys of a terminal are for the watch, not for the program.
	if !console.HasKeyboard() {
		subcommand.Stdin = os.Stdin
	}
	s.console.Run(ctx, subcommand)
}

// Shell takes commands from the process's standard input until quit or its end.
// At a terminal that is an interactive shell, which handles Ctrl-C itself, so ctx
// should not end on it. Otherwise it is a script.
func (s *Session) Shell(ctx context.Context) { shell.Run(ctx, s.engine, s.console) }

// IsServing reports whether the command serve has run, and the user has neither stopped it nor quit.
func (s *Session) IsServing() bool { return s.engine.IsServing() && !s.console.Ended() }

// OptionNames lists the long options of a command, such as "--out", for completion.
func OptionNames(command string) []string { return engine.OptionNames(command) }
