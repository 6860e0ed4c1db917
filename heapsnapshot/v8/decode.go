// Package v8 decodes the heap snapshots of Chrome and Node, and knows what their
// objects mean. The graph has every node and edge of the file, in the same order.
package v8

import (
	"context"
	"io"
	"regexp"
	"slices"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartweb"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
)

// opening matches any of V8's keys in first place, or the header's own further on.
var opening = regexp.MustCompile(`(?s)^\s*\{\s*(` +
	`"snapshot"\s*:\s*\{` +
	`|"(nodes|edges|locations|samples|scopes|scope_\w+|trace_function_infos|trace_tree)"\s*:\s*\[\s*[\d\]]` +
	`|"strings"\s*:\s*\[\s*"` +
	`|.*"node_fields"\s*:\s*\[)`)

// Recognizes reports whether a file that starts with head is meant for Decode.
func Recognizes(head []byte) bool { return opening.Match(head) }

// decoder holds what is needed only until the graph is built. Names come last in
// the file, so until then nodes and edges keep the numbers of theirs.
type decoder struct {
	input
	builder *hs.Builder
	options hs.DecodeOptions
	layout  layout
	stamp   Stamp
	// extraNativeBytes is Info.UnownedExternalBytes.
	extraNativeBytes int64
	// keptBytes is the text of the sections that came too early.
	keptBytes int

	// By object.
	types      []nodeType
	names      []uint32
	edgeCounts []uint32
	states     []domState
	// By reference.
	edgeTypes []edgeType
	fields    []hs.FieldID

	lines   []functionLine
	strings stringTable
	// highestName is the last string that anything refers to, and where it does.
	highestName struct{ count, offset int64 }
}

// Decode reads a snapshot. A fault in the data is a *heapsnapshot.FormatError.
func Decode(ctx context.Context, r io.Reader, options hs.DecodeOptions) (*hs.Graph, error) {
	d := &decoder{input: input{Window: window.New(ctx, r), section: "the header"}, builder: hs.NewBuilder(), options: options}
	defer d.Close()
	d.readFile(ctx)
	if d.err != nil {
		return nil, d.err
	}
	d.builder.SetRefFields(d.fields)
	rt := &runtime{g: d.builder.Draft(), prototypes: map[hs.ClassID][]hs.ObjectID{}, constructors: map[string]bool{}, declared: &sync.Map{}}
	rt.ran = d.stamp.Ran
	rt.subtypes = sync.OnceValue(rt.readSubtypes)
	rt.isDartEnum = sync.OnceValue(rt.findDartEnums)
	rt.sourceNames = sync.OnceValue(rt.findSourceNames)
	rt.exports = sync.OnceValue(rt.findExports)
	rt.host = sync.OnceValue(rt.findHost)
	rt.definitions = sync.OnceValue(rt.findDefinitions)
	rt.scriptScopes = sync.OnceValue(rt.findScriptScopes)
	lines := d.lines
	rt.sortedLines = sync.OnceValue(func() []functionLine { return sortLines(lines) })
	m := &interpreter{decoder: d, runtime: rt}
	for _, step := range []func(){
		m.nameEdges, m.restoreNames, m.classifyNodes, m.restoreSDKFields, m.readNumbers, m.readStrings, m.readRopes,
		m.findParts, m.weakenRepeats, m.pairWeakEntries, m.markDetached,
	} {
		if step(); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	bulk.Release(d.names)
	d.strings.release()
	info := hs.Info{Runtime: "V8", IdentitiesAreIDs: true, Minified: m.minified, FlutterWeb: m.hasFlutter(), Numbering: d.stamp.Numbering, Taken: d.stamp.Taken}
	info.DebugWeb = slices.ContainsFunc(rt.g.Classes(), isOfDebugSDK)
	info.UnownedExternalBytes = d.extraNativeBytes
	if d.stamp.Run != "" {
		info.Run = []string{d.stamp.Run}
	}
	g, err := d.builder.Build(ctx, info, func(*hs.Graph, *hs.Info) hs.Runtime { return rt })
	if program, found := m.readableProgram(); found && err == nil {
		return dartweb.Read(ctx, g, program)
	}
	return g, err
}

// interpreter works out what the nodes and edges mean, once all are read.
type interpreter struct {
	*decoder
	*runtime
	classes map[classKey]hs.ClassID
	// entryEdges is the edges that stand for entries of WeakMaps.
	entryEdges   []entryEdge
	dartPrograms []dartProgram
	// given is the names of the Dart program, or nil if there are none or they do not fit.
	given *hs.Names
	// minified is Info.Minified.
	minified bool
	// restoredClasses has the names that a source map gives to classes.
	restoredClasses map[scriptName]string
	// isNumberless is by the shape of a type of dart2wasm.
	isNumberless map[hs.ObjectID]bool
}

// name is what the file calls a node. The bytes are only valid while decoding.
func (m *interpreter) name(o hs.ObjectID) []byte {
	if o == hs.None {
		return nil
	}
	return m.strings.at(m.names[o])
}
