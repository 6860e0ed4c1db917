package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// answer has the keys of several commands that these tests look at.
type answer struct {
	Command, Name, Ending string
	Count, Bytes          int64
	Sets                  []struct {
		Name  string
		Count int64
	}
	Objects            []struct{ ID uint32 }
	Findings, Accepted []struct{ Kind, Query, Location string }
	Samples            []struct{ Used int64 }
	Marks              []struct{ Text string }
	Snapshots          []struct{ Name string }
}

// ask runs commands, none of which may fail, and returns their answers.
func ask(t *testing.T, folder string, args []string, commands ...string) []answer {
	t.Helper()
	args = append(slices.Clone(args), "--format", "json", "-c", strings.Join(commands, "\n"))
	answers := jsonLines[answer](t, startRelease(t, folder, args...).end(t, 0))
	return answers[len(answers)-len(commands):]
}

func (a answer) setCounts() map[string]int64 {
	counts := map[string]int64{}
	for _, set := range a.Sets {
		counts[set.Name] = set.Count
	}
	return counts
}

// The counts in these tests are what the programs were told to make.

func TestReleaseSavedScriptRuns(t *testing.T) {
	t.Parallel()
	script := filepath.Join(releaseFolder(t, firstRelease), "saved.heapsh")
	answers := ask(t, t.TempDir(), []string{"-f", script}, "info", `use "the zoo"`, "info", "snapshots")
	assert.Equal(t, map[string]int64{"blocks": 6, "buffers": 6, "giants": 6, "held": 6, "links": 20_000}, answers[0].setCounts())
	assert.Equal(t, map[string]int64{"garbage": 1000, "$0": 7}, answers[2].setCounts())
	assert.Equal(t, []struct{ Name string }{{"the zoo"}, {"after"}}, answers[3].Snapshots)
}

func TestReleaseWatchFolderOpens(t *testing.T) {
	t.Parallel()
	replay := filepath.Join(releaseFolder(t, firstRelease), "watch", "replay.heapsh")
	answers := ask(t, t.TempDir(), []string{"-f", replay}, "timeline", "snapshots", `filter (added before) "Block"`, "use after", `filter (kept peak) "Link"`)
	timeline := answers[0]
	require.Len(t, timeline.Samples, 10)
	assert.EqualValues(t, 14_159_200, timeline.Samples[9].Used)
	assert.Equal(t, []struct{ Text string }{{"opened"}}, timeline.Marks)
	assert.Equal(t, "exit", timeline.Ending)
	names := []struct{ Name string }{{"before"}, {"peak"}, {"after"}}
	assert.Equal(t, names, timeline.Snapshots)
	assert.Equal(t, names, answers[1].Snapshots)
	assert.EqualValues(t, 6, answers[2].Count)
	assert.EqualValues(t, 20_000, answers[4].Count)
}

func TestSecondReleaseSavedScriptRuns(t *testing.T) {
	t.Parallel()
	script := filepath.Join(releaseFolder(t, secondRelease), "saved.heapsh")
	answers := ask(t, t.TempDir(), []string{"-f", script}, "info", "use shop", "info")
	assert.Equal(t, map[string]int64{"blocks": 6, "links": 6000, "new": 4000, "store": 1}, answers[0].setCounts())
	assert.Equal(t, map[string]int64{"states": 4, "disposed": 4}, answers[2].setCounts())
}

func TestSecondReleaseWatchFolderOpensWithItsNotes(t *testing.T) {
	t.Parallel()
	replay := filepath.Join(releaseFolder(t, secondRelease), "watch", "replay.heapsh")
	answers := ask(t, t.TempDir(), []string{"-f", replay}, "timeline", "suspects", "use two", `filter (added one) "Link"`, "snapshots")
	assert.Equal(t, []struct{ Text string }{{"opened"}}, answers[0].Marks)
	assert.Equal(t, []struct{ Name string }{{"before"}, {"one"}, {"peak"}, {"two"}, {"after"}}, answers[4].Snapshots)
	// Only the notes have the line of class Block.
	require.NotEmpty(t, answers[1].Findings)
	assert.Equal(t, "/tmp/app/app.dart:15", answers[1].Findings[0].Location)
	assert.EqualValues(t, 4000, answers[3].Count)
}

func TestSecondReleaseSignaturesSilenceTheFlutterApps(t *testing.T) {
	t.Parallel()
	for _, app := range []string{".", "courier", "recipes"} {
		heaps := heaptest.Shared(t, "flutter", app, "leaky-[123].heapsnapshot.zst")
		checks := []string{"suspects --accept flutter.txt", "leaks --accept flutter.txt leaky-1 leaky-2 leaky-3"}
		for i, judged := range ask(t, heaptest.Testdata(secondRelease), []string{heaps}, checks...) {
			assert.NotEmpty(t, judged.Accepted, "%s: %s", app, checks[i])
			// That release could not see these in one snapshot.
			unseen := map[string]int{"courier": 4, "recipes": 2}[app]
			assert.Len(t, judged.Findings, []int{unseen, 0}[i], "%s: %s", app, checks[i])
		}
	}
}

// storedRun is one command of the release, with queries for its findings.
type storedRun struct {
	Sources []string
	Command string
	Queries []struct {
		Kind, Query  string
		Count, Bytes int64
		Largest      uint32
	}
}

func eachStoredRun(t *testing.T, check func(t *testing.T, folder string, run storedRun)) {
	t.Run("first", func(t *testing.T) { eachRunIn(t, releaseFolder(t, firstRelease), check) })
	t.Run("second", func(t *testing.T) { eachRunIn(t, releaseFolder(t, secondRelease), check) })
}

func eachRunIn(t *testing.T, folder string, check func(t *testing.T, folder string, run storedRun)) {
	text, err := os.ReadFile(filepath.Join(folder, "queries.json"))
	require.NoError(t, err)
	var runs []storedRun
	require.NoError(t, json.Unmarshal(text, &runs))
	require.NotEmpty(t, runs)
	for _, run := range runs {
		source := filepath.Base(run.Sources[len(run.Sources)-1])
		if testing.Short() && strings.HasPrefix(source, "waste") {
			continue
		}
		t.Run(source+" "+run.Command, func(t *testing.T) { check(t, folder, run) })
	}
}

func TestReleaseQueriesSelectTheSameObjects(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, folder string, run storedRun) {
		var commands []string
		for _, stored := range run.Queries {
			commands = append(commands, "found = "+stored.Query, "examine -m 0 largest found")
		}
		answers := ask(t, folder, run.Sources, commands...)
		for i, stored := range run.Queries {
			set, largest := answers[2*i], answers[2*i+1]
			assert.Equal(t, []int64{stored.Count, stored.Bytes}, []int64{set.Count, set.Bytes}, stored.Query)
			assert.Equal(t, []struct{ ID uint32 }{{stored.Largest}}, largest.Objects, stored.Query)
		}
	})
}

// Later versions may find more, and may group it otherwise. But what was accepted
// must not come back as a finding of the same kind.
func TestReleaseSignaturesStayAccepted(t *testing.T) {
	t.Parallel()
	eachStoredRun(t, func(t *testing.T, folder string, run storedRun) {
		judged := ask(t, folder, run.Sources, run.Command+" --accept accepted.txt")[0]
		assert.NotEmpty(t, judged.Accepted)
		var overlaps []string
		for _, finding := range judged.Findings {
			for _, stored := range run.Queries {
				if stored.Kind == finding.Kind {
					overlaps = append(overlaps, fmt.Sprintf("and (%s) (%s)", finding.Query, stored.Query))
				}
			}
		}
		if len(overlaps) == 0 {
			return
		}
		for i, overlap := range ask(t, folder, run.Sources, overlaps...) {
			assert.Zero(t, overlap.Count, overlaps[i])
		}
	})
}

func TestReleaseSignaturesKeepABuildGreen(t *testing.T) {
	t.Parallel()
	for release, leaks := range map[string]string{firstRelease: "leaks --fail before peak after", secondRelease: "leaks --fail one peak two"} {
		folder := releaseFolder(t, release)
		for _, check := range []string{"suspects --fail", leaks} {
			startRelease(t, folder, "-f", "watch/replay.heapsh", "-c", check).end(t, 1)
			startRelease(t, folder, "-f", "watch/replay.heapsh", "-c", check+" --accept accepted.txt").end(t, 0)
		}
	}
}

func TestReleaseSignaturesAreToldTheirSuccessors(t *testing.T) {
	t.Parallel()
	peak := heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst")
	p := startRelease(t, heaptest.Testdata(secondRelease), "--strict", peak, "-c", "suspects --fail --accept accepted.txt").end(t, 0)
	assert.Contains(t, p.stdout.String(), "bytes-as-json-5f4dadd7 is now bytes-as-json-4b3da686")
}
