package findings

import (
	"math"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
)

// Some waste is a few bytes in each of very many objects. It is no leak, and must not
// hide one. So its findings take no bytes from others, and rank after them all.
const (
	kindEmpty  = "empty-collections"
	kindSlots  = "wasted-fields"
	kindCopies = "duplicate-objects"
)

// IsSlimming reports whether the finding is about making many small objects smaller or fewer.
// It is worth a line even if it is folded into another, whose objects may well be needed.
func (f *Finding) IsSlimming() bool {
	return f.Kind == kindEmpty || f.Kind == kindSlots || f.Kind == kindCopies
}

// isRecord reports whether the program or a dependency decides what fields o has. Where
// fields vary, it also does so for the plain objects of the language.
func (h *Heap) isRecord(o hs.ObjectID) bool {
	class := h.Graph.Class(o)
	isPlain := h.Graph.FieldsVary() && class.Origin == hs.OriginSDK
	return class.Kind == hs.KindOther && (isPlain || h.tracer.AuthorOfClass(o) >= author.Dependency)
}

// fewestAlike is the least objects that make a class numerous.
const fewestAlike = 1000

// sampleRecords picks 8√n of the n objects of each numerous class. That is enough to
// meet some 30 pairs if every object has one twin. Only what shows in the sample
// gets a pass over all objects.
func (h *Heap) sampleRecords() (hs.Set, error) {
	oneIn := make([]uint64, len(h.perClass))
	for class, total := range h.perClass {
		if total.Count >= fewestAlike && h.Graph.Classes()[class].Kind == hs.KindOther {
			oneIn[class] = uint64(math.Sqrt(float64(total.Count)) / 8)
		}
	}
	return h.Graph.Select(h.Ctx, h.Program, func(o hs.ObjectID) bool {
		n := oneIn[h.Graph.ClassID(o)]
		return n > 0 && digest.Mix(0, uint64(o))%n == 0 && h.isRecord(o) && !h.isRetainedByLeak(o)
	})
}

// recordsOf is the objects of some classes, without those that a mistake explains.
func (h *Heap) recordsOf(keep func(hs.ClassID) bool) hs.Set {
	return h.InstancesByID(keep).Minus(h.tracer.RetainedByLeaks())
}

// reportSlimming is Report for waste that lies with a class or a field, wherever its objects
// are held. So the signature digests about, and no path.
func (h *Heap) reportSlimming(c *Cluster, about, message, advice string, amend func(*draft)) {
	d := h.newDraft(c)
	d.describe = func() {
		d.Message = message
		d.Advice = advice
		h.blame(d, h.storyOfWaste(d))
		d.digests = digestsAbout(about)
		d.holders = nil
		amend(d)
	}
}

// signedClass is the name of o's class for a signature, which must not depend on redaction.
func (h *Heap) signedClass(o hs.ObjectID) string { return h.Graph.Unredacted().Class(o).Name }

// fieldName hides a name that may be data, if the reader redacts. o is of the field's class.
func (h *Heap) fieldName(o hs.ObjectID, name string) string {
	if !h.Redact {
		return name
	}
	for slot := range h.Graph.Refs(o) {
		if h.Graph.FieldName(o, slot) == name && !h.Graph.NameMayBeData(o, slot) {
			return name
		}
	}
	return "(a field)"
}

// blameClass makes the class of o the subject.
func (h *Heap) blameClass(d *draft, o hs.ObjectID) {
	if class := h.Graph.Class(o); class.Origin == hs.OriginApp {
		d.Subject = class.Name
		d.Library = class.Library
	}
}
