package repl

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// copyEdited copies a folder of testdata, with each file edited.
func copyEdited(t *testing.T, from string, edit func(text string) string) string {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(from)))
	require.NoError(t, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error {
		if extension := filepath.Ext(path); extension != ".dart" && extension != ".js" {
			return err
		}
		return os.WriteFile(path, []byte(edit(string(heaptest.Read(t, path)))), 0o600)
	}))
	return folder
}

func unchanged(text string) string { return text }

func asOnWindows(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

func replacing(old, text string) func(string) string { return strings.NewReplacer(old, text).Replace }

// about is the only finding that has a word in its culprit or in its message.
func about(t *testing.T, findings []result.Finding, word string) result.Finding {
	t.Helper()
	isAbout := regexp.MustCompile(`\b` + regexp.QuoteMeta(word) + `\b`).MatchString
	findings = slices.DeleteFunc(slices.Clone(findings), func(f result.Finding) bool { return !isAbout(f.Culprit + " " + f.Message + " " + f.Subject) })
	require.Len(t, findings, 1, word)
	return findings[0]
}

var lineMark = regexp.MustCompile(`^\s*(.*) // finds: (\S+) (\w+)`)

// checkMarkedLines holds findings to the comments in some files, and each finding must have one.
func checkMarkedLines(t *testing.T, findings []result.Finding, pattern string) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	marks := 0
	for _, path := range paths {
		for i, line := range strings.Split(string(heaptest.Read(t, path)), "\n") {
			if mark := lineMark.FindStringSubmatch(line); mark != nil {
				marks++
				f := about(t, findings, mark[2])
				assert.Equal(t, []string{fmt.Sprint(path, ":", i+1), mark[3], mark[1]}, []string{f.Location, string(f.LocationKind), f.SourceLine}, mark[2])
			}
		}
	}
	assert.Len(t, findings, marks)
}

// runMoved runs a program of testdata/programs/lines from a folder that is gone afterwards. It returns a function
// for the leaks of its snapshots with some sources, which fails unless the signatures are those without any.
func runMoved(t *testing.T, tool, program string) func(sources string) result.Findings {
	if testing.Short() {
		t.Skip("runs another program")
	}
	home, heaps := copyEdited(t, heaptest.Testdata("programs", "lines"), unchanged), t.TempDir()
	output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), filepath.Join(home, program), heaps).CombinedOutput()
	require.NoError(t, err, "%s", output)
	leaks := func(folders ...string) result.Findings {
		h := newHarnessWith(t, Config{Format: JSON, SourceFolders: folders}, filepath.Join(heaps, "r[13].heapsnapshot"))
		return decode[result.Findings](h, "leaks r1 r3")
	}
	inPlace := leaks()
	checkMarkedLines(t, inPlace.Findings, filepath.Join(home, "*"+filepath.Ext(program)))
	require.NoError(t, os.RemoveAll(home))
	return func(sources string) result.Findings {
		found := leaks(sources)
		assert.True(t, slices.EqualFunc(inPlace.Findings, found.Findings, func(a, b result.Finding) bool { return a.Signature == b.Signature }))
		return found
	}
}

func TestTheLinesOfADartProgram(t *testing.T) {
	t.Parallel()
	leaks := runMoved(t, "dart", "main.dart")
	source := heaptest.Testdata("programs", "lines")

	moved := copyEdited(t, source, func(text string) string { return asOnWindows("// Three\n/* more */\n\n" + text) })
	checkMarkedLines(t, leaks(moved).Findings, filepath.Join(moved, "*.dart"))

	// What is left in these classes looks just like what was taken out.
	mended := leaks(copyEdited(t, source, strings.NewReplacer(
		"cart.addListener(_changed);", "",
		"feed.prices\n        .where((price) => price > 0)\n        .listen((_) => seen++);", "",
		"int polls = 0;", "", "polls++", "null",
	).Replace)).Findings
	assert.Equal(t, "void _changed() {}", about(t, mended, "TearOff").SourceLine)
	assert.Equal(t, "TwoStreams() {", about(t, mended, "TwoStreams").SourceLine)
	assert.Equal(t, "class Poller {", about(t, mended, "Poller").SourceLine, "it has lost a field")
}

func TestTheLinesOfAScript(t *testing.T) {
	t.Parallel()
	leaks := runMoved(t, "node", "main.js")
	source := heaptest.Testdata("programs", "lines")

	windows := copyEdited(t, source, asOnWindows)
	checkMarkedLines(t, leaks(windows).Findings, filepath.Join(windows, "*.js"))

	// V8 has only the start of a script's text, and this edit lies beyond that.
	edited := copyEdited(t, source, replacing("class Reply {}\n", "class Reply {}\n\n"))
	found := leaks(edited)
	for _, f := range found.Findings {
		assert.Empty(t, f.SourceLine)
		assert.NotContains(t, f.Location, edited)
	}
	require.Len(t, found.Notes, 1)
	assert.Contains(t, found.Notes[0], filepath.Join(edited, "main.js"))
}

func shopWith(t *testing.T, config Config) *harness {
	config.Format = JSON
	return newHarnessWith(t, config, heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
}

func TestSourceThatIsNotTheHeapsGivesNoLine(t *testing.T) {
	shop := heaptest.Testdata("shop")
	other := copyEdited(t, shop, unchanged)
	require.NoError(t, os.WriteFile(filepath.Join(other, "pubspec.yaml"), []byte("name: other\n"), 0o600))
	for why, folder := range map[string]string{
		"another package":  other,
		"another program":  copyEdited(t, shop, func(string) string { return "class _ProductPageState {}\nvoid main() {}\n" }),
		"an open bracket":  copyEdited(t, shop, func(text string) string { return text + "{" }),
		"only in comments": copyEdited(t, shop, func(text string) string { return "/*" + text + "*/" }),
	} {
		answer := decode[struct {
			result.Findings
			Warnings []string
		}](shopWith(t, Config{SourceFolders: []string{folder}}), "suspects")
		assert.Empty(t, answer.Findings.Findings[0].Location, why)
		assert.Len(t, append(answer.Notes, answer.Warnings...), 1, why)
	}
	found := decode[result.Findings](shopWith(t, Config{SourceFolders: []string{other, shop}}), "suspects")
	assert.Equal(t, filepath.Join(shop, "lib", "main.dart")+":25", found.Findings[0].Location)
}

func TestTheWorkingFolderKnowsWhereAPackageIs(t *testing.T) {
	h := shopWith(t, Config{})
	project := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(project, "my shop"), os.DirFS(heaptest.Testdata("shop"))))
	require.NoError(t, os.Mkdir(filepath.Join(project, ".dart_tool"), 0o700))
	config := `{"configVersion": 2, "packages": [{"name": "shop", "rootUri": "../my%20shop", "packageUri": "lib/"}]}`
	require.NoError(t, os.WriteFile(filepath.Join(project, ".dart_tool", "package_config.json"), []byte(config), 0o600))
	t.Chdir(filepath.Join(project, "my shop"))
	assert.Equal(t, filepath.Join(project, "my shop", "lib", "main.dart")+":25", decode[result.Findings](h, "suspects").Findings[0].Location)
}

func TestASharedLineHasOnlyNames(t *testing.T) {
	line := "cart.addListener(_onCartChanged); log('<b>hunter2\x1b[2J', 4711); // swordfish"
	sources := []string{copyEdited(t, heaptest.Testdata("shop"), replacing("cart.addListener(_onCartChanged);", line))}

	redacted := decode[result.Findings](shopWith(t, Config{SourceFolders: sources, Redact: true}), "suspects")
	assert.Equal(t, "cart.addListener(_onCartChanged); log('…', …);", redacted.Findings[0].SourceLine)

	h := newHarnessWith(t, Config{SourceFolders: sources}, heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	text := h.run("suspects")
	assert.Contains(t, text, "hunter2")
	assert.NotContains(t, text, "\x1b")

	t.Chdir(t.TempDir())
	h.run("report plain.html\nreport whole.html --with-text")
	plain, whole := string(heaptest.Read(t, "plain.html")), string(heaptest.Read(t, "whole.html"))
	assert.Contains(t, plain, "cart.addListener(_onCartChanged); log(")
	assert.NotContains(t, plain, "hunter2")
	assert.NotContains(t, plain, "swordfish")
	assert.Contains(t, whole, "&lt;b&gt;hunter2")
}

// The lines were read off the apps' sources.
func TestTheLinesOfAppsOnPackages(t *testing.T) {
	for app, lines := range map[string][]string{
		"courier": {"logic.dart:7", "logic.dart:17", "logic.dart:28", "logic.dart:32", "logic.dart:41", "screens.dart:69", "screens.dart:85", "screens.dart:94", "screens.dart:106", "screens.dart:121"},
		"recipes": {"model.dart:25", "model.dart:32", "pages.dart:34", "pages.dart:52", "pages.dart:65", "model.dart:57", "pages.dart:84", "pages.dart:102", "pages.dart:114"},
	} {
		folder := heaptest.Shared(t, "flutter", app)
		h := newHarnessWith(t, Config{Format: JSON, SourceFolders: []string{folder}}, filepath.Join(folder, "leaky-[123].heapsnapshot.zst"))
		var found []string
		for _, f := range decode[result.Findings](h, "leaks leaky-1 leaky-2 leaky-3").Findings {
			if f.IsOnItsLine() && !slices.Contains(found, filepath.Base(f.Location)) {
				found = append(found, filepath.Base(f.Location))
			}
		}
		assert.Subset(t, found, lines, app)
	}
}
