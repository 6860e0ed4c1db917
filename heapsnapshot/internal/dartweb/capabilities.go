package dartweb

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Values implements heapsnapshot.Runtime.
func (r *runtime) Values() hs.Values { return r }

// Program implements heapsnapshot.Runtime.
func (r *runtime) Program() hs.Program { return r }

// Capabilities implements heapsnapshot.Runtime. The host's hold too, since objects and slots are the same in both graphs.
func (r *runtime) Capabilities() hs.Capabilities {
	all := *r.compiled.Capabilities()
	all.Dart = r
	all.Subtypes = r.Subtypes
	all.UnusedClasses = r.UnusedClasses
	all.Execution = r.Execution
	all.Ownership = r
	all.Declarations = r
	all.Scripts = r
	all.NameMayBeData = r.NameMayBeData
	all.Redact = r.Redact
	return all
}

// StandingOf implements heapsnapshot.Ownership.
func (r *runtime) StandingOf(holder hs.ObjectID, slot int) hs.Standing {
	if r.isAdded(holder, slot) {
		return hs.Deliberate
	}
	return r.compiled.Capabilities().Ownership.StandingOf(holder, slot)
}

// AsStatic implements heapsnapshot.Ownership.
func (r *runtime) AsStatic(holder, target hs.ObjectID, link hs.Link) (static hs.Link, found bool) {
	if r.roles[holder] == roleStatics {
		return static, false
	}
	return r.compiled.Capabilities().Ownership.AsStatic(holder, target, link)
}

// UnusedClasses is one of the Capabilities.
func (r *runtime) UnusedClasses() []hs.Class {
	classes := slices.Clone(r.compiled.UnusedClasses())
	for i, described := range classes {
		if file := r.fileOf(r.build.Classes[described.Name]); file != nil && r.isScript(described.Library) {
			classes[i].Library = file.Library
		}
	}
	return classes
}

// Execution is one of the Capabilities. Compiled statements say little of those in the source, so it tells only
// of classes. V8 knows which of dart2js's have had an object, and nothing of dart2wasm's.
func (r *runtime) Execution(ctx context.Context, _ func(library string) bool) (*hs.Execution, error) {
	compiled, err := r.compiled.Capabilities().Execution(ctx, r.isScript)
	if err != nil {
		return nil, err
	}
	return &hs.Execution{Classes: compiled.Classes, OnlyClasses: true}, nil
}

// NameMayBeData is one of the Capabilities. The fields of a Dart class are all in its source.
func (r *runtime) NameMayBeData(holder hs.ObjectID, slot int) bool {
	return !r.isAdded(holder, slot) && r.fieldOf(holder, slot) == nil && r.compiled.NameMayBeData(holder, slot)
}

// Redact is one of the Capabilities. Only the host's classes can be named by data.
func (r *runtime) Redact() *hs.Redaction {
	compiled := r.compiled.Redacted()
	classes := slices.Clone(r.g.Classes())
	for id := range classes {
		switch c := r.classes[id]; {
		case c != nil && r.isScript(c.library):
			classes[id].Library = words.RedactedScript(c.library)
			classes[id].Package = classes[id].Library
		case c == nil && id < len(compiled.Classes()):
			classes[id] = compiled.Classes()[id]
		}
	}
	return &hs.Redaction{Classes: classes, Runtime: func(g *hs.Graph) hs.Runtime {
		redacted := *r
		redacted.g = g
		redacted.compiled = compiled
		redacted.host = compiled.Runtime()
		redacted.scripts = map[string]int{}
		for script, part := range r.scripts {
			redacted.scripts[words.RedactedScript(script)] = part
		}
		return &redacted
	}}
}
