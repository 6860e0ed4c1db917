package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func needAddressLimit(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if runtime.GOOS != "linux" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("needs Linux's ulimit -v, and the race detector reserves terabytes")
	}
}

// endless is a gzip file of a few megabytes, which unpacks to head and then 6 GiB of fill.
func endless(t *testing.T, head, fill string) []byte {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(text))
		require.NoError(t, err)
		require.NoError(t, w.Close())
		return packed.Bytes()
	}
	mebibyte := pack(strings.Repeat(fill, 1<<20/len(fill)))
	return append(pack(head), bytes.Repeat(mebibyte, 6<<10)...)
}

func zipOfCopies(t *testing.T, snapshot []byte, copies int) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := range copies {
		member, err := w.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("r%d.heapsnapshot", i)})
		require.NoError(t, err)
		_, err = member.Write(snapshot)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func TestOversizedFilesAreRefusedInOneLine(t *testing.T) {
	needAddressLimit(t)
	if testing.Short() {
		t.Skip("unpacks gigabytes")
	}
	t.Parallel()
	// These are for ulimit -v, in kilobytes. Go itself reserves about 1,300,000.
	const roomy, tight = "3500000", "1800000"
	// A Dart header without flags, name or sizes, and then a count of classes that never runs out.
	const manyClasses = dart.Magic + "\x00\x00\x00\x00\x00" + "\xff\xff\xff\xff\x0f"
	for _, c := range []struct {
		name, addresses, limit string
		data                   []byte
	}{
		{"blanks", roomy, "(memory|512.0 MiB)", endless(t, `{"snapshot":`, " ")},
		{"nodes first", roomy, "512.0 MiB", endless(t, `{"nodes":[`, "0,")},
		{"DevTools", roomy, "(memory|512.0 MiB)", endless(t, `{"devToolsSnapshot":true,"x":"`, "a")},
		{"zip in gzip", roomy, "(memory|512.0 MiB)", endless(t, "PK\x03\x04", "\x00")},
		{"many snapshots", roomy, "1,000 snapshots", zipOfCopies(t, heaptest.Random(1, 10).Encode(), 1001)},
		{"strings", tight, "memory", endless(t, `{"strings":[`, `"some text that goes on and on",`)},
		{"classes", tight, "memory", endless(t, manyClasses, "\x00\x01A\x00\x00\x00\x00")},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			require.NoError(t, os.WriteFile(filepath.Join(folder, "large"), c.data, 0o600))
			p := launch(t, folder, heaptest.Tool(t, "sh"), "-c", `ulimit -v $0; export MALLOC_ARENA_MAX=1; exec heapsh large -c summary`, c.addresses).end(t, 2)
			assert.Regexp(t, `^error: large: .*past the limit of `+c.limit+`.*\n$`, p.stderr.String())
		})
	}
}
