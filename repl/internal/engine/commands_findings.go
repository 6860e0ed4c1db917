package engine

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	acceptOption    = pathOption(optionSpec{long: "accept", placeholder: "FILE", help: "A file of signatures, one a line, whose findings are known and stay quiet"})
	failOption      = switchOption(optionSpec{long: "fail", help: "Exit with status 1 on a finding that a healthy program does not have, and with 2 if it could not check"})
	frameworkOption = switchOption(optionSpec{long: "all", help: "Also show what only the framework's authors could fix, and mere bookkeeping, such as a debug build's"})
)

const shownFindings = 12

func suspectsCommand() *command {
	return &command{
		name: "suspects", needsSnapshot: true,
		options: []anyOption{showAtMost(shownFindings, "findings in text"), minOption.with("1MB", "The least waste that makes a finding"), acceptOption, baselineOption, failOption, failNewOption, allowOption, frameworkOption},
		isCheck: failsOnFindings,
		summary: "Looks for leaks and known kinds of waste, and names the reference to undo",
		details: "Each finding has its culprit, a fix, and a query that selects its objects. Without --min, an ended State counts at any size.",
		example: "suspects", run: runSuspects,
	}
}

func leaksCommand() *command {
	return &command{
		name: "leaks", arguments: "A B [C…]", args: []argument{argSnapshot}, required: 2, repeats: true,
		options: []anyOption{showAtMost(shownFindings, "findings in text"), minOption.with("", "The least bytes that make a finding"), acceptOption, baselineOption, failOption, failNewOption, allowOption, frameworkOption},
		isCheck: failsOnFindings,
		summary: "What was made between A and B and is still alive in the last, and which holders grow at every step",
		details: "Take a snapshot after each round of the same work, the first after a round to warm up. The queries are for the last snapshot.",
		example: "leaks unfixed-before unfixed-peak", run: runLeaks,
	}
}

// findingOptions says what to look for, and what to compare the findings with.
type findingOptions struct {
	findings.Options
	// baseline may be nil.
	baseline *findings.Baseline
}

// readFindingOptions reads --min, and the files of --baseline and --accept.
func (c *call) readFindingOptions() (options findingOptions, err error) {
	if options.baseline, err = c.readBaseline(); err != nil {
		return options, err
	}
	options.Options = findings.Options{MinBytes: minOption.of(c), MinIsFirm: minOption.given(c)}
	if acceptOption.given(c) {
		options.Accept, err = c.readSignatures(c.input(acceptOption.word(c)))
	}
	return options, err
}

// prepareFindings checks what a series is read with, and adds the sources of its last snapshot to the options.
func (c *call) prepareFindings(options *findings.Options, series ...*snapshot) (readers []paths.Reader, err error) {
	last := series[len(series)-1]
	c.checkPackages(last)
	if err := c.checkRules(series...); err != nil {
		return nil, err
	}
	for _, s := range series {
		readers = append(readers, c.readerOf(s))
	}
	options.Sources, err = c.sourcesOf(last)
	return readers, err
}

func runSuspects(c *call) (result.Result, error) {
	options, err := c.readFindingOptions()
	if err != nil {
		return nil, err
	}
	answer, err := c.suspects(c.current, options)
	if err != nil {
		return nil, err
	}
	if options.MinBytes < findings.LowestMinBytes {
		answer.Notes = append(answer.Notes, "Below "+decimalBytes(findings.LowestMinBytes)+", only ended objects are looked for.")
	}
	c.finishFindings(answer)
	return answer, nil
}

// suspects finds the leaks and the waste in one snapshot, for the command, a hunt and a page.
func (c *call) suspects(s *snapshot, options findingOptions) (*result.Findings, error) {
	readers, err := c.prepareFindings(&options.Options, s)
	if err != nil {
		return nil, err
	}
	found, err := findings.Find(c.ctx, readers[0], options.Options)
	if err != nil {
		return nil, err
	}
	comparison, err := c.compareWithBaseline(found, readers, options)
	if err != nil {
		return nil, err
	}
	least := max(options.MinBytes, findings.LowestMinBytes)
	return &result.Findings{
		Version: result.FindingsVersion, Comparison: comparison,
		Snapshot: s.name, Skipped: found.Skipped, Shown: -1, Notes: misfitNotes(found.Misfits),
		Findings: withQueries(found.Findings, least), Framework: withQueries(found.Framework, least), Accepted: withQueries(found.Accepted, least),
		AllClear: "No suspects: nothing that was checked wastes " + decimalBytes(least) + " or more.",
	}, nil
}

// decimalBytes spells a threshold in the units that it is typed in.
func decimalBytes(n int64) string { return humanize.Bytes(uint64(n)) }

// withQueries gives each suspect its query. It also serves the verdict of a watch.
func withQueries(suspects []findings.Finding, minBytes int64) []result.Finding {
	all := []result.Finding{}
	for _, finding := range suspects {
		all = append(all, result.Finding{Finding: finding, Query: query.SpellSuspect(finding, minBytes)})
	}
	return all
}

func runLeaks(c *call) (result.Result, error) {
	series, err := c.namedSnapshots()
	if err != nil {
		return nil, err
	}
	options, err := c.readFindingOptions()
	if err != nil {
		return nil, err
	}
	answer, err := c.leaks(series, options)
	if err != nil {
		return nil, err
	}
	if last := series[len(series)-1]; last != c.current && len(answer.Findings) > 0 {
		answer.Notes = append(answer.Notes, "The queries are for the last snapshot: use "+query.QuoteIfNeeded(last.name))
	}
	c.finishFindings(answer)
	return answer, nil
}

// leaks finds what stays and grows over a series, for the command, a hunt and a page.
func (c *call) leaks(series []*snapshot, options findingOptions) (*result.Findings, error) {
	readers, err := c.prepareFindings(&options.Options, series...)
	if err != nil {
		return nil, err
	}
	names := namesOf(series)
	found, err := findings.FindLeaks(c.ctx, readers, options.Options)
	if err != nil {
		return nil, err
	}
	if err := c.checkSeries(series, found, options.Options); err != nil {
		return nil, err
	}
	comparison, err := c.compareWithBaseline(found.Results, readers, options)
	if err != nil {
		return nil, err
	}
	return &result.Findings{
		Version: result.FindingsVersion, Comparison: comparison,
		Snapshot: names[len(names)-1], Skipped: found.Skipped, Shown: -1, AllClear: noLeaks(options.Options),
		Notes:    append(uncountedNotes(found.Uncounted), misfitNotes(found.Misfits)...),
		Findings: leakFindings(found.Findings, names), Framework: leakFindings(found.Framework, names), Accepted: leakFindings(found.Accepted, names),
	}, nil
}

func leakFindings(leaks []findings.Finding, names []string) []result.Finding {
	all := []result.Finding{}
	for _, leak := range leaks {
		finding := result.Finding{Finding: leak, Query: query.SpellLeak(leak, names)}
		for i, step := range leak.Series {
			finding.Steps = append(finding.Steps, result.Step{Snapshot: names[i], Total: step})
		}
		for i := range leak.Lengths {
			finding.Steps[i].Length = &leak.Lengths[i]
		}
		all = append(all, finding)
	}
	return all
}

// noLeaks says what was checked, and no more.
func noLeaks(options findings.Options) string {
	if options.MinIsFirm {
		return "No leaks found of " + decimalBytes(options.MinBytes) + " or more."
	}
	return fmt.Sprintf("No leaks found. Ignored: steady growth under %s outside your code, and uneven growth under %s (see --min).",
		decimalBytes(findings.QuietBytes), decimalBytes(findings.LateBytes))
}

// uncountedNotes says where "no leaks" rests on less than it seems to.
func uncountedNotes(holders []string) []string {
	const mostNamed = 3
	if len(holders) == 0 {
		return nil
	}
	return []string{"The snapshots do not list small integers, so growth shows only once the storage is outgrown, which it is not in: " +
		strings.Join(holders[:min(len(holders), mostNamed)], "; ") + ". To be sure, do as much work from the first snapshot to the last as before the first."}
}

// finishFindings applies --max, --all and --fail, and tells a check and --strict what could not run.
func (c *call) finishFindings(answer *result.Findings) {
	answer.Shown = maxOption.of(c)
	answer.ShowsFramework = frameworkOption.of(c)
	answer.Fails = slices.ContainsFunc(answer.Findings, c.failsOn)
	if len(answer.Accepted) > 0 {
		answer.AllClear = "No new findings."
	}
	answer.Notes = append(answer.Notes, renamedNotes(answer.Accepted)...)
	for _, skipped := range answer.Skipped {
		if skipped.Gap == "" || !c.isCheck() {
			c.skip(skipped.Kind, skipped.Reason)
			continue
		}
		if !slices.ContainsFunc(c.misses, func(m query.Miss) bool { return m.Gap == skipped.Gap }) {
			c.miss(query.Miss{Gap: skipped.Gap, Message: skipped.Reason + ", so these kinds of leak cannot be seen: " + kindsWithGap(answer.Skipped, skipped.Gap), IsQuiet: true})
		}
	}
}

// renamedNotes tells the new signatures of findings that earlier ones have silenced. It is
// no warning, which --strict would make an error.
func renamedNotes(accepted []result.Finding) []string {
	var pairs []string
	for _, f := range accepted {
		if f.AcceptedAs != "" {
			pairs = append(pairs, f.AcceptedAs+" is now "+f.Signature)
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	return []string{"Some accepted signatures have changed, and still work: " + strings.Join(pairs, ", ") + "."}
}

func kindsWithGap(all []findings.Skipped, gap hs.Gap) string {
	var kinds []string
	for _, skipped := range all {
		if skipped.Gap == gap {
			kinds = append(kinds, skipped.Kind)
		}
	}
	return strings.Join(kinds, ", ")
}

// readSignatures takes the first word of each line. The rest is the user's comment.
func (c *call) readSignatures(path string) (findings.Signatures, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	signatures := findings.Signatures{}
	number := 0
	for line, err := range readLines(c.ctx, file) {
		number++
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		lineWords := query.Words(line)
		if len(lineWords) == 0 || line[lineWords[0].Offset] == '#' {
			continue
		}
		signature := lineWords[0].Text
		if !findings.IsSignature(signature) {
			const complaint = "is no signature, such as giant-object-1a2b3c4d"
			err := words.QuotingFile(fmt.Errorf("%q %s", words.Clip(signature, 60), complaint), "the first word "+complaint)
			return nil, fmt.Errorf("%s:%d: %w", path, number, cmp.Or(checkUTF8(signature), err))
		}
		signatures[signature] = true
	}
	return signatures, nil
}
