package result_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// storyOf has the lines of a timeline after its start, in which a spike takes 100 bytes. It lists no snapshots.
func storyOf(t *testing.T, runtime, lines string) string {
	folder := t.TempDir()
	start := `{"event":"start","version":1,"runtime":"` + runtime + `","spike_bytes":100}`
	require.NoError(t, os.WriteFile(filepath.Join(folder, watch.TimelineFile), []byte(start+lines), 0o600))
	timeline, err := watch.ReadTimeline(folder)
	require.NoError(t, err)
	var story strings.Builder
	for _, chapter := range result.NewWatchVerdict(result.NewTimeline(timeline, folder), timeline.Judge(nil), result.Readings{}, "").Story() {
		for _, passage := range chapter {
			story.WriteString(passage.Code + passage.Text + "\n")
		}
	}
	return story.String()
}

func TestADeathWithinOneCallIsNotCalledNoSpike(t *testing.T) {
	story := storyOf(t, "node", `
{"event":"sample","used":10}
{"event":"stall","ms":5000,"stall":{"from_ms":300,"to_ms":5000}}`)
	assert.Equal(t, 1, strings.Count(story, "no reading through from 0:00.3 until the program was gone at 0:05.0"))
	assert.NotContains(t, story, "no spike")
}

func TestABystanderIsNotNamed(t *testing.T) {
	const spike = `
{"event":"spike","spike":{"number":1,"low_bytes":10,"high_ms":1000,"high_bytes":1010}}
{"event":"profile","profile":{"of_spike":1,"basis":"bytes","frames":[{"function":"work()","own":true}],"stacks":[{"calls":[0],"amount":AMOUNT}]}}`
	story := storyOf(t, "node", strings.Replace(spike, "AMOUNT", "20", 1))
	assert.NotContains(t, story, "work()")
	assert.Contains(t, story, "Who allocated it is not known")
	assert.Contains(t, storyOf(t, "node", strings.Replace(spike, "AMOUNT", "900", 1)), "work()")
}

func TestAPauseWithoutACauseShowsItsLocals(t *testing.T) {
	story := storyOf(t, "chrome", `
{"event":"spike","spike":{"number":1,"low_bytes":10,"high_ms":1000,"high_bytes":1010}}
{"event":"pause","pause":{"of_spike":1,"stack":[{"function":"scan()","own":true}],"locals":[{"call":0,"type":"Uint8Array","length":300,"bytes":300,"buffer_bytes":900,"holds_bytes":true}]}}`)
	assert.Contains(t, story, "Uint8Array of 300 elements, which is a view of 300 B on a buffer of 900 B, in scan()")
	assert.NotContains(t, story, "base64")
}
