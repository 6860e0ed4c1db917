package loader_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader"
)

func TestOnlyOneSnapshotIsOfTheKindThatACaptureWrites(t *testing.T) {
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "dartheaps/a.heapsnapshot"}))
	require.NoError(t, files.Close())
	encoder, err := zstd.NewWriter(nil)
	require.NoError(t, err)

	for contents, want := range map[string]bool{
		"dartheap\x00\x04main":                 true,
		`{"snapshot":{"meta":{"node_fields":[`: true,
		"void main() {}":                       false,
		`{"name":"app","version":"1.0.0"}`:     false,
		`{"devToolsSnapshot":true}`:            false,
		archive.String():                       false,
	} {
		var zipped bytes.Buffer
		packer := gzip.NewWriter(&zipped)
		_, err := packer.Write([]byte(contents))
		require.NoError(t, err)
		require.NoError(t, packer.Close())
		for _, form := range [][]byte{[]byte(contents), zipped.Bytes(), encoder.EncodeAll([]byte(contents), nil)} {
			assert.Equal(t, want, loader.SnapshotKind.Recognizes(bytes.NewReader(form)), "%.40q as %.4q", contents, form)
		}
	}
}
