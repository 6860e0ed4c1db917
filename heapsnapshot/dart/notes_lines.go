package dart

import (
	"cmp"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
)

// qualifiedName is a name of a NotedDeclaration, in its library.
type qualifiedName struct{ library, name string }

// declared is where a name is declared and, for a class, what it extends.
type declared struct {
	location sites.Location
	super    qualifiedName
}

// staticName is what a link says of a static.
type staticName struct{ class, name string }

func (r *runtime) addLines(scripts []NotedScript) {
	r.declared = map[qualifiedName]declared{}
	for _, script := range scripts {
		for _, noted := range script.Declarations {
			// A getter and its setter have one name.
			if name := (qualifiedName{script.Library, noted.Name}); r.declared[name].location == "" {
				r.declared[name] = declared{location: sites.At(script.File, noted.Line), super: qualifiedName{noted.SuperLibrary, noted.Super}}
			}
		}
	}
	r.staticLines = map[staticName]sites.Location{}
	for _, field := range r.staticFields {
		class, isApp := r.declarer(field)
		if field == hs.None || !isApp {
			continue
		}
		static := staticName{class, r.memberName(field)}
		location := r.LocateName(r.libraryOf(field), strings.TrimPrefix(class+"."+static.name, "."))
		// A link does not say which of two libraries it means.
		if _, isTaken := r.staticLines[static]; isTaken {
			location = ""
		}
		r.staticLines[static] = location
	}
}

// LocateName implements heapsnapshot.Declarations. A closure has the line of the function that it lies in.
func (r *runtime) LocateName(library, name string) sites.Location {
	if _, outer, isNested := strings.Cut(name, " in "); isNested {
		name = outer
	}
	return r.declared[qualifiedName{library, name}].location
}

// LocateObject implements heapsnapshot.Declarations.
func (r *runtime) LocateObject(o hs.ObjectID) sites.Location {
	if len(r.declared) == 0 {
		return ""
	}
	if code, isCode := r.Code(o); isCode {
		code.Class = cmp.Or(code.Mixin, code.Class)
		return r.LocateName(code.Library, code.Function())
	}
	class := r.g.Class(o)
	return r.LocateName(class.Library, class.Name)
}

// LocateLink implements heapsnapshot.Declarations.
func (r *runtime) LocateLink(owner hs.ObjectID, link hs.Link) sites.Location {
	if variable := r.g.Variable(link); variable.Location != "" {
		return variable.Location
	}
	switch link.Kind {
	case hs.LinkStatic:
		if link.App {
			return r.staticLines[staticName{link.Scope, link.Name}]
		}
	case hs.LinkField:
		return r.locateField(r.g.Class(owner), link.Name)
	case hs.LinkCaptured, hs.LinkSuspended:
		return r.LocateObject(owner)
	default:
	}
	return ""
}

// locateField looks in a class and then in its superclasses.
func (r *runtime) locateField(class *hs.Class, field string) sites.Location {
	at := qualifiedName{class.Library, class.Name}
	for depth := 0; at.name != "" && depth < maxNesting; depth++ {
		if location := r.LocateName(at.library, at.name+"."+field); location != "" {
			return location
		}
		at = r.declared[at].super
	}
	return ""
}
