package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/heapsh/heapsh/repl"
)

// sessionOptions is the options of heapsh itself that the live subcommands take too.
var sessionOptions = []string{"--format", "--package", "--rules", "--sources", "--strict"}

// runLive runs heapsh hunt, apps, capture, watch or timeline. Apart from --do, --help
// and the sessionOptions, their options are those of the shell's commands.
func runLive(ctx context.Context, name string, args []string) int {
	line := &commandLine{config: repl.Config{Stdout: os.Stdout, Stderr: os.Stderr}}
	flags := line.flags()
	words := []string{name}
	var program []string
	var round string
	if i := slices.Index(args, "--"); i >= 0 {
		program = args[i+1:]
		args = args[:i]
		if name != "watch" && name != "hunt" || len(program) == 0 {
			return misused(errors.New("-- is for starting a program, as in: heapsh hunt -- flutter run, or: heapsh watch --out DIR -- dart app.dart"))
		}
	}
	for i := 0; i < len(args); i++ {
		option, value, hasValue := strings.Cut(args[i], "=")
		isRound := name == "hunt" && option == "--do"
		if args[i] == "--strict" {
			line.config.Strict = true
			continue
		} else if !isRound && !slices.Contains(sessionOptions, option) {
			words = append(words, args[i])
			continue
		}
		if !hasValue && i+1 < len(args) {
			i++
			value = args[i]
		}
		if isRound && (round != "" || strings.TrimSpace(value) == "") {
			return misusedIn("heapsh hunt", errors.New("--do takes one command, in quotes; join several with &&"))
		} else if isRound {
			round = value
		} else if err := flags.Set(strings.TrimPrefix(option, "--"), value); err != nil {
			return misused(err)
		}
	}
	if slices.Contains(words, "--help") || slices.Contains(words, "-h") {
		return showLiveHelp(ctx, name, line.config)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	session := repl.New(line.config)
	defer session.Close()
	session.RunCommand(ctx, words, program, round)
	return session.Status()
}

// showLiveHelp adds the sessionOptions to the help of the shell's command.
func showLiveHelp(ctx context.Context, name string, config repl.Config) int {
	session := repl.New(config)
	defer session.Close()
	session.RunCommand(ctx, []string{"help", name}, nil, "")
	if config.Format == repl.JSON || config.Format == repl.CSV {
		return session.Status()
	}
	all := new(commandLine).flags()
	shared := pflag.NewFlagSet(name, pflag.ContinueOnError)
	for _, option := range sessionOptions {
		shared.AddFlag(all.Lookup(strings.TrimPrefix(option, "--")))
	}
	return show("\nOn the command line it also takes:\n" + shared.FlagUsages())
}
