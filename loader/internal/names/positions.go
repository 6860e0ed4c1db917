package names

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

// Place is a line of a source.
type Place struct {
	// Name is the identifier there, if the map has it. In a map of Dart it is the enclosing function.
	Name   string
	Source Source
	// Line counts from 1.
	Line int
}

// section leads from a stretch of compiled code to its sources. Only an index map has several.
type section struct {
	// line and column are where it starts, counted from 0.
	line, column int

	consumer *sourcemap.Consumer
	// mapped says which lines have any mapping. For the others, the library would answer
	// with the last mapping before them.
	mapped  []bool
	sources []Source
}

func parseSection(file *sourceMap, sources []Source) (section, error) {
	s := section{sources: sources}
	if *file.Mappings == "" {
		return s, nil
	}
	// The library gets numbers in place of the sources, so that its answers lead back to ours.
	numbers := make([]string, len(sources))
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	text, err := json.Marshal(sourceMap{Version: file.Version, Sources: numbers, Names: file.Names, Mappings: file.Mappings})
	if err == nil {
		s.consumer, err = sourcemap.Parse("", text)
	}
	if err != nil {
		return s, fmt.Errorf("the source map is damaged: %w", err)
	}
	for line := range strings.SplitSeq(*file.Mappings, ";") {
		s.mapped = append(s.mapped, line != "")
	}
	return s, nil
}

// Locate finds the source of a position in compiled code, counted from 0 as V8 gives it. In
// WebAssembly the line is 0, and the column a byte of the module. ok is false for code that
// the compiler made up, and for a map that has no positions.
func (m *Map) Locate(line, column int) (place Place, ok bool) {
	for _, s := range slices.Backward(m.sections) {
		if line < s.line || line == s.line && column < s.column {
			continue
		}
		if line == s.line {
			column -= s.column
		}
		place, ok = s.locate(line-s.line, column)
		break
	}
	// Dart's compilers name the function in each mapping, and end the code that has a source with one that has no name.
	if !ok || m.IsDart && place.Name == "" {
		return Place{}, false
	}
	return place, true
}

func (s *section) locate(line, column int) (place Place, ok bool) {
	if line >= len(s.mapped) || !s.mapped[line] {
		return Place{}, false
	}
	// The library does not check a mapping's index into the sources.
	defer func() { _ = recover() }()
	number, name, sourceLine, _, _ := s.consumer.Source(line+1, column)
	index, err := strconv.Atoi(number)
	if err != nil {
		return Place{}, false
	}
	return Place{Name: name, Source: s.sources[index], Line: sourceLine}, true
}
