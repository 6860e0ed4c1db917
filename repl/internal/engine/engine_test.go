package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// start is an engine with the snapshots "one" and "two", which have that many Items
// of 100 bytes. The working folder is an empty one with their files.
func start(t *testing.T, settings Settings) *Engine {
	t.Chdir(t.TempDir())
	e := New(settings)
	t.Cleanup(e.Close)
	for i, name := range []string{"one", "two"} {
		heap := heaptest.New("run")
		var items []hs.ObjectID
		for range i + 1 {
			items = append(items, heap.Object("Item", 100))
		}
		heap.Static("items", heap.List(items...))
		require.NoError(t, os.WriteFile(name, heap.Encode(), 0o600))
		succeed(t, e, Request{Input: Source(name)})
	}
	return e
}

func succeed(t *testing.T, e *Engine, request Request) *Response {
	t.Helper()
	response := e.Do(t.Context(), request)
	require.Nil(t, response.Error, "%v", request.Input)
	return response
}

func TestAResponseIsTyped(t *testing.T) {
	e := start(t, Settings{})
	response := succeed(t, e, Request{Input: Line("stat filter live Item Itme")})
	assert.Equal(t, "stats", response.Command)
	assert.Equal(t, hs.Total{Count: 2, Bytes: 200}, response.Result.(*result.Stats).Total)
	assert.Equal(t, []string{"Itme matches no class; did you mean Item?"}, response.Warnings)

	response = succeed(t, e, Request{Input: Line("assert count==2 filter live Item"), Snapshot: "one"})
	assert.Equal(t, CheckFailed, response.Outcome)
	_, current := e.Snapshots()
	assert.Equal(t, "two", current, "a request's snapshot does not become current")

	response = e.Do(t.Context(), Request{Input: Line("stats --max=x live")})
	assert.Equal(t, Errored, response.Outcome)
	assert.Equal(t, 13, response.Error.Column)
}

func TestForbiddenEffectsAreRefused(t *testing.T) {
	e := start(t, Settings{})
	require.NoError(t, os.WriteFile("writes.heapsh", []byte("report out\n"), 0o600))
	require.NoError(t, os.WriteFile("service.json", []byte(`{"uri":"http://127.0.0.1:1/"}`), 0o600))
	for line, effect := range map[string]Effects{
		"report out": WritesFiles, "export pprof out": WritesFiles, "save out": WritesFiles, "source writes.heapsh": WritesFiles,
		"load 127.0.0.1:1": ReachesProgram, "load service.json": ReachesProgram,
		"capture 127.0.0.1:1 -o out": ReachesProgram, "watch 127.0.0.1:1 --out out": ReachesProgram,
		"serve": Listens,
		"live":  ChangesSession, "stats (named = live)": ChangesSession, "use one": ChangesSession, "unload one": ChangesSession, "clear": ChangesSession,
	} {
		var refusal *Error
		events := Events{Response: func(r *Response) error {
			refusal = r.Error
			return nil
		}}
		if response := e.Do(t.Context(), Request{Input: Line(line), Forbid: effect, Events: events}); response.Error != nil {
			refusal = response.Error
		}
		require.NotNil(t, refusal, line)
		assert.Contains(t, refusal.Message, effect.String()+", which is not allowed here", line)
		assert.NoFileExists(t, "out", line)
	}
}

func TestASlipGetsTheLineThatWasMeant(t *testing.T) {
	e := start(t, Settings{})
	require.NoError(t, os.Rename("one", "app.heapsnapshot"))
	for line, hint := range map[string]string{
		"why +Item":                 "write: filter live +Item",
		"why 12":                    "write: @12",
		"why leak-137e3f28":         "write: leak leak-137e3f28",
		"why accumulation-c3f37d4e": "write: suspect accumulation-c3f37d4e",
		"_PageState":                "write: why filter live _PageState",
		"why":                       "E is a set of objects, such as",
		"leaks one":                 "the snapshots are: one, two",
		"suspects one":              "first say: use one",
		"suspects --help":           "write: help suspects",
		"load app":                  "did you mean app.heapsnapshot?",
	} {
		response := e.Do(t.Context(), Request{Input: Line(line)})
		require.NotNil(t, response.Error, line)
		assert.Contains(t, response.Error.Message, hint)
	}
}

func TestAFailedCommandChangesNothing(t *testing.T) {
	e := start(t, Settings{Strict: true})
	require.NoError(t, os.WriteFile("two-broken", []byte("no snapshot"), 0o600))
	for _, line := range []string{"load t?o*", "typo = filter live Itme", "or (half = live) @99999"} {
		assert.NotNil(t, e.Do(t.Context(), Request{Input: Line(line)}).Error, line)
	}
	names, _ := e.Snapshots()
	assert.Equal(t, []string{"one", "two"}, names)
	assert.Empty(t, succeed(t, e, Request{Input: Line("info")}).Result.(*result.Sets).Sets)
}

// One request is held up in its middle. Others must neither wait for it nor change its answer.
func TestAReaderHoldsNobodyUp(t *testing.T) {
	e := start(t, Settings{})
	response := succeed(t, e, Request{Input: Line("stats filter live Item Itme"), Events: Events{Warning: func(string, string) {
		succeed(t, e, Request{Input: Line("summary")})
		succeed(t, e, Request{Input: Line("unload two")})
	}}})
	assert.EqualValues(t, 2, response.Result.(*result.Stats).Count)
	names, _ := e.Snapshots()
	assert.Equal(t, []string{"one"}, names)
}

// everyLine is the example of each command in the table. Those that need a VM are
// given a URL that cannot be read; cmd/heapsh runs them against one.
func everyLine() (readers, others []string) {
	for _, section := range table.sections {
		for _, cmd := range section.commands {
			switch {
			case cmd.effects&Listens != 0: // Package repl tests it, with a server.
			case cmd.name == "apps":
				others = append(others, cmd.example)
			case cmd.name == "hunt": // It needs a front end that can end a round.
			case cmd.effects&ReachesProgram != 0:
				others = append(others, cmd.name+" --out nowhere no-url")
			case cmd.effects&ChangesSession != 0 || cmd.moreEffects != nil || cmd == table.source:
				others = append(others, cmd.example)
			default:
				readers = append(readers, cmd.example)
			}
		}
	}
	return readers, others
}

// Under -race this also shows that commands share nothing that they change.
func TestEveryCommandRunsAtOnceWithoutAStream(t *testing.T) {
	t.Setenv("DART_DATA_HOME", t.TempDir()) // The user's own daemons are not to be asked.
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS("testdata", os.DirFS(heaptest.Testdata())))
	loaded := func() *Engine {
		e := New(Settings{})
		t.Cleanup(e.Close)
		for _, name := range []string{"unfixed-before", "unfixed-peak"} {
			succeed(t, e, Request{Input: Source(filepath.Join("testdata", "export", name+".heapsnapshot.zst"))})
		}
		return e
	}
	printed := captureStreams(t)
	readers, others := everyLine()

	alone := loaded()
	want := map[string]string{}
	for _, line := range readers {
		want[line] = asJSON(t, succeed(t, alone, Request{Input: Line(line)}))
	}

	// This engine has no index yet, so the commands also race to build those.
	shared := loaded()
	var running sync.WaitGroup
	for i, line := range readers {
		running.Go(func() {
			response := shared.Do(t.Context(), Request{Input: Line(line)})
			assert.Nil(t, response.Error, line)
			if response.Command != "save" { // What it counts depends on who came first.
				assert.Equal(t, want[line], asJSON(t, response), line)
			}
		})
		running.Go(func() {
			assert.Nil(t, shared.Do(t.Context(), Request{Input: Line(fmt.Sprintf("set%d = statics", i)), Snapshot: "unfixed-before"}).Error)
		})
	}
	running.Wait()
	sets := succeed(t, shared, Request{Input: Line("info"), Snapshot: "unfixed-before"}).Result.(*result.Sets).Sets
	assert.Len(t, sets, len(readers), "no assignment is lost")

	// The rest change the session, so the order decides whether a snapshot is still there.
	for _, line := range others {
		running.Go(func() {
			response := shared.Do(t.Context(), Request{Input: Line(line)})
			if strings.HasSuffix(line, "no-url") {
				assert.ErrorContains(t, response.Error, "no URL")
			} else if response.Error != nil {
				assert.ErrorContains(t, response.Error, `no snapshot is named "unfixed-before"`, line)
			}
		})
	}
	running.Wait()
	names, _ := shared.Snapshots()
	assert.Contains(t, names, "peak")
	assert.Empty(t, printed())
}

func asJSON(t *testing.T, r *Response) string {
	line, err := result.JSON(r.Command, r.Result, r.Warnings)
	assert.NoError(t, err)
	return string(line)
}

// captureStreams replaces the process's output streams, and returns a function that reads what they got.
func captureStreams(t *testing.T) func() string {
	file, err := os.Create(filepath.Join(t.TempDir(), "printed"))
	require.NoError(t, err)
	stdout, stderr := os.Stdout, os.Stderr
	os.Stdout, os.Stderr = file, file
	t.Cleanup(func() {
		os.Stdout, os.Stderr = stdout, stderr
		_ = file.Close()
	})
	return func() string { return string(heaptest.Read(t, file.Name())) }
}

func TestAWaitingRequestCanBeInterrupted(t *testing.T) {
	e := start(t, Settings{})
	succeed(t, e, Request{Input: Line("first = filter live Itme"), Events: Events{Warning: func(string, string) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.Equal(t, Interrupted, e.Do(ctx, Request{Input: Line("second = live")}).Outcome)
	}}})
}

func TestTheEngineImportsNoTerminal(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	require.NoError(t, err)
	imports := strings.Fields(string(out))
	require.Contains(t, imports, "github.com/heapsh/heapsh/query")
	for _, banned := range []string{"golang.org/x/term", "github.com/chzyer/readline", "os/signal"} {
		assert.False(t, slices.Contains(imports, banned), banned)
	}
}
