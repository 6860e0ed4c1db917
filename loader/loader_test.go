package loader_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/loader"
)

func gzipped(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

func load(t *testing.T, name string, data []byte) ([]loader.Snapshot, error) {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return loader.Load(t.Context(), path, loader.Options{})
}

func TestFormatsGoByContent(t *testing.T) {
	h := heaptest.Random(1, 20)
	plain := h.Encode()
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for file, c := range map[string]struct {
		data []byte
		name string
	}{
		"peak.heapsnapshot.gz": {plain, "peak"},
		"a.b.heapsnapshot":     {gzipped(t, plain), "a.b"},
		"twice.data.zst":       {gzipped(t, gzipped(t, plain)), "twice"},
		"packed.json":          {encoder.EncodeAll(plain, nil), "packed"},
		"padded":               {append(plain[:len(plain):len(plain)], make([]byte, 5000)...), "padded"},
	} {
		found, err := load(t, file, c.data)
		require.NoError(t, err, file)
		assert.Equal(t, c.name, found[0].Name)
		assert.Equal(t, h.Len(), found[0].Graph.Len())
	}
}

func savedScreen(snapshots ...string) []byte {
	return []byte(`{"devToolsSnapshot":true,"activeScreenId":"memory","memory":{"data":{"diffData":{"snapshots":[` + strings.Join(snapshots, ",") + `]}}}}`)
}

// chunks splits data where base64 needs padding, so that the chunks cannot be joined before decoding.
func chunks(t testing.TB, data []byte) string {
	text, err := json.Marshal([]string{base64.StdEncoding.EncodeToString(data[:10]), base64.StdEncoding.EncodeToString(data[10:])})
	require.NoError(t, err)
	return string(text)
}

func TestDevToolsSavedData(t *testing.T) {
	small, large := heaptest.Random(1, 10), heaptest.Random(1, 30)
	found, err := load(t, "saved.json", append([]byte("\xef\xbb\xbf"), savedScreen(
		`{"graph":`+chunks(t, small.Encode())+`,"defaultName":"main","displayNumber":1,"nameOverride":null}`,
		`{"graph":null,"defaultName":"main","displayNumber":2}`,
		`{"graph":`+strconv.Quote(chunks(t, large.Encode()))+`,"defaultName":"main","displayNumber":3,"nameOverride":"after login"}`,
	)...))
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, []string{"main-1", "after login"}, []string{found[0].Name, found[1].Name})
	assert.Equal(t, []int{small.Len(), large.Len()}, []int{found[0].Graph.Len(), found[1].Graph.Len()})
}

// utf16 is what Windows PowerShell's > writes.
var utf16 = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)

func TestV8SnapshotWithAByteOrderMark(t *testing.T) {
	plain := heaptest.Read(t, heaptest.Testdata("web", "node.heapsnapshot.zst"))
	want, err := load(t, "plain", plain)
	require.NoError(t, err)
	for _, marking := range []encoding.Encoding{unicode.UTF8BOM, utf16} {
		marked, err := marking.NewEncoder().Bytes(plain)
		require.NoError(t, err)
		got, err := load(t, "marked", marked)
		require.NoError(t, err)
		assert.Equal(t, want[0].Graph.Classes(), got[0].Graph.Classes())
		assert.Equal(t, want[0].Graph.Len(), got[0].Graph.Len())
	}
}

func TestBadFilesAreNamedForWhatTheyAre(t *testing.T) {
	zoo := heaptest.Read(t, heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz"))[:200_000]
	packed := gzipped(t, heaptest.Random(1, 300).Encode())
	wrongChecksum := bytes.Clone(packed)
	wrongChecksum[len(packed)-6]++
	asText, err := utf16.NewEncoder().Bytes(zoo)
	require.NoError(t, err)
	for want, data := range map[string][]byte{
		"the file is empty":                   {},
		"it ends at byte 4, in the header":    []byte("dart"),
		"it ends at byte 200000, in the obj":  zoo,
		"gzip data is cut short":              packed[:len(packed)/2],
		"gzip data is damaged":                wrongChecksum,
		"turned into CRLF":                    bytes.ReplaceAll(zoo, []byte("\n"), []byte("\r\n")),
		"converted to text":                   asText,
		"packed too many times":               gzipped(t, gzipped(t, gzipped(t, packed))),
		"Git LFS pointer":                     []byte("version https://git-lfs.github.com/spec/v1\noid sha256:00\n"),
		"zip archive is cut":                  []byte("PK\x03\x04rest"),
		"zip archive has no heap snapshot":    append([]byte("PK\x05\x06"), make([]byte, 18)...),
		"this is text":                        []byte("stats live\n"),
		`it starts with "\x00\x01\x1b"`:       {0, 1, 27},
		"Performance export":                  []byte(`{"devToolsSnapshot":true,"activeScreenId":"performance","performance":{"traceBinary":[1,2`),
		"without a heap snapshot":             savedScreen(),
		"not a list of base64":                savedScreen(`{"graph":["!"]}`),
		`snapshot "main": the snapshot is cu`: savedScreen(`{"graph":["ZGFydGhlYXA="],"defaultName":"main"}`),
		"JSON is cut short":                   savedScreen()[:40],
		"neither a heap snapshot nor":         []byte(`[1, 2]`),
	} {
		_, err := load(t, "file", data)
		if assert.ErrorContains(t, err, want) {
			assert.NotContains(t, err.Error(), "\n")
		}
	}
	_, err = loader.Load(t.Context(), t.TempDir(), loader.Options{})
	assert.ErrorContains(t, err, "this is a folder")
	_, err = loader.Load(t.Context(), filepath.Join(t.TempDir(), "missing"), loader.Options{})
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func FuzzDevTools(f *testing.F) {
	graph := chunks(f, heaptest.Random(1, 3).Encode())
	f.Add(savedScreen(`{"graph":` + graph + `,"defaultName":"main","displayNumber":1}`))
	f.Add(savedScreen(`{"graph":` + strconv.Quote(graph) + `,"nameOverride":"x"}`))
	f.Add(gzipped(f, savedScreen(`{"graph":null}`)))
	f.Add([]byte(`{"activeScreenId":"performance"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		found, err := loader.Read(t.Context(), bytes.NewReader(data), "name", int64(len(data)), loader.Options{})
		if (err == nil) == (len(found) == 0) {
			t.Fatalf("%d snapshots along with the error %v", len(found), err)
		}
	})
}
