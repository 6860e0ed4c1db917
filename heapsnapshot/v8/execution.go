package v8

import (
	"context"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// RanFunction is what V8's coverage tells of a function. Its JSON is stored in snapshots, so no key may change.
type RanFunction struct {
	Name   string `json:"name"`
	Script string `json:"script"`
	// IsIdle marks the one that stands for all of its script that has not run.
	IsIdle bool `json:"idle,omitempty"`
	// IsUncounted says that V8 had compiled it before the coverage began.
	IsUncounted bool           `json:"uncounted,omitempty"`
	Statements  []RanStatement `json:"statements,omitempty"`
}

// RanStatement is a heapsnapshot.Statement.
type RanStatement struct {
	Key  string `json:"key"`
	Line int    `json:"line"`
	Runs int64  `json:"runs,omitempty"`
	// Names has blanks between them.
	Names string `json:"names,omitempty"`
}

// Execution implements heapsnapshot.Capabilities.Execution. V8 compiles a function when it is
// first called, but also one that it expects to be, and drops the code of one that has been
// idle. So the heap only tells which functions and classes there are, and which classes have had an
// object. What has run is known only from the stamp of a hunt.
func (r *runtime) Execution(ctx context.Context, isWanted func(script string) bool) (*hs.Execution, error) {
	execution := &hs.Execution{Classes: map[string]bool{}, OnlyClasses: r.ran == nil}
	seen := map[hs.ObjectID]bool{}
	for o := range r.ownFunctions.All() {
		name := r.g.Value(o).Text
		shared := r.internal(o, "shared")
		// Each evaluation of a class makes another constructor.
		isMade := r.internal(o, "initial_map") != hs.None
		if seen[shared] && !isMade || ctx.Err() != nil {
			continue
		}
		script := r.scriptName(o)
		if !isWanted(script) {
			seen[shared] = true
			continue
		}
		execution.Classes[name] = execution.Classes[name] || isMade
		if !seen[shared] {
			execution.Functions = append(execution.Functions, hs.Function{Name: functionName(name), Library: script})
		}
		seen[shared] = true
	}
	for _, ran := range r.ran {
		if !isWanted(ran.Script) {
			continue
		}
		// V8's own function for the fields of a class makes a holder, and says nothing about its use.
		if ran.IsUncounted && ran.Name == "<instance_members_initializer>" {
			continue
		}
		function := hs.Function{Library: scriptPath(ran.Script), HasRun: !ran.IsIdle, IsUncounted: ran.IsUncounted}
		if !ran.IsIdle {
			function.Name = functionName(ran.Name)
		}
		for _, s := range ran.Statements {
			function.Statements = append(function.Statements, hs.Statement{Key: s.Key, Line: s.Line, Runs: s.Runs, Names: strings.Fields(s.Names)})
		}
		execution.Functions = append(execution.Functions, function)
	}
	return execution, ctx.Err()
}

func functionName(name string) string {
	if name == "" {
		return hs.AnonymousFunction
	}
	return name + "()"
}
