//go:build unix

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheVerdictOfAWatchGoesByTheRules(t *testing.T) {
	folder := t.TempDir()
	const text = "version: 1\nrules:\n- {id: second, class: Second, ended: always, verb: released}\n"
	require.NoError(t, os.WriteFile(filepath.Join(folder, "spikes.yaml"), []byte(text), 0o600))
	watched := watchDart(t, "dart", folder, "two_spikes.dart", "--rules", "spikes.yaml")
	assert.Regexp(t, `\d+ Second were released but are still alive`, watched.stdout.String())
	launch(t, t.TempDir(), "heapsh", "-f", filepath.Join(folder, "w", "replay.heapsh"), "-c", "assert count>100 ended").end(t, 0)
}
