package heaptest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Mend copies a program into a folder as an editor would leave it after some fixes, and returns the copy's
// path. A fix takes "// FIX NAME: " from a line, and deletes one that ends in "// LEAK NAME". All lines
// move down by one more than there are fixes.
func Mend(t testing.TB, program, folder string, fixes ...string) string {
	t.Helper()
	var mended strings.Builder
	mended.WriteString(strings.Repeat("// A line that was added.\n", 1+len(fixes)))
	for line := range strings.Lines(string(Read(t, program))) {
		for _, fix := range fixes {
			line = strings.Replace(line, "// FIX "+fix+": ", "", 1)
			if strings.HasSuffix(strings.TrimSpace(line), "// LEAK "+fix) {
				line = ""
			}
		}
		mended.WriteString(line)
	}
	path := filepath.Join(folder, filepath.Base(program))
	if err := os.WriteFile(path, []byte(mended.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
