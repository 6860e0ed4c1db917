package engine

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func snapshotCommands() []*command {
	return []*command{
		loadCommand(),
		{name: "snapshots", summary: "Lists the loaded snapshots, each with its change from the one before", example: "snapshots", run: runSnapshots},
		{
			name: "use", arguments: "NAME", args: []argument{argSnapshot}, required: 1, effects: ChangesSession,
			summary: "Makes another snapshot current", details: "Each has its own named sets.", example: "use unfixed-before", run: runUse,
		},
		{
			name: "unload", arguments: "NAME", args: []argument{argSnapshot}, required: 1, effects: ChangesSession,
			summary: "Drops a snapshot and its named sets", example: "unload unfixed-before", run: runUnload,
		},
	}
}

func runUse(c *call) (result.Result, error) {
	chosen, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	c.choose(chosen)
	return &result.Current{Name: chosen.name}, nil
}

// runUnload leaves the graph to the requests that are still reading it.
func runUnload(c *call) (result.Result, error) {
	dropped, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	dropped.indexing.stop()
	left := slices.DeleteFunc(c.session.snapshots, func(s *snapshot) bool { return s == dropped })
	c.session.snapshots = left
	answer := &result.Current{Unloaded: dropped.name}
	if len(left) == 0 {
		c.choose(nil)
		return answer, nil
	}
	if c.session.current == dropped {
		c.choose(left[len(left)-1])
	}
	answer.Name = c.session.current.name
	return answer, nil
}

func runSnapshots(c *call) (result.Result, error) { return c.listSnapshots() }

func (c *call) listSnapshots() (*result.Snapshots, error) {
	answer := &result.Snapshots{Snapshots: []result.Listed{}}
	for i, s := range c.session.snapshots {
		live, err := reach.Live(c.ctx, s.graph)
		if err != nil {
			return nil, err
		}
		row := result.Listed{Snapshot: s.identify(), Current: s == c.current, Total: s.graph.Total(live)}
		row.UnownedExternalBytes = s.graph.Info().UnownedExternalBytes
		if i > 0 {
			err := c.addChange(&row, answer.Snapshots[i-1], c.session.snapshots[i-1].graph, s.graph)
			if err != nil {
				return nil, err
			}
		}
		answer.Snapshots = append(answer.Snapshots, row)
	}
	return answer, nil
}

// addChange adds to a row what has changed since the row above, as far as that can be told.
func (c *call) addChange(row *result.Listed, above result.Listed, before, after *hs.Graph) error {
	if match.Comparable(before, after) != nil {
		row.Note = "another runtime"
		return nil
	}
	pairing, err := match.Pair(c.ctx, before, after, false)
	if err != nil {
		return err
	}
	row.BytesDelta = new(row.Bytes - above.Bytes)
	if !pairing.SameRun {
		row.Note = "another run"
		return nil
	}
	row.Added = new(after.Total(pairing.Added))
	row.Removed = new(before.Total(pairing.Removed))
	return nil
}
