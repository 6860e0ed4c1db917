package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/heapsh/heapsh/repl"
)

// commandLine is what the arguments ask for.
type commandLine struct {
	config  repl.Config
	sources []string
	// steps is the commands and scripts, in the order given.
	steps   []step
	version bool
	// completion is the shell whose completion script is asked for.
	completion string
}

type step struct {
	text   string
	isFile bool
}

func (line *commandLine) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("heapsh", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	addStep := func(isFile bool) func(string) error {
		return func(text string) error {
			line.steps = append(line.steps, step{text, isFile})
			return nil
		}
	}
	flags.FuncP("command", "c", "run this `COMMAND`, then exit; may be repeated", addStep(false))
	flags.FuncP("file", "f", "run this `SCRIPT`, then exit; may be repeated", addStep(true))
	flags.Func("set", "put VALUE in for ${NAME}, given as `NAME=VALUE`", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("write NAME=VALUE")
		}
		line.config.Variables[name] = value
		return nil
	})
	flags.Func("format", "write results in this `FORMAT`: text, json or csv", line.setFormat)
	flags.StringSliceVar(&line.config.Packages, "package", nil, "count the package `NAME` as your own code, and no other; may be repeated")
	flags.StringVar(&line.config.Names, "names", "", "restore a release build's names from this `FILE`, a source map or an obfuscation map")
	flags.StringArrayVar(&line.config.Rules, "rules", nil, "read more rules from this `FILE`, besides ./heapsh.yaml; may be repeated")
	flags.Func("sources", "look for the lines of findings in this `DIR`, a package's folder with its lib; may be repeated", line.addSourceFolder)
	flags.BoolVar(&line.config.KeepGoing, "keep-going", false, "go on after an error; the exit status is still 2")
	flags.BoolVar(&line.config.Strict, "strict", false, "make an error of a warning, and of a check that could not run")
	flags.BoolVar(&line.config.Redact, "redact", false, "leave the contents of strings, the keys of maps, and numbers out of all answers")
	flags.BoolVar(&line.config.WithText, "with-text", false, "let reports, exports and mcp quote them, which they otherwise do not; --redact wins")
	flags.BoolVar(&line.config.Force, "force", false, "try a snapshot that seems too large for the memory")
	flags.Func("completion", "print the completion script for a `SHELL`: bash, zsh or fish", line.setCompletion)
	flags.BoolVar(&line.version, "version", false, "print the version")
	return flags
}

func (line *commandLine) setFormat(text string) error {
	line.config.Format = repl.Format(text)
	if !slices.Contains([]repl.Format{repl.Text, repl.JSON, repl.CSV}, line.config.Format) {
		return errors.New("the formats are text, json and csv")
	}
	return nil
}

// addSourceFolder refuses a mistyped folder at once, and not after a long load or watch.
func (line *commandLine) addSourceFolder(path string) error {
	// The engine knows the home folder, and checks the rest.
	if info, err := os.Stat(path); !strings.HasPrefix(path, "~") && (err != nil || !info.IsDir()) {
		return errors.New("there is no such folder")
	}
	line.config.SourceFolders = append(line.config.SourceFolders, path)
	return nil
}

func parseCommandLine(args []string) (*commandLine, error) {
	line := &commandLine{config: repl.Config{Stdout: os.Stdout, Stderr: os.Stderr, Variables: map[string]string{}}}
	flags := line.flags()
	err := flags.Parse(args)
	line.sources = flags.Args()
	if line.leavesStdinFree() {
		line.config.Stdin = os.Stdin
	}
	return line, err
}

// leavesStdinFree reports whether standard input could have a snapshot.
func (line *commandLine) leavesStdinFree() bool {
	hasCommands := len(line.steps) == 0 || slices.Contains(line.steps, step{text: "-", isFile: true})
	return !hasCommands && !term.IsTerminal(int(os.Stdin.Fd()))
}

func usage() string {
	return `heapsh finds what retains memory in a heap snapshot.

Usage:
  heapsh [SOURCE...] [OPTION...]
  heapsh hunt [URL] [--do COMMAND] [--baseline PATH] [OPTION...]
  heapsh hunt [OPTION...] -- flutter run | dart app.dart | node app.js
  heapsh apps
  heapsh capture [URL] -o FILE [OPTION...]
  heapsh watch --out DIR [OPTION...] [URL]
  heapsh watch --out DIR [OPTION...] -- flutter run | dart app.dart | node app.js
  heapsh timeline DIR [OPTION...]
  heapsh serve [SOURCE...] [--port N]
  heapsh mcp [SOURCE...] [--allow-write] [OPTION...]

A SOURCE is a snapshot's file, an archive of them, a path with wildcards, - for
standard input, or the URL of a running Dart VM, Node or Chrome. Each is loaded
in order, and the last is current. Without -c or -f, heapsh opens its shell, or
runs the script on its standard input. Each subcommand has its own --help.

Options:
` + new(commandLine).flags().FlagUsages() + `
Examples:
  heapsh hunt
  heapsh app.heapsnapshot -c suspects
  heapsh before.heapsnapshot after.heapsnapshot -c 'diff before after'
  heapsh -c help

Exit status: 0 all went well, 1 a check failed, 2 an error, 130 interrupted.
`
}
