package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// The tests in the files release_*_test.go hold the program to what its release
// did. See testdata/release/README.md.

var releasedProgram = flag.String("release", "", "test this build of a release instead, and record its words and JSON keys")

// The folders of the releases, in testdata.
const (
	firstRelease  = "release"
	secondRelease = "release/second"
)

// releaseFolder copies testdata, unpacks a release's watch, and returns the copy of that release's folder.
func releaseFolder(t *testing.T, release string) string {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.CopyFS(root, os.DirFS(heaptest.Testdata())))
	folder := filepath.Join(root, release)
	archive := tar.NewReader(bytes.NewReader(heaptest.Read(t, filepath.Join(folder, "watch.tar.zst"))))
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return folder
		}
		require.NoError(t, err)
		path := filepath.Join(folder, header.Name)
		if header.FileInfo().IsDir() {
			require.NoError(t, os.Mkdir(path, 0o700))
			continue
		}
		content, err := io.ReadAll(archive)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, content, 0o600))
	}
}

// startRelease starts the program that is held to the release's promises.
func startRelease(t *testing.T, folder string, args ...string) *process {
	t.Helper()
	return launch(t, folder, cmp.Or(*releasedProgram, "heapsh"), args...)
}

// jsonLines decodes each line of the standard output.
func jsonLines[T any](t *testing.T, p *process) (values []T) {
	t.Helper()
	for line := range strings.Lines(p.stdout.String()) {
		var value T
		require.NoError(t, json.Unmarshal([]byte(line), &value), line)
		values = append(values, value)
	}
	return values
}
