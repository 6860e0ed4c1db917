package v8

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// functionLine is where a function starts. Both numbers count from 1, and an unknown column is 0.
type functionLine struct {
	function     hs.ObjectID
	line, column uint32
}

func (l functionLine) position() hs.Position {
	return hs.Position{Line: int(l.line), Column: int(l.column)}
}

// readLocations keeps the lines of functions. The table also has one for each object, but
// that is its constructor's. Lines are an extra, so a record that makes no sense is passed over.
func (d *decoder) readLocations() {
	l := &d.layout
	if l.location.object < 0 || l.location.line < 0 || l.location.width > maxRecord || d.peek() != '[' {
		d.skipValue(0)
		return
	}
	d.expect('[')
	// V8 writes -1 for a line that it does not know.
	d.allowsMinus = true
	defer func() { d.allowsMinus = false }()
	record := make([]uint64, l.location.width)
	width := uint64(l.node.width)
	for first := true; d.record(record, first); first = false {
		node, line := record[l.location.object]/width, record[l.location.line]
		if node < uint64(l.nodes) && d.types[node+1] == nodeClosure && line < math.MaxInt32 && len(d.lines) < l.nodes {
			start := functionLine{function: hs.ObjectID(node + 1), line: uint32(line + 1)}
			if l.location.column >= 0 && record[l.location.column] < math.MaxInt32 {
				start.column = uint32(record[l.location.column] + 1)
			}
			d.lines = append(d.lines, start)
		}
	}
	d.expect(']')
}

// locateFunction is the file and line of a function of the program or of a dependency, and else "".
func (r *runtime) locateFunction(function hs.ObjectID) sites.Location {
	script := r.scriptName(function)
	if r.roles[function] != roleClosure || !isAppScript(script) {
		return ""
	}
	return sites.At(scriptPath(script), r.positionOf(function).Line)
}

// positionOf is where a function starts, or zero.
func (r *runtime) positionOf(function hs.ObjectID) hs.Position {
	lines := r.sortedLines()
	i, found := slices.BinarySearchFunc(lines, function, func(l functionLine, o hs.ObjectID) int { return cmp.Compare(l.function, o) })
	if !found {
		return hs.Position{}
	}
	return lines[i].position()
}

func sortLines(lines []functionLine) []functionLine {
	slices.SortFunc(lines, func(a, b functionLine) int { return cmp.Compare(a.function, b.function) })
	return lines
}

// scriptPath makes a path of a file's URL. The query of any other URL may be a secret, and is dropped.
func scriptPath(script string) string {
	address, err := url.Parse(script)
	if err != nil || !strings.Contains(script, "://") {
		return script
	}
	return words.FilePath((&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String())
}

// LocateObject implements heapsnapshot.Declarations.
func (r *runtime) LocateObject(o hs.ObjectID) sites.Location {
	switch {
	case r.roles[o] == roleClosure:
		return r.locateFunction(o)
	case r.roles[o] == roleGenerator:
		return r.locateFunction(r.internal(o, "function"))
	case r.g.Class(o).Origin != hs.OriginApp:
		return ""
	}
	return r.locateConstructor(r.follow(o, edgeProperty, "__proto__"))
}

func (r *runtime) locateConstructor(prototype hs.ObjectID) sites.Location {
	return r.locateFunction(r.follow(prototype, edgeProperty, "constructor"))
}

// LocateLink implements heapsnapshot.Declarations. The file has no lines for fields and variables.
func (r *runtime) LocateLink(owner hs.ObjectID, link hs.Link) sites.Location {
	if link.Kind == hs.LinkCaptured || link.Kind == hs.LinkSuspended {
		return r.LocateObject(owner)
	}
	return ""
}

// LocateName implements heapsnapshot.Declarations. It finds nothing if a script has the name on two lines.
func (r *runtime) LocateName(script, name string) sites.Location {
	var found []sites.Location
	if function, isFunction := strings.CutSuffix(name, "()"); isFunction {
		for _, l := range r.sortedLines() {
			if r.g.Value(l.function).Text == function && r.scriptName(l.function) == script {
				found = appendNew(found, r.locateFunction(l.function))
			}
		}
	}
	for id, class := range r.g.Classes() {
		if class.Name == name && class.Library == script {
			for _, prototype := range r.prototypes[hs.ClassID(id)] {
				found = appendNew(found, r.locateConstructor(prototype))
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}

// appendNew keeps the first two distinct locations, which is enough to tell whether there is only one.
func appendNew(found []sites.Location, location sites.Location) []sites.Location {
	if location == "" || len(found) > 1 || slices.Contains(found, location) {
		return found
	}
	return append(found, location)
}
