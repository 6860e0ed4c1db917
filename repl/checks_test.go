package repl

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/engine"
)

const none = "assert count==0 "

// expect checks the exit status that each of some scripts would have alone, and what its last error says.
func (h *harness) expect(status int, said string, scripts ...string) {
	h.t.Helper()
	statuses := map[engine.Outcome]int{engine.Succeeded: StatusOK, engine.CheckFailed: StatusFailed, engine.Errored: StatusError}
	for _, script := range scripts {
		message := ""
		events := engine.Events{Response: func(r *engine.Response) error {
			if r.Error != nil {
				message = r.Error.Message
			}
			return nil
		}}
		response := h.engine.Do(h.t.Context(), engine.Request{Input: engine.Script{Name: "test", Text: strings.NewReader(script)}, Events: events})
		assert.Equal(h.t, status, statuses[response.Outcome], "%s\n%s", script, message)
		assert.Contains(h.t, message, said, script)
	}
}

func TestACheckThatCouldNotCheckDoesNotPass(t *testing.T) {
	t.Parallel()
	h := runCase(t, "secrets.dart")
	other := t.TempDir()
	heaptest.RunDart(t, "cases/secrets.dart", other)
	h.run("load " + query.QuoteIfNeeded(filepath.Join(other, "r3.heapsnapshot")) + " as other\nuse r3")
	h.expect(StatusFailed, "", checkSeries, none+"filter live +Screen", none+"filter live Session Sesion")

	for gap, lines := range map[hs.Gap][]string{
		hs.GapUnknownName: {
			none + "filter live Sesion", none + "filter live Session:tokn", none + "where (filter live Session) .tokn!=null",
			none + "where (filter live Session) .token.lenght>5", none + "where (filter live Session) .token>5",
			"a = filter live Sesion\nb = or a a\n" + none + "b", "filter live Sesion\n" + none + "$0",
		},
		hs.GapSubtypes:      {none + `filter live "Screen"`, none + `filter live "Uint8List"`},
		hs.GapMissingValues: {none + "where (filter live Session) .token~'y$'"},
		hs.GapLifecycles:    {none + `filter ended "Session"`},
		hs.GapOrder:         {"leaks --fail r3 r2 r1", "leaks --fail r2 r3 r1"},
		hs.GapSameHeap:      {"leaks --fail r3 r3 r3", none + "added r3"},
		hs.GapOtherRun:      {"leaks --fail r3 other", none + "kept other"},
	} {
		h.expect(StatusError, "--allow "+string(gap), lines...)
		for _, line := range lines {
			h.expect(StatusOK, "", line+" --allow "+string(gap))
		}
	}
	h.expect(StatusError, "--allow subtypes", none+`filter live "Screen" --allow unknown-name`)
	h.expect(StatusError, "could not check", "assert count>0 filter live Sesion", "leaks --fail r1 r2 other")
	h.expect(StatusOK, "", "a = filter live Sesion\na = filter dead HomeScreen\n"+none+"a", "leaks r3 r2 r1")
	h.expect(StatusError, "--allow order", "use r1\n"+none+"mine added r3")
}

func TestAClassWithoutObjectsPasses(t *testing.T) {
	eachCase(t, func(_ *testing.T, h *harness) {
		h.expect(StatusOK, "",
			none+"filter live Dialog", none+`filter live "Dialog"`, none+"filter live +Dialog", none+"filter live '^Dia'", none+"filter live Dialog:title",
			none+`filter live "Link"`, none+`where (filter live "Job") .owner.title=="x"`, none+`where (filter live "Job") .owner==closed`, "suspects --fail --min 10MB")
		h.expect(StatusError, "did you mean Dialog", none+"filter live Dailog", none+"filter live +Dailog")
		h.expect(StatusError, "matches no field", none+"freed Cache:entires")
		h.expect(StatusError, "+Screen includes subtypes", none+`filter live "Screen"`)
	}, "no_objects.dart", "no_objects.js")
}

func TestAPageWithoutDetachedNodesPasses(t *testing.T) {
	eachCase(t, func(_ *testing.T, h *harness) {
		h.expect(StatusOK, "", none+"filter live Detached", none+`filter live "Detached <dialog>"`, none+"ended")
		h.expect(StatusError, "matches no class", none+"filter live Detachd")
	}, "long_frames.js")
}

// The program has a hundred of each, and a subclass of each without objects.
func TestASubclassDoesNotHideTheObjectsOfItsBase(t *testing.T) {
	h := runCase(t, "no_objects.js")
	for _, kind := range []string{"Bytes", "Map", "Set"} {
		assert.EqualValues(t, 100, h.total(`filter (follow (follow (filter live "Job") :held)) `+kind).Count, kind)
	}
}

func TestOnlyWhatHidesLeaksKeepsSuspectsFromPassing(t *testing.T) {
	const check = "suspects --fail --min 100MB"
	export := newHarness(t, Text, heaptest.Testdata("zoo", "devtools.data.gz"))
	export.expect(StatusError, "--allow missing-values", check, none+"mine ended")
	export.expect(StatusOK, "", check+" --allow missing-values", "suspects")

	newHarness(t, Text, heaptest.Testdata("zoo", "dart-2.17.heapsnapshot.gz")).expect(StatusOK, "", check)
	newHarness(t, Text, heaptest.Testdata("simulated", "simulated-aot.heapsnapshot.gz")).expect(StatusOK, "", check)
	newHarness(t, Text, heaptest.Testdata("web", "dart2js.heapsnapshot.zst")).expect(StatusOK, "", check)
}

func TestADebugBuildForTheWebIsNotTakenForChecked(t *testing.T) {
	f := heaptest.NewV8File()
	prototype := f.Link(f.Static("timer", f.Add("object", "TimerImpl", 16)), "property", "__proto__", f.Add("object", "Object", 16))
	constructor := f.Link(prototype, "property", "constructor", f.Add("closure", "TimerImpl", 32))
	shared := f.Link(constructor, "internal", "shared", f.Add("code", "TimerImpl", 32))
	script := f.Link(shared, "internal", "script", f.Add("code", "http://localhost:8080/dart_sdk.js", 32))
	f.Link(script, "internal", "source", f.Add("string", "class TimerImpl {}", 32))
	path := filepath.Join(t.TempDir(), "debug.heapsnapshot")
	require.NoError(t, os.WriteFile(path, []byte(f.String()), 0o644))
	newHarness(t, Text, path).expect(StatusError, "flutter build web --source-maps", "suspects --fail", none+"mine ended")
}

func TestFlutterInABrowserIsNotTakenForChecked(t *testing.T) {
	runCase(t, "no_objects.js", "flutter").expect(StatusError, "--allow obfuscated", "suspects --fail", none+"mine ended")
}

func TestWithoutAHierarchyOnlyAnExactClassIsChecked(t *testing.T) {
	heap := heaptest.New("run")
	heap.Object("Screen", 8)
	heap.Object("Dialog", 8)
	heap.Static("shown", heap.Object("HomeScreen", 8))
	h := newHarness(t, Text, writeHeap(t, filepath.Join(t.TempDir(), "profile.heapsnapshot"), heap))
	h.expect(StatusError, "--allow subtypes", none+"filter live +Screen", none+`filter live "Screen"`)
	h.expect(StatusOK, "", none+`filter live "Dialog"`, none+`filter live "Screen" ^HomeScreen`)
}

// Nothing in these heaps tells their order but a list of numbers that gets longer.
func TestAReversedSeriesWithoutCluesDoesNotPassWhateverItsTimes(t *testing.T) {
	for _, apart := range []time.Duration{time.Hour, 0, -time.Hour} {
		folder := t.TempDir()
		for i, name := range []string{"r1", "r2", "r3"} {
			heap := heaptest.New("run")
			ids := make([]hs.ObjectID, 1+i)
			for at := range ids {
				ids[at] = heap.Int(7)
			}
			heap.Static("log", heap.Object("Log", 16, heaptest.F("ids", heap.List(ids...))))
			path := writeHeap(t, filepath.Join(folder, name+".heapsnapshot"), heap)
			written := time.Unix(1e9, 0).Add(time.Duration(i) * apart)
			require.NoError(t, os.Chtimes(path, written, written))
		}
		h := newHarness(t, Text, filepath.Join(folder, "r*.heapsnapshot"))
		h.expect(StatusFailed, "", checkSeries)
		h.expect(StatusError, "--allow order", "leaks --fail r3 r2 r1")
	}
}

func TestImagesCountAgainstABudget(t *testing.T) {
	h := shopHeaps(t, "leaky-3")
	h.expect(StatusError, "decoded images", "assert bytes<70MB live")
	h.expect(StatusOK, "", "assert bytes<200MB live")
}

// The app's leaking screens are moved to a package of their own, which has no main.dart.
func TestAProfileBuildDoesNotGuessWhoseEndedObjectsAre(t *testing.T) {
	shopHeaps(t, "courier/leaky-simulated-aot-3").expect(StatusFailed, "", none+"mine ended")
	heap := heaptest.Read(t, heaptest.Shared(t, "flutter", "courier", "leaky-simulated-aot-3.heapsnapshot.zst"))
	moved := filepath.Join(t.TempDir(), "moved.heapsnapshot")
	heap = bytes.ReplaceAll(heap, []byte("package:courier/screens"), []byte("package:screens/courier"))
	// Unlike a real profile build, the simulated one still has the places of its sources.
	heap = bytes.ReplaceAll(heap, []byte("resolved_url_"), []byte("left_out_url_"))
	require.NoError(t, os.WriteFile(moved, heap, 0o600))
	newHarness(t, Text, moved).expect(StatusError, "--package", none+"mine ended")
	newHarnessWith(t, Config{Packages: []string{"courier", "screens"}}, moved).expect(StatusFailed, "", none+"mine ended")
}
