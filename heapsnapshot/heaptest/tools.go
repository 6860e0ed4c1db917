package heaptest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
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

// Shared is the path of a file in the folder that HEAPSH_SHARED names, which has heaps
// that are not ours to include. Without that folder the test is skipped. In CI it fails
// instead if the folder lies beside the repository, so that no test is left out unseen.
func Shared(t testing.TB, elements ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("the heaps of real apps take long")
	}
	folder := os.Getenv("HEAPSH_SHARED")
	if folder != "" {
		return filepath.Join(folder, filepath.Join(elements...))
	}
	beside := Testdata("..", "..", "shared")
	if _, err := os.Stat(beside); err == nil && os.Getenv("CI") != "" {
		t.Fatalf("CI must set HEAPSH_SHARED to %s", beside)
	}
	t.Skip("this test needs the heaps of real apps, in the folder that HEAPSH_SHARED names")
	return ""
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

// Read returns the contents of a snapshot file, unpacked if its name says so.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	var unpacker io.Reader
	switch {
	case err != nil:
	case filepath.Ext(path) == ".gz":
		unpacker, err = gzip.NewReader(bytes.NewReader(data))
	case filepath.Ext(path) == ".zst":
		unpacker, err = zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1))
	}
	if err == nil && unpacker != nil {
		data, err = io.ReadAll(unpacker)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Load decodes a Dart snapshot file.
func Load(t testing.TB, path string) *hs.Graph {
	t.Helper()
	return Decode(t, Read(t, path))
}

// Decode decodes a Dart snapshot.
func Decode(t testing.TB, data []byte) *hs.Graph {
	t.Helper()
	g, err := dart.Decode(t.Context(), bytes.NewReader(data), hs.DecodeOptions{SizeHint: int64(len(data))})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// Allocated is how many bytes the process allocates while work runs.
func Allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
