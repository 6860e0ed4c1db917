package knowledge

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

// isolateEntry finds the functions that isolates were spawned with, which outlive those.
func (d dartCauses) isolateEntry(c *cause.Case) (cause.Cause, bool) {
	entryPoint, step := d.Graph.Capabilities().EntryPoint, c.Steps[c.Culprit]
	if entryPoint == nil || entryPoint(step.Link, step.Target) == hs.None {
		return cause.Cause{}, false
	}
	return cause.Cause{
		ID: "messages", Culprit: "the VM's copy of the function given to Isolate.spawn", Noun: "entry point", Remark: "that an isolate was spawned with",
		Fix: "The VM keeps that copy, with all that it has captured, even after the isolate has exited. " +
			"Spawn a top-level or static function and pass the data as its message, or use Isolate.run.",
	}, true
}
