package watch

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// newBytes is an Examiner that knows, by a snapshot's name, how much is new and live in it, and how much has gone.
type newBytes map[string]int64

func (n newBytes) Examine(shot Shot, _ *Shot) *Contents {
	return &Contents{Shot: shot, Live: n[shot.Name], New: n[shot.Name], Net: n[shot.Name] - n["gone in "+shot.Name], IsCompared: true}
}

func (newBytes) ShowsWork(Shot) bool { return false }

// timelineOf has the lines of one after its start, in which a spike takes 100 bytes.
func timelineOf(t *testing.T, runtime, lines string) *Timeline {
	timeline, err := readTimeline(strings.NewReader(`{"event":"start","version":1,"runtime":"` + runtime + `","spike_bytes":100}` + lines))
	require.NoError(t, err)
	return timeline
}

func TestOnlyWhatASnapshotBearsOutIsASpike(t *testing.T) {
	timeline := timelineOf(t, "dart", `
{"event":"spike","spike":{"number":1,"low_bytes":10,"high_ms":1000,"high_bytes":900}}
{"event":"snapshot","ms":1000,"name":"a","file":"a","heap_bytes":900,"of_spike":1}
{"event":"spike","spike":{"number":2,"low_ms":2000,"low_bytes":10,"high_ms":3000,"high_bytes":950,"turnover":true}}
{"event":"snapshot","ms":3000,"name":"b","file":"b","heap_bytes":950,"of_spike":2}
{"event":"spike","spike":{"number":3,"low_ms":4000,"low_bytes":10,"high_ms":5000,"high_bytes":200}}
{"event":"snapshot","ms":5000,"name":"c","file":"c","heap_bytes":200,"of_spike":3}`)

	j := timeline.Judge(newBytes{"a": 800, "b": 800, "gone in b": 800, "c": 150})
	assert.Len(t, j.Spikes, 3)
	assert.Equal(t, 2, j.Top.Number)

	j = timeline.Judge(newBytes{"a": 800, "b": 120, "c": 150})
	require.Len(t, j.Spikes, 2, "the first has only gone on")
	assert.Equal(t, Spike{Number: 1, LowBytes: 10, HighMillis: 3000, HighBytes: 950}, j.Top.Spike)
	assert.Equal(t, "b", j.Top.Contents.Name)

	j = timeline.Judge(newBytes{"a": 800, "b": 30, "c": 150})
	assert.EqualValues(t, 950, j.Top.HighBytes, "a short last stretch is still its top")

	j = timeline.Judge(newBytes{"a": 800, "b": 5, "c": 20})
	require.Len(t, j.Spikes, 1)
	assert.Equal(t, 1, j.Top.Number)
	require.Len(t, j.Swings, 1)
	assert.Equal(t, 3, j.Swings[0].Number)
}

func TestABurstOfGarbageIsNoClimb(t *testing.T) {
	w := play(t, only(phase{0, 5, ""}, phase{10, 105, "f()"}))
	assert.NotNil(t, w.Judge(newBytes{Peak: 100 * mib, After: 100 * mib}).Climb)
	assert.Nil(t, w.Judge(newBytes{Peak: 100 * mib, After: mib}).Climb, "the work held it only meanwhile")
}

func TestACauseNeedsTheEncoderAtAListOfBytes(t *testing.T) {
	const writeList, writeMap = `{"function":"_JsonStringifier.writeList()","file":"org-dartlang-sdk:///lib/convert/json.dart"}`,
		`{"function":"_JsonStringifier.writeMap()","file":"org-dartlang-sdk:///lib/convert/json.dart"}`
	const own, bytes = `{"function":"save()","own":true}`, `"type":"Uint8List","length":300,"holds_bytes":true,"key":"trace"`
	timeline := func(stack, local string) *Timeline {
		return timelineOf(t, "chrome", `
{"event":"spike","spike":{"number":1,"high_ms":1000,"high_bytes":9000}}
{"event":"pause","pause":{"of_spike":1,"stack":[`+stack+`],"locals":[{`+local+`}]}}`)
	}
	found := timeline(writeList+","+writeMap+","+own, bytes)
	cause := found.Accounts()[0].Cause
	require.NotNil(t, cause)
	assert.Equal(t, []any{BytesAsJSON, int64(400), "trace"}, []any{cause.Kind, cause.Base64Bytes, cause.List.Key})
	assert.Empty(t, found.Redacted().Accounts()[0].Cause.List.Key)
	assert.Equal(t, "trace", found.Pauses[0].Locals[0].Key, "the original stays")

	for name, miss := range map[string]*Timeline{
		"the bytes are only the caller's": timeline(writeList+","+own, bytes+`,"call":1`),
		"it is at a map":                  timeline(writeMap+","+writeList+","+own, bytes),
		"they are no bytes":               timeline(writeList+","+own, `"type":"List","length":300`),
		"too few for the rise":            timeline(writeList+","+own, `"type":"Uint8List","length":3,"holds_bytes":true`),
	} {
		assert.Nil(t, miss.Accounts()[0].Cause, name)
	}
}

func TestAStraySampleNamesNobody(t *testing.T) {
	named := func(samples string) []Allocation {
		return timelineOf(t, "node", `
{"event":"spike","spike":{"number":1,"high_ms":1000,"high_bytes":900}}
{"event":"profile","profile":{"of_spike":1,"basis":"`+string(Time)+`","frames":[{"function":"idle()","own":true}],"stacks":[{"calls":[0],"amount":`+samples+`,"growth":900}]}}`).Accounts()[0].Allocations
	}
	assert.Empty(t, named("1"))
	assert.Len(t, named("9"), 1)
}

func TestARiseCountsWhileTheLastSnapshotWaits(t *testing.T) {
	f := &fake{runtime: target.Node, heaps: map[string]script{"main": {{0, 5, ""}, {5, 5, ""}, {8, 105, "f()"}, {30, 105, ""}}}, delay: 4 * time.Second}
	w := play(t, f, func(o *Options) { o.Duration = 5200 * time.Millisecond })
	require.Len(t, w.Accounts(), 1)
	assert.EqualValues(t, 105*mib, w.Accounts()[0].HighBytes)
}

func TestWhoMadeOnlyGarbageIsNotNamedForALiveRise(t *testing.T) {
	named := func(bytesOfLoad string, live int64) []Allocation {
		return timelineOf(t, "node", `
{"event":"spike","spike":{"number":1,"high_ms":1000,"high_bytes":900}}
{"event":"snapshot","ms":1000,"name":"a","file":"a","heap_bytes":900,"of_spike":1}
{"event":"profile","profile":{"of_spike":1,"basis":"bytes","frames":[{"function":"tick()","own":true},{"function":"load()","own":true}],`+
			`"stacks":[{"calls":[0],"amount":5000},{"calls":[1],"amount":`+bytesOfLoad+`}]}}`).Judge(newBytes{"a": live}).Top.Allocations
	}
	assert.Empty(t, named("900", 900), "load may have made all of it")
	assert.Equal(t, "tick()", named("100", 900)[0].Function, "nobody else allocated enough")
	assert.Equal(t, "tick()", named("900", 10)[0].Function, "the rise itself was garbage")
}
