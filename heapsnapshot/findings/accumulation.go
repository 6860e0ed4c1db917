package findings

import (
	"cmp"
	"iter"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const kindAccumulation = "accumulation"

// accumulations finds where many objects hang from one: it goes down the
// dominator tree for as long as single children explain the bytes.
func accumulations(h *Heap) error {
	var points []hs.ObjectID
	var descend func(o hs.ObjectID, above []hs.ClassID)
	descend = func(o hs.ObjectID, above []hs.ClassID) {
		var rest hs.Total
		above = append(above, h.Graph.ClassID(o))
		services := h.servicesIn(o)
		for child, below := range h.visibleChildren(o) {
			switch {
			case h.isAccountedFor(child):
			case below.Bytes >= h.MinBytes && (services[child] || h.standsAlone(child, o, above)):
				descend(child, above)
			case below.Bytes > 0 && !services[child]:
				rest = rest.Plus(below)
			}
		}
		const fewest = 3
		if rest.Bytes < h.MinBytes || rest.Bytes < h.Tree.Retained(o)/4 || rest.Count < fewest {
			return
		}
		points = append(points, cmp.Or(h.localOfOneCall(o), o))
	}
	top := h.topLevel()
	for _, o := range top.large {
		descend(o, nil)
	}
	for _, c := range h.Clusters(slices.Values(points), h.Tree.Retained) {
		d := h.newDraft(c)
		d.describe = func() { h.describeAccumulation(d, c) }
		d.isKnownShape = h.isKnownShape(h.typicalEntry(d.worst))
		h.adviseIfModel(d)
	}
	// They are taken in the order of their ids, which is that of the graph's columns but
	// not of the tree's. Most are leaves, for which the graph has the answer.
	retained := func(o hs.ObjectID) int64 {
		if top.leaves.Has(o) {
			return h.Graph.Bytes(o)
		}
		return h.Tree.Retained(o)
	}
	for _, c := range h.Clusters(top.small.All(), retained) {
		isKnownShape := h.isKnownShape(c.Largest)
		if isKnownShape {
			c = h.withoutStrays(c)
		}
		d := h.newDraft(c)
		d.describe = func() { h.describeScattered(d) }
		d.isKnownShape = isKnownShape
	}
	return nil
}

// topLevel is the objects right below the tops. What two structures share belongs to
// neither, and lies right below the root, so there can be millions.
type topLevel struct {
	// large is those that retain enough for a finding. leaves is those of small that retain only themselves.
	large         []hs.ObjectID
	small, leaves hs.Set
}

// findTopLevel needs no routes, and so can run beside the detectors.
func (h *Heap) findTopLevel() topLevel {
	found := topLevel{small: h.Graph.NewSet(), leaves: h.Graph.NewSet()}
	for _, top := range h.tops() {
		for o, below := range h.visibleChildren(top) {
			switch {
			case !h.Program.Has(o) || h.isAccountedFor(o):
			case below.Bytes >= h.MinBytes:
				found.large = append(found.large, o)
			case top == hs.Root || h.tracer.AuthorOf(top) >= author.Dependency:
				found.small.Add(o)
				if below.Count == 1 {
					found.leaves.Add(o)
				}
			}
		}
	}
	return found
}

// withoutStrays leaves out the few objects of a cluster that hold something else than all
// the others do. A route through a runtime's handles does not tell them apart.
func (h *Heap) withoutStrays(c *Cluster) *Cluster {
	contentOf := func(o hs.ObjectID) hs.ClassID {
		for child := range h.visibleChildren(o) {
			return h.Graph.ClassID(child)
		}
		return 0
	}
	usual := contentOf(c.Largest)
	alike := h.Retaining(slices.DeleteFunc(slices.Clone(c.Objects), func(o hs.ObjectID) bool { return contentOf(o) != usual }))
	if alike.Count < c.Count/10*9 || alike.Bytes < h.MinBytes {
		return c
	}
	return alike
}

// tops is where the search starts. A widget tree is no accumulation, but what one of
// its objects holds can be.
func (h *Heap) tops() []hs.ObjectID {
	return slices.AppendSeq([]hs.ObjectID{hs.Root}, h.tracer.Needed().Minus(h.leaked).All())
}

func (h *Heap) isAccountedFor(o hs.ObjectID) bool {
	return h.tracer.Needed().Has(o) || h.isRetainedByLeak(o)
}

func (h *Heap) describeAccumulation(d *draft, c *Cluster) {
	// Another core goes through the contents, while this one traces an entry and counts its like.
	var counted, mostly string
	fork := h.fork()
	fork.claimed = h.claimed.Clone()
	h.describing.Go(func() error {
		contents := fork.contentsOf(c.Objects, false)
		counted = contents.counted()
		mostly = contents.mostly()
		return nil
	})
	retainer := "One " + h.Brief(d.worst) + andOthers(c) + " retains"

	entry := h.typicalEntry(d.worst)
	if entry == hs.None {
		d.summary = func() string { return retainer + " " + counted + ", " + mostly }
		d.Advice = "If it keeps growing, remove what is no longer needed, or give it a limit."
		h.blame(d, h.storyOfWaste(d))
		return
	}
	story := h.storyOf(d, entry)
	trace := story.Trace
	// An error is that of the context, and then all findings are thrown away.
	d.entries, _ = h.likes.Of(h.Ctx, h.tracer, trace)
	count := int64(len(d.entries))
	// What holds the entries in a second way can make an object far above their collection the one that retains them.
	isFarAbove := trace.IsInCollection() && !h.tracer.HangsFrom(d.worst, trace.CulpritTarget()) && trace.CulpritStep().Author >= author.Dependency &&
		(d.worst != trace.CulpritStep().Owner || h.Tree.Dominator(entry) == d.worst)
	switch {
	case count == 0:
	case trace.Rule.KnowsPile && !h.isTableOfMany(entry, count):
		h.describePile(d, story, count, "")
		return
	case trace.Shape != leaktrace.Flat:
		shape := "chain"
		if trace.Shape == leaktrace.Tree {
			shape = "tree"
		}
		retainer = "A " + shape + " of " + story.Counted(count) + " retains"
	case isFarAbove:
		d.shown = entry
	case trace.IsInKeys():
		retainer = "The keys of one " + h.Brief(d.worst) + andOthers(c) + " retain"
	}
	through := story.Through(h.heaviestBelow(entry))
	isThrough := through != "" && h.isTypical(entry, d.worst)
	d.summary = func() string {
		message := retainer + " " + counted + ", " + mostly
		if d.shown != hs.None {
			message = story.Counted(count) + " and what they hold: " + mostly
		}
		if isThrough {
			message += ", through " + through
		}
		return message
	}
	d.Advice = story.Advice()
	h.blame(d, story)
}

// isTableOfMany reports whether the sole entry of a registry is only the table that has the real ones, as an emitter has for its events.
func (h *Heap) isTableOfMany(entry hs.ObjectID, count int64) bool {
	if _, isCode := h.tracer.CodeOf(entry); isCode || count > 1 {
		return false
	}
	_, below := h.typicalBelow(entry)
	return below.Count > 1
}

// typicalEntry is one of the many like objects that o holds, from which the culprit
// is found. It is None if o is a structure of different things.
func (h *Heap) typicalEntry(o hs.ObjectID) hs.ObjectID {
	entry, entries := h.typicalBelow(o)
	isChain := h.Graph.ClassID(entry) == h.Graph.ClassID(o)
	isMost := func() bool {
		return entries.Bytes >= h.Tree.Retained(o)/3*2 || entries.Count >= leastPile && entries.Bytes >= h.unclaimedBelow(o)/3*2
	}
	if entry == hs.None || !isChain && !h.tracer.IsPlumbing(o) && !isMost() {
		return hs.None
	}
	return h.nextInChain(o, entry)
}

// unclaimedBelow is the bytes of those of o's children that no finding counts yet. It leaves out
// the collections that retain only their storage, since the other children are then their entries.
func (h *Heap) unclaimedBelow(o hs.ObjectID) (bytes int64) {
	isBare := func(child hs.ObjectID) bool {
		for _, below := range h.visibleChildren(child) {
			if below.Bytes > 0 {
				return false
			}
		}
		return h.Graph.Class(child).Kind.IsCollection()
	}
	for child, below := range h.visibleChildren(o) {
		if position, _ := h.Tree.Span(child); !h.claimed.Has(position) && !isBare(child) {
			bytes += below.Bytes
		}
	}
	return bytes
}

// isTypical reports whether what is true of an entry's bytes is likely true of its holder's:
// it is neither much larger than the other entries, nor made of many small things.
func (h *Heap) isTypical(entry, holder hs.ObjectID) bool {
	_, entries := h.typicalBelow(holder)
	bytes := h.Tree.Retained(entry)
	return entries.Count > 1 && bytes <= 4*entries.Bytes/entries.Count && h.Tree.Retained(h.heaviestBelow(entry)) >= bytes/2
}

func (h *Heap) isKnownShape(entry hs.ObjectID) bool {
	if entry == hs.None {
		return false
	}
	trace := h.tracer.Trace(entry)
	return trace.Shape == leaktrace.Chain || trace.Rule.KnowsPile
}

// nextInChain is the next object like head, if most of head's bytes hang from one that
// lies a few steps beyond entry. Otherwise it is entry.
func (h *Heap) nextInChain(head, entry hs.ObjectID) hs.ObjectID {
	o := entry
	for range route.LongestCycle {
		if h.Tree.Retained(o) < h.Tree.Retained(head)/2 {
			break
		}
		if h.Graph.ClassID(o) == h.Graph.ClassID(head) && h.Graph.Runtime().Title(o) == h.Graph.Runtime().Title(head) {
			return o
		}
		o, _ = h.typicalBelow(o)
	}
	return entry
}

// describeScattered is for many small objects that are held in the same way, but by no one object alone.
func (h *Heap) describeScattered(d *draft) {
	story := h.storyOf(d, d.worst)
	if story.Trace.Rule.KnowsPile {
		h.describePile(d, story, d.Count, "")
		return
	}
	d.Message = words.Count(d.Count, h.BareTitle(d.worst)+" object")
	d.Advice = story.Advice()
	if !story.Trace.Rule.KnowsFix && !slices.ContainsFunc(d.Select.Objects, func(o hs.ObjectID) bool { return !h.tracer.Rooted().IsShared(o) }) {
		d.Message += ", each held from several places"
		d.Advice = "Run why on them to see all of their holders. Each of those must let go."
	}
	h.blame(d, story)
}

// standsAlone reports whether child explains its bytes better than its owner does.
func (h *Heap) standsAlone(child, owner hs.ObjectID, above []hs.ClassID) bool {
	const deepest = 64
	g, bytes := h.Graph, h.Tree.Retained(child)
	switch {
	case len(above) > deepest:
		return false
	case h.tracer.IsExport(child):
		return true
	case h.isDefinition(owner):
		// A prototype can be a function like its methods, which makes no chain of them.
	case route.Nests(g.Class(child)) && slices.Contains(above, g.ClassID(child)):
		return false // the next node of a chain or a tree
	case g.Class(owner).Kind.IsCollection():
		return bytes >= h.Tree.Retained(owner)/3*2
	}
	return bytes >= h.Tree.Retained(owner)/20
}

func (h *Heap) isDefinition(o hs.ObjectID) bool {
	js := h.Graph.Capabilities().JavaScript
	// Stored signatures are of the graph AsReleased, where a prototype is an object like any other.
	return js != nil && h.Graph.Capabilities().Ownership != nil && js.Definitions().Has(o)
}

// servicesIn is the entries of a small collection that are or wrap the only object of
// their class there, if most do. It is then a service locator, and no accumulation.
func (h *Heap) servicesIn(collection hs.ObjectID) map[hs.ObjectID]bool {
	const mostEntries = 1000
	if !h.Graph.Class(collection).Kind.IsCollection() {
		return nil
	}
	if length, _ := h.Graph.Runtime().Length(collection); length > mostEntries {
		return nil
	}
	byClass := map[hs.ClassID][]hs.ObjectID{}
	for entry := range h.visibleChildren(collection) {
		if class, isOwn := h.ownClassAt(entry); isOwn {
			byClass[class] = append(byClass[class], entry)
		}
	}
	services := map[hs.ObjectID]bool{}
	for _, entries := range byClass {
		if len(entries) == 1 {
			services[entries[0]] = true
		}
	}
	if len(services) < 2 || len(services) <= len(byClass)/2 {
		return nil
	}
	return services
}

// localOfOneCall is the collection in a suspended call that has nearly all that o retains, or
// None. One call that waits is no pile, however much plumbing lies above it.
func (h *Heap) localOfOneCall(o hs.ObjectID) hs.ObjectID {
	const deepest = 8
	least := h.Tree.Retained(o) / 10 * 9
	for depth := 0; depth < deepest && !h.Graph.Class(o).Kind.IsCollection(); depth++ {
		o, _ = h.typicalBelow(o)
		if o == hs.None || h.Tree.Retained(o) < least {
			break
		}
		if h.Graph.Class(o).Kind.IsCollection() && h.LinkTo(o).Kind == hs.LinkSuspended {
			return o
		}
	}
	return hs.None
}

// ownClassAt is the first class of the program's on the way down from o to most of its bytes.
func (h *Heap) ownClassAt(o hs.ObjectID) (_ hs.ClassID, found bool) {
	const deepest = 6
	for range deepest {
		if o == hs.None {
			break
		}
		if h.tracer.AuthorOfClass(o) == author.Own {
			return h.Graph.ClassID(o), true
		}
		o, _ = h.typicalBelow(o)
	}
	return 0, false
}

// visibleChildren yields what o, or a part of it, immediately dominates, each with
// all that it dominates in turn.
func (h *Heap) visibleChildren(o hs.ObjectID) iter.Seq2[hs.ObjectID, hs.Total] {
	return func(yield func(hs.ObjectID, hs.Total) bool) {
		walk := domwalk.Below(h.Tree, o, o, h.cancel)
		for walk.Next() {
			if h.IsPart(o, walk.Object()) {
				continue
			}
			from, to := walk.Span()
			if !yield(walk.Object(), hs.Total{Count: int64(to - from), Bytes: walk.Retained()}) {
				return
			}
			walk.Skip()
		}
	}
}
