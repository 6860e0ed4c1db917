package engine

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// maxSourceDepth is how deep scripts may run scripts.
const maxSourceDepth = 32

// longestReadAhead is the size up to which a script is read before it runs. A larger file is likely a snapshot, given by mistake.
const longestReadAhead = 16 << 20

func scriptCommands() []*command {
	return []*command{
		{
			// It declares no effects, because each of its lines is a request of its own.
			name: "source", arguments: "FILE", args: []argument{argFile}, required: 1, notSaved: true,
			summary: "Runs a script", details: "It stops at the first error. Relative paths in it are tried beside it first.",
			example: "source testdata/export/hunt.heapsh",
			run:     func(c *call) (result.Result, error) { return nil, c.runScriptFile(c.input(c.words[0])) },
		},
		saveCommand(),
		{
			name: "help", aliases: []string{"h"}, arguments: "[WORD]", args: []argument{argTopic}, inSDKTool: true, notSaved: true,
			summary: "Lists all words, or explains one", example: "help filter", run: runHelp,
		},
		{
			name: "quit", aliases: []string{"q", "exit"}, inSDKTool: true, notSaved: true,
			summary: "Ends the shell or the script", example: "quit",
			run: func(c *call) (result.Result, error) {
				c.response.Quit = true
				return result.Nothing{}, nil
			},
		},
	}
}

// runScript makes a request of each line, under the rules of the request for the
// script. running is the files that are running, this one included.
func (c *call) runScript(script Script, running []string) error {
	request := c.request
	request.scripts = running
	number := 0
	for line, err := range readLines(c.ctx, script.Text) {
		number++
		request.place = script.Name + ":" + strconv.Itoa(number)
		request.Input = Line(line)
		if err != nil {
			request.Input = unreadableLine{err}
		}
		response := c.engine.Do(c.ctx, request)
		c.response.Outcome = max(c.response.Outcome, response.Outcome)
		c.response.Quit = response.Quit
		if response.choseSnapshot {
			// From here on, the script means the snapshot that it chose itself.
			request.Snapshot = ""
			c.response.choseSnapshot = true
		}
		if err := c.request.Events.Response(response); err != nil {
			return err
		}
		if !c.engine.GoesOn(response) {
			break
		}
	}
	if number == 0 {
		c.warn(script.Name + " is empty")
	}
	return c.strictError()
}

// GoesOn reports whether a script runs on after a response.
func (e *Engine) GoesOn(r *Response) bool {
	if r.Quit || r.Outcome == Interrupted {
		return false
	}
	return r.Outcome != Errored || e.settings.KeepGoing
}

// unreadableLine is an Input that gives an error in reading a script its place.
type unreadableLine struct{ err error }

func (line unreadableLine) run(c *call) error {
	c.command = table.source
	return line.err
}

func (c *call) runScriptFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return words.InFile(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	running := c.request.scripts
	isThisFile := func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	}
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a script", path)
	case slices.ContainsFunc(running, isThisFile):
		return fmt.Errorf("%s sources itself", path)
	case len(running) == maxSourceDepth:
		return fmt.Errorf("scripts source each other deeper than the limit of %d", maxSourceDepth)
	}
	script := Script{Name: path, Text: file}
	if info.Mode().IsRegular() && info.Size() <= longestReadAhead {
		// Windows replaces no file that is open, and save or an editor may want to replace this one.
		text, err := io.ReadAll(file)
		if err != nil {
			return err
		}
		_ = file.Close()
		script.Text = bytes.NewReader(text)
	}
	return c.runScript(script, append(slices.Clip(running), path))
}
