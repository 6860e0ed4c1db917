//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/loader/vmservice"
)

func watchDart(t *testing.T, dart, folder, program string, flags ...string) *process {
	args := slices.Concat([]string{"watch", "--out", "w"}, flags, []string{"--", realDart(t, dart), heaptest.Testdata("live", program)})
	return launch(t, folder, "heapsh", args...).end(t, 0)
}

func assertAddsUp(t *testing.T, m *moment) {
	t.Helper()
	sum := m.Rest
	for _, holder := range m.Holders {
		sum.Count += holder.Count
		sum.Bytes += holder.Bytes
	}
	assert.Equal(t, m.Added, sum)
}

// These programs go by the clock, so they do not run beside other tests.

func TestEachSpikeGetsItsOwnAccount(t *testing.T) {
	folder := t.TempDir()
	v := lastJSON[verdict](t, watchDart(t, "dart", folder, "two_spikes.dart", "--format=json"))
	require.Len(t, v.Spikes, 2)
	for i, class := range []string{"First", "Second"} {
		spike := v.Spikes[i]
		assert.Equal(t, i == 1, spike.Highest)
		assert.InEpsilon(t, []int64{150e6, 200e6}[i], spike.Peak.Holders[0].Bytes, 0.1)
		assert.Contains(t, spike.Peak.Holders[0].Holds[0].Path, class+".bytes")
		assertAddsUp(t, spike.Peak)
	}
	assert.Equal(t, v.Spikes[1].Peak, v.Peak)
	launch(t, folder, "heapsh", "-f", "w/replay.heapsh", "-c", `assert count>=180 filter live "Second"`, "-c", "use spike-1", "-c", `assert count>=135 filter live "First"`).end(t, 0)
}

func TestASpikeThatTakesThePlaceOfGarbage(t *testing.T) {
	v := lastJSON[verdict](t, watchDart(t, "dart", t.TempDir(), "turnover.dart", "--format=json"))
	require.GreaterOrEqual(t, len(v.Spikes), 2)
	assert.Contains(t, v.Spikes[0].Peak.Holders[0].Holds[0].Path, "First.bytes")
	assert.Contains(t, v.Spikes[len(v.Spikes)-1].Peak.Holders[0].Holds[0].Path, "Second.bytes")
}

func TestASpikeInAnotherIsolateGroup(t *testing.T) {
	for _, dart := range []string{"dart", "dart2"} {
		t.Run(dart, func(t *testing.T) {
			text := watchDart(t, dart, t.TempDir(), "other_group.dart").stdout.String()
			assert.Regexp(t, `(?s)The heap of the isolate worker rose by 14\d\.\d MiB.*MiB  1[345]\d objects, such as Uint8List.*held by static tiles`, text)
		})
	}
}

func TestASlowClimbIsCalledThat(t *testing.T) {
	v := lastJSON[verdict](t, watchDart(t, "dart", t.TempDir(), "slow_climb.dart", "--format=json"))
	assert.Empty(t, v.Spikes)
	require.NotNil(t, v.Climb)
	assert.InEpsilon(t, 4e6, v.Climb.BytesPerSecond, 0.25)
	assert.Equal(t, "static history → [*]", v.Climb.Grown.Holders[0].Holds[0].Path)
}

func TestAChildProcessRunsAsItWouldUnwatched(t *testing.T) {
	t.Parallel()
	for _, dart := range []string{"dart", "dart2"} {
		t.Run(dart, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, "child ran\n\n", watchDart(t, dart, t.TempDir(), "child_process.dart").stderr.String())
		})
	}
}

func TestAChildThatOutlivesTheProgramIsNotLeftPaused(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows which children are on their way")
	}
	folder := t.TempDir()
	watchDart(t, "dart", folder, "detached_child.dart")
	assert.Eventually(t, func() bool { return slices.Contains(filesIn(t, folder), "child ran") }, patience, 10*time.Millisecond)
}

// vmState is what a watch must leave as it found it.
func vmState(t *testing.T, url string) (profiler string, isTraced bool) {
	address, err := vmservice.ParseAddress(url)
	require.NoError(t, err)
	ctx := context.Background()
	client, err := vmservice.Dial(ctx, address, vmservice.Options{})
	require.NoError(t, err)
	defer client.Close()
	isolate, err := client.FindIsolate(ctx, "")
	require.NoError(t, err)
	var lists struct {
		Flags   []struct{ Name, ValueAsString string }
		Classes []struct{ ID, Name string }
	}
	require.NoError(t, client.Call(ctx, "getFlagList", nil, &lists))
	require.NoError(t, client.Call(ctx, "getClassList", map[string]string{"isolateId": isolate.ID}, &lists))
	for _, flag := range lists.Flags {
		if flag.Name == "profiler" {
			profiler = flag.ValueAsString
		}
	}
	for _, class := range lists.Classes {
		if class.Name == "Block" {
			var state struct{ TraceAllocations bool }
			require.NoError(t, client.Call(ctx, "getObject", map[string]string{"isolateId": isolate.ID, "objectId": class.ID}, &state))
			isTraced = state.TraceAllocations
		}
	}
	return profiler, isTraced
}

func TestATracedWatch(t *testing.T) {
	t.Parallel()
	a, folder := startApp(t, realDart(t, "dart"), "--no-dds"), t.TempDir()
	a.order(t, "grow 2")
	p := launch(t, folder, "heapsh", "watch", "--out", "w", "--format=json", "--trace", `"Block"`, "--trace", "Stranger", a.url)
	p.stdout.await(t, "before.heapsnapshot", 1)
	profiler, isTraced := vmState(t, a.url)
	require.Equal(t, "true", profiler)
	require.True(t, isTraced)
	a.order(t, "grow 50")
	p.stdout.await(t, "peak.heapsnapshot", 1)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	site := lineOf(t, "(_) => Block()", "live", "app.dart")
	assertNames(t, lastJSON[verdict](t, p.end(t, 130)).Allocations, allocation{Function: "a closure in main()", Location: site, Basis: "objects", Share: 1})

	heapsh := func(args ...string) string { return launch(t, folder, "heapsh", args...).end(t, 0).stdout.String() }
	why := heapsh("w/after.heapsnapshot", "-c", `why filter live "Block"`)
	assert.Contains(t, why, "50 of 52")
	assert.Contains(t, why, "allocated in a closure in main(), "+site)
	assert.Regexp(t, `↗ +up [45]\d\.\d MiB by \S+ \d+% in .*app\.dart:\d+`, heapsh("timeline", "w"))

	heapsh("-c", "timeline w", "-c", "export allocations a.pprof")
	file, err := os.Open(filepath.Join(folder, "a.pprof"))
	require.NoError(t, err)
	defer file.Close()
	written, err := profile.Parse(file)
	require.NoError(t, err)
	require.Equal(t, "alloc_objects", written.SampleType[0].Type)
	var blocks int64
	for _, sample := range written.Sample {
		if strings.HasSuffix(sample.Location[0].Line[0].Function.Filename, "app.dart") {
			blocks += sample.Value[0]
		}
	}
	assert.InDelta(t, 50, blocks, 2)

	profiler, isTraced = vmState(t, a.url)
	assert.Equal(t, "false", profiler)
	assert.False(t, isTraced)
	a.order(t, "drop")
	heapsh("-c", "load --gc "+a.url, "-c", `assert count==0 filter (or live dead) "Block"`)

	for pattern, want := range map[string]string{"Blokc": "no class that Blokc selects", "Block[": "column"} {
		assert.Contains(t, launch(t, folder, "heapsh", "watch", "--out", "w", "--force", "--trace", pattern, a.url).end(t, 2).stderr.String(), want)
	}
}

// TestTheWatchInTheDocs wants the lines that are shown, in order, whatever their figures. "…" is any text.
func TestTheWatchInTheDocs(t *testing.T) {
	example := regexp.MustCompile("(?s)```text\n\\$ heapsh (watch [^\n]*)\n(.*?)```").FindStringSubmatch(readText(t, repository, "docs", "watch.md"))
	args := strings.Fields(example[1])
	folder := slices.Index(args, "spike")
	args[slices.Index(args, "dart")] = realDart(t, "dart")
	pattern := regexp.MustCompile(` *\d[\d,]*`).ReplaceAllString(regexp.QuoteMeta(example[2]), ` *[\d,]+`)
	pattern = strings.NewReplacer("\n…\n", "\n(?s:.*)", "…\n", "(?s:.*)\n", "…", ".*").Replace(pattern)
	// A busy machine can hold the program up in the middle of its rise, which then counts as two spikes.
	var text string
	for try := 0; try < 4 && (text == "" || strings.Contains(text, "\nSpike 2: ")); try++ {
		args[folder] = t.TempDir()
		text = launch(t, repository, "heapsh", args...).end(t, 0).stdout.String()
	}
	assert.Regexp(t, pattern, text)
}
