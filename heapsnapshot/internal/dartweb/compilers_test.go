package dartweb_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/sources"
	"github.com/heapsh/heapsh/query"
)

// mistake is one that testdata/compilers makes. comment marks its line there.
type mistake struct{ subject, culprit, fix, comment string }

// deferred is the subject that lies in a part of a deferred library.
const deferred = "_GiftPageState"

// inParts has the subjects that are not in main.dart. The path is not checked where it is "".
var inParts = map[string]struct{ library, file, path string }{
	deferred:            {"gifts.dart", "gift_page.dart", "static Wishes.current → Wishes.lists → Record.open → [*]"},
	"_FilterPageState":  {"search.dart", "search/pages.dart", "static search → Search._filters → [*]"},
	"_HitPageState":     {"search.dart", "search/pages.dart", "static finder → Finder.hits → [*] → Record.page"},
	"_ResultsPageState": {"search.dart", "search/pages.dart", "static finder → Finder.history → History._results → [*]"},
	"_TypingPageState":  {"search.dart", "search/pages.dart", ""},
}

var mistakes = []mistake{
	{"Upload", "Services.uploads", "from Services.uploads in Upload.dispose()", "It stays in the list."},
	{"_AccountPageState", "the listeners of the Future in Services.signIn", "completes in _AccountPageState.dispose()", "Nobody ever signs in."},
	{"_CartPageState", "CartModel._listeners", "Call removeListener(_onCartChanged) in _CartPageState.dispose()", "The listener is never removed."},
	{"_ClockPageState", "a periodic Timer", "Keep the Timer that _ClockPageState.initState() starts", "The timer is never cancelled."},
	{"_FilterPageState", "Search._filters", "from Search._filters in _FilterPageState.dispose()", "The filter stays on."},
	{deferred, "Wishes.lists.open", "from Wishes.lists.open in _GiftPageState.dispose()", "The wish stays open."},
	{"_HitPageState", "Finder.hits", "from Finder.hits in _HitPageState.dispose()", "The hit stays listed."},
	{"_NewsPageState", "a subscription to a Stream.periodic, whose Timer runs", "Keep the subscription that _NewsPageState.initState() gets", "The stream never ends."},
	{"_OffersPageState", "the Timer of a Future.delayed", "Use a Timer in _OffersPageState.initState()", "It cannot be cancelled."},
	{"_OrdersPageState", "Services.orders", "Keep the subscription that _OrdersPageState.initState() gets", "The subscription is never cancelled."},
	{"_PricesPageState", "a subscription to the stream that prices() feeds, whose Timer runs", "that _PricesPageState.initState() gets", "The prices never end."},
	{"_ResultsPageState", "History._results", "from History._results in _ResultsPageState.dispose()", "The history has no end."},
	{"_ReviewPageState", "Services.drafts", "from Services.drafts in _ReviewPageState.dispose()", "The entry is never removed."},
	{"_TypingPageState", "a pending Timer", "Call dispose() on _debouncer in _TypingPageState.dispose()", "The debouncer is never disposed."},
}

// store is a copy of that program, with a folder for each build.
type store struct{ folder string }

func newStore(t *testing.T) store {
	if testing.Short() {
		t.Skip("it runs other programs")
	}
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, os.CopyFS(folder, os.DirFS(heaptest.Testdata("compilers"))))
	return store{folder}
}

func (s store) path(elements ...string) string {
	return filepath.Join(s.folder, filepath.Join(elements...))
}

func (s store) run(t *testing.T, tool string, args ...string) {
	t.Helper()
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), args...)
	run.Dir, run.Env = s.folder, append(os.Environ(), "HOME="+s.folder)
	output, err := run.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// build is the store in a browser.
type build struct {
	store
	name, compiler, snapshot string
}

func (s store) compile(t *testing.T, compiler string, flags ...string) build {
	b := build{store: s, name: compiler + strings.Join(flags, ""), compiler: compiler}
	require.NoError(t, os.Mkdir(s.path(b.name), 0o755))
	s.run(t, "dart", slices.Concat([]string{"compile", compiler, "--packages=packages.json", "-o", b.compiled()}, flags, []string{"bin/web.dart"})...)
	return b.open(t, false)
}

// open takes a snapshot, after which the store has one page open. With closesAll it visits the map, and then has none.
func (b build) open(t *testing.T, closesAll bool) build {
	b.snapshot = b.path(fmt.Sprint(b.name, closesAll, ".heapsnapshot"))
	page := b.path(b.name, "index.html")
	text := strings.Replace(string(heaptest.Read(t, b.path(b.compiler+".html"))), "closesAll = false", fmt.Sprint("closesAll = ", closesAll), 1)
	require.NoError(t, os.WriteFile(page, []byte(text), 0o644))
	b.run(t, "node", heaptest.Testdata("web", "chromium.js"), heaptest.Tool(t, "chromium"), page, b.snapshot)
	return b
}

func (b build) compiled() string { return b.path(b.name, "main.dart."+b.compiler) }

// load reads the snapshot with the map of a build, and gives the warnings too. found may be nil.
func (b build) load(t *testing.T, mapOf build, found hs.Sources) (_ *hs.Graph, warnings []string) {
	t.Helper()
	names, err := loader.ReadNames(mapOf.compiled() + ".map")
	require.NoError(t, err)
	options := loader.Options{Names: names, Sources: found, Warn: func(message string) { warnings = append(warnings, message) }}
	snapshots, err := loader.Load(t.Context(), b.snapshot, options)
	require.NoError(t, err)
	return snapshots[0].Graph, warnings
}

func finder(t *testing.T) hs.Sources {
	found, err := sources.NewFinder(nil)
	require.NoError(t, err)
	return found
}

func suspects(t *testing.T, g *hs.Graph, options findings.Options) *findings.Results {
	t.Helper()
	options.MinBytes = cmp.Or(options.MinBytes, findings.DefaultMinBytes)
	results, err := findings.Find(t.Context(), paths.Reader{Graph: g}, options)
	require.NoError(t, err)
	results.Findings = slices.DeleteFunc(results.Findings, func(f findings.Finding) bool { return f.FoldedInto != "" })
	slices.SortFunc(results.Findings, func(a, b findings.Finding) int { return strings.Compare(a.Subject, b.Subject) })
	return results
}

func count(t *testing.T, g *hs.Graph, expression string) int {
	t.Helper()
	set, err := (&query.Env{Graph: g}).Query(t.Context(), expression)
	require.NoError(t, err)
	return set.Len()
}

// checkMistakes gives the signatures of the findings.
func (s store) checkMistakes(t *testing.T, g *hs.Graph) (signatures []string) {
	t.Helper()
	found := suspects(t, g, findings.Options{Sources: finder(t)}).Findings
	require.Len(t, found, len(mistakes))
	for i, want := range mistakes {
		library, file := "package:store/main.dart", s.path("lib", "main.dart")
		if part, isInPart := inParts[want.subject]; isInPart {
			library, file = "package:store/"+part.library, s.path("lib", part.file)
			assert.True(t, strings.HasPrefix(found[i].Path.String(), part.path), found[i].Path.String())
		}
		lines := strings.Split(string(heaptest.Read(t, file)), "\n")
		line := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, want.comment) })
		assert.Equal(t, want.subject, found[i].Subject)
		assert.Equal(t, library, found[i].Library)
		assert.EqualValues(t, 4, found[i].Count, want.subject)
		assert.Equal(t, want.culprit, found[i].Culprit)
		assert.Contains(t, found[i].Advice, want.fix)
		assert.Equal(t, file+":"+strconv.Itoa(line), found[i].Location)
		signatures = append(signatures, found[i].Signature)
	}
	assert.Equal(t, 56, count(t, g, "mine ended"))
	assert.Equal(t, 53, count(t, g, "filter live +State"))
	assert.Equal(t, 52, count(t, g, "where (filter live +State) ._element==null"))
	assert.Equal(t, 1, count(t, g, `where (filter live Upload$) .name=="photo 2" ._disposed==true`))
	assert.Equal(t, 1, count(t, g, `where (filter live Services$) .drafts.length==4 .uploads.length==4`))
	assert.Equal(t, 1, count(t, g, `where (filter live Badge$) ._count==3`))
	return signatures
}

func TestAllCompilersGiveTheSameAnswers(t *testing.T) {
	s := newStore(t)
	s.run(t, "dart", "--packages=packages.json", "bin/vm.dart", "vm.heapsnapshot")
	onTheVM := s.checkMistakes(t, heaptest.Load(t, s.path("vm.heapsnapshot")))

	for _, compiler := range []string{"js", "wasm"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			plain, optimised := s.compile(t, compiler), s.compile(t, compiler, "-O2")
			for _, b := range []build{plain, optimised} {
				t.Run(b.name, func(t *testing.T) {
					g, warnings := b.load(t, b, finder(t))
					assert.Empty(t, warnings)
					assert.Equal(t, onTheVM, s.checkMistakes(t, g))
					assert.Contains(t, skipped(t, g)["disposed-object"].Reason, "does not show Scanner._disposed")
					checkGiantBytes(t, g)
					checkRedacted(t, g)
					checkMade(t, g, compiler)
				})
			}
			t.Run("without sources", func(t *testing.T) { checkWithoutSources(t, optimised) })
			t.Run("without a map", func(t *testing.T) {
				snapshots, err := loader.Load(t.Context(), optimised.snapshot, loader.Options{})
				require.NoError(t, err)
				assert.Equal(t, hs.GapObfuscated, skipped(t, snapshots[0].Graph)["unmounted-state"].Gap)
			})
			closed := optimised.open(t, true)
			t.Run("with no State mounted", func(t *testing.T) { checkAllClosed(t, closed) })
			t.Run("with a node in a map", func(t *testing.T) { checkRemovedNode(t, closed) })
			t.Run("with edited sources", func(t *testing.T) { checkEditedSources(t, optimised) })
			t.Run("with another map", func(t *testing.T) {
				g, warnings := plain.load(t, optimised, finder(t))
				require.Len(t, warnings, 1)
				assert.Contains(t, warnings[0], "another build")
				assert.False(t, g.Info().WebBuild.HasMap)
				assert.Equal(t, 52, count(t, g, "filter ended +State"), "a plain build needs no map for those")
			})
			if compiler == "js" {
				t.Run("without the map of a part", func(t *testing.T) { checkWithoutPart(t, optimised) })
			}
		})
	}
}

func checkWithoutSources(t *testing.T, b build) {
	g, _ := b.load(t, b, nil)
	results := suspects(t, g, findings.Options{})
	culprits := map[string]string{}
	for _, f := range results.Findings {
		// The message is like "4 _CartPageState were disposed".
		culprits[strings.Fields(f.Message)[1]] = f.Culprit
	}
	assert.Equal(t, 52, count(t, g, "filter ended +State"))
	assert.Equal(t, "a periodic Timer", culprits["_ClockPageState"])
	assert.Regexp(t, `\._listeners\b`, culprits["_CartPageState"])
	assert.Regexp(t, `\.<Map>$`, culprits["_ReviewPageState"])
	assert.Regexp(t, `\.<\w+StreamController>$`, culprits["_OrdersPageState"])
	assert.Regexp(t, `^(Finder|\(class at pages\.dart:\d+\))\.<List>$`, culprits["_HitPageState"])
	// Nothing tells which field of an Upload is its _disposed.
	assert.Zero(t, count(t, g, "filter ended Upload$"))
	assert.True(t, slices.ContainsFunc(results.Skipped, func(s findings.Skipped) bool { return s.Kind == "disposed-object" && s.Gap == hs.GapSources }))
}

// skipped has the first for each kind of finding.
func skipped(t *testing.T, g *hs.Graph) map[string]findings.Skipped {
	byKind := map[string]findings.Skipped{}
	for _, one := range slices.Backward(suspects(t, g, findings.Options{}).Skipped) {
		byKind[one.Kind] = one
	}
	return byKind
}

// Without sources, it is the mounted States that show which field has the Element.
func checkAllClosed(t *testing.T, b build) {
	g, _ := b.load(t, b, nil)
	if b.compiler == "wasm" {
		assert.Equal(t, hs.GapSources, skipped(t, g)["unmounted-state"].Gap)
		return
	}
	assert.Equal(t, 53, count(t, g, "filter ended +State"))
	assert.NotContains(t, skipped(t, g), "unmounted-state")
}

func checkRemovedNode(t *testing.T, b build) {
	g, _ := b.load(t, b, finder(t))
	found := suspects(t, g, findings.Options{Sources: finder(t)}).Findings
	i := slices.IndexFunc(found, func(f findings.Finding) bool { return f.Subject == "_MapPageState" })
	require.NotEqual(t, -1, i)
	assert.Equal(t, "_MapPageState.views", found[i].Culprit)
	assert.Contains(t, found[i].Advice, "Remove the <div> (detached) from _MapPageState.views in _MapPageState.dispose()")
	assert.Contains(t, found[i].Path.String(), "its EventListener")
	assert.NotRegexp(t, `blink::|dartFunction|___dart`, found[i].Path.String())
}

func checkWithoutPart(t *testing.T, b build) {
	require.NoError(t, os.Remove(b.compiled()+"_1.part.js.map"))
	g, _ := b.load(t, b, finder(t))
	assert.True(t, g.Info().WebBuild.LacksParts)
	assert.Equal(t, 4, count(t, g, "filter (mine ended) "+deferred))
	assert.Equal(t, hs.GapSources, skipped(t, g)["disposed-object"].Gap)
}

// shifted finds the sources as they would be with one more line at the top.
type shifted struct{ hs.Sources }

func (s shifted) Read(path string) (string, error) {
	text, err := s.Sources.Read(path)
	return "// A new line.\n" + text, err
}

func checkEditedSources(t *testing.T, b build) {
	g, _ := b.load(t, b, shifted{finder(t)})
	assert.Contains(t, g.Info().WebBuild.ChangedFiles, b.path("lib", "main.dart"))
	for _, field := range g.Fields() {
		assert.NotContains(t, []string{"cart", "orders", "signIn", "drafts", "uploads", "photo", "_disposed"}, field.Name)
	}
}

func checkGiantBytes(t *testing.T, g *hs.Graph) {
	results := suspects(t, g, findings.Options{MinBytes: 100_000})
	assert.True(t, slices.ContainsFunc(results.Findings, func(f findings.Finding) bool { return strings.HasPrefix(f.Message, "A giant Uint8List") }))
}

// checkMade is about what proves a fix.
func checkMade(t *testing.T, g *hs.Graph, compiler string) {
	execution, err := g.Capabilities().Execution(t.Context(), func(string) bool { return true })
	require.NoError(t, err)
	assert.True(t, execution.OnlyClasses)
	assert.Equal(t, compiler == "js", execution.Classes["_CartPageState"])
	isMade, isDeclared := execution.Classes["HelpPage"]
	assert.False(t, isMade)
	assert.Equal(t, compiler == "js", isDeclared)
}

func checkRedacted(t *testing.T, g *hs.Graph) {
	r := paths.Reader{Graph: g.Redacted(), Redact: true}
	results, err := findings.Find(t.Context(), r, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	text := fmt.Sprintf("%+v", results.Findings)
	assert.Contains(t, text, "Services.drafts")
	assert.NotRegexp(t, `review \d|photo \d`, text)
}
