package repl

import (
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	acceptOption = option{long: "accept", placeholder: placeFile, help: "A file of signatures, one a line, whose findings are known and stay quiet"}
	failOption   = option{long: "fail", help: "Exit with status 1 if there is a finding"}
)

func suspectsCommand() command {
	return command{
		name: "suspects", needsSnapshot: true,
		options: []option{maxOption(8, "findings in text"), sizeOption("min", "1MB", "The least waste that makes a finding"), acceptOption, failOption},
		summary: "Looks for known kinds of waste, and ranks them by bytes",
		details: "Each finding has its holder, a line of advice, and a query that selects its objects.",
		example: "suspects",
		run: func(c *call) (result.Result, error) {
			answer, err := c.suspects(c.current, c.size("min"))
			if err != nil {
				return nil, err
			}
			return answer, c.judge(answer)
		},
	}
}

func (c *call) suspects(s *snapshot, minBytes int64) (*result.Findings, error) {
	minBytes = max(minBytes, findings.LowestMinBytes)
	found, skipped, err := findings.Suspects(c.ctx, c.readerOf(s), minBytes)
	answer := &result.Findings{
		Snapshot: s.name, Findings: []result.Finding{}, Accepted: []result.Finding{}, Skipped: skipped, Shown: -1,
		AllClear: "No suspects: nothing that was checked wastes " + humanize.Bytes(uint64(minBytes)) + " or more.",
	}
	for _, finding := range found {
		answer.Findings = append(answer.Findings, result.Finding{Finding: finding, Query: query.SpellSuspect(finding, minBytes)})
	}
	return answer, err
}

// judge applies --max, --accept and --fail.
func (c *call) judge(answer *result.Findings) error {
	answer.Shown = c.number("max")
	if c.has("accept") {
		accepted, err := c.readSignatures(c.input(c.options["accept"]))
		if err != nil {
			return err
		}
		answer.Findings = slices.DeleteFunc(answer.Findings, func(f result.Finding) bool {
			if accepted[f.Signature] {
				answer.Accepted = append(answer.Accepted, f)
			}
			return accepted[f.Signature]
		})
		if len(answer.Accepted) > 0 {
			answer.AllClear = "No new findings."
		}
	}
	answer.Fails = c.has("fail") && len(answer.Findings) > 0
	return nil
}

// readSignatures takes the first word of each line. The rest is the user's comment.
func (c *call) readSignatures(path string) (map[string]bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	signatures, number := map[string]bool{}, 0
	for line, err := range readLines(c.ctx, file) {
		if number++; err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, number, err)
		}
		if first := query.Words(line); len(first) > 0 && line[first[0].Offset] != '#' {
			if !findings.IsSignature(first[0].Text) {
				return nil, fmt.Errorf("%s:%d: %q is no signature, such as giant-object-1a2b3c4d", path, number, words.Clip(first[0].Text, 60))
			}
			signatures[first[0].Text] = true
		}
	}
	return signatures, nil
}
