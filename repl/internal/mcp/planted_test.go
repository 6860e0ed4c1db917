package mcp

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// secrets is what the programs planted.dart and planted.js put into their heaps.
type secrets struct {
	// word starts each text. It reads like the name of a field, which is the hardest to tell from one.
	word   string
	number int64
}

func newSecrets(seed uint64) secrets {
	random := rand.New(rand.NewPCG(seed, 0))
	word := []byte("zq")
	for range 4 {
		word = append(word, byte('a'+random.IntN(26)))
	}
	return secrets{word: string(word), number: 700_000_000 + random.Int64N(200_000_000)}
}

// pattern also matches the number as the length of an array, and as an index past 32 bits.
func (s secrets) pattern() *regexp.Regexp {
	spellings := []string{s.word + `\w*`}
	for _, n := range []int64{s.number, s.number + 1, s.number + 4e9} {
		spellings = append(spellings, strconv.FormatInt(n, 10), words.Number(n))
	}
	// A floating-point number has a point after its first digit.
	return regexp.MustCompile(strings.Join(append(spellings, strconv.FormatInt(s.number, 10)[1:]), "|"))
}

// planter writes snapshots into a folder. The last is r3.heapsnapshot.
type planter func(t *testing.T, folder string, s secrets)

func inDart(t *testing.T, folder string, s secrets) {
	heaptest.RunDart(t, "programs/planted.dart", folder, s.word, strconv.FormatInt(s.number, 10))
}

func inNode(tool string) planter {
	return func(t *testing.T, folder string, s secrets) {
		runTool(t, tool, heaptest.Testdata("programs", "planted.js"), folder, s.word, strconv.FormatInt(s.number, 10))
	}
}

func inChromium(t *testing.T, folder string, s secrets) {
	script, err := os.ReadFile(heaptest.Testdata("programs", "planted.js"))
	require.NoError(t, err)
	page := filepath.Join(folder, fmt.Sprintf("%s-%d.html", s.word, s.number))
	write(t, page, "<!doctype html><body><script>"+string(script)+"</script>")
	write(t, filepath.Join(folder, "outer.js"), "kept.push(heavy(new class Outer {}));")
	runTool(t, "node", heaptest.Testdata("web", "chromium.js"), heaptest.Tool(t, "chromium"), page, filepath.Join(folder, "r3.heapsnapshot"))
}

func runTool(t *testing.T, tool string, args ...string) {
	output, err := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

const (
	vaults   = `(filter live "Vault")`
	contents = "(follow " + vaults + " :content)"
	// planted is the contents, and what they refer to.
	planted = "(or " + contents + " (follow " + contents + "))"
)

// sweep is commands that show all of the planted objects, in each way that there is.
var sweep = []string{
	"summary", "snapshots", "suspects --all -n -1 --min 100kB", "duplicates", "dstats -n -1 " + planted, "stats -n -1 live", "stats dead", "types -n -1",
	"stats -n -1 --by library live", "stats -n -1 --by package live", "stats -n -1 --by type live", "stats --by isolate live",
	"stats -n -1 --by function " + planted, "stats -n -1 --by length " + planted, "types -n -1 --by .content " + vaults,
	"examine -n -1 " + planted, "examine --raw -n -1 " + contents, "select -n -1 .,length,class,library,type " + planted,
	"fields -n -1 " + contents, "fields -n -1 " + planted, "dominators -n 200 -d 5", "dominators --raw -n 100 " + vaults, "tree -n 200 " + vaults,
	"why -n -1 " + vaults, "why largest dead", "retainers -n -1 " + vaults, "retainers --raw -n -1 " + vaults, "refs -n -1 " + vaults,
	"path " + contents + " " + vaults, "describe-filter ^zq", "describe-filter :^zq", "describe-filter /zq", "assert count==0 " + contents,
}

// comparisons is the same for a program that wrote three snapshots.
var comparisons = []string{
	"leaks --all -n -1 r1 r2 r3", "diff -n -1 r1 r3", "diff --by library r1 r3", "diff --by path r1 r3", "diff --by tree r1 r3", "diff --by dominators r1 r3",
}

var shared = []string{"report FILE", "export pprof FILE or live dead", "export dot -n -1 --boxes -1 FILE or " + vaults + " " + contents}

func TestNoSecretLeavesUnasked(t *testing.T) {
	if testing.Short() {
		t.Skip("runs other programs")
	}
	inV8 := "string long sliced pattern symbol key property bare symbolkey many0 shared static named getter tag inherited global leak holder"
	for seed, program := range []struct {
		name  string
		plant planter
		// shown is places whose secrets --with-text must show, or else the sweep would prove nothing.
		shown string
	}{
		{"Dart", inDart, "string long json copy pattern symbol error captured suspended record key hashed sorted member local leak dead isolate"},
		{"Node", inNode("node"), inV8},
		{"Node 26", inNode("node26"), inV8 + " renamed computed"},
		{"Chromium", inChromium, inV8 + " id attribute value element data folder query"},
	} {
		t.Run(program.name, func(t *testing.T) {
			t.Parallel()
			folder, s := t.TempDir(), newSecrets(uint64(seed))
			program.plant(t, folder, s)
			byDefault := everythingThatLeaves(t, folder, engine.Settings{}, s)
			for what, text := range byDefault.texts {
				assert.Empty(t, slices.Compact(slices.Sorted(slices.Values(s.pattern().FindAllString(text, -1)))), what)
			}

			withText := everythingThatLeaves(t, folder, engine.Settings{WithText: true}, s)
			var found []string
			for _, text := range withText.texts {
				found = append(found, s.pattern().FindAllString(text, -1)...)
			}
			for place := range strings.FieldsSeq(program.shown) {
				assert.True(t, slices.ContainsFunc(found, func(text string) bool { return strings.HasPrefix(text, s.word+place) }), place)
			}
			assert.True(t, slices.Contains(found, strconv.FormatInt(s.number, 10)), "the number")
			assert.NotEmpty(t, withText.findings)
			assert.Equal(t, withText.findings, byDefault.findings)
		})
	}
}

// leaving is what others get to see of some snapshots.
type leaving struct {
	// texts is by the command or the tool that gave them.
	texts map[string]string
	// findings has the signature of each, with its size and what its query selects.
	findings []string
}

func everythingThatLeaves(t *testing.T, folder string, user engine.Settings, s secrets) leaving {
	left := leaving{texts: map[string]string{}}
	source := filepath.Join(folder, "r?.heapsnapshot")
	terminal := engine.New(user)
	defer terminal.Close()
	require.Nil(t, terminal.Do(t.Context(), engine.Request{Input: engine.Source(source)}).Error)
	for _, command := range shared {
		path := filepath.Join(t.TempDir(), "out")
		require.Nil(t, terminal.Do(t.Context(), engine.Request{Input: engine.Line(strings.Replace(command, "FILE", lex.Quote(path), 1))}).Error, command)
		left.texts[command] = readUnzipped(t, path)
	}

	agents := engine.New(SettingsFor(user))
	c := connectTo(t, agents, Options{})
	ask := func(tool, key, value string) {
		arguments := "{}"
		if key != "" {
			arguments = `{"` + key + `":` + string(quote(value)) + "}"
		}
		r := c.call(tool, arguments)
		require.False(t, r.isError, r.text)
		data, outside := c.readOn(r)
		left.texts[tool+" "+value] = data + outside + r.json
	}
	ask("load", "source", source)
	ask("find_leaks", "", "")
	ask("explain", "object", "largest "+contents+" 10")
	commands, checks := sweep, []string{"suspects --all --min 100kB"}
	if names, _ := agents.Snapshots(); len(names) == 3 {
		commands = slices.Concat(sweep, comparisons)
		checks = append(checks, "leaks --all r1 r2 r3")
	}
	for _, command := range commands {
		ask("run", "command", command)
	}
	// A hint may suggest the right spelling of a name.
	for _, near := range []string{"filter live z" + s.word[2:] + "tag", "filter live +z" + s.word[2:] + "tag", "follow live :z" + s.word[2:] + "shared"} {
		left.texts[near] = c.run("stats " + near).text
	}
	for _, check := range checks {
		found := agents.Do(t.Context(), engine.Request{Input: engine.Line(check)}).Result.(*result.Findings)
		for _, f := range found.Findings[:min(len(found.Findings), 12)] {
			left.findings = append(left.findings, fmt.Sprint(f.Signature, f.Bytes, f.Count, c.mustRun("stats "+f.Query).Count))
		}
	}
	return left
}

func readUnzipped(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	if unzipped, notZipped := gzip.NewReader(bytes.NewReader(content)); notZipped == nil {
		content, err = io.ReadAll(unzipped)
		require.NoError(t, err)
	}
	return string(content)
}
