package mcp

import (
	"encoding/json"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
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
	command := []string{"suspects"}
	if len(names) > 1 {
		command = append([]string{"leaks"}, names...)
	}
	found, ok := c.doWords(command...).Result.(*result.Findings)
	if !ok {
		return nil
	}
	// What was there from the first snapshot on has not grown, and may still be the leak.
	if len(names) > 1 && len(result.Unfolded(found.Findings)) <= fewLeaks {
		c.transcript.nestsLater = true
		c.doWords("suspects")
	}
	c.makeCurrent(found.Snapshot)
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

// makeCurrent lets the queries of some findings work as they stand, in any tool.
func (c *call) makeCurrent(snapshot string) {
	if _, current := c.engine.Snapshots(); current == snapshot {
		return
	}
	response := c.engine.Do(c.ctx, engine.Request{Input: engine.Line("use " + lex.Quote(snapshot)), Forbid: c.options.Forbidden()})
	if response.Error == nil {
		c.transcript.remark("The queries are for " + spellWords([]string{snapshot}) + ", which is now the current snapshot.")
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
