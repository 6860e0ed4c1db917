package heapsnapshot

import "context"

// Redaction is what a graph has in place of the names that may be the program's data.
type Redaction struct {
	// Name replaces Info.Name.
	Name    string
	Classes []Class
	// Runtime makes the runtime of the redacted graph.
	Runtime func(redacted *Graph) Runtime
}

// Redacted is the same heap without the names that may be the program's data. Objects, sets
// and ids mean the same in both, and the columns are shared. Values and the names of references
// are still there: a paths.Reader leaves those out, by NameMayBeData.
func (g *Graph) Redacted() *Graph {
	if g.original != nil {
		return g
	}
	return redactedIndex.Must(g)
}

// Unredacted undoes Redacted. It is for what must not depend on redaction, such as a signature.
func (g *Graph) Unredacted() *Graph {
	if g.original != nil {
		return g.original
	}
	return g
}

var redactedIndex = NewIndex(func(_ context.Context, g *Graph) (*Graph, error) {
	if g.capabilities.Redact == nil {
		return g, nil
	}
	redaction := g.capabilities.Redact()
	if redaction == nil {
		return g, nil
	}
	redacted := g.twin()
	redacted.original = g
	redacted.classes = redaction.Classes
	redacted.info.Name = redaction.Name
	redacted.setRuntime(redaction.Runtime(redacted))
	return redacted, nil
})
