package repl

import (
	"bytes"
	"compress/gzip"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

// sharer runs commands that write files, and reads them back.
type sharer struct {
	*harness
	testing.TB
	folder string
}

func newSharer(t testing.TB, sources ...string) *sharer {
	return &sharer{harness: newHarness(t, JSON, sources...), TB: t, folder: t.TempDir()}
}

func heapFile(t testing.TB, name string, h *heaptest.Heap) string {
	return writeHeap(t, filepath.Join(t.TempDir(), name+".heapsnapshot"), h)
}

// write runs a command with a file's path in the place of %s, and returns that path.
func (s *sharer) write(name, command string) string {
	s.Helper()
	path := filepath.Join(s.folder, name)
	s.run(fmt.Sprintf(command, query.QuoteIfNeeded(path)))
	return path
}

// read is what write wrote, decompressed if it is a profile.
func (s *sharer) read(command string) string {
	s.Helper()
	path := s.write("out", command)
	content, err := os.ReadFile(path)
	require.NoError(s, err)
	require.NoError(s, os.Remove(path))
	if unzipped, notZipped := gzip.NewReader(bytes.NewReader(content)); notZipped == nil {
		content, err = io.ReadAll(unzipped)
		require.NoError(s, err)
	}
	return string(content)
}

func runProgram(t *testing.T, name string, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("runs " + name)
	}
	var stderr bytes.Buffer
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, name), args...)
	run.Stderr = &stderr
	out, err := run.Output()
	require.NoError(t, err, stderr.String())
	if name != "go" { // which may report that it builds the tool
		require.Empty(t, stderr.String())
	}
	return string(out)
}

// plantedHeap has secrets wherever text and numbers can show. Each round adds more.
func plantedHeap(rounds int) *heaptest.Heap {
	h := heaptest.New("run")
	giant := h.String("SECRET-giant" + strings.Repeat("x", 2e6))
	asJSON := h.String(`{"SECRET-json":[` + strings.Repeat("12,", 1e6))
	var copies, sessions []hs.ObjectID
	for range 12_000 {
		copies = append(copies, h.String("SECRET-copy"+strings.Repeat("y", 100)))
	}
	for i := range 3 * rounds {
		session := h.Object("Session", 32, heaptest.F("token", h.String("SECRET-token"+strconv.Itoa(i))), heaptest.F("data", h.Buffer(1e6, false)))
		sessions = append(sessions, h.String("SECRET-user"+strconv.Itoa(i)), h.Identify(session, uint32(100+i)))
	}
	h.Static("texts", h.Map(h.String("SECRET-key"), giant, h.Int(4111111111111111), asJSON))
	h.Static("copies", h.List(copies...))
	h.Static("sessions", h.Map(sessions...))
	h.Static("entry", h.Ephemeron(h.Static("weakKey", h.String("SECRET-weak")), h.Buffer(3e6, false)))
	h.String("SECRET-dead" + strings.Repeat("z", 30e6))
	return h
}

// longTimeline writes ten minutes at 10 MiB, with a mark after a quarter of them
// and a single sample of 100 MiB after three. It returns the file as a word.
func longTimeline(t *testing.T, mark string) string {
	var lines strings.Builder
	lines.WriteString(`{"event":"start","ms":0,"version":1,"time":"2026-01-01T00:00:00Z","isolate":"main"}` + "\n")
	for millis := 0; millis <= 600_000; millis += 100 {
		used := 10 << 20
		switch millis {
		case 150_000:
			fmt.Fprintf(&lines, `{"event":"mark","ms":%d,"label":%q}`+"\n", millis, mark)
		case 450_000:
			used *= 10
			fmt.Fprintf(&lines, `{"event":"snapshot","ms":%d,"name":"peak","file":"peak.heapsnapshot","heap_bytes":%d}`+"\n", millis, used)
		}
		fmt.Fprintf(&lines, `{"event":"sample","ms":%d,"used":%d}`+"\n", millis, used)
	}
	path := filepath.Join(t.TempDir(), "timeline.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(lines.String()), 0o600))
	return query.QuoteIfNeeded(path)
}

func TestAReportOfOnlyATimelineSaysWhatToLoad(t *testing.T) {
	s := newSharer(t)
	timeline := longTimeline(t, "mark")
	replay := filepath.Join(filepath.Dir(query.Words(timeline)[0].Text), "replay.heapsh")
	require.NoError(t, os.WriteFile(replay, nil, 0o600))
	s.run("timeline " + timeline)
	assert.False(t, s.Run(t.Context(), "test", strings.NewReader("report "+query.QuoteIfNeeded(filepath.Join(s.folder, "out.html")))))
	assert.Contains(t, s.stderr.String(), "source "+query.QuoteIfNeeded(replay))
}

func TestAFileHasNoSecretUnlessAsked(t *testing.T) {
	s := newSharer(t, heapFile(t, "a", plantedHeap(1)), heapFile(t, "b", plantedHeap(2)), heapFile(t, "c", plantedHeap(3)))
	s.run("timeline " + longTimeline(t, "SECRET-mark"))
	for command, shown := range map[string][]string{
		"report OPTION %s": {
			"SECRET-giant", "SECRET-json", "SECRET-copy", "SECRET-key", "SECRET-user", "SECRET-token", "SECRET-weak", "SECRET-mark", "4111111111111111",
		},
		"export dot OPTION %s or (largest live 4) (largest dead)": {"SECRET-giant", "SECRET-key", "SECRET-user", "SECRET-dead", "4111111111111111"},
		"export dot OPTION %s dfilter live SECRET-token1":         {"SECRET-token1"},
		"export pprof OPTION %s dfilter live SECRET-token1":       {"SECRET-token1"},
		"export pprof OPTION %s or live dead":                     {},
	} {
		plain, redacted := s.read(strings.Replace(command, "OPTION", "--with-text", 1)), s.read(strings.Replace(command, "OPTION", "", 1))
		for _, secret := range shown {
			assert.True(t, strings.Contains(plain, secret), "with --with-text, %s should show %s", command, secret)
		}
		for _, secret := range []string{"SECRET", "41111111", "xxxxx", "12,12,12,12"} {
			assert.False(t, strings.Contains(redacted, secret), "%s shows %s", command, secret)
		}
		assert.True(t, strings.Contains(redacted, "static "), "%s should still name the holders", command)
	}
	report := s.read("report --redact %s")
	for _, kind := range []string{"giant-object", "bytes-as-json", "duplicate-strings", "accumulation", "garbage", "growth"} {
		assert.True(t, strings.Contains(report, "<span>"+kind+"</span>"), "the heap should have a finding of %s", kind)
	}
}

func TestAFileOfANodeHeapHasNoSecretUnlessAsked(t *testing.T) {
	path := filepath.Join(t.TempDir(), "node.heapsnapshot")
	runProgram(t, "node", "-e", `
		const secret = (what) => ["SEC", "RET-", what].join("");
		class Session { constructor(token) { this.token = token; this.data = Buffer.alloc(2e6); } }
		globalThis.sessions = new Map([
			[secret("key"), new Session(secret("token"))],
			[1, new Session(new RegExp(secret("pattern")))],
			[2, new Session(Symbol(secret("symbol")))],
		]);
		require("v8").writeHeapSnapshot(process.argv[1]);`, path)
	s := newSharer(t, path)
	for _, command := range []string{"report OPTION %s", `export dot OPTION %s follow (filter live "Session") :token`} {
		plain := s.read(strings.Replace(command, "OPTION", "--with-text", 1))
		for _, secret := range []string{"SECRET-key", "SECRET-token", "SECRET-pattern", "SECRET-symbol"} {
			assert.True(t, strings.Contains(plain, secret), "with --with-text, %s should show %s", command, secret)
		}
		assert.False(t, strings.Contains(s.read(strings.Replace(command, "OPTION", "", 1)), "SECRET"), command)
	}
	assert.False(t, strings.Contains(s.read("export pprof --redact %s"), "SECRET"))
}

func TestAFileHasNoAttributeOfAnElementUnlessAsked(t *testing.T) {
	s := newSharer(t, heaptest.Testdata("web", "page.heapsnapshot.zst"))
	attribute := regexp.MustCompile(`id=(\\"|&#34;)closed`)
	for _, command := range []string{"report OPTION %s", `export dot OPTION %s filter live "Detached <table>"`} {
		assert.True(t, attribute.MatchString(s.read(strings.Replace(command, "OPTION", "--with-text", 1))), command)
		assert.False(t, attribute.MatchString(s.read(strings.Replace(command, "OPTION", "", 1))), command)
	}
}

func TestAReportFindsLeaksInTheRunOfItsSnapshot(t *testing.T) {
	a, b, c := heapFile(t, "a", plantedHeap(1)), heapFile(t, "b", plantedHeap(2)), heapFile(t, "c", plantedHeap(3))
	for _, path := range []string{a, b, c} {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(0, 0)))
	}
	other := heapFile(t, "other", heaptest.New("another run"))
	report := newSharer(t, c, b, a).read("report %s")
	assert.True(t, strings.Contains(report, "Warning:</strong> the heap shrinks from c to a"), "nothing in these heaps tells their order")

	report = newSharer(t, a, other, b, c).read("report %s")
	assert.True(t, strings.Contains(report, "in this order: a, b, c."))
	assert.True(t, strings.Contains(report, "<span>growth</span>"))

	report = newSharer(t, other, a, a).read("report %s")
	assert.True(t, strings.Contains(report, "Leaks were not looked for"))
	assert.False(t, strings.Contains(report, "No leaks found"))
}

func TestSharedFilesAreTheSameEveryTime(t *testing.T) {
	sources := []string{heapFile(t, "a", heaptest.Random(1, 3000)), heapFile(t, "b", heaptest.Random(2, 3000))}
	first, second := newSharer(t, sources...), newSharer(t, sources...)
	for _, command := range []string{"report %s", "export pprof %s or live dead", "export dot %s filter live A"} {
		assert.True(t, first.read(command) == second.read(command), command)
	}
}

func TestReportStaysSmall(t *testing.T) {
	// Each < takes six bytes in the page's data.
	h, long := heaptest.New("run"), strings.Repeat("<", 400)
	var branches []hs.ObjectID
	for i := range 30 {
		var leaves []hs.ObjectID
		for j := range 40 {
			leaves = append(leaves, h.Raw(fmt.Sprintf("Leaf%d_%d%s", i, j, long), "package:app/"+long, int64(1000+40*i+j), nil))
		}
		branches = append(branches, h.Object("Branch"+strconv.Itoa(i), 16, heaptest.F(long, h.Array(leaves...))))
	}
	h.Static("branches", h.Array(branches...))
	report := newSharer(t, heapFile(t, "wide", h)).read("report %s")
	assert.Less(t, len(report), 5_000_000)
	assert.True(t, strings.Contains(report, "Leaf29_39"), "the largest stays")
	assert.False(t, strings.Contains(report, "Leaf0_0"), "the smallest goes")

	dominators := sheetsIn(t, report)[0]
	require.Equal(t, "dominators", dominators.View)
	assert.Equal(t, h.Bytes(h.Live(nil)), dominators.Top.accounted(), "what is shown and what is said to be pruned add up")
}

func TestExtremeShapesGiveSmallFiles(t *testing.T) {
	for name, build := range heaptest.Shapes {
		s := newSharer(t, heapFile(t, "a", build(5_000)))
		assert.Less(t, len(s.read("report %s")), 5_000_000, name)
		assert.Less(t, len(s.read("export pprof %s")), 5_000, name)
		graph := s.read("export dot %s filter live Target")
		assert.Contains(t, graph, "Target @", name)
		assert.Less(t, len(graph), 20_000, name)
	}
}

func TestProfileTotalsTheSet(t *testing.T) {
	s := newSharer(t, exportSnapshot("unfixed-peak"))
	for _, expression := range []string{"live", "dead", "filter live String", "minus live live"} {
		p, err := profile.ParseData([]byte(s.read("export pprof %s " + expression)))
		require.NoError(t, err)
		var total hs.Total
		for _, sample := range p.Sample {
			total = total.Plus(hs.Total{Count: sample.Value[0], Bytes: sample.Value[1]})
		}
		assert.Equal(t, s.total(expression), total, expression)
	}
}

func TestGoToolPprofReadsProfiles(t *testing.T) {
	s := newSharer(t, exportSnapshot("unfixed-before"))
	before, small := s.write("before.pb.gz", "export pprof %s"), s.total("live")
	s.run("load " + query.QuoteIfNeeded(exportSnapshot("unfixed-after")))
	after, large := s.write("after.pb.gz", "export pprof %s"), s.total("live")
	pprof := func(args ...string) string {
		return runProgram(t, "go", append([]string{"tool", "pprof", "-top"}, args...)...)
	}

	top := pprof("-unit=B", after)
	assert.Contains(t, top, fmt.Sprintf("of %dB total", large.Bytes))
	assert.Regexp(t, `cum%\n *842\d{4}B .* Download.content: String\n`, top)
	assert.Contains(t, top, "static Exporter.pending: Map")
	assert.Contains(t, pprof("-sample_index=objects", after), fmt.Sprintf("of %d total", large.Count))

	grown := pprof("-unit=B", "-nodefraction=0", "-diff_base", before, after)
	assert.Contains(t, grown, fmt.Sprintf("accounting for %dB,", large.Bytes-small.Bytes))
	assert.NotContains(t, grown, "Recorder.ring", "what did not change cancels out")
}

// hostileTexts would each end a script, a string or a label, or be read as markup.
var hostileTexts = []string{`</script><script>alert(1)</script>`, `<!--<script>`, `"]; x -> y [label="`, `\N\G\l ends in \`, `&lt;b&gt; <b>bold</b> {a|b}`}

func hostileHeap() *heaptest.Heap {
	h := heaptest.New("run")
	var pairs []hs.ObjectID
	for _, text := range append([]string{"\x00\n\u202e\uffff"}, hostileTexts...) {
		pairs = append(pairs, h.String(text), h.Raw("Class"+text, "package:"+text+"/a.dart", 32, []string{"field" + text}, h.Buffer(2e6, false)))
	}
	h.Static("cache", h.Map(pairs...))
	return h
}

// drawnText is the lines of text in Graphviz's picture of a graph.
func drawnText(t *testing.T, path string) (lines []string) {
	t.Helper()
	var svg struct {
		Groups []struct {
			Text []string `xml:"text"`
		} `xml:"g>g"`
	}
	require.NoError(t, xml.Unmarshal([]byte(runProgram(t, "dot", "-Tsvg", path)), &svg))
	for _, group := range svg.Groups {
		for _, line := range group.Text {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

func TestGraphvizDrawsTheHolders(t *testing.T) {
	path := newSharer(t, exportSnapshot("unfixed-peak")).write("spike.dot", "export dot --with-text %s largest (filter live String)")
	lines := drawnText(t, path)
	assert.Subset(t, lines, []string{"static Exporter.pending", `["trace.json"]`, "Download.content", "retains 8.0 MiB"})
	assert.Contains(t, strings.Join(lines, "\n"), "a local in exportData()")
}

func TestGraphvizShowsHeapTextAsItIs(t *testing.T) {
	lines := drawnText(t, newSharer(t, heapFile(t, "hostile", hostileHeap())).write("hostile.dot", "export dot --with-text %s filter live Bytes"))
	for _, text := range hostileTexts {
		assert.Contains(t, lines, `["`+text+`"]`)
	}
	assert.Contains(t, lines, `["\x00\n\u202e\uffff"]`)
}
