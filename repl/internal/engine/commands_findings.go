package engine

import (
	"fmt"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/heapsh/heapsh/heapsnapshot/compare"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	acceptOption = pathOption(optionSpec{long: "accept", placeholder: "FILE", help: "A file of signatures, one a line, whose findings are known and stay quiet"})
	failOption   = switchOption(optionSpec{long: "fail", help: "Exit with status 1 if there is a finding"})
)

func suspectsCommand() *command {
	return &command{
		name: "suspects", needsSnapshot: true,
		options: []anyOption{showAtMost(8, "findings in text"), minOption.with("1MB", "The least waste that makes a finding"), acceptOption, failOption},
		summary: "Looks for known kinds of waste, and ranks them by bytes",
		details: "Each finding has its holder, a line of advice, and a query that selects its objects.",
		example: "suspects", run: runSuspects,
	}
}

func leaksCommand() *command {
	return &command{
		name: "leaks", arguments: "A B [C…]", args: []argument{argSnapshot}, required: 2, repeats: true,
		options: []anyOption{showAtMost(8, "findings in text"), minOption.with("", "The least bytes that make a finding"), acceptOption, failOption},
		summary: "What was made between A and B and is still alive in the last, and which holders grow at every step",
		details: "Take a snapshot after each round of the same work, the first after a round to warm up. The queries are for the last snapshot.",
		example: "leaks unfixed-before unfixed-peak", run: runLeaks,
	}
}

func runSuspects(c *call) (result.Result, error) {
	answer, err := c.suspects(c.current, minOption.of(c))
	if err != nil {
		return nil, err
	}
	return answer, c.judge(answer)
}

// suspects also serves report.
func (c *call) suspects(s *snapshot, minBytes int64) (*result.Findings, error) {
	minBytes = max(minBytes, findings.LowestMinBytes)
	found, skipped, err := findings.Suspects(c.ctx, c.readerOf(s), minBytes)
	if err != nil {
		return nil, err
	}
	return &result.Findings{
		Snapshot: s.name, Findings: withQueries(found, minBytes), Accepted: []result.Finding{}, Skipped: skipped, Shown: -1,
		AllClear: "No suspects: nothing that was checked wastes " + humanize.Bytes(uint64(minBytes)) + " or more.",
	}, nil
}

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
	answer, err := c.leaks(series, minOption.of(c))
	if err != nil {
		return nil, err
	}
	if last := series[len(series)-1]; last != c.current && len(answer.Findings) > 0 {
		answer.Notes = append(answer.Notes, "The queries are for the last snapshot: use "+query.QuoteIfNeeded(last.name))
	}
	return answer, c.judge(answer)
}

// leaks also serves report.
func (c *call) leaks(series []*snapshot, minBytes int64) (*result.Findings, error) {
	var readers []paths.Reader
	var names []string
	for _, s := range series {
		readers = append(readers, c.readerOf(s))
		names = append(names, s.name)
	}
	found, sameRun, err := compare.Leaks(c.ctx, readers, minBytes)
	if err != nil {
		return nil, err
	}
	answer := &result.Findings{
		Snapshot: names[len(names)-1], Findings: []result.Finding{}, Accepted: []result.Finding{}, Skipped: []findings.Skipped{}, Shown: -1,
		AllClear: fmt.Sprintf("No leaks: no holder grows at every step, and nothing of note has piled up since %s.", names[0]),
	}
	if !sameRun {
		answer.Skipped = append(answer.Skipped, findings.Skipped{Kind: compare.KindSurvivor, Reason: "the snapshots are of different runs"})
	}
	for _, leak := range found {
		finding := result.Finding{Finding: leak.Finding, Query: query.SpellLeak(leak, names)}
		for i, step := range leak.Steps {
			finding.Steps = append(finding.Steps, result.Step{Snapshot: names[i], Total: step})
		}
		answer.Findings = append(answer.Findings, finding)
	}
	return answer, nil
}

// judge applies --max, --accept and --fail, and tells --strict what could not run.
func (c *call) judge(answer *result.Findings) error {
	answer.Shown = maxOption.of(c)
	if acceptOption.given(c) {
		signatures, err := c.readSignatures(c.input(acceptOption.word(c)))
		if err != nil {
			return err
		}
		accept(answer, signatures)
	}
	answer.Fails = failOption.of(c) && len(answer.Findings) > 0
	for _, skipped := range answer.Skipped {
		c.skip(skipped.Kind, skipped.Reason)
	}
	return nil
}

// accept moves the findings that have one of the signatures to answer.Accepted.
func accept(answer *result.Findings, signatures map[string]bool) {
	open := []result.Finding{}
	for _, finding := range answer.Findings {
		if signatures[finding.Signature] {
			answer.Accepted = append(answer.Accepted, finding)
		} else {
			open = append(open, finding)
		}
	}
	answer.Findings = open
	if len(answer.Accepted) > 0 {
		answer.AllClear = "No new findings."
	}
}

// readSignatures takes the first word of each line. The rest is the user's comment.
func (c *call) readSignatures(path string) (map[string]bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	signatures := map[string]bool{}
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
			return nil, fmt.Errorf("%s:%d: %q is no signature, such as giant-object-1a2b3c4d", path, number, words.Clip(signature, 60))
		}
		signatures[signature] = true
	}
	return signatures, nil
}
