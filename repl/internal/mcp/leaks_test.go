package mcp

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

func TestTheQueryOfAFindingLeadsToItsObject(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	h := heaptest.New("another run")
	h.Static("blob", h.Buffer(50_000_000, false))
	write(t, "giant.heapsnapshot", string(h.Encode()))
	c.mustRun("load giant.heapsnapshot\nuse r3")

	found := c.call("find_leaks", `{"snapshots":["giant"]}`)
	assert.Equal(t, []string{"The queries are for giant, which is not the current snapshot, so pass it as snapshot with each."}, found.Remarks)
	assert.Contains(t, c.mustRun("summary").text, "\nr3> summary", "a tool that only reads has changed nothing")
	query := found.Findings[0].Query
	require.Regexp(t, `^@\d+$`, query)
	object := fmt.Sprintf(`{"object":%q}`, query)
	c.mustRun("use giant")
	for _, r := range []reply{c.call("explain", object), c.mustRun("why " + query)} {
		assert.Contains(t, r.text, "\ngiant> why "+query+"\n")
		assert.Contains(t, r.text, "1. static blob")
		assert.Contains(t, r.json, `"snapshot":"giant"`)
		assert.Empty(t, r.Warnings)
	}

	c.mustRun("use r3")
	for _, r := range []reply{c.call("explain", object), c.run("why " + query), c.run("summary\nwhy " + query)} {
		assert.Contains(t, r.text, "\nr3> why")
		require.Len(t, r.Warnings, 1)
		assert.Contains(t, r.Warnings[0], query+" is from a finding in giant, but this answer is about r3")
	}
	named := c.call("explain", fmt.Sprintf(`{"object":%q,"snapshot":"giant"}`, query))
	assert.Empty(t, named.Warnings)
	assert.Contains(t, named.text, "pass snapshot again")
}

func TestVerifyFixTakesAnEarlierAnswerOrAFile(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	found := c.call("find_leaks", `{"snapshots":["r1","r2","r3"]}`)
	assert.Equal(t, found.Baseline, c.call("find_leaks", `{"snapshots":["r1","r2","r3"]}`).Baseline, "it is idempotent")
	assert.NotContains(t, found.json, "witness")
	write(t, "earlier.json", found.json)
	for _, baseline := range []string{found.Baseline, "earlier.json"} {
		verified := c.call("verify_fix", fmt.Sprintf(`{"baseline":%q,"snapshots":["r1","r2","r3"]}`, baseline))
		assert.Regexp(t, `\nremains +`, verified.text)
		assert.NotContains(t, verified.json, `"status":"new"`)
	}
	assert.Contains(t, c.call("verify_fix", `{"baseline":"answer-0","snapshots":["r3"]}`).Error, "no such baseline")
	assert.True(t, c.call("verify_fix", `{"baseline":"earlier.json","snapshots":[]}`).isError)
}

func TestLoadTakesNames(t *testing.T) {
	c := connect(t, engine.Settings{}, Options{})
	source, names := heaptest.Testdata("web", "library.heapsnapshot.zst"), heaptest.Testdata("web", "library.js.map")
	loaded := c.call("load", fmt.Sprintf(`{"source":%q,"names":%q}`, source, names))
	require.False(t, loaded.isError, loaded.text)
	assert.Equal(t, 2, c.mustRun("stats filter live Atlas").Count, "library.dart makes two")
}

func TestFindLeaksTakesTheCurrentRun(t *testing.T) {
	c := withRounds(t, engine.Settings{}, Options{})
	for round := range 2 {
		h := heaptest.New("fixed")
		h.Buffer(round, false)
		write(t, fmt.Sprintf("fixed%d.heapsnapshot", round), string(h.Encode()))
	}
	c.mustRun("load fixed?.heapsnapshot")
	fixed := c.call("find_leaks", `{}`)
	assert.Equal(t, []string{"Took the run of the current snapshot, the oldest first: fixed0 fixed1.", "Left out, as of other runs: r1 r2 r3."}, fixed.Remarks)
	assert.Contains(t, fixed.text, fixed.Remarks[1])
	assert.Empty(t, fixed.Findings)
	assert.NotContains(t, fixed.text, "Did not run")

	c.mustRun("load r1.heapsnapshot as again\nuse r2")
	leaky := c.call("find_leaks", `{}`)
	assert.Contains(t, leaky.text, "\nr3> leaks r1 r2 r3\n")
	assert.Contains(t, leaky.Remarks, "Left out, as loaded twice: again.")
	assert.Len(t, leaky.Findings, 1)
	assert.Empty(t, leaky.Warnings)
}

func TestFindLeaksPutsARunIntoOrder(t *testing.T) {
	c := connect(t, engine.Settings{}, Options{})
	c.call("load", `{"source":`+string(quote(heaptest.Testdata("export", "unfixed-*")))+`}`)
	found := c.call("find_leaks", `{}`)
	assert.Contains(t, found.text, "\nunfixed-after> leaks unfixed-before unfixed-peak unfixed-after\n")
	assert.Empty(t, found.Warnings)
	assert.Equal(t, "Exporter.pending", found.Findings[0].Culprit)
	for _, answer := range []string{found.text, found.json} {
		assert.Contains(t, answer, "a String of 8,423,364 chars", "the suspects come along")
	}
	assert.Equal(t, []string{
		"by their objects, the snapshots are out of order; name them from the oldest to the newest, which seems to be: unfixed-before unfixed-peak unfixed-after",
	}, c.mustRun("leaks unfixed-after unfixed-before unfixed-peak").Warnings)
}

func TestTheTimesOfFilesFailNoStrictCheck(t *testing.T) {
	c := withRounds(t, engine.Settings{Strict: true}, Options{})
	require.NoError(t, os.Chtimes("r2.heapsnapshot", time.Time{}, time.Now().Add(-time.Hour)))
	c.mustRun("load r2.heapsnapshot as old")
	assert.Equal(t, []string{
		"by the times of their files, the snapshots are out of order; name them from the oldest to the newest, which seems to be: old r1",
	}, c.mustRun("leaks r1 old").Warnings)
}
