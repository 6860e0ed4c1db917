package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/repl"
)

// serveLine is the arguments of heapsh serve.
type serveLine struct {
	commandLine
	port     uint16
	baseline string
}

// sharedWithServe is the program's flags that serve has too.
var sharedWithServe = []string{"package", "names", "rules", "sources", "redact", "force"}

func (line *serveLine) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("heapsh serve", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	flags.Func("port", "listen on port `N` of 127.0.0.1; by default on a free one", func(text string) error {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return errors.New("a port is a number up to 65535")
		}
		line.port = uint16(port)
		return nil
	})
	flags.StringVar(&line.baseline, "baseline", "", "tell what became of the findings in `PATH`")
	line.commandLine.flags().VisitAll(func(flag *pflag.Flag) {
		if slices.Contains(sharedWithServe, flag.Name) {
			flags.AddFlag(flag)
		}
	})
	return flags
}

func serveOptions() []string { return optionNames(new(serveLine).flags()) }

func runServe(ctx context.Context, args []string) int {
	line := &serveLine{commandLine: commandLine{config: repl.Config{Stdout: os.Stdout, Stderr: os.Stderr}}}
	flags := line.flags()
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return show(serveUsage())
	case err != nil:
		return misusedIn("heapsh serve", err)
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		line.config.Stdin = os.Stdin
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	session := repl.New(line.config)
	defer session.Close()
	for _, source := range loader.WithoutNotes(flags.Args()) {
		if !session.Load(ctx, source) {
			return session.Status()
		}
	}
	command := []string{"serve", "--port", strconv.Itoa(int(line.port))}
	if flags.Changed("baseline") {
		command = append(command, "--baseline", line.baseline)
	}
	session.RunCommand(ctx, command, nil, "")
	linger(ctx, session)
	return session.Status()
}

// linger keeps the process alive for as long as it serves a page.
func linger(ctx context.Context, session *repl.Session) {
	if !session.IsServing() {
		return
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	fmt.Fprintln(os.Stderr, "Open that in a browser. Ctrl-C stops serving.")
	<-ctx.Done()
}

func serveUsage() string {
	return `heapsh serve shows heap snapshots in a browser, down to every object.

Usage:
  heapsh serve [SOURCE...] [OPTION...]

It loads the sources, prints the page's URL, and runs until Ctrl-C. Only this
machine can reach the page, and only with the token in that URL.

Options:
` + new(serveLine).flags().FlagUsages()
}
