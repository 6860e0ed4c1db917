package findings

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// jsDetectors finds the waste that is particular to JavaScript and the DOM.
type jsDetectors struct {
	hs.JSObjects
	g *hs.Graph
}

func (d jsDetectors) list() []Detector {
	return []Detector{
		{Kind: "detached-iframe", Find: d.detachedFrames},
		{Kind: "listener-pile", Accumulates: true, Find: d.callbackPiles},
		{Kind: "detached-dom", Find: d.detachedTrees},
		{Kind: "pinned-string", Find: d.pinnedStrings},
		{Kind: "unflattened-rope", Find: d.unflattenedRopes},
		{Kind: "pinned-buffer", Find: d.pinnedBuffers},
	}
}

// withRole is the program's objects that have a role.
func (d jsDetectors) withRole(h *Heap, wanted hs.JSRole) hs.Set {
	set, _ := d.g.Select(h.Ctx, h.Program, func(o hs.ObjectID) bool { return d.JavaScriptRole(o) == wanted })
	return set
}

const shownAttributes = 60

// detachedTrees groups detached nodes by the node at which their paths enter the tree.
func (d jsDetectors) detachedTrees(h *Heap) error {
	detached := d.DetachedNodes()
	nodes := detached.Intersect(h.Program)
	entryOf := map[hs.ObjectID]hs.ObjectID{}
	trees := map[hs.ObjectID][]hs.ObjectID{}
	entries := d.g.NewSet()
	for node := range nodes.All() {
		var climbed []hs.ObjectID
		entry := node
		for at := node; detached.Has(at) || d.JavaScriptRole(at) == hs.JSNative; at = h.Forest().Parent(at) {
			if known, ok := entryOf[at]; ok {
				entry = known
				break
			}
			climbed = append(climbed, at)
			if detached.Has(at) {
				entry = at
			}
		}
		// What lies above the entry leads to other trees as well.
		if top := slices.Index(climbed, entry); top >= 0 {
			climbed = climbed[:top+1]
		}
		for _, o := range climbed {
			entryOf[o] = entry
		}
		entries.Add(entry)
		trees[entry] = append(trees[entry], node)
	}
	for _, c := range h.Clusters(entries.All(), func(entry hs.ObjectID) int64 { return h.Retaining(trees[entry]).Bytes }) {
		var size int64
		for _, entry := range c.Objects {
			size += int64(len(trees[entry]))
		}
		name := d.NodeName(c.Largest)
		if attributes := d.g.Value(c.Largest).Text; attributes != "" && !h.Redact {
			name = strings.TrimSuffix(name, ">") + " " + words.Clip(attributes, shownAttributes) + ">"
		}
		h.Report(c, fmt.Sprintf("%s with %s, held at %s", words.Count(c.Count, "detached DOM tree"), words.Count(size, "node"), name),
			"One node keeps its whole tree alive. Drop the reference, or remove the listener, when the element leaves the document.")
	}
	return nil
}

// pinnedStrings finds strings that only slices hold, which show at most half of them.
func (d jsDetectors) pinnedStrings(h *Heap) error {
	g := d.g
	views := d.withRole(h, hs.JSSlice)
	shown := map[hs.ObjectID]int64{}
	pinned := g.NewSet()
	unknown := g.NewSet()
	for slice := range views.All() {
		parent, isMeasured := d.SliceOf(slice)
		shown[parent] += g.Value(slice).Int
		if !isMeasured {
			unknown.Add(parent)
		}
	}
	for parent, length := range shown {
		if d.JavaScriptRole(parent) == hs.JSFlatString && length <= g.Value(parent).Int/2 && h.Tree.Retained(parent) >= leastSlack {
			pinned.Add(parent)
		}
	}
	if pinned.First() == hs.None {
		return nil
	}
	live, err := reach.Live(h.Ctx, g)
	if err != nil {
		return err
	}
	// V8's own tables do not count: it keeps the last input of a regular expression, for one.
	wanted, err := reach.Follow(h.Ctx, g, live, func(holder hs.ObjectID, slot int, target hs.ObjectID) bool {
		switch {
		case !pinned.Has(target) || !g.Refs(holder)[slot].IsStrong() || d.JavaScriptRole(holder) == hs.JSSlice:
			return false
		case g.Runtime().IsPart(hs.Root, holder):
			return g.Runtime().Link(hs.Root, holder, slot).Kind < hs.LinkTable
		}
		return h.Program.Has(holder) || g.Class(holder).Origin == hs.OriginMetadata
	})
	if err != nil {
		return err
	}
	for _, c := range h.Clusters(pinned.Minus(wanted).All(), func(parent hs.ObjectID) int64 {
		return int64(float64(h.Tree.Retained(parent)) * (1 - float64(shown[parent])/float64(max(1, g.Value(parent).Int))))
	}) {
		message := fmt.Sprintf("Slices of %s pin %s%s", words.Count(shown[c.Largest], "char"), words.A(h.Brief(c.Largest)), andOthers(c))
		if unknown.Has(c.Largest) {
			message = fmt.Sprintf("Only slices hold %s%s; this snapshot does not tell how short they are", words.A(h.Brief(c.Largest)), andOthers(c))
		}
		h.Report(c, message, "substring, slice, split and regular expressions share the string that they cut. Copy what you keep, as structuredClone does.")
	}
	return nil
}

// unflattenedRopes finds ropes that take much memory, or will once they are read.
func (d jsDetectors) unflattenedRopes(h *Heap) error {
	g := d.g
	for _, c := range h.Clusters(g.Capabilities().Ropes.InPieces(h.Program).All(), func(rope hs.ObjectID) int64 {
		if bytes := max(h.Tree.Retained(rope), g.Value(rope).Int); bytes >= h.MinBytes && h.Owner(rope) == rope {
			return bytes
		}
		return 0
	}) {
		h.Report(c, fmt.Sprintf("A %s is still a rope, whose pieces take %s%s", h.Brief(c.Largest), words.Bytes(h.Tree.Retained(c.Largest)), andOthers(c)),
			"Each + adds a node, as JSON.stringify can too, and the first read copies all of the text. "+
				"Write the pieces out as they come, or collect them and join them once.")
	}
	return nil
}

// pinnedBuffers finds the arrays of dart2wasm that only views hold, which show at most half of
// them. For JavaScript it cannot run, which matters only if there is a view that could pin enough.
func (d jsDetectors) pinnedBuffers(h *Heap) error {
	for view := range d.withRole(h, hs.JSTypedArray).All() {
		if d.BufferLength(view) >= h.MinBytes {
			h.Skip("V8 does not record how much of its buffer a typed array shows")
			break
		}
	}
	views := h.Instances(d.MayBeWasmView)
	shown := map[hs.ObjectID]int64{}
	for view := range views.All() {
		if array, bytes, ok := d.WasmView(view); ok {
			shown[array] += bytes
		} else {
			views.Remove(view)
		}
	}
	return h.reportPinned(views, shown)
}
