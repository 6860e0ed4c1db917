package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"

	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// maxSourceDepth is how deep scripts may run scripts.
const maxSourceDepth = 32

// Load loads a file or a URL as a source on the command line is loaded: without
// a result on standard output. It reports whether to go on.
func (s *Session) Load(ctx context.Context, source string) bool {
	c := &call{Session: s, ctx: ctx, command: lookupCommand("load"), words: []query.Word{{Text: source}}}
	s.out.place = ""
	end := s.out.status.begin()
	_, err := c.command.run(c)
	end()
	return s.goesOn(s.conclude(c, nil, err))
}

// Run runs the lines of a script, and reports whether to go on. name stands for
// it in messages.
func (s *Session) Run(ctx context.Context, name string, script io.Reader) bool {
	return s.goesOn(s.runLines(ctx, name, script))
}

// RunFile is Run for a file, beside which relative paths are tried first.
func (s *Session) RunFile(ctx context.Context, path string) bool {
	s.out.place = ""
	return s.goesOn(s.conclude(&call{ctx: ctx, command: lookupCommand("source")}, nil, s.runFile(ctx, expandHome(path))))
}

func (s *Session) goesOn(succeeded bool) bool {
	return !s.ended && (succeeded || s.config.KeepGoing)
}

func (s *Session) runLines(ctx context.Context, name string, script io.Reader) (succeeded bool) {
	succeeded = true
	number := 0
	for line, err := range readLines(ctx, script) {
		number++
		place := name + ":" + strconv.Itoa(number)
		if err != nil {
			s.out.place = place
			return s.conclude(&call{ctx: ctx, command: lookupCommand("source")}, nil, err)
		}
		if succeeded = s.execute(ctx, line, place) && succeeded; !s.goesOn(succeeded) || !succeeded && ctx.Err() != nil {
			break
		}
	}
	if number == 0 {
		s.out.warn(name + " is empty")
	}
	return succeeded
}

func (s *Session) runFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", path, pathError.Err)
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a script", path)
	case slices.ContainsFunc(s.scripts, func(running string) bool {
		other, err := os.Stat(running)
		return err == nil && os.SameFile(info, other)
	}):
		return fmt.Errorf("%s sources itself", path)
	case len(s.scripts) == maxSourceDepth:
		return fmt.Errorf("scripts source each other deeper than the limit of %d", maxSourceDepth)
	}
	s.scripts = append(s.scripts, path)
	defer func() { s.scripts = s.scripts[:len(s.scripts)-1] }()
	if !s.runLines(ctx, path, file) {
		return errReported
	}
	return nil
}

func scriptCommands() []command {
	return []command{
		{
			name: "source", arguments: "FILE", args: []argument{argFile}, least: 1, replay: replayNever,
			summary: "Runs a script", details: "It stops at the first error. Relative paths in it are tried beside it first.",
			example: "source testdata/export/hunt.heapsh",
			run:     func(c *call) (result.Result, error) { return nil, c.runFile(c.ctx, c.input(c.words[0])) },
		},
		saveCommand(),
		{
			name: "help", aliases: []string{"h"}, arguments: "[WORD]", args: []argument{argTopic}, classic: true, replay: replayNever,
			summary: "Lists all words, or explains one", example: "help filter", run: runHelp,
		},
		{
			name: "quit", aliases: []string{"q", "exit"}, classic: true, replay: replayNever,
			summary: "Ends the shell or the script", example: "quit",
			run: func(c *call) (result.Result, error) {
				c.ended = true
				return result.Nothing{}, nil
			},
		},
	}
}
