package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/vmservice"
)

const historyLimit = 1000

// history keeps the lines of earlier shells. readline could, but it would make
// the file readable by everyone.
type history struct {
	path  string
	lines []string
	warn  func(string)
}

// historyPath is "" if there is to be no file.
func historyPath() string {
	if path, isSet := os.LookupEnv("HEAPSH_HISTORY"); isSet {
		return path
	}
	folder := os.Getenv("XDG_STATE_HOME")
	if folder == "" && runtime.GOOS == "windows" {
		folder = os.Getenv("LocalAppData")
	}
	if folder == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		folder = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(folder, "heapsh", "history")
}

func openHistory(warn func(string)) *history {
	h := &history{path: historyPath(), warn: warn}
	text, _ := os.ReadFile(h.path)
	h.lines = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if excess := len(h.lines) - historyLimit; excess > historyLimit {
		h.lines = h.lines[excess:]
		h.check(atomicfile.WriteBytes(h.path, atomicfile.Private, []byte(strings.Join(h.lines, "\n")+"\n")))
	}
	return h
}

// add appends at once, so that a crash or a second shell loses nothing. It
// returns the line as it is kept, which is without the token of a VM.
func (h *history) add(line string) string {
	line = vmservice.Hide(line)
	if h.path == "" || len(h.lines) > 0 && h.lines[len(h.lines)-1] == line {
		return line
	}
	h.lines = append(h.lines, line)
	_ = os.MkdirAll(filepath.Dir(h.path), 0o700) // if it fails, so does the next
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(line + "\n")
		_ = file.Close()
	}
	h.check(err)
	return line
}

func (h *history) check(err error) {
	if err != nil {
		h.warn("the history will not be kept: " + err.Error())
		h.path = ""
	}
}
