package repl

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// runCase runs a program of testdata/cases, and loads the snapshots r1 to r3 that it writes.
func runCase(t *testing.T, program string, args ...string) *harness {
	return newHarness(t, JSON, writeCase(t, program, args...))
}

// writeCase only runs it, and returns a pattern for the files.
func writeCase(t *testing.T, program string, args ...string) string {
	if testing.Short() {
		t.Skip("runs another program")
	}
	folder := t.TempDir()
	args = append([]string{folder}, args...)
	if strings.HasSuffix(program, ".js") {
		output, err := exec.Command(heaptest.Tool(t, "node"), append([]string{heaptest.Testdata("cases", program)}, args...)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	} else {
		heaptest.RunDart(t, "cases/"+program, args...)
	}
	return filepath.Join(folder, "r*.heapsnapshot")
}

// shown is the findings that the text of a command has, but for garbage, which comes and goes.
func (h *harness) shown(line string) []result.Finding {
	h.t.Helper()
	return slices.DeleteFunc(result.Unfolded(decode[result.Findings](h, line).Findings), func(f result.Finding) bool { return f.Kind == "garbage" })
}

// Each program states its right answer at the top.
func TestTheFirstFindingNamesTheMistake(t *testing.T) {
	for _, want := range []struct {
		program, culprit, subject string
		// words stand in the message or the advice.
		words string
	}{
		{"as_broadcast.dart", "Bus.ticks", "Panel", "asBroadcastStream() never cancels its source"},
		{"future_any.dart", "the listeners of the Future in Server.shutdown", "Reply", "Future.any()"},
		{"promise_race.js", "the reactions of the Promise in Connection.closed", "Chunk", "Promise.race"},
		{"iosink_chars.dart", "the IOSink in Download.out", "Download", "await flush()"},
		{"isolate_backlog.dart", "the message queue of isolate #2, which is busy in a closure in encoder()", "Frame", "unread messages"},
		{"heavy_keys.dart", "ImageCache._cache", "ResizeKey", "ResizeKey.inner → MemoryImage.bytes"},
		{"static_notifier.dart", "Action._listeners", "MenuState", "_changed"},
		{"unused_capture.dart", "Result.onDone", "Result", "does not use"},
		{"native_finalizer.dart", "Gallery.open", "Bitmap", "freed only with its owner"},
		{"two_isolates.dart", "Cache.items, isolate #3", "Cache", "Uint8List"},
		{"shared_token.dart", "the listeners of the Future in Token.cancelled", "Upload", "Make a Future for each use"},
		{"linked_observers.dart", "Value.first", "Tile", "Call stop() in Tile.unmount()"},
		{"plumbing.dart token", "the tokens of the Finalizer in Cursor.finalizer", "Cursor", "holds its token"},
		{"plumbing.dart zones", "the parents of the Zone in Jobs.zone", "Payload", "one fixed Zone"},
		{"plumbing.dart recursion", "the chain of Futures that starts at Inbox.next", "Inbox", "use a loop"},
		{"plumbing.dart expando", "the entry for a Connection in Tracer.traces", "Payload", "as long as its key"},
		{"plumbing.dart view", "Track.tag", "Track", "with sublist"},
		{"plumbing.dart http", "an HttpClient that is not closed", "Api", "call close()"},
	} {
		t.Run(want.program, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(want.program)
			h := runCase(t, words[0], words[1:]...)
			live := h.total("live").Bytes
			var both []result.Finding
			for _, line := range []string{"suspects", "leaks r1 r2 r3"} {
				found := decode[result.Findings](h, line).Findings
				require.NotEmpty(t, found, line)
				both = append(both, found[0])
				assert.Equal(t, want.culprit, found[0].Culprit, line)
				assert.Equal(t, want.subject, found[0].Subject, line)
				assert.Contains(t, found[0].Message+" "+found[0].Advice, want.words, line)
				assert.LessOrEqual(t, found[0].Bytes, live, line)
				assert.Equal(t, found[0].Count, h.total(found[0].Query).Count, found[0].Query)
			}
			if isWaste := !strings.HasPrefix(both[0].Signature, "leak-"); !isWaste {
				assert.Equal(t, both[0].Signature, both[1].Signature)
				// A series goes by paths alone, and so misses the end of a queue, or counts a stray handle.
				assert.InDelta(t, both[0].Count, both[1].Count, float64(both[0].Count/100))
			}
		})
	}
}

func TestTheSameWorkWithoutTheLeakIsQuiet(t *testing.T) {
	for _, leak := range []string{"token", "zones", "recursion", "expando", "view", "http"} {
		t.Run(leak, func(t *testing.T) {
			t.Parallel()
			assert.Empty(t, runCase(t, "plumbing.dart", leak+"-fixed").shown("suspects"))
		})
	}
}

func TestATableOfEventsIsNoListener(t *testing.T) {
	t.Parallel()
	found := runCase(t, "many_events.js").shown("suspects")[0]
	assert.Equal(t, "globalThis.queue", found.Culprit)
	assert.Contains(t, found.Message, "3,000 Job")
	assert.NotContains(t, found.Message, "1 listener")
}

func TestAPlainObjectWithFewKeysGrows(t *testing.T) {
	t.Parallel()
	const leaks = "leaks r1 r2 r3"
	h := runCase(t, "few_keys.js")
	found := h.shown(leaks)
	require.Len(t, found, 1)
	assert.Equal(t, "globalThis.sessions", found[0].Culprit)
	assert.Equal(t, "The length of 1 plain object grows at every step, from 1 to 3", found[0].Message)

	again := decode[result.Findings](runCase(t, "few_keys.js", "same"), leaks+saveAnswer(h, leaks))
	require.Len(t, again.Unverified, 1)
	assert.Contains(t, again.Unverified[0].Reason, "the same keys")
}

func TestOneMistakeIsOneFinding(t *testing.T) {
	for _, program := range []string{"as_broadcast.dart", "shared_token.dart", "linked_observers.dart"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			h := runCase(t, program)
			assert.Len(t, h.shown("suspects"), 1)
			assert.Len(t, h.shown("leaks r1 r2 r3"), 1)
		})
	}
}

func TestTheFixOfACaseMendsIt(t *testing.T) {
	for _, program := range []string{"shared_token.dart", "linked_observers.dart", "with_package/stream_per_key.dart", "with_package/port_per_client.dart", "with_package/without_rules.dart", "with_package/handles.dart"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			assert.Empty(t, runCase(t, program, "fixed").shown("leaks r1 r2 r3"))
		})
	}
}

func TestAPackageWithoutRulesGetsFixesThatWork(t *testing.T) {
	t.Parallel()
	fixes := []fix{
		{"ThemePage", "Prefs.theme", "Call _cleanup() in ThemePage.dispose()", 6, false},
		{"TitlePage", "Prefs.theme", "Keep what that call returns, and end it in TitlePage.dispose()", 6, false},
		{"ChatPage", "static socket", "Call off() with _onMessage or with what the first call returned, in ChatPage.dispose()", 6, false},
		{"CartPage", "CartStore", "Call unsubscribe() with _onCart in CartPage.dispose()", 6, false},
		{"StatusPage", "a periodic Timer", "Call stop() on _poller in StatusPage.dispose()", 6, false},
		{"LoginPage", "static bus", "Call cancel() on _logins in LoginPage.dispose()", 6, false},
		{"ClockPage", "static ticks", "An await for ends only with its stream", 6, false},
		{"FeedModel", "static ticks", "Call dispose() on each FeedModel", 6, false},
		{"Draft", "Locator", "Call unbind() for it", 6, true},
	}
	h := runCase(t, "with_package/without_rules.dart")
	h.assertFixes("leaks r1 r2 r3", fixes)
	h.assertFixes("suspects", fixes[:len(fixes)-1])
}

func TestAFixGoesByTheFieldsAndMethodsAtHand(t *testing.T) {
	t.Parallel()
	runCase(t, "with_package/handles.dart").assertFixes("leaks r1 r2 r3", []fix{
		{"TwicePage", "static ticks", "If _ticks is meant for that, it was overwritten", 6, false},
		{"NewsPage", "static news", "registered several times for one NewsPage", 6, false},
		{"LatePage", "static alerts", "after an await, so check there that the LatePage has not been disposed", 6, false},
		{"PricePage", "static prices", "Call cancel() on everything in _all in PricePage.dispose()", 6, false},
		{"MapPage", "static places", "Call stop() on _tracker in MapPage.dispose()", 6, false},
		{"VideoPage", "Player._listeners", "Call dispose() on _player in VideoPage.dispose()", 6, false},
		{"UploadPage", "static client", "Keep the Interceptor, and pass it to remove() in UploadPage.dispose()", 6, false},
		{"TokenPage", "static client", "with null", 1, false},
		{"SearchPage", "Throttle._calls", "Call cancel() with its key in SearchPage.dispose()", 6, false},
		{"Article", "static cache", "The maxEntries of the Cache is null", 6, true},
		{"Heartbeat", "a periodic Timer", "Call stopBeating() on each Heartbeat", 6, true},
	})
}

func TestAnEntryOfAPackageIsBlamedBeforeTheCallbacksInIt(t *testing.T) {
	for program, want := range map[string][]string{
		"stream_per_key.dart":  {"Splitter.lanes", "Call close() on each StreamController that is no longer needed, and remove it from Splitter.lanes"},
		"port_per_client.dart": {"Server.sessions", "also held through an open ReceivePort"},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			for _, f := range runCase(t, "with_package/"+program).soleFindings() {
				assert.Equal(t, want[0], f.Culprit)
				assert.Contains(t, f.Advice, want[1])
			}
		})
	}
}

// The first release printed this signature for the Futures, where the finding is now about their callbacks.
func TestAStoredSignatureSilencesTheSamePile(t *testing.T) {
	accepted := filepath.Join(t.TempDir(), "accepted.txt")
	require.NoError(t, os.WriteFile(accepted, []byte("leak-868a8723\n"), 0o600))
	assert.Empty(t, runCase(t, "future_any.dart").shown("leaks r1 r2 r3 --accept "+query.QuoteIfNeeded(accepted)))
}

func TestAnUnusedVariableIsNamed(t *testing.T) {
	assert.Contains(t, runCase(t, "unused_capture.dart").shown("suspects")[0].Message, "the variable previous, which it does not use")
}

// The worker has taken one of the 300 frames.
func TestUnreadMessagesAreCounted(t *testing.T) {
	assert.Contains(t, []int64{299, 300}, runCase(t, "isolate_backlog.dart").shown("suspects")[0].Count)
}

func TestEachIsolateHasItsOwnBytes(t *testing.T) {
	leaks := runCase(t, "two_isolates.dart").shown("leaks r1 r2 r3")
	require.Len(t, leaks, 1)
	var counts []int64
	for _, step := range leaks[0].Steps {
		counts = append(counts, step.Count)
	}
	assert.Equal(t, []int64{40, 80, 120}, counts)
}

func TestQuietLeaksFailTheCheck(t *testing.T) {
	for leak, culprit := range map[string]string{"timer": "a periodic Timer", "late": "static kept"} {
		h := runCase(t, "quiet_leaks.dart", leak)
		assert.Len(t, decode[struct{ Warnings []string }](h, "leaks r3 r2 r1").Warnings, 1, "%s in reverse order", leak)
		found := decode[result.Findings](h, "leaks --fail r1 r2 r3")
		assert.True(t, found.Fails, leak)
		require.Len(t, found.Findings, 1, leak)
		assert.Equal(t, culprit, found.Findings[0].Culprit)
	}
}

func TestOneSleepingCallIsNoPile(t *testing.T) {
	t.Parallel()
	found := runCase(t, "sleeping_call.dart").shown("suspects")
	require.Len(t, found, 2)
	assert.Equal(t, "a local in suspended main()", found[0].Culprit)
	assert.Contains(t, found[0].Message, "retains 40,001 objects that no other finding counts", "the orders, their lists, and the one text that is no copy")
	assert.Equal(t, "Order.terms", found[1].Culprit)
}

func TestBytesAsJSONInAStringBuffer(t *testing.T) {
	t.Parallel()
	found := runCase(t, "json_in_a_buffer.dart").shown("suspects")
	require.NotEmpty(t, found)
	assert.Contains(t, found[0].Message, `Binary data spelled as JSON numbers, under the key "traceBinary", in a StringBuffer`)
	// Base64 takes 1,333,336 characters for its million bytes.
	assert.Regexp(t, `base64, which would take about 1\.[23] MiB`, found[0].Advice)
}
