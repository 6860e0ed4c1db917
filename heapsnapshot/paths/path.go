package paths

import (
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Step is one step of a path, or a run of like steps.
type Step struct {
	// Text is like "Download.content", `["key"]` or "Link.next ×10,000".
	Text string `json:"text"`
	// Kind is a heapsnapshot.LinkKind, "garbage" at the top of a dead structure,
	// or "omitted" in the middle of a very long path.
	Kind  string `json:"kind"`
	Field string `json:"field,omitempty"`
	// ID, Class, Library and Title describe the object that the step leads to.
	ID      uint32 `json:"id"`
	Class   string `json:"class"`
	Library string `json:"library"`
	Title   string `json:"title"`
	Repeat  int    `json:"repeat,omitempty"`
	// Only says that no other reference keeps the object alive. Only Retainers sets it.
	Only *bool `json:"only,omitempty"`

	source Source
}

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

// Name spells one step so that it can be understood alone: "[3]" needs its list.
func (p Path) Name(i int) string {
	if i > 0 && strings.HasPrefix(p[i].Text, "[") {
		return p[i].Text + " of the " + p[i-1].Title
	}
	return p[i].Text
}
