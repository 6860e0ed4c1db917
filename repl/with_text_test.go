package repl

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func TestRedactWinsOverWithTextWhereverEachIsGiven(t *testing.T) {
	heap := heaptest.New("run")
	heap.Static("token", heap.String("SECRET"))
	snapshot := heapFile(t, "a", heap)
	for _, c := range []struct {
		config  Config
		options string
		hasText bool
	}{
		{Config{}, "", false},
		{Config{}, " --with-text", true},
		{Config{WithText: true}, "", true},
		{Config{}, " --with-text --redact", false},
		{Config{WithText: true}, " --redact", false},
		{Config{Redact: true}, " --with-text", false},
		{Config{Redact: true, WithText: true}, "", false},
	} {
		h := newHarnessWith(t, c.config, snapshot)
		for _, command := range []string{"report FILE", "export dot FILE filter live String"} {
			path := filepath.Join(t.TempDir(), "out")
			h.run(writing(command, path) + c.options)
			assert.Equal(t, c.hasText, strings.Contains(contentsOf(t, path), "SECRET"), "%s%s with %+v", command, c.options, c.config)
		}
		assert.Equal(t, !c.config.Redact, strings.Contains(h.run("examine filter live String"), "SECRET"), "the terminal with %+v", c.config)
	}
}

func TestAReportOfLeakedSessionsNamesTheLeakAndNoToken(t *testing.T) {
	s := &sharer{harness: runCase(t, "secrets.dart"), TB: t, folder: t.TempDir()}
	report := s.read("report %s")
	assert.Empty(t, regexp.MustCompile(`SECRET|PASSWORD`).FindString(report))
	assert.True(t, strings.Contains(report, "static sessions"), "the holder")
	assert.Equal(t, 1, strings.Count(report, "--with-text"), "how to get what is left out")
	assert.True(t, strings.Contains(s.read("report --with-text %s"), "SECRET"))
}

func TestKeysThatBecamePropertiesAreLeftOut(t *testing.T) {
	s := &sharer{harness: runCase(t, "keys_as_properties.js"), TB: t, folder: t.TempDir()}
	// The content security policy has digests, in which any two letters may stand.
	secret := regexp.MustCompile(`zq(Token|alice|bob)|48,?151,?62[34]|90,?210,?77[78]`)
	for _, command := range []string{"report %s", "export pprof %s", `export dot -n 20 %s follow (or (filter live "Registry") (follow live :byNumber))`} {
		assert.NotEmpty(t, secret.FindString(s.read(command+" --with-text")), command)
		file := s.read(command)
		assert.Empty(t, secret.FindString(file), command)
		assert.True(t, strings.Contains(file, "byNumber"), "%s should still name what the code spells", command)
	}
}

func TestRedactionChangesNoFinding(t *testing.T) {
	files := writeCase(t, "keys_as_properties.js")
	h := newHarness(t, JSON, files)
	signatures := func() (all []string) {
		for _, f := range decode[result.Findings](h, "suspects").Findings {
			all = append(all, f.Kind+" "+f.Signature)
		}
		return all
	}
	plain := signatures()
	require.Contains(t, h.stdout.String(), "80,000 empty lists at Row.zqToken")

	h = newHarnessWith(t, Config{Format: JSON, Redact: true}, files)
	assert.Equal(t, plain, signatures())
	assert.NotContains(t, h.stdout.String(), "zq")
}
