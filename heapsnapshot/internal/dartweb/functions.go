package dartweb

// This file spells functions and statics as the VM's decoder does.

import (
	"cmp"
	"regexp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// function is that of a closure or of a suspended call.
type function struct {
	code  hs.Code
	place hs.WebPlace
	// call is like "Page.save()", or "a closure in Page.save()".
	call string
	// shared is an object that all its closures have in common.
	shared hs.ObjectID
	// depth is as hs.Outline has it.
	depth int
}

// className matches the first part of a function's name if that is a class.
var className = regexp.MustCompile(`^[_$]*[A-Z]`)

// parseFunction reads a name in a map of dart2js, such as "Page.build.<anonymous function>".
func parseFunction(name string) (code hs.Code) {
	// A stub that fills in optional arguments is like "Future.timeout[function-entry$1]".
	name, _, _ = strings.Cut(name, "[function-entry")
	parts := strings.Split(strings.Replace(name, "|", ".", 1), ".")
	if className.MatchString(parts[0]) {
		code.Class = parts[0]
		// What lies right in a constructor has no name of its own before it.
		if len(parts) > 1 && !strings.HasPrefix(parts[1], "<") {
			parts = parts[1:]
		}
	}
	code.Member = parts[0][strings.LastIndex(parts[0], "#")+1:]
	if last := parts[len(parts)-1]; len(parts) > 1 && !strings.HasPrefix(last, "<") {
		code.Inner = last
	}
	return code
}

func declarerIn(name string) string { return parseFunction(name).Class }

func (r *runtime) codeAt(place hs.WebPlace) hs.Code {
	code := parseFunction(place.Name)
	if file := r.fileOf(place); file != nil {
		code.Library = file.Library
	}
	return code
}

func newFunction(code hs.Code, place hs.WebPlace, shared hs.ObjectID) *function {
	f := &function{code: code, place: place, shared: shared}
	if code.Member == "" {
		// It cannot be named again, so as to remove it.
		f.code.IsMethod = false
		f.code.Title = strings.TrimSuffix("closure of "+code.Class, " of ")
		return f
	}
	f.call, f.code.Title = dartmodel.SpellFunction(code.Function(), code.Inner, code.IsMethod)
	return f
}

func newSuspended(code hs.Code, place hs.WebPlace, shared hs.ObjectID) *function {
	f := &function{code: code, place: place, shared: shared}
	if code.Member != "" {
		f.call = code.Function()
	}
	f.code.Title = "suspended " + cmp.Or(f.call, "async function")
	return f
}

// static is a static field or a variable at the top. One of dart2js's without a name is the compiler's own.
type static struct {
	class, name string
	place       hs.WebPlace
	// isDeclaredThere says that place is its declaration, and not only one of its uses.
	isDeclaredThere bool
	holds           typeName
}

// plainStatic is how dart2js spells a static field, such as Zone__current, unless it minifies.
var plainStatic = regexp.MustCompile(`^(_*[A-Z][A-Za-z0-9]*)_(\w+)$`)

// staticAt is the static that is initialized or used at a place. compiled is its name if the heap has that.
func (r *reader) staticAt(place hs.WebPlace, compiled string) static {
	code := parseFunction(place.Name)
	s := static{name: cmp.Or(code.Member, compiled), place: place, isDeclaredThere: place.Name != ""}
	if code.Class != code.Member {
		s.class = code.Class
	}
	if parts := plainStatic.FindStringSubmatch(compiled); parts != nil && place.Name == "" && !r.program.IsMinified {
		s.class, s.name = parts[1], parts[2]
	}
	// dart2js keeps a late one under a name like _#items, which a plain build spells __items.
	s.name = strings.TrimPrefix(s.name[strings.LastIndex(s.name, "#")+1:], "__")
	var owner string
	if file := r.sourceOf(place); file != nil {
		var word string
		word, owner = file.wordAt(place)
		if r.isWasm && s.name == "" && r.sources.statics[word] == nil {
			word, owner = file.assignedBefore(place)
		}
		if r.isWasm {
			s.name = cmp.Or(s.name, word)
		}
	}
	// The declaration is the only one of that name right there, in the class that a use names, in its file, or anywhere.
	declared, found := nearest(r.sources.statics[s.name],
		func(other static) bool { return other.place.File == place.File && other.place.Line == place.Line },
		func(other static) bool { return other.class != "" && other.class == owner },
		func(other static) bool { return other.place.File == place.File && place.Line > 0 },
		func(static) bool {
			return !s.isDeclaredThere && !strings.HasPrefix(s.name, "_") && (r.sourceOf(place) != nil || place.Line == 0 && r.sources.isComplete)
		},
	)
	if found {
		return declared
	}
	if r.isWasm && !s.isDeclaredThere {
		s.name = ""
	}
	return s
}
