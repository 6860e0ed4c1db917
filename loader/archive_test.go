package loader_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/loader"
)

type file struct {
	name string
	data []byte
}

func zipped(t testing.TB, files ...file) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		member, err := w.Create(f.name)
		require.NoError(t, err)
		_, err = member.Write(f.data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func tarred(t testing.TB, files ...file) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, f := range files {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.data)), Mode: 0o600}))
		_, err := w.Write(f.data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func TestArchivesAsAttachedToBugReports(t *testing.T) {
	r2, r10 := heaptest.Random(1, 10), heaptest.Random(1, 30)
	files := []file{
		{"dartheap-notes.txt", []byte("dart")},
		{"report/", nil},
		{"report/r10.heapsnapshot.gz", gzipped(t, r10.Encode())},
		{"__MACOSX/report/._r2.heapsnapshot", []byte("\x00\x05\x16\x07")},
		{"report/._r2.heapsnapshot", []byte("\x00\x05\x16\x07")},
		{"report/r2.heapsnapshot", r2.Encode()},
		{"report/log.gz", gzipped(t, []byte("[info] started"))},
		{"report/package.json", []byte(`{"name":"app"}`)},
		{"report/empty", nil},
		{"report/sources.zip", zipped(t, file{"main.dart", []byte("void main() {}")})},
	}
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for form, data := range map[string][]byte{
		"zip":        zipped(t, files...),
		"tar":        tarred(t, files...),
		"tgz":        gzipped(t, tarred(t, files...)),
		"tar.zst":    encoder.EncodeAll(tarred(t, files...), nil),
		"tgz in zip": zipped(t, file{"dumps.tgz", gzipped(t, tarred(t, files...))}),
	} {
		options := loader.Options{Warn: func(message string) { t.Error(message) }, Progress: func(int64, int64) {}}
		for _, stream := range []io.Reader{bytes.NewReader(data), bytes.NewBuffer(data)} {
			found, err := loader.Read(t.Context(), stream, "archive", int64(len(data)), options)
			require.NoError(t, err, form)
			require.Len(t, found, 2, form)
			assert.Equal(t, []string{"r2", "r10"}, []string{found[0].Name, found[1].Name}, form)
			assert.Equal(t, []int{r2.Len(), r10.Len()}, []int{found[0].Graph.Len(), found[1].Graph.Len()}, form)
		}
	}
}

func TestFoldersTellEqualNamesApart(t *testing.T) {
	heap := heaptest.Random(1, 10).Encode()
	var warnings []string
	data := zipped(t, file{`1\heap.heapsnapshot`, heap}, file{"2/heap.heapsnapshot", heap}, file{"3/heap.heapsnapshot", nil})
	found, err := loader.Read(t.Context(), bytes.NewReader(data), "", 0, loader.Options{Warn: func(message string) { warnings = append(warnings, message) }})
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, []string{"1-heap", "2-heap"}, []string{found[0].Name, found[1].Name})
	assert.Equal(t, []string{"left out 3/heap.heapsnapshot: the file is empty"}, warnings)
}

func TestBadArchivesAreNamedForWhatTheyAre(t *testing.T) {
	heap := heaptest.Random(1, 300).Encode()
	good := file{"a.heapsnapshot", heap}
	locked := zipped(t, good)
	locked[bytes.LastIndex(locked, []byte("PK\x01\x02"))+8] |= 1
	for want, data := range map[string][]byte{
		"this zip archive has no heap snapshot":     zipped(t, file{"README", []byte("text")}),
		"this tar archive has no heap snapshot":     tarred(t, file{"README", []byte("text")}),
		"b.heapsnapshot: the snapshot is cut short": zipped(t, good, file{"b.heapsnapshot", heap[:100]}),
		"a.heapsnapshot: the snapshot is cut short": tarred(t, good)[:1000],
		"a.heapsnapshot: this is a Git LFS pointer": tarred(t, file{good.name, []byte("version https://git-lfs")}),
		"the zip archive is cut short":              zipped(t, good)[:200],
		"the tar archive is cut short":              tarred(t, good)[:300],
		"has a password":                            locked,
		`\x1b.heapsnapshot`:                         tarred(t, file{"\x1b.heapsnapshot", nil}),
	} {
		_, err := load(t, "file", data)
		assert.ErrorContains(t, err, want)
	}
}

func TestGlob(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run [1]")
	require.NoError(t, os.MkdirAll(filepath.Join(folder, "r5.heap"), 0o700))
	for _, name := range []string{"r10.heap", "r2.heap", "r1.heap", "._r1.heap", "r[12].heap"} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	for pattern, want := range map[string][]string{
		"*.heap":     {"r1.heap", "r2.heap", "r10.heap", "r[12].heap"},
		"r?.heap":    {"r1.heap", "r2.heap"},
		"r[12].heap": {"r[12].heap"},
		"missing":    {"missing"},
	} {
		for i := range want {
			want[i] = filepath.Join(folder, want[i])
		}
		found, err := loader.Glob(filepath.Join(folder, pattern))
		require.NoError(t, err)
		assert.Equal(t, want, found)
	}
	_, err := loader.Glob(filepath.Join(folder, "*.json"))
	assert.ErrorContains(t, err, "no file matches")
}

func FuzzArchives(f *testing.F) {
	files := []file{{"a/r1.heapsnapshot", heaptest.Random(1, 3).Encode()}, {"notes.json", []byte("{")}}
	f.Add(zipped(f, files...))
	f.Add(tarred(f, files...))
	f.Add(gzipped(f, tarred(f, files...)))
	f.Add(tarred(f, file{"inner.zip", zipped(f, files...)}))
	f.Fuzz(func(t *testing.T, data []byte) {
		found, err := loader.Read(t.Context(), bytes.NewReader(data), "name", int64(len(data)), loader.Options{})
		if (err == nil) == (len(found) == 0) {
			t.Fatalf("%d snapshots along with the error %v", len(found), err)
		}
	})
}
