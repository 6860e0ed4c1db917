package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience is only ever used up by a test that fails.
const patience = time.Minute

// transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// await waits for the nth match of a pattern, and returns it with its groups.
func (s *transcript) await(t testing.TB, pattern string, n int) []string {
	t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if found := wanted.FindAllStringSubmatch(s.String(), n); len(found) == n {
			return found[n-1]
		}
	}
	t.Fatalf("match %d of %q never came in:\n%s", n, pattern, s)
	return nil
}

// process is a program that runs beside a test, and ends with it.
type process struct {
	*exec.Cmd
	stdin          io.WriteCloser
	stdout, stderr transcript
}

func prepare(t testing.TB, folder, program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(t.Context(), program, args...)}
	p.Dir, p.Stdout, p.Stderr, p.WaitDelay = folder, &p.stdout, &p.stderr, time.Second
	p.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0", "HEAPSH_HISTORY=history")
	if program == "heapsh" {
		p.Env = append(p.Env, "DART_DATA_HOME="+t.TempDir()) // The user's own daemons are not to be asked.
	}
	return p
}

func launch(t testing.TB, folder, program string, args ...string) *process {
	t.Helper()
	p := prepare(t, folder, program, args...)
	var err error
	p.stdin, err = p.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, p.Start())
	t.Cleanup(func() { _ = p.Wait() })
	return p
}

func (p *process) say(lines ...string) {
	_, _ = io.WriteString(p.stdin, strings.Join(lines, "\n")+"\n")
}

// end waits for the process, and checks its exit status.
func (p *process) end(t testing.TB, status int) *process {
	t.Helper()
	defer time.AfterFunc(patience, func() { _ = p.Process.Kill() }).Stop()
	_ = p.Wait()
	require.Equal(t, status, p.ProcessState.ExitCode(), "%s\n%s", &p.stdout, &p.stderr)
	return p
}

// lastJSON decodes the last line of the standard output, all of which must be JSON.
func lastJSON[T any](t testing.TB, p *process) (value T) {
	t.Helper()
	var last string
	for last = range strings.Lines(p.stdout.String()) {
		require.True(t, json.Valid([]byte(last)), last)
	}
	require.NoError(t, json.Unmarshal([]byte(last), &value))
	return value
}

func filesIn(t testing.TB, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func readText(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(data)
}
