package paths

import (
	"math"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/knowledge"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// These are the likeness of all steps from one Element to another, and from one render object to another. No other step has them.
const (
	inWidgetTree = 0
	inRenderTree = math.MaxUint32
)

// markTrees makes the steps within each of Flutter's trees alike, whatever their classes and fields, so that they fold into one run.
func (s *speller) markTrees(steps []visibleStep, likeness []uint32) {
	known := knowledge.Of(s.Graph)
	if !known.HasWidgets() || s.Raw {
		return
	}
	isElement := func(o hs.ObjectID) bool {
		_, is := known.WidgetOf(o)
		return is
	}
	s.markTree(steps, likeness, inWidgetTree, isElement)
	s.markTree(steps, likeness, inRenderTree, known.IsRenderObject)
}

// markTree is for one tree. A node may keep its children in a list.
func (s *speller) markTree(steps []visibleStep, likeness []uint32, inTree uint32, isNode func(hs.ObjectID) bool) {
	target := func(i int) hs.ObjectID { return s.chain.Target(int(steps[i].index)) }
	original := slices.Clone(likeness)
	for i := range steps {
		switch {
		case !isNode(steps[i].owner):
		case isNode(target(i)):
			likeness[i] = inTree
		case i+1 < len(steps) && s.Graph.Class(target(i)).Kind.IsCollection() && isNode(target(i+1)):
			likeness[i] = inTree
			likeness[i+1] = inTree
		}
	}
	// A step or two are written out, and must not pass for part of another loop.
	for first := 0; first < len(steps); first++ {
		end := first
		for end < len(steps) && likeness[end] == inTree {
			end++
		}
		if end-first < route.FewestRepeats {
			copy(likeness[first:end], original[first:end])
		}
		first = end
	}
}

// renderStep spells a run of render objects. None of them is the program's to name.
func (s *speller) renderStep(run []visibleStep) Step {
	var count int64
	for _, step := range run {
		if knowledge.Of(s.Graph).IsRenderObject(s.chain.Target(int(step.index))) {
			count++
		}
	}
	return Step{Kind: "widgets", Text: words.Count(count, "RenderObject"), Repeat: len(run)}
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
