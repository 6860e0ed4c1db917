package main

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// keepsAll checks that each line of a file in testdata/release is still among today's.
func keepsAll(t *testing.T, name string, today map[string]bool) {
	t.Helper()
	path := heaptest.Testdata("release", name)
	if *releasedProgram != "" {
		lines := slices.Sorted(maps.Keys(today))
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	released, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for line := range strings.Lines(string(released)) {
		if line = strings.TrimSpace(line); !today[line] {
			t.Errorf("the release had this, and it is gone: %s", line)
		}
	}
}

// optionUsage reads "-n, --max N" and "--by class|library".
var optionUsage = regexp.MustCompile(`^\s*(?:(-\w), )?(--[a-z-]+)(?: (\S+))?`)

// addOption adds a line for each spelling of an option, and for each of its choices.
func addOption(words map[string]bool, owner, usage string) {
	parts := optionUsage.FindStringSubmatch(usage)
	if parts == nil {
		return
	}
	short, long, value := parts[1], parts[2], parts[3]
	option := owner + " " + long
	if value == "" {
		words[option+" is a switch"] = true
	} else {
		words[option+" takes a value"] = true
	}
	if short != "" {
		words[option+" is also "+short] = true
	}
	if strings.Contains(value, "|") {
		for choice := range strings.SplitSeq(value, "|") {
			words[option+" can be "+choice] = true
		}
	}
}

// The help is made from the tables that commands, options and operators are parsed with.
func TestReleaseWordsAreKept(t *testing.T) {
	t.Parallel()
	type help struct {
		Topics []struct {
			Name    string
			Aliases []string
			Options []struct{ Usage string }
		}
	}
	words := map[string]bool{}
	for _, topic := range lastJSON[help](t, startRelease(t, "", "--format", "json", "-c", "help").end(t, 0)).Topics {
		words[topic.Name] = true
		for _, alias := range topic.Aliases {
			words[topic.Name+" is also "+alias] = true
		}
		for _, option := range topic.Options {
			addOption(words, topic.Name, option.Usage)
		}
	}
	for line := range strings.Lines(startRelease(t, "", "--help").end(t, 0).stdout.String()) {
		addOption(words, "heapsh", line)
	}
	keepsAll(t, "words.txt", words)
}

// addKeys adds the path and the type of each key in a JSON value.
func addKeys(keys map[string]bool, path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			addKeys(keys, path+"."+key, member)
		}
	case []any:
		keys[path+" array"] = true
		// How deep a tree goes is no promise.
		elements := strings.Replace(path+"[]", "children[].children[]", "children[]", 1)
		elements = strings.Replace(elements, "rows[].rows[].rows[]", "rows[].rows[]", 1)
		for _, element := range value {
			addKeys(keys, elements, element)
		}
	case string:
		keys[path+" string"] = true
	case float64:
		keys[path+" number"] = true
	case bool:
		keys[path+" boolean"] = true
	}
}

// exportingVM answers with real snapshots. It has a spike after the first one of a
// watch, and goes away once the watch has its peak and what came after.
func exportingVM(t *testing.T) *fakeVM {
	before := heaptest.Read(t, heaptest.Testdata("export", "unfixed-before.heapsnapshot.zst"))
	peak := heaptest.Read(t, heaptest.Testdata("export", "unfixed-peak.heapsnapshot.zst"))
	const firstOfTheWatch = 3 // It follows those of capture and load.
	return startFakeVM(t, nil, func(c fakeCall) {
		if c.number <= firstOfTheWatch {
			c.chunk("i1", true, before)
		} else {
			c.chunk("i1", true, peak)
		}
		c.reply(`"result":{"type":"Success"}`)
		switch c.number {
		case firstOfTheWatch:
			c.used.Store(100 << 20)
		case firstOfTheWatch + 2:
			c.gone.Store(true)
		}
	})
}

func TestReleaseJSONKeysAreKept(t *testing.T) {
	t.Parallel()
	p := startRelease(t, releaseFolder(t, firstRelease), "--format", "json", "--keep-going", "--set", "VM="+exportingVM(t).url, "-f", "every-command.heapsh").end(t, 2)
	assert.Equal(t, 1, strings.Count(p.stderr.String(), "error:"), "only the nonsense may fail:\n%s", &p.stderr)
	keys := map[string]bool{}
	for _, object := range jsonLines[map[string]any](t, p) {
		name := object["command"].(string)
		if event, ok := object["event"].(string); ok {
			name += "/" + event
		}
		addKeys(keys, name, object)
	}
	keepsAll(t, "json-keys.txt", keys)
}

func TestReleaseExitStatusesAreKept(t *testing.T) {
	t.Parallel()
	const fails, passes = `assert count==0 filter live "Zoo"`, `assert count==1 filter live "Zoo"`
	zoo := heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")
	for name, want := range map[string]struct {
		status int
		args   []string
	}{
		"help":                    {0, []string{"--help"}},
		"version":                 {0, []string{"--version"}},
		"completion":              {0, []string{"--completion", "zsh"}},
		"help of a subcommand":    {0, []string{"watch", "--help"}},
		"a check passes":          {0, []string{zoo, "-c", passes}},
		"a warning":               {0, []string{zoo, "-c", "filter live Misspelled"}},
		"findings without --fail": {0, []string{zoo, "-c", "suspects --min 10kB"}},
		"quit before an error":    {0, []string{"-c", "quit", "-c", "nonsense"}},
		"a check fails":           {1, []string{zoo, "-c", fails, "-c", passes}},
		"findings with --fail":    {1, []string{zoo, "-c", "suspects --fail --min 10kB"}},
		"an error":                {2, []string{"-c", "nonsense"}},
		"an error and a failure":  {2, []string{zoo, "--keep-going", "-c", "nonsense", "-c", fails}},
		"a missing source":        {2, []string{"missing.heapsnapshot"}},
		"a missing script":        {2, []string{"-f", "missing.heapsh"}},
		"a wrong flag":            {2, []string{"--nonsense"}},
		"capture without a URL":   {2, []string{"capture"}},
	} {
		t.Run(name, func(t *testing.T) { startRelease(t, t.TempDir(), want.args...).end(t, want.status) })
	}
	t.Run("an interrupt", func(t *testing.T) {
		p := startRelease(t, "")
		p.say("help quit")
		p.stdout.await(t, "quit", 1)
		if err := p.Process.Signal(os.Interrupt); err != nil {
			t.Skip(err) // Windows cannot send one.
		}
		p.end(t, 130)
	})
}
