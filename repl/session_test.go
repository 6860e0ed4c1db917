package repl

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	utf16 "golang.org/x/text/encoding/unicode"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// harness is a session whose output a test can read.
type harness struct {
	*Session
	t              testing.TB
	stdout, stderr bytes.Buffer
}

func newHarness(t testing.TB, format Format, files ...string) *harness {
	return newHarnessWith(t, Config{Format: format}, files...)
}

func newHarnessWith(t testing.TB, config Config, files ...string) *harness {
	h := &harness{t: t}
	config.Stdout = &h.stdout
	config.Stderr = &h.stderr
	h.Session = New(config)
	t.Cleanup(h.Close)
	for _, file := range files {
		require.True(t, h.Load(t.Context(), file), h.stderr.String())
	}
	return h
}

// run returns what a script prints. It must not end in an error.
func (h *harness) run(script string) string {
	h.t.Helper()
	h.stdout.Reset()
	require.True(h.t, h.Run(h.t.Context(), "test", strings.NewReader(script)) || h.console.Ended(), "%s\n%s", script, &h.stderr)
	return h.stdout.String()
}

func decode[T any](h *harness, line string) (value T) {
	h.t.Helper()
	require.NoError(h.t, json.Unmarshal([]byte(h.run(line)), &value))
	return value
}

func (h *harness) total(expression string) hs.Total {
	h.t.Helper()
	return decode[hs.Total](h, "stats -n 0 "+expression)
}

func exportSnapshot(name string) string { return heaptest.Testdata("export", name+".heapsnapshot.zst") }

func writeHeap(t testing.TB, path string, heap *heaptest.Heap) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, heap.Encode(), 0o600))
	return path
}

// everyCommand exercises all that can be asked of the snapshots a and b.
var everyCommand = []string{
	"summary", "snapshots", "all = or live dead", "stats all", "stats --by package all", "dstats -n -1 all", "examine -n -1 all", "examine --raw all",
	"types --app", "types --by library all", "suspects --min 1k", "why -n -1 all", "why --raw app all", "why largest all", "retainers -n -1 all", "retainers -d 2 --raw all",
	"dominators -d -1 -n -1", "dominators --flat --app", "dominators --raw filter all String", "tree -d 6", "tree --app --sort bytes", "tree --raw app all",
	"refs all", "refs --app --sort name all", "desc . :.", "uclosure all", "retained sample all 3", "freed :.", "owners all", "statics", "stack",
	"dfilter all >0 .", "added a", "diff a b", "diff --by path --garbage a b", "diff --by tree a b", "diff --by dominators a b", "leaks a b b", "assert retained<1 all", "info",
	"select -n -1 .,class,type,.[0],function,isolate all", "stats -n -1 --by . all", "types --by type all", "where all .~cmd length>0", "path (roots) (filter all String)",
}

func TestHeapTextStaysText(t *testing.T) {
	const hostile = "=cmd()\x1b[2J\a\r\n\u009b\u202e\"',"
	heap := heaptest.New("run")
	heap.Static(hostile, heap.Object(hostile, 2<<20, heaptest.F(hostile, heap.Map(heap.String(hostile), heap.String(hostile+strings.Repeat("x", 2<<20))))))
	folder := t.TempDir()
	files := []string{writeHeap(t, filepath.Join(folder, "a"), heaptest.New("run")), writeHeap(t, filepath.Join(folder, "b"), heap)}
	for _, format := range []Format{Text, JSON, CSV} {
		h, shown := newHarness(t, format, files...), 0
		for _, line := range everyCommand {
			out := h.run(line)
			shown += strings.Count(out, "cmd()")
			require.False(t, strings.ContainsFunc(out+h.stderr.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }), "%s: %q", line, out)
			switch format {
			case JSON:
				require.True(t, json.Valid([]byte(out)) && strings.Count(out, "\n") == 1, line)
			case CSV:
				records, err := csv.NewReader(strings.NewReader(out)).ReadAll()
				require.NoError(t, err, line)
				for _, record := range records {
					for _, cell := range record {
						require.NotRegexp(t, `^([=+@]|-\D)`, cell, line)
					}
				}
			default:
			}
		}
		assert.Greater(t, shown, 20)
	}
}

// FuzzDart also checks that whatever loads survives every command.
func FuzzDart(f *testing.F) {
	f.Add(heaptest.Random(1, 8).Encode())
	f.Add(treacherousHeap().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "b")
		require.NoError(t, os.WriteFile(path, data, 0o600))
		h := newHarness(t, Text)
		if !bytes.HasPrefix(data, []byte("dartheap")) || !h.Load(t.Context(), path) {
			return
		}
		h.run("unload b\nload " + query.QuoteIfNeeded(writeHeap(t, path+"2", treacherousHeap())) + " as a\nload " + query.QuoteIfNeeded(path))
		for _, line := range everyCommand {
			h.run(line)
		}
	})
}

// treacherousHeap has the VM's classes with too few references, and cycles where the VM makes none.
func treacherousHeap() *heaptest.Heap {
	h := heaptest.New("run")
	var all []hs.ObjectID
	cyclic := func(name, library string, fields ...string) {
		o := h.Raw(name, library, 2000, fields, make([]hs.ObjectID, len(fields))...)
		for i, field := range fields {
			h.Set(o, field, append([]hs.ObjectID{o}, all...)[(len(all)+1-i%2)%(len(all)+1)])
		}
		all = append(all, o, h.Raw(name, library, 2000, fields))
	}
	cyclic("Context", "", "parent_", "x")
	cyclic("Function", "", "data_", "owner_", "parent_function_", "context_scope_")
	cyclic("_Closure", "dart:core", "function_", "context_")
	cyclic("Code", "", "pool", "owner_")
	cyclic("_SuspendState", "dart:async", "a", "b", "c", "d", "e")
	cyclic("_HashMapEntry", "dart:collection", "next", "key", "value")
	cyclic("_HashMap", "dart:collection", "type_arguments", "_buckets")
	cyclic("_DelayedData", "dart:async", "next")
	cyclic("_PendingEvents", "dart:async", "_state", "firstPendingEvent")
	cyclic("_Uint8ArrayView", "dart:typed_data", "length", "buffer")
	cyclic("ListQueue", "dart:collection", "_head", "_table")
	cyclic("_WeakProperty", "dart:core", "key_", "value_")
	cyclic("_Future", "dart:async", "_resultOrListeners")
	h.Static("all", h.List(append(all, h.Map(h.String("k"), h.Int(-1)), h.Buffer(5000, true), h.Raw("_GrowableList", "dart:core", 8, nil))...))
	return h
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	folder := t.TempDir()
	writeHeap(t, filepath.Join(folder, "my données", "h.heapsnapshot"), heaptest.Random(1, 40))
	const clean = "# a comment\nload \"my données/h.heapsnapshot\"\nas = filter dead \"A\" # ours\nstats -n 3 as\n"
	encode := func(order utf16.Endianness, bom utf16.BOMPolicy) string {
		text, err := utf16.UTF16(order, bom).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		require.NoError(t, err)
		return text
	}
	outsideQuotes := func(blank string) string {
		return strings.Replace(strings.ReplaceAll(clean, " ", blank), "my"+blank, "my ", 1)
	}
	run := func(script string) string {
		path := filepath.Join(folder, "script.heapsh")
		require.NoError(t, os.WriteFile(path, []byte(script), 0o600))
		h := newHarness(t, Text)
		require.True(t, h.RunFile(t.Context(), path), h.stderr.String())
		return h.stdout.String()
	}
	want := run(clean)
	require.Contains(t, want, "package:app")
	for name, script := range map[string]string{
		"byte-order mark":    "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":             encode(utf16.LittleEndian, utf16.UseBOM),
		"UTF-16, big-endian": encode(utf16.BigEndian, utf16.UseBOM),
		"ANSI in comments":   strings.NewReplacer("a comment", "caf\xe9", "ours", "\x93ours\x94").Replace(clean),
		"tabs":               outsideQuotes("\t"),
		"non-breaking":       outsideQuotes("\u00a0"),
		"trailing blanks":    strings.ReplaceAll(clean, "\n", " \t\n"),
		"no last newline":    strings.TrimSpace(clean),
		"backslashes":        strings.ReplaceAll(clean, "/", `\`),
	} {
		assert.Equal(t, want, run(script), name)
	}
	for script, complaint := range map[string]string{
		strings.ReplaceAll(clean, "é", "\xe9"):      `script:2: error: column 14: the byte 0xE9 is not UTF-8.*save it as UTF-8`,
		encode(utf16.LittleEndian, utf16.IgnoreBOM): `script:1: .*UTF-16 without a byte order mark`,
		encode(utf16.BigEndian, utf16.IgnoreBOM):    `script:1: .*UTF-16 without a byte order mark`,
	} {
		h := newHarness(t, Text)
		assert.False(t, h.Run(t.Context(), "script", strings.NewReader(script)))
		assert.Regexp(t, complaint, h.stderr.String())
	}
}

func TestASavedScriptReproducesEverySet(t *testing.T) {
	for seed := range uint64(10) {
		folder := filepath.Join(t.TempDir(), "first place")
		writeHeap(t, filepath.Join(folder, "heaps", "a.heapsnapshot"), heaptest.Random(seed, 40))
		writeHeap(t, filepath.Join(folder, "heaps", "b", "a.heapsnapshot"), heaptest.Random(seed+1, 40))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "heaps", "more.heapsh"), []byte("load b/a.heapsnapshot\nnew = added a\n"), 0o600))
		require.NoError(t, os.WriteFile(filepath.Join(folder, "known"), nil, 0o600))
		t.Chdir(folder)
		first := newHarnessWith(t, Config{Format: JSON, KeepGoing: true, Variables: map[string]string{"CLASS": "A|B"}}, "heaps/a.heapsnapshot")
		first.run(`some = sample live 5
			filter some ${CLASS}
			broken = or (partial = live) @99999
			source heaps/more.heapsh
			suspects --accept=known
			assert count==0 caught = users new
			use a
			closure $0
			clear some
			save hunt.heapsh`)

		moved := filepath.Join(t.TempDir(), "second")
		t.Chdir(t.TempDir())
		require.NoError(t, os.Rename(folder, moved))
		second := newHarness(t, JSON)
		require.True(t, second.RunFile(t.Context(), filepath.Join(moved, "hunt.heapsh")), second.stderr.String())
		require.Equal(t, StatusOK, second.Status())
		names, current := second.engine.Snapshots()
		require.Equal(t, []string{"a", "a-2"}, names)
		require.Equal(t, "a", current)
		const everySet = "info\nexamine -n -1 $0\nexamine -n -1 $1\nuse a-2\ninfo\nexamine -n -1 caught\nexamine -n -1 new"
		require.Equal(t, first.run(everySet), second.run(everySet))
		require.Len(t, decode[result.Sets](second, "info").Sets, 2)
		second.run("use a")
		require.Len(t, decode[result.Sets](second, "info").Sets, 2)
	}
}

func TestAnswersDoNotDependOnTheFile(t *testing.T) {
	path := writeHeap(t, filepath.Join(t.TempDir(), "a"), treacherousHeap())
	intact, overwritten := newHarness(t, JSON), newHarness(t, JSON)
	load := "load " + query.QuoteIfNeeded(path) + "\nload " + query.QuoteIfNeeded(path) + " as b\n"
	intact.run(load)
	overwritten.run(load)
	want := intact.run(strings.Join(everyCommand, "\n"))
	require.NoError(t, os.WriteFile(path, []byte("gone"), 0o600))
	assert.Equal(t, want, overwritten.run(strings.Join(everyCommand, "\n")))
}

func TestAnInterruptKeepsEverything(t *testing.T) {
	h := newHarness(t, JSON, exportSnapshot("unfixed-peak"))
	h.console.OpenPrompt(nil)
	want := decode[hs.Total](h, "big = dfilter live >=1MB")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"big = dead", "dominators", "suspects", "load " + exportSnapshot("fixed-peak")} {
		assert.False(t, h.console.Run(cancelled, engine.Line(line)))
	}
	assert.Equal(t, 4, strings.Count(h.stderr.String(), "interrupted"))
	assert.Equal(t, want, h.total("big"))
	names, _ := h.engine.Snapshots()
	assert.Equal(t, []string{"unfixed-peak"}, names)
}
