package v8

import hs "github.com/heapsh/heapsh/heapsnapshot"

// Values implements heapsnapshot.Runtime.
func (r *runtime) Values() hs.Values { return r }

// Program implements heapsnapshot.Runtime.
func (r *runtime) Program() hs.Program { return r }

// Capabilities implements heapsnapshot.Runtime.
func (r *runtime) Capabilities() hs.Capabilities {
	return hs.Capabilities{
		JavaScript:    r,
		FindUpkeep:    r.FindUpkeep,
		Subtypes:      r.Subtypes,
		UnusedClasses: r.UnusedClasses,
		Execution:     r.Execution,
		Filling:       r.Filling,
		Ropes:         r,
		IsBlob:        r.IsBlob,
		IsWeakTable:   r.IsWeakTable,
		BuiltIns:      r.BuiltIns,
		ExportLink:    r.ExportLink,
		Ownership:     r,
		Declarations:  r,
		Scripts:       r,
		NameMayBeData: r.NameMayBeData,
		Redact:        r.Redact,
		Misreading:    r.Misreading,
	}
}
