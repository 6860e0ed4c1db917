package paths

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Chain is references that lead from one object to the next, those to hidden parts
// included. It can be millions long, so its links are read only when needed.
type Chain interface {
	// Start is the holder of the first reference or, if there is none, the only object.
	Start() (o hs.ObjectID, isDead bool)
	Len() int
	Target(i int) hs.ObjectID
	// Link reads a reference, which starts at owner or at one of its parts.
	Link(i int, owner hs.ObjectID) hs.Link
}

// keptSteps is how many steps a very long path keeps at each end.
const keptSteps = 20

// visibleStep is a reference that the programmer knows of, after any through parts.
type visibleStep struct {
	owner hs.ObjectID
	// index is the reference's place in the chain.
	index uint32
}

// speller spells one chain.
type speller struct {
	Reader
	chain   Chain
	general func(i int) bool
	// hasInnerStatics lets a path start at the export of a module, or the like.
	hasInnerStatics bool
}

// Spell puts a chain into words. general says which of its references stand for many, and
// so leave out their indices and keys.
func Spell(r Reader, chain Chain, general func(i int) bool) Path {
	s := speller{Reader: r, chain: chain, general: general}
	start, isDead := chain.Start()
	s.hasInnerStatics = start == hs.Root && !r.Raw && route.HasInnerStatics(r.Graph)
	atStart := Source{Target: start, First: -1, Last: -1}
	path := Path{}
	if isDead {
		path = append(path, s.step(Step{Text: "a dead " + r.Title(start), Kind: "garbage"}, atStart))
	} else if chain.Len() == 0 {
		return Path{s.step(Step{Text: "the root", Kind: "root"}, atStart)}
	}

	steps, likeness := s.visibleSteps(start)
	s.markTrees(steps, likeness)
	runs := route.Runs(likeness)
	omitted := s.omittedRuns(steps, runs)
	for i := 0; i < len(runs); i++ {
		first, end := runs[i].First, runs[i].End()
		var step Step
		switch {
		case omitted[i]:
			for i+1 < len(runs) && omitted[i+1] {
				i++
			}
			end = runs[i].End()
			step = Step{Text: "… " + words.Count(int64(end-first), "step") + " …", Kind: kindOmitted}
		case runs[i].Cycle == 1 && likeness[first] == inWidgetTree:
			step = s.widgetStep(steps[first:end])
		case runs[i].Cycle == 1 && likeness[first] == inRenderTree:
			step = s.renderStep(steps[first:end])
		default:
			step = s.runStep(steps[first:end], runs[i].Cycle)
		}
		last := steps[end-1]
		source := Source{Target: chain.Target(int(last.index)), Owner: last.owner, Link: s.link(last), Last: int(last.index)}
		if first > 0 {
			source.First = int(steps[first-1].index) + 1
		}
		path = append(path, s.step(step, source))
	}
	return path
}

// omittedRuns marks the middle of a very long path. It spares the culprit, if the chain
// names one, and the first step through each field of the program's own classes.
func (s *speller) omittedRuns(steps []visibleStep, runs []route.Run) []bool {
	omitted := make([]bool, len(runs))
	if len(runs) <= 2*keptSteps+1 {
		return omitted
	}
	culprit := -1
	if chain, ok := s.chain.(interface{ Culprit() int }); ok {
		culprit = chain.Culprit()
	}
	type field struct {
		class hs.ClassID
		name  string
	}
	authors := author.Of(s.Graph, s.Packages)
	shown := map[field]bool{}
	for i, run := range runs[:len(runs)-keptSteps] {
		first, last := steps[run.First], steps[run.End()-1]
		isSpared := i < keptSteps || int(first.index) <= culprit && culprit <= int(last.index)
		if authors.OfObject(first.owner) == author.Own {
			f := field{s.Graph.ClassID(first.owner), s.link(first).Name}
			isSpared = isSpared || !shown[f]
			shown[f] = true
		}
		omitted[i] = !isSpared
	}
	return omitted
}

func (s *speller) link(step visibleStep) hs.Link {
	i := int(step.index)
	link := s.chain.Link(i, step.owner)
	if !s.hasInnerStatics {
		return link
	}
	holder := hs.Root
	if i > 0 {
		holder = s.chain.Target(i - 1)
	}
	return route.AsStatic(s.Graph, step.owner, holder, s.chain.Target(i), link)
}

// step fills in what a step says about the object that it leads to.
func (s *speller) step(step Step, source Source) Step {
	class := s.Graph.Class(source.Target)
	step.ID = s.Graph.PublicID(source.Target)
	step.Class = class.Name
	step.Library = class.Library
	step.Title = s.Title(source.Target)
	step.State = string(life.StateOf(s.Graph, source.Target))
	step.source = source
	return step
}

// runKey is what steps must share to be folded into a run.
type runKey struct {
	kind        hs.LinkKind
	class       hs.ClassID
	name, scope string
}

// visibleSteps leaves out the references to parts and within the browser. likeness has a number for each
// step, which is the same for those that a run may fold together.
func (s *speller) visibleSteps(owner hs.ObjectID) (steps []visibleStep, likeness []uint32) {
	numbers := map[runKey]uint32{}
	var lastKey runKey
	var number uint32
	for i := range s.chain.Len() {
		step := visibleStep{owner: owner, index: uint32(i)}
		link, target := s.link(step), s.chain.Target(i)
		if link.Kind == hs.LinkPart && i < s.chain.Len()-1 {
			continue
		}
		if i < s.chain.Len()-1 && s.isWithinBrowser(target, s.chain.Target(i+1)) {
			owner = target
			continue
		}
		// A static can lie in an ordinary object, and the path to that says nothing.
		if link.Kind == hs.LinkStatic {
			steps = steps[:0]
			likeness = likeness[:0]
		}
		key := runKey{kind: link.Kind, class: s.Graph.ClassID(target), name: link.Name, scope: link.Scope}
		// Steps to the left and to the right are one walk down a tree.
		if link.Kind == hs.LinkField && s.Graph.ClassID(owner) == key.class {
			key.name = ""
		}
		if key != lastKey || number == 0 {
			if numbers[key] == 0 {
				numbers[key] = uint32(len(numbers) + 1)
			}
			number = numbers[key]
			lastKey = key
		}
		steps = append(steps, step)
		likeness = append(likeness, number)
		owner = target
	}
	return steps, likeness
}

// isWithinBrowser reports whether o is one of the browser's inner objects, and the next is the browser's too, which says more.
func (s *speller) isWithinBrowser(o, next hs.ObjectID) bool {
	js := s.Graph.Capabilities().JavaScript
	if js == nil || s.Raw || !js.IsBrowsersOwn(o) {
		return false
	}
	return js.JavaScriptRole(next).IsHosts()
}

// runStep spells one step, or steps that repeat the first cycle of them.
func (s *speller) runStep(run []visibleStep, cycle int) Step {
	last := run[len(run)-1]
	link := s.link(last)
	step := Step{Kind: link.Kind.String()}
	if link.Kind == hs.LinkField || link.Kind == hs.LinkStatic || link.Kind == hs.LinkCaptured {
		step.Field = link.Name
	}
	if len(run) == 1 {
		general := s.general(int(last.index))
		step.Text = s.Label(last.owner, link, general)
		if names := s.variable(link, general).Names; len(names) > 0 {
			step.Field = names[0]
		} else {
			// The variable's line would be as wrong as its name.
			link.Index = 0
		}
		step.Location = s.Graph.Declarations().LocateLink(last.owner, link)
		return step
	}

	labels := make([]string, cycle)
	for i, repeated := range run[:cycle] {
		labels[i] = s.Label(repeated.owner, s.link(repeated), true)
	}
	switch {
	case cycle > 1:
		step.Text = "(" + strings.Join(labels, " → ") + ")"
	case link.Kind == hs.LinkField:
		step.Text = s.BareTitle(last.owner) + "." + s.fieldNames(run)
	default:
		step.Text = labels[0]
	}
	step.Repeat = len(run) / cycle
	step.Text += " ×" + words.Number(int64(step.Repeat))
	return step
}

// fieldNames is like "left|right".
func (s *speller) fieldNames(run []visibleStep) string {
	const mostRead = 100
	var names []string
	for _, step := range run[:min(len(run), mostRead)] {
		names = append(names, s.link(step).Name)
	}
	slices.Sort(names)
	return words.Clip(strings.Join(slices.Compact(names), "|"), keyWidth)
}
