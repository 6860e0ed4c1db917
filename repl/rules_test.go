package repl

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// manualBlocks lists the blocks of one language in the manual of rules.
func manualBlocks(t *testing.T, language string) (blocks []string) {
	manual, err := os.ReadFile(heaptest.Testdata("..", "docs", "rules.md"))
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\r?\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func writeIn(t *testing.T, folder, name, text string) string {
	path := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// runRelay runs a program on the manual's package, and returns the folder with its snapshots r1 to r3.
func runRelay(t *testing.T, args ...string) string {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	folder := t.TempDir()
	library := "cache/hosted/host/relay-1.0.0/lib/"
	writeIn(t, folder, library+"relay.dart", manualBlocks(t, "dart")[0])
	writeIn(t, folder, library+"worker.dart", string(heaptest.Read(t, heaptest.Testdata("programs", "relay", "worker.dart"))))
	writeIn(t, folder, "lib/main.dart", string(heaptest.Read(t, heaptest.Testdata("programs", "relay", "main.dart"))))
	writeIn(t, folder, "packages.json", `{"configVersion": 2, "packages": [{"name": "app", "rootUri": "lib/"}, {"name": "relay", "rootUri": "`+library+`"}]}`)
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, "dart"), append([]string{"--packages=packages.json", "package:app/main.dart"}, args...)...)
	run.Dir = folder
	output, err := run.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return folder
}

func TestTheManualsRulesForAMadeUpPackage(t *testing.T) {
	t.Chdir(runRelay(t, "presenters"))
	without := newHarness(t, JSON, "r*.heapsnapshot")
	assert.Zero(t, without.total("mine ended").Count)
	guessed := without.shown("suspects")
	require.Len(t, guessed, 1)
	assert.Equal(t, "7 CartPresenter are alive only through their own callbacks", guessed[0].Message)
	assert.Contains(t, guessed[0].Advice, "Call off() with _refresh")
	assert.NotContains(t, guessed[0].Advice, "_handlers")

	writeIn(t, ".", "heapsh.yaml", manualBlocks(t, "yaml")[0])
	h := newHarness(t, JSON, "r*.heapsnapshot")
	assert.EqualValues(t, 7, h.total("filter live CartPresenter").Count)
	assert.EqualValues(t, 6, h.total("mine ended").Count)
	for _, line := range []string{"suspects", "leaks r1 r2 r3"} {
		found := h.shown(line)
		require.Len(t, found, 1, line)
		printed := found[0].Message + "\nculprit  " + found[0].Culprit + "\nfix      " + found[0].Advice + "\n"
		assert.Equal(t, manualBlocks(t, "text")[0], printed, line)
	}
	listed := decode[result.Rules](h, "rules").Rules
	assert.Equal(t, result.Rule{ID: "disposable", Kind: "lifecycle", File: "heapsh.yaml", Line: 3, Survey: &rules.Survey{Matches: new(int64(7)), Ended: new(int64(6))}}, listed[0])
	assert.EqualValues(t, 1, *listed[1].Matches)

	text := newHarness(t, Text, "r3.heapsnapshot")
	assert.Contains(t, text.run("why mine ended"), "[CartPresenter: ended]")
	text.run("report report.html\nsave hunt.heapsh")
	assert.Contains(t, string(heaptest.Read(t, "report.html")), "Call off(_refresh) in CartPresenter.dispose().")

	script, err := filepath.Abs("hunt.heapsh")
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	elsewhere := newHarness(t, JSON)
	elsewhere.run("source " + script)
	assert.EqualValues(t, 6, elsewhere.total("mine ended").Count, "a saved script brings its rules back")
}

func TestAnAcceptedFindingStaysAcceptedUnderANewRule(t *testing.T) {
	t.Chdir(runRelay(t, "presenters"))
	both := manualBlocks(t, "yaml")[0]
	lifecycle, _, _ := strings.Cut(both, "  - id: event-bus")
	writeIn(t, ".", "heapsh.yaml", lifecycle)
	before := newHarness(t, JSON, "r3.heapsnapshot").shown("suspects")
	require.Len(t, before, 1)
	writeIn(t, ".", "accepted.txt", before[0].Signature)

	writeIn(t, ".", "heapsh.yaml", both)
	h := newHarness(t, JSON, "r3.heapsnapshot")
	require.Len(t, h.shown("suspects"), 1)
	assert.Empty(t, h.shown("suspects --accept accepted.txt"))
}

func TestTheManualsFixMendsTheLeak(t *testing.T) {
	t.Chdir(runRelay(t, "presenters", "fixed"))
	writeIn(t, ".", "heapsh.yaml", manualBlocks(t, "yaml")[0])
	h := newHarness(t, JSON, "r*.heapsnapshot")
	assert.Empty(t, h.shown("suspects --fail"))
	assert.Empty(t, h.shown("leaks r1 r2 r3 --fail"))
	assert.Equal(t, StatusOK, h.Status())
}

func TestOneHoldGetsAdviceByTheStateOfWhatIsKept(t *testing.T) {
	folder := runRelay(t, "workers")
	config := Config{Format: JSON, Rules: []string{writeIn(t, folder, "workers.yaml", manualBlocks(t, "yaml")[1])}}
	h := newHarnessWith(t, config, filepath.Join(folder, "r3.heapsnapshot"))
	advice := map[string]string{}
	for _, found := range h.shown("suspects") {
		advice[found.Message] = found.Advice
	}
	assert.Equal(t, map[string]string{
		"3 Uploader were stopped but are still alive":     "Cancel the subscription of Uploader() in an override of Uploader.stop().",
		"3 Poller were never stopped but are still alive": "Nobody has stopped the Poller. Call stop() when its page goes.",
	}, advice)
	assert.EqualValues(t, 3, h.total("mine ended").Count, "one that is abandoned has not ended")
}

func TestEachExampleOfTheManualIsValid(t *testing.T) {
	blocks := manualBlocks(t, "yaml")
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		_, err := rules.Parse("rules.md", []byte(block))
		assert.NoError(t, err)
	}
}

func TestRulesForJavaScript(t *testing.T) {
	folder := t.TempDir()
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, "node"), heaptest.Testdata("programs", "relay", "main.js"), folder)
	output, err := run.CombinedOutput()
	require.NoError(t, err, "%s", output)
	file := writeIn(t, folder, "bus.yaml", strings.Join([]string{
		"version: 1",
		"rules:",
		"- {id: disposable, class: {extends: Disposable, fields: [disposed]}, ended: .disposed==true, ends-with: dispose()}",
		"- {id: bus, class: Bus, field: handlers, fix: 'Call off() on the {class} {when}.'}",
	}, "\n"))
	h := newHarnessWith(t, Config{Format: JSON, Rules: []string{file}}, filepath.Join(folder, "heap.heapsnapshot"))
	assert.EqualValues(t, 4, h.total("ended").Count)
	found := h.shown("suspects")
	require.NotEmpty(t, found)
	assert.Equal(t, "4 Panel were disposed but are still alive", found[0].Message)
	assert.Contains(t, found[0].Culprit, "Bus.handlers")
	assert.Equal(t, "Call off() on the Bus in Panel.dispose().", found[0].Advice)
}
