package repl

import (
	"bytes"
	"os"
	"os/exec"

	"github.com/heapsh/heapsh/query"
)

// paged shows text in $PAGER or less if it is longer than the screen, and
// reports whether it did. An empty PAGER turns paging off.
func (o *output) paged(text []byte) bool {
	if _, height := o.stdout.size(); height == 0 || bytes.Count(text, []byte("\n")) < height || o.place != "" {
		return false
	}
	setting, isSet := os.LookupEnv("PAGER")
	if !isSet {
		setting = "less"
	}
	var arguments []string
	for _, word := range query.Words(setting) {
		arguments = append(arguments, word.Text)
	}
	if len(arguments) == 0 {
		return false
	}
	pager := exec.Command(arguments[0], arguments[1:]...)
	pager.Stdin, pager.Stdout, pager.Stderr = bytes.NewReader(text), o.stdout.terminal, o.stderr.Writer
	if _, isSet := os.LookupEnv("LESS"); !isSet {
		// Keep the colours, leave the text on the screen, and say how to get out.
		pager.Env = append(os.Environ(), "LESS=-FRXE -Psspace for more, q to stop", "LESSCHARSET=utf-8")
	}
	defer o.status.pause()()
	if pager.Start() != nil {
		return false
	}
	_ = pager.Wait() // quitting early is no failure
	return true
}
