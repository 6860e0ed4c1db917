package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

const head = "version: 1\nrules:\n"

// faults has the line of each, and a part of its message.
var faults = []struct {
	text    string
	line    int
	message string
}{
	{"", 0, "the file is empty"},
	{"# nothing yet\n", 0, "the file is empty"},
	{"- id: a\n  class: A\n", 1, "starts with version: 1"},
	{"rules: []\n", 1, "starts with version: 1"},
	{"rules: version\n", 1, "starts with version: 1"},
	{"novelty: true\nversion: 2\n", 2, `reads version 1 of the format, and not "2"`},
	{"version: 1\nrule: []\n", 2, `no key "rule"; did you mean rules?`},
	{"version: 1\nlanguage: Kotlin\n", 2, "none of dart, javascript"},
	{"version: 1\n---\nversion: 1\n", 2, "a second document"},
	{"version: 1\ndisable:\n  - state\n  - stat\n", 4, "did you mean state?"},
	{head + "\t- id: a\n", 3, "Indent with spaces"},
	{head + "- id: a\n  class: *Page\n", 4, "put quotes around"},
	{head + "- id: a\n  note: caf\xe9 au lait\n", 4, "not UTF-8"},
	{head + "- id: a\n  class:\u00a0A\n  ended: always\n", 4, "no-break space"},
	{head + "- state\n", 3, "a rule is written as key: value"},
	{head + "- class: A\n  ended: always\n", 3, "has no id"},
	{head + "- id: my rule\n", 3, "one word"},
	{head + "- id: a\n  class: A\n", 3, "says nothing"},
	{head + "- id: a\n  class: A\n  endet: always\n", 5, "did you mean ended?"},
	{head + "- id: a\n  class: A\n  ended:\n", 5, "ended has no value"},
	{head + "- id: a\n  plumbing: A\n  id: b\n", 5, "given twice"},
	{head + "- {id: a, plumbing: A}\n- {id: a, plumbing: B}\n", 4, "the id a is taken, at mine.yaml:3"},
	{head + "- id: a\n  ended: always\n", 3, "needs a class"},
	{head + "- id: a\n  class: {from: sdk}\n  ended: always\n", 3, "needs a class"},
	{head + "- id: a\n  class: {}\n", 4, "pattern is empty"},
	{head + "- id: a\n  class:\n    feilds: [_a]\n", 5, "did you mean fields?"},
	{head + "- id: a\n  class:\n    fields: _a, _b\n", 5, "as a list: [_a, _b]"},
	{head + "- id: a\n  class:\n    fields: []\n", 5, "list is empty"},
	{head + "- id: a\n  plumbing: {if: .a==1}\n", 4, `no key "if"`},
	{head + "- id: a\n  class: A\n  ended: always\n  undo: off()\n", 6, "undo does not go with ended"},
	{head + "- id: a\n  class: A\n  ended: always\n  report: sometimes\n", 6, "none of always, if-large, never"},
	{head + "- id: a\n  class: A\n  ended: always\n  finding: Bad Page\n", 6, "small letters"},
	{head + "- id: a\n  ended:\n    - .a==1\n    - .b == 1\n", 6, "without blanks"},
	{head + "- id: a\n  ended: _closed==true\n", 4, "a field starts with a point"},
	{head + "- id: a\n  ended: ._closed\n", 4, "a comparison is missing"},
	{head + "- id: a\n  ended: !._open\n", 4, "write not before it"},
	{head + "- id: a\n  ended: .a&x\n", 4, "needs them as a number"},
	{head + "- id: a\n  ended: .a==1 or\n", 4, "missing after"},
	{head + "- id: a\n  ended: .a==1 not or .b==1\n", 4, "missing before or"},
	{head + "- id: a\n  ended: .a==@12\n", 4, "another snapshot"},
	{head + "- id: a\n  ended: ended(.a,.b)\n", 4, "complete before"},
	{head + "- id: a\n  field: _handlers\n", 3, "either undo"},
	{head + "- id: a\n  field: _handlers\n  undo: a\n  fix: b\n", 3, "either undo"},
	{head + "- id: a\n  field: Bus._handlers\n", 4, "its class goes under class"},
	{head + "- id: a\n  field: a\n  fix: Undo it {wen}.\n", 5, "did you mean when?"},
	{head + "- id: a\n  field: a\n  fix: {maker}\n", 5, "put quotes around"},
	{head + "- id: a\n  field: a\n  fix: Undo {.a..b}\n", 5, "in {.a..b}"},
	{head + "- id: a\n  field: a\n  fix: b\n  identity: c\n", 3, "needs a culprit"},
	{head + "- id: a\n  code: subscription\n", 4, `no key "code"`},
	{head + "- id: a\n  effect: _pages\n", 3, "needs the class"},
}

func parse(text string) (*rules.Set, error) {
	file, err := rules.Parse("mine.yaml", []byte(text))
	if err != nil {
		return nil, err
	}
	return rules.New(file)
}

func mustParse(t *testing.T, text string) *rules.Set {
	t.Helper()
	set, err := parse(text)
	require.NoError(t, err)
	return set
}

func TestAFaultHasItsFileAndLine(t *testing.T) {
	for _, fault := range faults {
		_, err := parse(fault.text)
		var found *rules.Error
		if assert.ErrorAs(t, err, &found, fault.text) {
			assert.Equal(t, rules.Place{File: "mine.yaml", Line: fault.line}, found.Place, fault.text)
			assert.Contains(t, found.Message, fault.message, fault.text)
		}
	}
}

func TestAliasesCannotMultiplyTheWork(t *testing.T) {
	names := "&names [" + strings.Repeat("A, ", 1000) + "B]"
	_, err := parse(head + "- {id: a, fix: b, through: [" + names + strings.Repeat(", *names", 1000) + "]}")
	assert.ErrorContains(t, err, "more than 200000 values")
}

const jobRules = head + "  - id: job\n    class: Job\n    ended: ._done==true\n    verb: terminé\n"

func TestAFileAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(jobRules)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"plain":           jobRules,
		"Windows":         "\ufeff" + strings.ReplaceAll(jobRules, "\n", "\r\n"),
		"PowerShell":      utf16,
		"trailing blanks": strings.ReplaceAll(jobRules, "\n", "  \n\n"),
		"markers":         "---\n" + jobRules + "---\n# the end\n",
		"JSON":            `{"rules": [{"id": "job", "class": "Job", "ended": "._done==true", "verb": "terminé"}], "version": "1"}`,
		"folded":          head + "- id: job\n  class: &job Job\n  noun: *job\n  ended: >\n    ._done==true and\n    ._done!=null\n  verb: terminé # French\n",
	} {
		set, err := parse(text)
		require.NoError(t, err, name)
		assert.Equal(t, "terminé", set.Find("job").Verb, name)
		h, done, running := jobs(t, set)
		assert.Equal(t, []rules.Truth{rules.True, rules.False}, []rules.Truth{h.Ended(done), h.Ended(running)}, name)
	}
}

func TestWhatIsNoFileOfRules(t *testing.T) {
	folder := t.TempDir()
	huge := filepath.Join(folder, "heap")
	require.NoError(t, os.WriteFile(huge, make([]byte, 2<<20), 0o600))
	for _, path := range []string{folder, huge, filepath.Join(folder, "absent.yaml")} {
		_, err := rules.Load(path)
		var found *rules.Error
		require.ErrorAs(t, err, &found)
		assert.Equal(t, rules.Place{File: path}, found.Place)
	}
}

func TestTheOrderOfRules(t *testing.T) {
	builtIn := rules.BuiltIn().IDs()
	set := mustParse(t, head+"- {id: mine, plumbing: A}\n- {id: element, class: A, ended: always}")
	assert.Equal(t, append([]string{"mine"}, builtIn...), set.IDs())
	assert.False(t, set.Find("element").IsBuiltIn)
	assert.False(t, set.Equal(mustParse(t, head+"- {id: mine, plumbing: B}\n- {id: element, class: A, ended: always}")))
	assert.True(t, set.Equal(mustParse(t, head+"- {id: mine, plumbing: A}\n- {id: element, class: A, ended: always}")))

	set = mustParse(t, "version: 1\ndisable: [timer, flutter.yaml]")
	assert.Nil(t, set.Find("timer"))
	assert.Nil(t, set.Find("state"))
	assert.NotNil(t, set.Find("pending-timer"))
	assert.Equal(t, builtIn, rules.BuiltIn().IDs())
}

func TestAPrintedRuleCanBePastedIntoAFile(t *testing.T) {
	for _, rule := range rules.BuiltIn().All() {
		if rule.Code == "" {
			pasted := mustParse(t, head+rule.YAML()).Find(rule.ID)
			assert.False(t, pasted.IsBuiltIn)
			assert.Equal(t, rule.Kind, pasted.Kind)
		}
	}
}

// FuzzRules demands that any text is an error with its place, or rules with which the analyses run.
func FuzzRules(f *testing.F) {
	f.Add(jobRules)
	f.Add(head + "- {id: a, class: Job, ended: ended(._next) or needed(.), needed: not ended(._next._next), abandoned: .retained>0}")
	f.Add(head + "- {id: a, class: Job, ended: ._done==true}\n- {id: b, field: static jobs, kept: Job, undo: '{.a} {callback}', plumbing: '*'}")
	for _, fault := range faults {
		f.Add(fault.text)
	}
	for _, rule := range rules.BuiltIn().All() {
		f.Add(head + rule.YAML())
	}
	f.Fuzz(func(t *testing.T, text string) {
		set, err := parse(text)
		if err != nil {
			var found *rules.Error
			require.ErrorAs(t, err, &found)
			return
		}
		reader, _, _ := jobHeap(t, set)
		for _, rule := range set.All() {
			_, err := rules.Of(reader.Graph).Survey(t.Context(), rule)
			require.NoError(t, err)
			require.NotEmpty(t, rule.YAML())
		}
		_, err = findings.Find(t.Context(), reader, findings.Options{})
		require.NoError(t, err)
	})
}
