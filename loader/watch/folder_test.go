package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWatchRemovesOnlyTheFindingsOfAHunt(t *testing.T) {
	ofHunt := strings.Replace(version1, `"version":1`, `"version":1,"hunt":true`, 1)
	for timeline, isKept := range map[string]bool{"": true, version1: true, ofHunt: false} {
		path := t.TempDir()
		findings := filepath.Join(path, FindingsFile)
		require.NoError(t, os.WriteFile(findings, []byte("{}"), 0o600))
		assert.Error(t, checkFolder(path, false, FindingsFile), "a hunt would write over it")
		if timeline == "" {
			require.NoError(t, checkFolder(path, false))
		} else {
			require.NoError(t, os.WriteFile(filepath.Join(path, TimelineFile), []byte(timeline), 0o600))
		}
		f, err := openFolder(path)
		require.NoError(t, err)
		f.close()
		_, err = os.Stat(findings)
		assert.Equal(t, isKept, err == nil)
	}
}
