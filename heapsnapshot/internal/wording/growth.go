package wording

import (
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/growth"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Growth says how a holder has grown, and how to stop that. The story is that of its example.
func (s *Story) Growth(g *growth.Growth) (message, advice string) {
	message = s.growthMessage(g)
	if g.GrowsTree {
		message += ". The widgets that show the entries stay mounted, and count here too"
	}
	switch {
	case g.IsSetApart:
		return message, s.ApartAdvice()
	case g.Unowned != nil:
		_, advice = s.Unowned(g.Unowned)
	case g.IsTree:
		advice = "These widgets are all mounted. Take out of the tree those that are done with, or build them on demand, as ListView.builder does."
	default:
		advice = s.Advice()
	}
	if g.View != hs.None {
		return message + ", which pins more than it shows", g.ViewAdvice + " Their number grows too. " + advice
	}
	return message, advice
}

// AndUndo adds a second hold on the same objects to some advice.
func AndUndo(advice, culprit string) string {
	return advice + " Each is also held through " + culprit + ", so undo that hold too."
}

// OrAccept goes before the advice for what may have been set up once.
func OrAccept(kind, signature, advice string) string {
	return "If this is set up once and meant to stay, warm up before the first snapshot, or accept " + kind + ":" + signature + ". Otherwise it is a leak. " + advice
}

func (s *Story) growthMessage(g *growth.Growth) string {
	first, last := g.Steps[0], g.Steps[len(g.Steps)-1]
	things := s.things(int64(len(g.Objects))) + s.madeIn()
	var message string
	switch {
	case g.Selection == growth.Survivors:
		message = "Made in the first step and still alive: " + things
	case g.Selection == growth.Added && g.Kind == growth.KindGrowth:
		message = "Grows at every step. New since the first snapshot: " + things
	case g.Selection == growth.Added:
		message = "New since the first snapshot, though not at every step: " + things
	case g.Manner == growth.Multiplies:
		message = fmt.Sprintf("Grows at every step, from %s to %s", words.Number(first.Count), things)
	case g.Manner == growth.Lengthens:
		return s.lengthMessage(g)
	case g.Manner == growth.Outgrows:
		return fmt.Sprintf("Outgrew its storage, from %s to %s, with entries that the snapshot does not list, such as small integers: %s",
			words.Bytes(g.From), words.Bytes(g.To), things)
	case last.Count > first.Count:
		message = fmt.Sprintf("More in the end, from %s to %s", words.Number(first.Count), things)
	case last.Bytes > first.Bytes:
		message = fmt.Sprintf("Larger in the end, from %s to %s: %s", words.Bytes(first.Bytes), words.Bytes(last.Bytes), things)
	default:
		// What has grown is outside the snapshot, or counts for a finding below this one.
		message = "More memory in the end hangs from " + things
	}
	if !g.IsTree {
		message += s.whereMemoryIs(g.Heaviest)
	}
	if g.EstimatedBytes > 0 {
		message += withUncounted(g.EstimatedBytes)
	}
	return message
}

// lengthMessage names the objects by their class, since a rule's noun is for their entries.
func (s *Story) lengthMessage(g *growth.Growth) string {
	length := "length"
	if _, certainty := s.tracer.Reader.Graph.Runtime().Length(g.Objects[0]); certainty == hs.Estimated {
		length = "estimated length"
	}
	if len(g.Objects) > 1 {
		length = "total " + length
	}
	return fmt.Sprintf("The %s of %s grows at every step, from %s to %s", length, s.Counted(int64(len(g.Objects))), words.Number(g.From), words.Number(g.To))
}

// whereMemoryIs is like ", with memory in Panel.pixels", or "". heaviest is where most bytes
// below the traced object lie.
func (s *Story) whereMemoryIs(heaviest hs.ObjectID) string {
	tr := s.Trace
	if s.tracer.IsWrapper(tr) {
		if s.known.Noun == "" {
			return ""
		}
		return ", holding " + s.title(tr.Kept) + " objects"
	}
	if through := s.Through(heaviest); through != "" && tr.Shape != leaktrace.Chain {
		return ", with memory in " + through
	}
	if tr.Kept != tr.Object && s.tracer.HangsFrom(tr.Kept, tr.Object) {
		return ", holding " + s.title(tr.Kept) + " objects"
	}
	return ""
}
