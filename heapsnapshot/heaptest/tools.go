package heaptest

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Tool finds a program: in the variable HEAPSH_<NAME>, or else on the PATH.
// Without it the test is skipped, except in CI, where it fails.
func Tool(t testing.TB, name string) string {
	t.Helper()
	variable := "HEAPSH_" + strings.ToUpper(name)
	path, err := exec.LookPath(cmp.Or(os.Getenv(variable), name))
	if err != nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s: %v", name, err)
	} else if err != nil {
		t.Skipf("this test needs %s: put it on the PATH, or set %s", name, variable)
	}
	return path
}

// Testdata is the path of a file in the repository's testdata folder.
func Testdata(elements ...string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", filepath.Join(elements...))
}

// RunDart runs a program in testdata with Dart 3, and returns what it printed.
func RunDart(t testing.TB, program string, args ...string) string {
	t.Helper()
	run := exec.CommandContext(t.Context(), Tool(t, "dart"), append([]string{Testdata(program)}, args...)...)
	var stderr bytes.Buffer
	run.Stderr = &stderr
	out, err := run.Output()
	if err != nil {
		t.Fatalf("dart %s: %v\n%s", program, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}
