package paths

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
)

// Step is one step of a path, or a run of like steps.
type Step struct {
	// Text is like "Download.content", `["key"]` or "Link.next ×10,000".
	Text string `json:"text"`
	// Kind is a heapsnapshot.LinkKind, "garbage" at the top of a dead structure,
	// "widgets" for a run of Flutter's Elements, or "omitted" in the middle of a very long path.
	Kind  string `json:"kind"`
	Field string `json:"field,omitempty"`
	// Location is the file and line of the field or variable or else, for one that is
	// captured or suspended, of its function. It is set where the program's lines are known.
	Location string `json:"location,omitempty"`
	// ID, Class, Library and Title describe the object that the step leads to.
	ID      uint32 `json:"id"`
	Class   string `json:"class"`
	Library string `json:"library"`
	Title   string `json:"title"`
	Repeat  int    `json:"repeat,omitempty"`
	// Only says that no other reference keeps the object alive. Only Retainers sets it.
	Only *bool `json:"only,omitempty"`
	// State is "needed" or "ended" if that is known of the object, and else "unknown".
	State string `json:"state"`
	// Reason says why it has that state, or what else is known of it, and Rule which rule says so.
	// Suspect marks the steps after the last needed object. Only the path of a finding has these.
	Reason  string `json:"reason,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Suspect bool   `json:"suspect,omitempty"`
	// Culprit marks the reference to undo, and Mine the steps through the program's own
	// code. Only the path of a finding has both, and that of a difference has Mine.
	Culprit bool `json:"culprit,omitempty"`
	Mine    bool `json:"mine,omitempty"`

	source Source
}

// OnlyPassesOn is the Reason of a step that leads to plumbing.
const OnlyPassesOn = "it only passes the hold on"

// Source is the part of a heap that a Step spells.
type Source struct {
	// Target is the object that the step leads to.
	Target hs.ObjectID
	// Owner is the visible object that has Link. In a run, both are those of the last
	// reference. A step that only names the start of a path has neither.
	Owner hs.ObjectID
	Link  hs.Link
	// First and Last are the references of the Chain that the step covers, or -1.
	First, Last int
}

// Source tells what the step spells.
func (s Step) Source() Source { return s.source }

// Path leads from a root to an object.
type Path []Step

func (p Path) String() string {
	texts := make([]string, len(p))
	for i, step := range p {
		texts[i] = step.Text
	}
	return strings.Join(texts, " → ")
}

const kindOmitted = "omitted"

// Shortened keeps the root, the culprit, the program's own steps and the last step.
func (p Path) Shortened() Path {
	const short = 7
	if len(p) <= short {
		return p
	}
	isKept := func(i int) bool { return i <= 0 || i >= len(p)-1 || p[i].Culprit || p[i].Mine }
	var kept Path
	for i, step := range p {
		switch {
		// A gap of one step is no shorter than the step.
		case isKept(i) || isKept(i-1) && isKept(i+1):
			kept = append(kept, step)
		case isKept(i - 1):
			kept = append(kept, Step{Text: "…", Kind: kindOmitted})
		}
	}
	return kept
}

// WithMarks is a copy with a note on the last object that is needed, and on the first
// after it that has ended. The mistake lies between the two.
func (p Path) WithMarks() Path {
	marked := slices.Clone(p)
	ended := slices.IndexFunc(p, func(s Step) bool { return s.State == string(life.Ended) })
	before := p
	if ended >= 0 {
		marked[ended].Text += " [" + p[ended].Title + ": ended]"
		before = p[:ended]
	}
	for i, step := range slices.Backward(before) {
		if step.State == string(life.Needed) {
			marked[i].Text += " [" + step.Title + ": needed]"
			break
		}
	}
	return marked
}

// stepWith is the index of the step that covers a reference of the Chain.
func (p Path) stepWith(reference int) int {
	return slices.IndexFunc(p, func(s Step) bool { return s.source.Last >= reference })
}

// nameOf spells one step so that it can be understood alone: "[3]" needs its list.
func (p Path) nameOf(i int) string {
	if i > 0 && p[i].isSubscript() {
		return p[i].Text + " of the " + p[i-1].Title
	}
	return p[i].Text
}

// isSubscript reports whether a step reads as an index or a key in brackets.
func (s Step) isSubscript() bool {
	switch s.Kind {
	case hs.LinkElement.String():
		return s.source.Link.Name == ""
	case hs.LinkEntry.String():
		return s.source.Link.Scope == ""
	}
	return s.Kind == hs.LinkValue.String()
}
