package dart

import hs "github.com/heapsh/heapsh/heapsnapshot"

// Values implements heapsnapshot.Runtime.
func (r *runtime) Values() hs.Values { return r }

// Program implements heapsnapshot.Runtime.
func (r *runtime) Program() hs.Program { return r }

// Capabilities implements heapsnapshot.Runtime.
func (r *runtime) Capabilities() hs.Capabilities {
	return hs.Capabilities{
		Dart:          r,
		DartLayout:    r,
		FindUpkeep:    r.FindUpkeep,
		Subtypes:      r.Subtypes,
		Titles:        r,
		TypeArguments: r.TypeArguments,
		Execution:     r.Execution,
		MayHaveParts:  r.MayHaveParts,
		FirstSlot:     r.FirstSlot,
		Ropes:         r,
		IsConstant:    r.IsConstant,
		Thread:        r.Thread,
		Stacks:        r.Stacks,
		Workers:       r.Workers,
		EntryPoint:    r.EntryPoint,
		Declarations:  r,
		Scripts:       r,
		Variable:      r.Variable,
		Traces:        r.Traces,
		Redact:        r.Redact,
		Signed:        signedRuntime{r},
	}
}
