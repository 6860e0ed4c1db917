package repl

import (
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func runSnapshots(c *call) (result.Result, error) {
	answer := &result.Snapshots{Snapshots: []result.Listed{}}
	for _, s := range c.snapshots {
		live, err := reach.Live(c.ctx, s.graph)
		if err != nil {
			return nil, err
		}
		answer.Snapshots = append(answer.Snapshots, result.Listed{Snapshot: s.identify(), Current: s == c.current, Total: s.graph.Total(live)})
	}
	return answer, nil
}
