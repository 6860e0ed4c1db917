package mcp

import (
	"encoding/json"
	"strings"

	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// fewLeaks is the most findings of leaks that leave room for the suspects too.
const fewLeaks = 3

type findLeaksArguments struct {
	Snapshots []string `json:"snapshots"`
}

// The schema that the SDK would infer gives a slice two types, array and null, which some models refuse.
var findLeaksSchema = json.RawMessage(`{"type": "object", "additionalProperties": false, "properties": {"snapshots": {
	"type": "array", "items": {"type": "string"},
	"description": "Names of loaded snapshots, the oldest first; by default all of the current snapshot's run, put into order"}}}`)

func findLeaks(c *call, arguments findLeaksArguments) error {
	names := arguments.Snapshots
	if len(names) == 0 {
		run, err := c.engine.CurrentRun(c.ctx)
		if err != nil {
			return err
		}
		names = run.Snapshots
		c.remarkOn(run)
	}
	if len(names) > 0 {
		c.snapshot = names[len(names)-1]
	}
	var leaks, suspects *result.Findings
	if len(names) > 1 {
		if leaks = c.doFindings(nil, append([]string{"leaks"}, names...)); leaks == nil {
			return nil
		}
	}
	// What was there from the first snapshot on has not grown, and may still be the leak.
	if leaks == nil || len(result.Unfolded(leaks.Findings)) <= fewLeaks {
		c.transcript.nestsLater = leaks != nil
		suspects = c.doFindings(nil, []string{"suspects"})
	}
	if leaks != nil || suspects != nil {
		c.offerAsBaseline(leaks, suspects)
		c.remarkOnQueries()
	}
	return nil
}

// remarkOn says which snapshots were taken for want of names, and which were not.
func (c *call) remarkOn(run engine.Run) {
	if len(run.Snapshots) == 0 {
		return
	}
	c.transcript.remark("Took the run of the current snapshot, the oldest first: " + spellWords(run.Snapshots) + ".")
	if len(run.Others) > 0 {
		c.transcript.remark("Left out, as of other runs: " + spellWords(run.Others) + ".")
	}
	if len(run.Copies) > 0 {
		c.transcript.remark("Left out, as loaded twice: " + spellWords(run.Copies) + ".")
	}
}

// remarkOnQueries is for findings in another snapshot than the current one, which a tool that only reads leaves as it is.
func (c *call) remarkOnQueries() {
	if _, current := c.engine.Snapshots(); current != c.snapshot {
		c.transcript.remark("The queries are for " + spellWords([]string{c.snapshot}) + ", which is not the current snapshot, so pass it as snapshot with each.")
	}
}

// spellWords spells the words of a line. An option stays as it is.
func spellWords(words []string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = word
		if !strings.HasPrefix(word, "--") {
			shown[i] = query.QuoteIfNeeded(word)
		}
	}
	return strings.Join(shown, " ")
}
