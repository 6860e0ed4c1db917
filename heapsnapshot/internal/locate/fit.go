package locate

import (
	"slices"
	"strings"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// This file tells whether some source is what the heap's program was compiled from.

func (l *library) fits() bool {
	switch {
	case l == nil:
		return false
	case languageOf(l.script.URI) == syntax.Dart:
		return l.hasMostNames()
	}
	// Finding a column takes a walk along its line, and a minified script is one line.
	const farthest = 2000
	return l.startsAlike() && !slices.ContainsFunc(l.script.Functions, func(at hs.Position) bool { return at.Column < farthest && !l.hasCodeAt(at) })
}

// hasMostNames tells a Dart library, even after some edits, from another of the same name. An edit
// that moves lines does no harm, since all is found by name in the file as it is now.
func (l *library) hasMostNames() bool {
	var expected, found int
	for class, members := range l.script.Members {
		// The compiler makes up a class for each mixin that is applied.
		if strings.Contains(class, "&") {
			continue
		}
		expected += len(members)
		if class == "" {
			found += len(filter(members, l.spells))
			continue
		}
		expected++
		if d, isDeclared := l.class(class); isDeclared {
			found += 1 + len(filter(members, d.spells))
		}
	}
	return found*3 >= expected*2
}

func (l *library) spells(name string) bool {
	return slices.ContainsFunc(l.files, func(f *file) bool { return len(f.Named(f.All(), name)) > 0 })
}

func (d declaration) spells(name string) bool { return len(d.file.Named(d.Span, name)) > 0 }

// fittingClass is a class that still has all the fields that it has in the heap. Otherwise it has
// been reworked, and what it does now says nothing about the heap.
func (l *library) fittingClass(name string) (_ declaration, found bool) {
	class, found := l.class(name)
	if !found {
		return declaration{}, false
	}
	fields := l.script.Members[name]
	// The compiler gives an enum its list of values.
	isEnum := class.file.Is(class.First, "enum")
	return class, isEnum || len(filter(fields, class.spells)) == len(fields)
}

// startsAlike compares a script with the start of its text that V8 has.
func (l *library) startsAlike() bool {
	start, text := syntax.Normalize(l.script.Start), l.files[0].Source()
	// Beyond ASCII, a snapshot does not always spell a character as the file does.
	if i := strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }); i >= 0 && i < len(start) {
		start = start[:i]
	}
	return strings.HasPrefix(text, start)
}

// hasCodeAt reports whether a function or a class starts where V8 says that one does. V8
// goes by positions, so here any edit that moves them makes a file useless.
func (l *library) hasCodeAt(at hs.Position) bool {
	f := l.files[0]
	t := l.tokenAt(at)
	if _, isFunction := f.FunctionAt(t); isFunction {
		return true
	}
	// The script itself is a function too, and so are the initializers of a class's fields.
	class, isInClass := f.classAround(t)
	isOfClass := isInClass && (t < class.Code.First || f.BlockAround(t) == class.Code)
	return isOfClass || at == hs.Position{Line: 1, Column: 1}
}

func (l *library) tokenAt(at hs.Position) syntax.Token {
	if at.Line == 1 && strings.HasPrefix(l.script.Start, "\uFEFF") {
		at.Column--
	}
	return l.files[0].TokenAt(at.Line, at.Column)
}
