package repl

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

var markup = regexp.MustCompile(`(?s)<(style|script|header).*?</(style|script|header)>|<[^>]*>`)

// storiesOf is the words of the report and of the served overview, as a reader without scripts gets them.
func storiesOf(s *served, options string) []string {
	s.refresh()
	var contents string
	s.decodeBody("contents", nil, &contents)
	var stories []string
	for _, page := range []string{s.read("report " + options + " %s"), contents} {
		stories = append(stories, strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(page, ""))), " "))
	}
	return stories
}

// watchFolder writes a watch whose samples reach 50 MiB, and whose one snapshot has met 80 MiB between two of them.
func watchFolder(t *testing.T, peak *heaptest.Heap, lastLines ...string) (folder, snapshot string) {
	folder = t.TempDir()
	lines := append([]string{
		`{"event":"start","ms":0,"version":1,"time":"2026-01-01T00:00:00Z","isolate":"main"}`,
		fmt.Sprintf(`{"event":"sample","ms":0,"used":%d}`, 10<<20),
		fmt.Sprintf(`{"event":"sample","ms":1000,"used":%d}`, 50<<20),
		fmt.Sprintf(`{"event":"snapshot","ms":1500,"name":"peak","file":"peak.heapsnapshot","heap_bytes":%d}`, 80<<20),
		fmt.Sprintf(`{"event":"sample","ms":2000,"used":%d}`, 20<<20),
	}, lastLines...)
	require.NoError(t, os.WriteFile(filepath.Join(folder, "timeline.jsonl"), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return query.QuoteIfNeeded(folder), writeHeap(t, filepath.Join(folder, "peak.heapsnapshot"), peak)
}

func TestAPageSaysHowTheWatchEnded(t *testing.T) {
	const warning = `{"event":"warning","ms":1900,"message":"a snapshot was declined"}`
	for want, end := range map[string][]string{
		"the program was killed (signal: killed)": {warning, `{"event":"end","ms":2000,"ending":"fault","message":"the program was killed (signal: killed)"}`},
		"The app went away.":                      {warning, `{"event":"end","ms":2000,"ending":"exit","message":"The app went away."}`},
		"The timeline has no end":                 {warning},
	} {
		folder, peak := watchFolder(t, zooHeap(), end...)
		s := startServing(t, "serve", peak)
		s.run("timeline " + folder)
		for _, story := range storiesOf(s, "") {
			verdict, _, _ := strings.Cut(story, "Suspects")
			assert.Contains(t, verdict, want)
			assert.Contains(t, verdict, "Warning, at 0:01.9: a snapshot was declined")
			assert.Contains(t, verdict, "were highest at 0:01.5, with 80.0 MiB")
			assert.Contains(t, verdict, "At its highest, 80.0 MiB", "the timeline is as high as the verdict")
		}
	}
}

func TestAPageHasOnlyTheVerdictOfItsOwnProgram(t *testing.T) {
	folder, peak := watchFolder(t, zooHeap())
	for run, isItsOwn := range map[string]bool{"run": true, "another run": false} {
		s := startServing(t, "serve", heapFile(t, "mine", heaptest.New(run)))
		s.run("timeline " + folder)
		for _, story := range storiesOf(s, "") {
			assert.Equal(t, isItsOwn, strings.Contains(story, "80.0 MiB"), run)
			assert.Equal(t, !isItsOwn, strings.Contains(story, "The last watch was of another run than mine"), run)
		}
	}

	require.NoError(t, os.Remove(peak))
	s := startServing(t, "serve", heapFile(t, "mine", heaptest.New("run")))
	s.run("timeline " + folder)
	for _, story := range storiesOf(s, "") {
		assert.Regexp(t, "Suspects.*Verdict.*it may be of another program than mine", story, "a watch that may be another's does not lead")
	}
}

func TestAPageGivesNoAllClearThatACheckWouldNot(t *testing.T) {
	var backwards []string
	for _, rounds := range []int{3, 2, 1} {
		path := heapFile(t, fmt.Sprint("r", rounds), plantedHeap(rounds))
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Unix(0, 0)))
		backwards = append(backwards, path)
	}
	for _, story := range storiesOf(startServing(t, "serve", backwards...), "") {
		assert.NotContains(t, story, "No leaks found")
		assert.Regexp(t, "Leaks .* this is no all-clear: ?the heap shrinks from r3 to r1", story)
	}
}

func TestAPageHasTheWarningsOfLoading(t *testing.T) {
	for _, story := range storiesOf(startServing(t, "serve", heaptest.Testdata("zoo", "devtools.data.gz")), "") {
		assert.Contains(t, story, "this export of DevTools has no strings")
	}
}

func TestAPageShowsWhatBecameOfABaseline(t *testing.T) {
	shop := heaptest.Testdata("shop", "shop.heapsnapshot.zst")
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	option := "--baseline " + query.QuoteIfNeeded(baseline)
	for _, c := range []struct{ earlier, later string }{
		{shop, shop}, {exportSnapshot("unfixed-peak"), shop}, {exportSnapshot("unfixed-peak"), exportSnapshot("fixed-peak")},
	} {
		require.NoError(t, os.WriteFile(baseline, []byte(newSharer(t, c.earlier).run("suspects")), 0o600))
		s := startServing(t, "serve "+option, c.later)
		type outcome struct {
			Kind, Status, Message, Reason string
			FoldedInto                    string `json:"folded_into"`
		}
		shell := decode[struct{ Findings, Fixed, Unverified []outcome }](s.harness, "suspects "+option)
		assert.Equal(t, c.earlier == c.later, len(shell.Fixed)+len(shell.Unverified) == 0)
		for _, story := range storiesOf(s, "--with-text "+option) {
			for _, f := range slices.DeleteFunc(slices.Clone(shell.Findings), func(f outcome) bool { return f.FoldedInto != "" }) {
				require.NotEmpty(t, f.Status)
				assert.Contains(t, story, f.Kind+f.Status+" "+f.Message)
			}
			for _, f := range slices.Concat(shell.Fixed, shell.Unverified) {
				assert.Regexp(t, f.Status+" .*: "+regexp.QuoteMeta(f.Reason), story)
			}
		}
	}
}

func TestAReportWithoutTextNamesTheClassesOfItsBaseline(t *testing.T) {
	baseline := filepath.Join(t.TempDir(), "baseline.json")
	earlier := newSharer(t, heaptest.Testdata("shop", "shop.heapsnapshot.zst")).run("suspects")
	require.NoError(t, os.WriteFile(baseline, []byte(earlier), 0o600))
	report := newSharer(t, heapFile(t, "later", heaptest.New("run"))).read("report --baseline " + query.QuoteIfNeeded(baseline) + " %s")
	assert.Regexp(t, `<strong>_ProductPageState \(leak-\w+\)`, report)

	report = newSharer(t, heaptest.Testdata("web", "page.heapsnapshot.zst")).read("report --baseline " + query.QuoteIfNeeded(baseline) + " %s")
	assert.Regexp(t, `<strong>leak-\w+`, report)
	assert.NotContains(t, report, "_ProductPageState", "in JavaScript, a name that the heap does not show may be data")
}

func TestASetsNameIsNoPatternInAnotherSnapshot(t *testing.T) {
	before, _ := shelfHeap(1)
	after, _ := shelfHeap(1, 2)
	s := startServing(t, "serve", heapFile(t, "a", before), heapFile(t, "b", after))
	// As a pattern, it would match Library.
	s.run("rary = filter live Book")
	s.refresh()
	named := asking{"view": "types", "filter": "rary"}
	for _, home := range []string{"a", "b", "unloaded"} {
		status, body := s.send(s.request("rows", named.with("snapshot", "a").with("filterOf", home)))
		assert.Equal(t, http.StatusBadRequest, status, "written for %s: %s", home, body)
		assert.Equal(t, "Book", s.page("rows", named.with("filterOf", home)).Rows[0].Title, "back in b, it is the set again")
	}
}

// turnoverHeap has 50 Notes that are new in each round, and 3 more for each round that stay.
func turnoverHeap(round int) *heaptest.Heap {
	h := heaptest.New("run")
	notes := func(firstIdentity, count int) (made []hs.ObjectID) {
		for i := range count {
			made = append(made, h.Identify(h.Object("Note", 1024), uint32(firstIdentity+i)))
		}
		return made
	}
	h.Static("innocent", h.Identify(h.Array(notes(1000*round, 50)...), 1))
	h.Static("hoard", h.Identify(h.Array(notes(100, 3*round)...), 2))
	return h
}

func TestAClassThatGrewIsExplainedByTheHolderThatGrew(t *testing.T) {
	s := startServing(t, "serve", heapFile(t, "a", turnoverHeap(1)), heapFile(t, "b", turnoverHeap(2)))
	listing := asking{"view": "types", "scope": "all", "from": "a"}
	isNote := func(row pageRow) bool { return row.Title == "Note" }
	rows := s.page("rows", listing).Rows
	note := rows[slices.IndexFunc(rows, isNote)]
	require.Equal(t, []int64{3, 53, 50}, note.Figures[2:])
	why := s.body("why", listing.with("key", note.Key))
	assert.Contains(t, why, "Why its 3 extra objects are alive")
	assert.Contains(t, why, "static hoard")
	assert.NotContains(t, why, "innocent")
	assert.Contains(t, s.run("retainers @"+id(note.ID)), "static hoard", "so is its example")

	report := s.read("report %s")
	assert.Contains(t, report, strings.TrimSpace(why))
	sheets := sheetsIn(t, report)
	rows = sheets[slices.IndexFunc(sheets, func(sheet reportSheet) bool { return sheet.Scope == "all" })].Top.Rows
	assert.Equal(t, note.ID, rows[slices.IndexFunc(rows, isNote)].ID)
}
