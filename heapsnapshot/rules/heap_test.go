package rules_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/apptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/rules"
)

var field = heaptest.F

const queueLibrary = "package:queue/queue.dart"

// jobHeap has two Jobs, each the other's _next, and a disposed State. _retries is unboxed, as in a profile build.
func jobHeap(t *testing.T, set *rules.Set) (_ paths.Reader, done, running hs.ObjectID) {
	a := apptest.New()
	job := func(isDone bool, bits int64, name string) hs.ObjectID {
		phase := a.In(queueLibrary, "Phase", 16, field("index", a.Int(0)), field("_name", a.String(name)))
		return a.In(queueLibrary, "Job", 32, field("_done", a.Bool(isDone)), field("_bits", a.Int(bits)), field("_phase", phase),
			field("_retries", hs.None), field("_next", a.Null), field("_error", a.Null), field("_page", a.Disposed("PageState", a.Null)),
			field("_title", a.String("secret title")), field("_run", a.TearOff("Page", "save", a.Null)))
	}
	done, running = job(true, 6, "stopped"), job(false, 1, "running")
	a.Set(done, "_next", running)
	a.Set(running, "_next", done)
	a.Global("jobs", a.List(done, running))
	reader := a.Reader(t)
	rules.Use(reader.Graph, set)
	return reader, done, running
}

func jobs(t *testing.T, set *rules.Set) (_ *rules.Heap, done, running hs.ObjectID) {
	reader, done, running := jobHeap(t, set)
	return rules.Of(reader.Graph), done, running
}

func endedIf(t *testing.T, condition string) *rules.Set {
	return mustParse(t, head+"- id: job\n  class: Job\n  ended: "+strconv.Quote(condition))
}

func TestConditionsAreTrueFalseOrUnknown(t *testing.T) {
	const yes, no, unknown = rules.True, rules.False, rules.Unknown
	for condition, want := range map[string][2]rules.Truth{
		"always":                          {yes, yes},
		"._done==true":                    {yes, no},
		"not ._done==true":                {no, yes},
		"._bits&4":                        {yes, no},
		"._bits&0x3":                      {yes, yes},
		"._bits&3 not ._bits&1":           {yes, no},
		"._title&1":                       {no, no},
		"._phase==stopped":                {yes, no},
		`._title=="secret title"`:         {yes, yes},
		"._next._done==true":              {no, yes},
		"._retries>0":                     {unknown, unknown},
		"not ._retries>0":                 {unknown, unknown},
		"._retries>0 ._done==true":        {unknown, no},
		"._retries>0 or ._done==true":     {yes, unknown},
		"unknown(._retries)":              {yes, yes},
		"unknown(._error)":                {no, no},
		"._absent==null":                  {no, no},
		"not ._absent==1":                 {no, no},
		"._error.message==null":           {no, no},
		"ended(._page)":                   {yes, yes},
		"needed(._page)":                  {no, no},
		"ended(._error)":                  {no, no},
		"._done==true or ended(._next)":   {yes, yes},
		"ended(._next)":                   {unknown, unknown},
		"._bits==1 or ._bits==6 ._bits<0": {no, yes},
	} {
		h, done, running := jobs(t, endedIf(t, condition))
		assert.Equal(t, want, [2]rules.Truth{h.Ended(done), h.Ended(running)}, condition)
	}
}

func TestPatternsOfClasses(t *testing.T) {
	a := apptest.New()
	flag := field("_closed", a.Bool(true))
	objects := map[string]hs.ObjectID{
		"base":      a.In(queueLibrary, "Task", 16, field("_id", a.Null), flag),
		"subclass":  a.Object("UploadTask", 16, field("_id", a.Null), flag, field("url", a.Null)),
		"lookalike": a.Object("Door", 16, flag, field("_id", a.Null)),
		"sdk":       a.In("dart:io", "Task", 16, flag),
		"runtime":   a.In("", "Task", 16, flag),
		"framework": a.In(apptest.Framework, "Task", 16, flag),
	}
	for pattern, want := range map[string][]string{
		"Task":                        {"base", "sdk", "framework"},
		`["*Task", D*o*r]`:            {"base", "subclass", "lookalike", "sdk", "framework"},
		"{fields: [_id, ._closed]}":   {"base", "subclass", "lookalike"},
		"{library: 'package:queue/'}": {"base"},
		"{library: '*/queue.dart', fields: _closed}": {"base", "subclass"},
		"{name: Task, from: framework}":              {"framework"},
		"{name: Task, from: sdk}":                    {"sdk", "runtime"},
		"{fields: _closed, if: .url==null}":          {"subclass"},
	} {
		g := a.Graph(t)
		rules.Use(g, mustParse(t, head+"- {id: a, ended: always, class: "+pattern+"}\ndisable: dart.yaml"))
		var fitting []string
		for name, o := range objects {
			if rules.Of(g).Ended(o) == rules.True {
				fitting = append(fitting, name)
			}
		}
		assert.ElementsMatch(t, want, fitting, pattern)
	}
}

func TestARuleThatCannotDoItsWorkSaysSo(t *testing.T) {
	for _, want := range []struct {
		rule, problem string
		gap           hs.Gap
	}{
		{"class: Job, ended: ._done==true", "", ""},
		{"class: Job, ended: ._error.code==1", "", ""},
		{"class: Job, ended: ._isDone==true or ._done==true", "", ""},
		{"class: Job, ended: ._dome==true", "reads the field _dome, which none of its objects has; did you mean _done", hs.GapUnknownName},
		{"class: Job, ended: ._next._bit&1", "reads the field _bit, which none of its objects has; did you mean _bits", hs.GapUnknownName},
		{"class: Job, ended: ._retries>3", "cannot tell the state of 2 objects", hs.GapMissingValues},
		{"class: {extends: Job}, ended: always", "no class hierarchy", hs.GapSubtypes},
		{"class: Jobs, ended: always", "matches nothing: no class fits; did you mean Job?", hs.GapUnknownName},
		{"class: Job, field: _listeners, undo: off()", "matches nothing: Job has no such field", ""},
		{"field: static jobs, undo: off()", "", ""},
		{"through: {function: Page.save()}, undo: off()", "", ""},
		{"through: {function: Page.load}, undo: off()", "matches nothing", ""},
	} {
		set := mustParse(t, head+"- {id: job, "+want.rule+"}")
		reader, _, _ := jobHeap(t, set)
		survey, err := rules.Of(reader.Graph).Survey(t.Context(), set.Find("job"))
		require.NoError(t, err)
		if want.problem == "" {
			assert.Empty(t, survey.Problems, want.rule)
		} else if assert.Len(t, survey.Problems, 1, want.rule) {
			assert.Contains(t, survey.Problems[0], want.problem)
		}
		doubts, err := rules.Doubts(t.Context(), reader.Graph)
		require.NoError(t, err)
		var gaps hs.Gap
		for _, doubt := range doubts {
			gaps += doubt.Gap
		}
		assert.Equal(t, want.gap, gaps, want.rule)
	}
}

func TestARuleThatAnotherHidesSaysSo(t *testing.T) {
	set := mustParse(t, head+"- {id: first, class: Job, ended: always}\n- {id: second, class: {fields: _done}, ended: always}")
	h, _, _ := jobs(t, set)
	survey, err := h.Survey(t.Context(), set.Find("second"))
	require.NoError(t, err)
	assert.Equal(t, []string{"matches nothing: the rule first comes first"}, survey.Problems)
}

func suspects(t *testing.T, text string) *findings.Results {
	reader, _, _ := jobHeap(t, mustParse(t, head+text))
	found, err := findings.Find(t.Context(), reader, findings.Options{MinBytes: findings.DefaultMinBytes})
	require.NoError(t, err)
	return found
}

func TestAdviceHasNamesButNoData(t *testing.T) {
	found := suspects(t, "- {id: a, class: Job, field: _page, fix: '{holder} {kept} {._phase} {._run} {._run.function} {._next} {._title} {._bits} { x }'}")
	require.Len(t, found.Findings, 1)
	assert.Equal(t, "Job._page PageState Phase.stopped tear-off Page.save() Page.save() Job … … { x }", found.Findings[0].Advice)
}

func TestPlumbingMovesTheCulprit(t *testing.T) {
	assert.Contains(t, suspects(t, "- {id: a, plumbing: Other}").Findings[0].Culprit, "Job._page")
	assert.Equal(t, "static jobs", suspects(t, "- {id: a, plumbing: Job}").Findings[0].Culprit)
}

func TestWhatOnlyEffectsAndDebugFieldsHoldIsSetApart(t *testing.T) {
	for rule, advice := range map[string]string{
		"class: Job, debug-only: _page": "a debug build",
		"debug-only: static jobs":       "a debug build",
		"class: Job, effect: _pa*":      "By the rule a, this only grows along with",
	} {
		found := suspects(t, "- {id: a, "+rule+"}")
		assert.Empty(t, found.Findings, rule)
		require.NotEmpty(t, found.Framework, rule)
		assert.Contains(t, found.Framework[0].Advice, advice, rule)
	}
	assert.NotEmpty(t, suspects(t, "- {id: a, class: Phase, effect: '*'}").Findings)
}

func TestOwnSourcesWithoutASnapshot(t *testing.T) {
	assert.True(t, rules.IsOwnSource("package:shop/main.dart", "/projects/shop/lib/main.dart"))
	assert.False(t, rules.IsOwnSource("dart:async", ""))
	assert.False(t, rules.IsOwnSource("", "/sdk/packages/flutter/lib/src/widgets/basic.dart"))
	assert.False(t, rules.IsOwnSource("package:http/http.dart", "/home/a/.pub-cache/hosted/pub.dev/http-1.0.0/lib/http.dart"))
}
