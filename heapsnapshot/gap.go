package heapsnapshot

// Gap is a reason why an answer can miss objects or bytes. An answer with a gap is worth
// a warning, and a check that has one does not pass unless the user allows it.
type Gap string

// The gaps, as users spell them.
const (
	// GapUnknownName is a class, field, value or package that the snapshot does not know.
	GapUnknownName Gap = "unknown-name"
	// GapSubtypes is objects of a subtype that a pattern leaves out, or may.
	GapSubtypes Gap = "subtypes"
	// GapMissingValues is text, numbers, lengths or locals that the file does not hold.
	GapMissingValues Gap = "missing-values"
	// GapNativeMemory is memory outside the heap that is in no object's bytes.
	GapNativeMemory Gap = "native-memory"
	// GapObfuscated is what goes by the names of classes and fields, in a heap without them.
	GapObfuscated Gap = "obfuscated"
	// GapLifecycles is objects of which it cannot be told whether they have ended.
	GapLifecycles Gap = "lifecycles"
	// GapPackages is packages that may be the program's own, in a build that does not tell.
	GapPackages Gap = "packages"
	// GapSources is what goes by the fields and libraries of a web build, which only its sources tell.
	GapSources Gap = "sources"
	// GapOrder is snapshots that were not taken in the given order.
	GapOrder Gap = "order"
	// GapSameHeap is one snapshot, given as two.
	GapSameHeap Gap = "same-heap"
	// GapOtherRun is snapshots of different runs of the program.
	GapOtherRun Gap = "other-run"
)

// Gaps lists them all.
var Gaps = []Gap{
	GapUnknownName, GapSubtypes, GapMissingValues, GapNativeMemory, GapObfuscated, GapLifecycles, GapPackages,
	GapSources, GapOrder, GapSameHeap, GapOtherRun,
}
