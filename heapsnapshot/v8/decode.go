// Package v8 decodes the heap snapshots of Chrome and Node, and knows what their
// objects mean. The graph has every node and edge of the file, in the same order.
package v8

import (
	"context"
	"io"
	"regexp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
)

const byteOrderMark = "\xef\xbb\xbf"

var opening = regexp.MustCompile(`^\x{feff}?\s*\{\s*("snapshot"\s*:\s*\{|"(nodes|edges)"\s*:\s*\[\s*\d)`)

// Recognizes reports whether a file that starts with head is meant for Decode.
func Recognizes(head []byte) bool { return opening.Match(head) }

// decoder holds what is needed only until the graph is built. Names come last in
// the file, so until then nodes and edges keep the numbers of theirs.
type decoder struct {
	input
	builder *hs.Builder
	options hs.DecodeOptions
	layout  layout

	// By object.
	types      []nodeType
	names      []uint32
	edgeCounts []uint32
	states     []domState
	// By reference.
	edgeTypes []edgeType
	fields    []hs.FieldID

	strings stringTable
	// highestName is the last string that anything refers to, and where it does.
	highestName struct{ count, offset int64 }
}

// Decode reads a snapshot. A fault in the data is a *heapsnapshot.FormatError.
func Decode(ctx context.Context, r io.Reader, options hs.DecodeOptions) (*hs.Graph, error) {
	d := &decoder{input: input{Window: window.New(ctx, r), section: "the header"}, builder: hs.NewBuilder(), options: options}
	defer d.Close()
	if d.readFile(); d.err != nil {
		return nil, d.err
	}
	d.builder.SetRefFields(d.fields)
	rt := &runtime{g: d.builder.Draft()}
	m := &interpreter{decoder: d, runtime: rt}
	for _, step := range []func(){
		m.nameEdges, m.classifyNodes, m.readNumbers, m.readStrings, m.readRopes,
		m.findParts, m.weakenRepeats, m.pairWeakEntries, m.markDetached,
	} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	bulk.Release(d.names)
	d.strings.release()
	return d.builder.Build(ctx, hs.Info{Runtime: "V8", IdentitiesAreIDs: true}, func(*hs.Graph, *hs.Info) hs.Runtime { return rt })
}

// interpreter works out what the nodes and edges mean, once all are read.
type interpreter struct {
	*decoder
	*runtime
	classes map[classKey]hs.ClassID
	// entryEdges is the edges that stand for entries of WeakMaps.
	entryEdges []entryEdge
}

// name is what the file calls a node. The bytes are only valid while decoding.
func (m *interpreter) name(o hs.ObjectID) []byte {
	if o == hs.None {
		return nil
	}
	return m.strings.at(m.names[o])
}

func (d *decoder) readFile() {
	type section struct {
		key, name string
		read      func()
	}
	pending := []section{
		{"snapshot", "the header", d.readHeader},
		{"nodes", "the nodes", d.readNodes},
		{"edges", "the edges", d.readEdges},
		{"strings", "the strings", d.readStringTable},
	}
	all := pending
	if rest := d.Rest(); len(rest) >= len(byteOrderMark) && string(rest[:len(byteOrderMark)]) == byteOrderMark {
		d.Pos += len(byteOrderMark)
	}
	d.expect('{')
	for first := true; d.more('}', first); first = false {
		key := string(d.string(nil))
		d.expect(':')
		switch {
		case len(pending) > 0 && key == pending[0].key:
			d.section = pending[0].name
			pending[0].read()
			pending = pending[1:]
		case slices.ContainsFunc(all, func(s section) bool { return s.key == key }):
			d.damaged("%q is out of place: V8 writes snapshot, nodes, edges and strings once each, in that order", key)
		default:
			d.section = "the allocation traces and locations"
			d.skipValue(0)
		}
	}
	if len(pending) > 0 {
		d.damaged("it has no %q", pending[0].key)
	}
	d.expectEnd()
}
