package v8_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// TestRetainedSizesEqualMemlabs runs on request only: testdata/web/peers.js says how to install
// memlab. It takes the snapshots in testdata/web, or the one in HEAPSH_V8_SNAPSHOT.
func TestRetainedSizesEqualMemlabs(t *testing.T) {
	peers := os.Getenv("HEAPSH_PEERS")
	if peers == "" {
		t.Skip("set HEAPSH_PEERS to a folder in which @memlab/core is installed")
	}
	paths, err := filepath.Glob(heaptest.Testdata("web", "*.heapsnapshot.zst"))
	require.NoError(t, err)
	if path := os.Getenv("HEAPSH_V8_SNAPSHOT"); path != "" {
		paths = []string{path}
	}
	require.NotEmpty(t, paths)
	for _, path := range paths {
		data, folder := heaptest.Read(t, path), t.TempDir()
		snapshot, sizes := filepath.Join(folder, "in.heapsnapshot"), filepath.Join(folder, "sizes")
		require.NoError(t, os.WriteFile(snapshot, data, 0o600))
		run := exec.CommandContext(t.Context(), heaptest.Tool(t, "node"), heaptest.Testdata("web", "peers.js"), "memlab", snapshot, sizes)
		run.Env = append(os.Environ(), "NODE_PATH="+filepath.Join(peers, "node_modules"))
		output, err := run.CombinedOutput()
		require.NoError(t, err, "%s", output)
		theirs := strings.Fields(string(heaptest.Read(t, sizes)))

		// Under another name, the edges of WeakMap entries are the plain ones that memlab takes them for.
		plain := decode(t, bytes.ReplaceAll(data, []byte("part of key ("), []byte("plain edge (")))
		live, different := compareSizes(t, plain, theirs)
		require.Zero(t, different, path)
		g := decode(t, data)
		_, different = compareSizes(t, g, theirs)
		t.Logf("%s: all %d live nodes agree; the rule for its %d WeakMap entries changes %d", filepath.Base(path), live, len(g.Ephemerons()), different)
	}
}

func compareSizes(t *testing.T, g *hs.Graph, theirs []string) (live, different int) {
	tree, err := dominator.Of(t.Context(), g)
	require.NoError(t, err)
	require.Len(t, theirs, g.Len())
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if from, to := tree.Span(o); from < to {
			if live++; theirs[o-1] != strconv.FormatInt(tree.Retained(o), 10) {
				different++
			}
		}
	}
	return live, different
}
