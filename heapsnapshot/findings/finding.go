// Package findings names the leaks and the waste in one snapshot, and the leaks in a
// series. The detectors in dart*.go and javascript.go are for one language, and the others suit any heap.
package findings

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Finding is one thing that is worth a look.
type Finding struct {
	// Kind is a stable word, such as "giant-object".
	Kind string `json:"kind"`
	// Signature is the same for the same finding in another run of the program.
	Signature string `json:"signature"`
	// Bytes is what is at stake: wasted, or retained. Count is the objects selected.
	Bytes   int64  `json:"bytes"`
	Count   int64  `json:"count"`
	Message string `json:"message"`
	// Holder is the path to the largest of the objects.
	Holder string   `json:"holder"`
	Advice string   `json:"advice"`
	Select Selector `json:"-"`

	// Culprit is the reference or the registration to undo.
	Culprit string `json:"culprit"`
	// Rule is the id of the rule that has recognised the culprit, if one has.
	Rule string `json:"rule,omitempty"`
	// Subject is the program's class or function that is kept or that made the hold,
	// and Library where that is declared. Both can be empty.
	Subject string `json:"subject"`
	Library string `json:"library"`
	// Location is the file and line of the registration or, failing that, of the nearest thing of the
	// program's own. LocationKind says which, and SourceLine is the code there if the file is at hand.
	Location     string       `json:"location"`
	LocationKind LocationKind `json:"location_kind,omitempty"`
	SourceLine   string       `json:"source_line,omitempty"`
	// SubjectLocation is where Subject is declared. CulpritLocation is where the culprit is or, if that is
	// not the program's, the function that it holds. They are set where the heap or its notes tell.
	SubjectLocation string `json:"subject_location,omitempty"`
	CulpritLocation string `json:"culprit_location,omitempty"`
	// Allocated is set if allocations of the objects, or of what they hold, were traced.
	Allocated *paths.Allocated `json:"allocated,omitempty"`
	// Path is Holder as steps, each with its state and the reason for that: the leak trace.
	Path paths.Path `json:"path"`
	// EstimatedBytes is memory that the snapshot does not count, such as an image's pixels.
	EstimatedBytes int64 `json:"estimated_bytes"`
	// FoldedInto is the signature of a finding that says more about the same objects.
	// The bytes of this one are then counted there too.
	FoldedInto string `json:"folded_into,omitempty"`
	// Fails says that a check should fail on it. It is false for what a healthy program
	// has too, and for what is set apart or accepted.
	Fails bool `json:"fails"`
	// Excuse says why a healthy program can have it, if one can.
	Excuse string `json:"excuse,omitempty"`
	// AcceptedAs is the signature that has silenced it, if that is not its own.
	AcceptedAs string `json:"accepted_as,omitempty"`
	// Status is set with a baseline, and Witness is for when this is one.
	Status  Status   `json:"status,omitempty"`
	Witness *Witness `json:"witness,omitempty"`
	traits  traits
	// Series is set by FindLeaks. It has, for each snapshot, the objects at the holder, and
	// their bytes along with all that lies below them.
	Series []hs.Total `json:"-"`
	// Lengths is set along with it if the same objects get longer. It has their elements or characters.
	Lengths []int64 `json:"-"`
}

// IsPile reports whether the finding counts only those of some objects that are too many.
func (f *Finding) IsPile() bool { return f.traits.witness.Form == FormPile }

// Weight is what findings are ranked by.
func (f *Finding) Weight() int64 { return f.Bytes + f.EstimatedBytes }

// Selector says which objects a finding is about, in the simplest way that is exact.
type Selector struct {
	// Dead selects all garbage.
	Dead bool
	// IDs, if there are few enough, is the objects by their public ids.
	IDs []uint32
	// Objects is all of them, unless Dead.
	Objects []hs.ObjectID

	// Holder is set for growth in a series. LookUpLeak gives for it the holder's objects.
	// Survivors says that only those are meant that were made between the first two
	// snapshots, and Added those that were made since the first.
	Holder           string
	Survivors, Added bool
	// MinBytes is set if it was found with a lower threshold than the findings beside it.
	MinBytes int64
}

// Skipped is a check that could not run.
type Skipped struct {
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
	// Gap is set if a whole kind of leak goes unseen without it, and not just some waste.
	Gap hs.Gap `json:"gap,omitempty"`
}

// Detector finds one kind of waste.
type Detector struct {
	Kind string
	// NeedsValues says that it cannot work without text, numbers and lengths.
	NeedsValues bool
	// Accumulates says that its findings are accumulations, better explained.
	Accumulates bool
	// Encodes says that it finds data in a wasteful form. If such objects are many and
	// lie in a chain or a pile, that says more.
	Encodes bool
	// Find reports through Heap.Report.
	Find func(h *Heap) error

	// worksApart says that Find can run beside other detectors. It then must not ask for
	// any route or trace, other than in the describe of a draft.
	worksApart bool
}

// The least waste that makes a finding: by default, and at the lowest.
const (
	DefaultMinBytes = 1_000_000
	LowestMinBytes  = 1000
)
