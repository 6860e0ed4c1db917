package v8

import (
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Detectors implements findings.Source.
func (r *runtime) Detectors() []findings.Detector {
	return []findings.Detector{
		{Kind: "detached-dom", Find: r.detachedTrees},
		{Kind: "pinned-string", Find: r.pinnedStrings},
		{Kind: "unflattened-rope", Find: r.unflattenedRopes},
		{Kind: "pinned-buffer", Find: r.pinnedBuffers},
	}
}

// withRole is the program's objects that have a role.
func (r *runtime) withRole(h *findings.Heap, wanted role) hs.Set {
	set, _ := r.g.Select(h.Ctx, h.Program, func(o hs.ObjectID) bool { return r.roles[o] == wanted })
	return set
}

const shownAttributes = 60

// detachedTrees groups detached nodes by the node at which their paths enter the tree.
func (r *runtime) detachedTrees(h *findings.Heap) error {
	nodes := r.detached.Intersect(h.Program)
	entryOf := map[hs.ObjectID]hs.ObjectID{}
	trees := map[hs.ObjectID][]hs.ObjectID{}
	entries := r.g.NewSet()
	for node := range nodes.All() {
		var climbed []hs.ObjectID
		entry := node
		for at := node; r.detached.Has(at) || r.roles[at] == roleNative || r.roles[at] == roleNativeStore; at = h.Forest().Parent(at) {
			if known, ok := entryOf[at]; ok {
				entry = known
				break
			}
			climbed = append(climbed, at)
			if r.detached.Has(at) {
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
		name := strings.TrimPrefix(r.g.Class(c.Worst).Name, detachedPrefix)
		if attributes := r.g.Value(c.Worst).Text; attributes != "" && !h.Redact {
			name = strings.TrimSuffix(name, ">") + " " + words.Clip(attributes, shownAttributes) + ">"
		}
		h.Report(c, fmt.Sprintf("%s with %s, held at %s", words.Count(c.Count(), "detached DOM tree"), words.Count(size, "node"), name),
			"One node keeps its whole tree alive. Drop the reference, or remove the listener, when the element leaves the document.")
	}
	return nil
}

// leastSlack is what one object must waste to count.
const leastSlack = 1024

// pinnedStrings finds strings that only slices hold, which show at most half of them.
func (r *runtime) pinnedStrings(h *findings.Heap) error {
	g := r.g
	views := r.withRole(h, roleSlice)
	shown := map[hs.ObjectID]int64{}
	pinned := g.NewSet()
	unknown := g.NewSet()
	for slice := range views.All() {
		parent := r.internal(slice, "parent")
		shown[parent] += g.Value(slice).Int
		if r.unmeasured.Has(slice) {
			unknown.Add(parent)
		}
	}
	for parent, length := range shown {
		if r.roles[parent] == roleString && length <= g.Value(parent).Int/2 && h.Tree.Retained(parent) >= leastSlack {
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
		case !pinned.Has(target) || !g.Refs(holder)[slot].IsStrong() || r.roles[holder] == roleSlice:
			return false
		case r.IsPart(hs.Root, holder):
			return r.Link(hs.Root, holder, slot).Kind < hs.LinkTable
		}
		return h.Program.Has(holder) || g.Class(holder).Origin == hs.OriginMetadata
	})
	if err != nil {
		return err
	}
	for _, c := range h.Clusters(pinned.Minus(wanted).All(), func(parent hs.ObjectID) int64 {
		return int64(float64(h.Tree.Retained(parent)) * (1 - float64(shown[parent])/float64(max(1, g.Value(parent).Int))))
	}) {
		message := fmt.Sprintf("Slices of %s pin a %s%s", words.Count(shown[c.Worst], "char"), h.Brief(c.Worst), c.Others())
		if unknown.Has(c.Worst) {
			message = fmt.Sprintf("Only slices hold a %s%s; this snapshot does not tell how short they are", h.Brief(c.Worst), c.Others())
		}
		h.Report(c, message, "substring, slice, split and regular expressions share the string that they cut. Copy what you keep, as structuredClone does.")
	}
	return nil
}

// unflattenedRopes finds ropes that take much memory, or will once they are read.
func (r *runtime) unflattenedRopes(h *findings.Heap) error {
	g := r.g
	for _, c := range h.Clusters(r.withRole(h, roleRope).All(), func(rope hs.ObjectID) int64 {
		value := g.Value(rope)
		if bytes := max(h.Tree.Retained(rope), value.Int); value.Type == hs.ValueString && bytes >= h.MinBytes && !r.isFlattened(rope) && h.Owner(rope) == rope {
			return bytes
		}
		return 0
	}) {
		h.Report(c, fmt.Sprintf("A %s is still a rope, whose pieces take %s%s", h.Brief(c.Worst), words.Bytes(h.Tree.Retained(c.Worst)), c.Others()),
			"Each + adds a node, as JSON.stringify can too, and the first read copies all of the text. "+
				"Write the pieces out as they come, or collect them and join them once.")
	}
	return nil
}

// pinnedBuffers finds the arrays of dart2wasm that only views hold, which show at most half of
// them. For JavaScript it cannot run, which matters only if there is a view that could pin enough.
func (r *runtime) pinnedBuffers(h *findings.Heap) error {
	for view := range r.withRole(h, roleView).All() {
		if length, _ := r.Length(r.internal(view, "buffer")); length >= h.MinBytes {
			h.Skip("V8 does not record how much of its buffer a typed array shows")
			break
		}
	}
	g := r.g
	views := h.Instances(func(c *hs.Class) bool { return c.Library == wasmLibrary && strings.HasSuffix(c.Name, "List") })
	shown := map[hs.ObjectID]int64{}
	for view := range views.All() {
		if array, bytes, ok := r.wasmView(view); ok {
			shown[array] += bytes
		} else {
			views.Remove(view)
		}
	}
	pinned := g.NewSet()
	for array, bytes := range shown {
		if bytes <= g.Bytes(array)/2 && g.Bytes(array)-bytes >= leastSlack {
			pinned.Add(array)
		}
	}
	if pinned.First() == hs.None {
		return nil
	}
	// A ByteBuffer or a local may still have all of it.
	wanted, err := reach.Follow(h.Ctx, g, h.Program.Minus(views), func(_ hs.ObjectID, _ int, target hs.ObjectID) bool { return pinned.Has(target) })
	if err != nil {
		return err
	}
	for _, c := range h.Clusters(pinned.Minus(wanted).All(), func(array hs.ObjectID) int64 { return g.Bytes(array) - shown[array] }) {
		h.ReportPinnedBuffer(c, shown[c.Worst])
	}
	return nil
}
