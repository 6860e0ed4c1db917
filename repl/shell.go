package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/chzyer/readline"
	"golang.org/x/term"

	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Shell takes commands from the process's standard input until quit or its end.
// At a terminal that is an interactive shell, which handles Ctrl-C itself, so ctx
// should not end on it. Otherwise it is a script.
func (s *Session) Shell(ctx context.Context) {
	// On a pipe, readline would act on tabs and escapes.
	if !term.IsTerminal(int(os.Stdin.Fd())) || s.out.stdout.terminal == nil {
		scripted, stop := signal.NotifyContext(ctx, os.Interrupt)
		defer stop()
		s.Run(scripted, "<stdin>", os.Stdin)
		return
	}
	prompt, err := readline.NewEx(&readline.Config{
		AutoComplete: completer{s}, DisableAutoSaveHistory: true, HistoryLimit: historyLimit, HistorySearchFold: true,
		InterruptPrompt: "^C", EOFPrompt: "quit",
	})
	if err != nil {
		s.out.fail("shell", "", err)
		s.raise(StatusError)
		return
	}
	defer func() { _ = prompt.Close() }()
	// Ctrl-C between a command and the next prompt must not end the process.
	between := make(chan os.Signal, 1)
	signal.Notify(between, os.Interrupt)
	defer signal.Stop(between)
	defer context.AfterFunc(ctx, func() { _ = prompt.Close() })()

	s.interactive, s.out.atPrompt = true, true
	history := openHistory(s.out.warn)
	for _, line := range history.lines {
		_ = prompt.SaveHistory(line)
	}
	s.greet()
	for !s.ended && ctx.Err() == nil {
		s.warm(ctx)
		prompt.SetPrompt(s.prompt())
		line, err := prompt.Readline()
		if errors.Is(err, readline.ErrInterrupt) {
			continue
		} else if err != nil {
			return
		}
		if strings.TrimSpace(line) != "" {
			_ = prompt.SaveHistory(history.add(line))
		}
		command, stop := signal.NotifyContext(ctx, os.Interrupt)
		s.out.lastLines = 0
		s.execute(command, line, "")
		stop()
	}
}

func (s *Session) greet() {
	page := s.out.stderr.page()
	if s.current == nil {
		page.Note("Type load and a file's name to begin. help lists the commands, and Tab completes.")
	} else {
		page.Note("Loaded " + joinNames(s.snapshotNames()) + ". Try suspects. help lists the commands, and Tab completes.")
	}
	_, _ = io.WriteString(s.out.stderr, page.String())
}

func (s *Session) prompt() string {
	const longestName = 30
	page := s.out.stdout.page()
	if s.current == nil {
		page.Line(render.Strong.Of("heapsh"), render.Plain.Of("> "))
	} else {
		page.Line(render.Strong.Of("heapsh "), render.Accent.Of(words.Clip(s.current.name, longestName)), render.Plain.Of("> "))
	}
	return strings.TrimSuffix(page.String(), "\n")
}

// warmLimit is the most objects for which indexes are built before they are asked
// for. Beyond it they take gigabytes that the user may need.
const warmLimit = 30_000_000

// warm builds the current snapshot's indexes while the user types.
func (s *Session) warm(ctx context.Context) {
	if s.current == nil || s.current.warmed || s.current.graph.Len() > warmLimit {
		return
	}
	s.current.warmed = true
	ctx, s.current.stopWarming = context.WithCancel(ctx)
	g := s.current.graph
	go func() {
		// The only error is cancellation, which makes the later ones return at once.
		_, _ = dominator.Of(ctx, g)
		_, _ = reach.Program(ctx, g)
		_, _ = paths.Preferred(ctx, g)
		_, _ = reach.ReferrersOf(ctx, g)
	}()
}
