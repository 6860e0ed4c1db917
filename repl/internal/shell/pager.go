package shell

import (
	"os"
	"os/exec"
	"strings"

	"github.com/heapsh/heapsh/query"
)

// page shows text in $PAGER or less if it is longer than the screen, and
// reports whether it did. An empty PAGER turns paging off.
func (s *shell) page(text string) bool {
	_, height := s.stdout.Size()
	if height == 0 || strings.Count(text, "\n") < height {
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
	pager.Stdin = strings.NewReader(text)
	pager.Stdout = s.stdout.Writer
	pager.Stderr = s.stderr.Writer
	if _, isSet := os.LookupEnv("LESS"); !isSet {
		// Keep the colours, leave the text on the screen, and say how to get out.
		pager.Env = append(os.Environ(), "LESS=-FRXE -Psspace for more, q to stop", "LESSCHARSET=utf-8")
	}
	if pager.Start() != nil {
		return false
	}
	_ = pager.Wait() // quitting early is no failure
	return true
}
