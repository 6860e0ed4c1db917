package paths

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// inWidgetTree is the likeness of all steps from one Element to another. No other step has it.
const inWidgetTree = 0

// markWidgetTree makes the steps between Elements alike, whatever their classes and
// fields, so that they fold into one run. An Element may keep its children in a list.
func (s *speller) markWidgetTree(steps []visibleStep, likeness []uint32) {
	known := knowledge.Of(s.Graph)
	if !known.HasWidgets() || s.Raw {
		return
	}
	isElement := func(o hs.ObjectID) bool {
		_, is := known.WidgetOf(o)
		return is
	}
	target := func(i int) hs.ObjectID { return s.chain.Target(int(steps[i].index)) }
	original := slices.Clone(likeness)
	for i := range steps {
		switch {
		case !isElement(steps[i].owner):
		case isElement(target(i)):
			likeness[i] = inWidgetTree
		case i+1 < len(steps) && s.Graph.Class(target(i)).Kind.IsCollection() && isElement(target(i+1)):
			likeness[i] = inWidgetTree
			likeness[i+1] = inWidgetTree
		}
	}
	// A step or two are written out, and must not pass for part of another loop.
	for first := 0; first < len(steps); first++ {
		end := first
		for end < len(steps) && likeness[end] == inWidgetTree {
			end++
		}
		if end-first < route.FewestRepeats {
			copy(likeness[first:end], original[first:end])
		}
		first = end
	}
}

// widgetStep spells a run of Elements as the program's widgets along it.
func (s *speller) widgetStep(run []visibleStep) Step {
	known := knowledge.Of(s.Graph)
	authors := author.Of(s.Graph, s.Packages)
	var names []string
	var elements int64
	for _, step := range run {
		widget, isElement := known.WidgetOf(s.chain.Target(int(step.index)))
		if isElement {
			elements++
		}
		if authors.OfObject(widget) == author.Own {
			names = append(names, s.BareTitle(widget))
		}
	}
	step := Step{Kind: "widgets", Text: words.Count(elements, "Element"), Repeat: len(run), Mine: len(names) > 0}
	if step.Mine {
		step.Text = "widgets " + strings.Join(slices.Compact(names), " › ") + " (" + step.Text + ")"
	}
	return step
}
