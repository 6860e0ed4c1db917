package v8

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/window"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// section is one of the members of the file that matter.
type section struct {
	key, name string
	read      func()
	// needs is the section that must be read first, if any.
	needs *section

	seen, done bool
	// text is the section as the file has it, if it came too early. It starts at offset.
	text   []io.Reader
	offset int64
}

// readFile reads the sections as they come. V8 writes each after the one that it
// needs. A tool that has rewritten the JSON may have put them in any order, and
// then the early ones wait in memory.
func (d *decoder) readFile(ctx context.Context) {
	header := &section{key: "snapshot", name: "the header", read: d.readHeader}
	nodes := &section{key: "nodes", name: "the nodes", read: d.readNodes, needs: header}
	edges := &section{key: "edges", name: "the edges", read: d.readEdges, needs: nodes}
	locations := &section{key: "locations", name: "the locations", read: d.readLocations, needs: nodes}
	sections := []*section{header, nodes, edges, locations, {key: "strings", name: "the strings", read: d.readStringTable}}

	d.expect('{')
	for first := true; d.more('}', first); first = false {
		key := string(d.string(nil))
		d.expect(':')
		i := slices.IndexFunc(sections, func(s *section) bool { return s.key == key })
		if i < 0 {
			d.section = "the allocation traces"
			d.skipValue(0)
			continue
		}
		d.readSection(sections[i])
		for _, s := range sections {
			if s.seen && !s.done && s.needs.done && d.err == nil {
				d.readKept(ctx, s)
			}
		}
	}
	for _, s := range sections {
		if !s.seen && s != locations {
			d.damaged("it has no %q", s.key)
		}
	}
	d.checkNames()
	d.expectEnd()
}

func (d *decoder) readSection(s *section) {
	d.section = s.name
	switch {
	case s.seen:
		d.damaged("it has %q twice", s.key)
	case s.needs != nil && !s.needs.done:
		d.keep(s)
	default:
		s.read()
		s.done = true
	}
	s.seen = true
}

// keep copies an array of numbers unread.
func (d *decoder) keep(s *section) {
	if d.peek() != '[' {
		d.unexpected(`"["`)
	}
	s.offset = d.Offset()
	for rest := d.rest(); len(rest) > 0; rest = d.rest() {
		end := bytes.IndexByte(rest, ']')
		if end >= 0 {
			rest = rest[:end+1]
		}
		d.keptBytes += len(rest)
		if d.keptBytes > hs.MaxUnparsedBytes {
			d.err = fmt.Errorf("it has %s before %s, which is past the limit of %s for JSON that is not in V8's order",
				s.name, s.needs.name, words.Bytes(hs.MaxUnparsedBytes))
			return
		}
		s.text = append(s.text, bytes.NewReader(bytes.Clone(rest)))
		d.Pos += len(rest)
		if end >= 0 {
			return
		}
	}
}

// readKept reads a section that came too early, and then returns to the file.
func (d *decoder) readKept(ctx context.Context, s *section) {
	file := d.input
	d.input = input{Window: window.New(ctx, io.MultiReader(s.text...)), section: s.name, start: s.offset}
	s.text = nil
	s.read()
	s.done = true
	d.Close()
	file.err = d.err
	d.input = file
}
