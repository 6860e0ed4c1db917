package engine

// This file keeps a check from passing when it could not check.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var allowOption = &option[[]hs.Gap]{
	optionSpec{long: "allow", placeholder: "GAP,…", choices: gapNames(hs.Gaps), help: "Let the check pass although it cannot see this; its error names the gap"},
	parseGaps,
}

func parseGaps(text string) (gaps []hs.Gap, err error) {
	for name := range strings.SplitSeq(text, ",") {
		if !slices.Contains(hs.Gaps, hs.Gap(name)) {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(gapNames(hs.Gaps), ", "))
		}
		gaps = append(gaps, hs.Gap(name))
	}
	return gaps, nil
}

func gapNames(gaps []hs.Gap) (names []string) {
	for _, gap := range gaps {
		names = append(names, string(gap))
	}
	return names
}

// remedies says how to close the gaps whose messages do not.
var remedies = map[hs.Gap]string{
	hs.GapUnknownName:   "Check the spelling.",
	hs.GapMissingValues: "Check only what the file holds, or use a snapshot that has more, as one from capture has over an export.",
	hs.GapObfuscated:    "Give the build's map with --names.",
	hs.GapLifecycles:    "Describe the class in a rule, or count its live objects instead, as in: assert count==0 filter live +Screen.",
	hs.GapSources:       "Run heapsh in the project's folder, or name the folder of each package with --sources.",
	hs.GapSameHeap:      "Take a snapshot after each round.",
	hs.GapOtherRun:      "Take all snapshots in one run.",
}

func (c *call) isCheck() bool { return c.command.isCheck != nil && c.command.isCheck(c) }

func (c *call) allows(gap hs.Gap) bool {
	return slices.Contains(slices.Concat(allowOption.all(c)...), gap)
}

// miss notes a gap in the answer. A check accounts for it in the end, and any other command warns at once.
func (c *call) miss(m query.Miss) {
	isKnown := slices.ContainsFunc(c.misses, func(other query.Miss) bool { return other.Message == m.Message })
	if isKnown || c.allows(m.Gap) {
		return
	}
	c.misses = append(c.misses, m)
	if !m.IsQuiet && !c.isCheck() {
		c.warn(m.Message)
	}
}

// uncheckedError says why a check could not check, and what would let it. It is nil
// unless the command is a check whose outcome rests on a gap.
func (c *call) uncheckedError(answer result.Result) error {
	if !c.isCheck() || len(c.misses) == 0 {
		return nil
	}
	if c.failsInAnyCase(answer) {
		for _, m := range c.misses {
			if !m.IsQuiet {
				c.hint(m.Message)
			}
		}
		return nil
	}
	var messages, advice []string
	var gaps []hs.Gap
	for _, m := range c.misses {
		messages = append(messages, m.Message)
		if !slices.Contains(gaps, m.Gap) {
			gaps = append(gaps, m.Gap)
			advice = append(advice, c.remedyFor(m.Gap))
		}
	}
	// The error tells the user, and a program finds each cause here.
	c.response.Warnings = append(c.response.Warnings, messages...)
	const mostCauses = 5
	causes := strings.Join(messages[:min(len(messages), mostCauses)], "; also ")
	if !strings.HasSuffix(causes, "?") {
		causes += "."
	}
	advice = append(advice, "To pass over this on purpose, add --allow "+strings.Join(gapNames(gaps), ","))
	return errors.New("could not check: " + causes + " " + strings.Join(slices.DeleteFunc(advice, func(s string) bool { return s == "" }), " "))
}

const readableWebBuild = "a build from flutter build web --source-maps, or from dart compile"

func (c *call) remedyFor(gap hs.Gap) string {
	if c.current == nil {
		return remedies[gap]
	}
	switch info := c.current.graph.Info(); {
	case info.DebugWeb && (gap == hs.GapUnknownName || gap == hs.GapObfuscated):
		return "Take the snapshot of " + readableWebBuild + "."
	case gap == hs.GapUnknownName && (info.Obfuscated || info.Minified):
		return remedies[hs.GapObfuscated]
	}
	return remedies[gap]
}

// failsInAnyCase reports whether a check has found too much, which seeing more would not change.
// What is found between snapshots that do not belong together is no evidence either way.
func (c *call) failsInAnyCase(answer result.Result) bool {
	isOfSeries := func(m query.Miss) bool {
		return m.Gap == hs.GapOrder || m.Gap == hs.GapSameHeap || m.Gap == hs.GapOtherRun
	}
	if assertion, ok := answer.(*result.Assertion); ok && !assertion.IsOverBudget() {
		return false
	}
	return checkFailed(answer) && !slices.ContainsFunc(c.misses, isOfSeries)
}
