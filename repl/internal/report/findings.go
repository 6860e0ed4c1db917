package report

import (
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Findings is the answer of suspects or leaks.
type Findings struct {
	*result.Findings
	// Doubts is the reasons why it can have missed some.
	Doubts []string
}

// Count is how many findings the page lists as the program's.
func (f *Findings) Count() int { return len(result.Unfolded(f.Findings.Findings)) }

// findingList is the findings of one command: the first in the open, the next folded away.
type findingList struct {
	*Findings
	Open, Folded, SetApart []finding
	Pruned                 int64
}

// IsClear reports whether the list may say that nothing was found.
func (l findingList) IsClear() bool { return l.Comparison == nil || len(l.Unverified) == 0 }

// finding has what the page shows besides its fields.
type finding struct {
	result.Finding
	// Command is the lines for the shell that explain it.
	Command string
	// Example is the id of the object that its link shows, or 0.
	Example uint32
	// Waste is the ways to make its objects smaller.
	Waste []result.Finding
}

const (
	openFindings = 6
	mostFindings = 50
	mostWaste    = 5
)

// List lays out the findings of one command.
func (p page) List(found *Findings) findingList {
	all := result.Unfolded(found.Findings.Findings)
	shown := p.describeAll(found.Findings, all[:min(len(all), mostFindings)])
	open := min(len(shown), openFindings)
	return findingList{
		Findings: found, Open: shown[:open], Folded: shown[open:], Pruned: int64(len(all) - len(shown)),
		SetApart: p.describeAll(found.Findings, result.Unfolded(found.Framework)),
	}
}

func (p page) describeAll(answer *result.Findings, some []result.Finding) (listed []finding) {
	for _, f := range some {
		command := "why " + f.Query
		if f.Select.Dead {
			command = "stats " + f.Query
		}
		// The shell has to turn back, or the next command that is copied would be about the wrong heap.
		if answer.Snapshot != p.ShellsCurrent {
			command = use(answer.Snapshot) + "\n" + command + "\n" + use(p.ShellsCurrent)
		}
		waste := answer.SlimmingOf(f)
		example := ExampleOf(f)
		// A server can do better than a holder, since it has the objects themselves.
		if p.Served && !slices.Contains(f.Select.Objects, example.Source().Target) {
			example = paths.Step{}
		}
		listed = append(listed, finding{Finding: f, Command: command, Example: example.ID, Waste: waste[:min(len(waste), mostWaste)]})
	}
	return listed
}

// Trace is the path as the page draws it, with all of what the finding calls its culprit underlined.
func (f finding) Trace() paths.Path {
	trace := slices.Clone(f.Path)
	for i := range trace {
		// Most steps pass plumbing, and to say so at each would hide the reasons that matter.
		if trace[i].Reason == paths.OnlyPassesOn {
			trace[i].Reason = ""
		}
	}
	marked := slices.IndexFunc(trace, func(step paths.Step) bool { return step.Culprit })
	if marked < 0 {
		return trace
	}
	// A name goes on through the fields of objects that have no class.
	name := strings.TrimPrefix(trace[marked].Text, "static ")
	for i := marked + 1; i < len(trace); i++ {
		if name += "." + trace[i].Field; !strings.HasPrefix(f.Culprit+".", name+".") {
			break
		}
		trace[i].Culprit = true
	}
	return trace
}

// ExampleOf is the last step of a finding's path that leads to one of its objects, or else the end of
// the path, such as the list that they pile up in. Without a path, it is the zero Step.
func ExampleOf(f result.Finding) paths.Step {
	if len(f.Path) == 0 {
		return paths.Step{}
	}
	for _, step := range slices.Backward(f.Path) {
		if slices.Contains(f.Select.Objects, step.Source().Target) {
			return step
		}
	}
	return f.Path[len(f.Path)-1]
}
