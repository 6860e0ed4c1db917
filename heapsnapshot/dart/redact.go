package dart

import (
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// In Dart the source names every class and field. Only an isolate gets its name while the
// program runs, and that may be data, as in debugName: 'sync of $user'.

// Redact is one of the Capabilities. An isolate whose name no code spells goes by its number.
func (r *runtime) Redact() *hs.Redaction {
	isolates := map[hs.ObjectID]*isolate{}
	heapName := r.g.Info().Name
	isRenamed := false
	for o, in := range r.isolates {
		isolates[o] = new(*in)
		// Isolates that have one name have their numbers after it.
		number := "#" + strconv.Itoa(in.number)
		if r.isSpelledInCode(strings.TrimSuffix(in.name, number)) {
			continue
		}
		isolates[o].name = number
		isRenamed = true
		if in.first {
			heapName = number
		}
	}
	if !isRenamed {
		return nil
	}
	return &hs.Redaction{Name: heapName, Classes: r.g.Classes(), Runtime: func(g *hs.Graph) hs.Runtime {
		redacted := *r
		redacted.g = g
		redacted.isolates = isolates
		return &redacted
	}}
}

// isSpelledInCode reports whether a name is a string constant, or that of a function, which
// is what the VM calls an isolate that is given none.
func (r *runtime) isSpelledInCode(name string) bool {
	if name == "" || name == "main" {
		return true
	}
	class, function, isMethod := strings.Cut(name, ".")
	if !isMethod {
		function = name
	}
	var hasClass, hasFunction bool
	for o := hs.Root; int(o) <= r.g.Len(); o++ {
		switch of := r.g.Class(o); {
		case of.Kind == hs.KindString && r.g.Value(o).Text == name && r.IsConstant(o):
			return true
		case of.Origin == hs.OriginMetadata && r.g.Value(o).Type == hs.ValueName:
			// A private name ends in the key of its library.
			declared, _, _ := strings.Cut(r.g.Value(o).Text, "@")
			hasClass = hasClass || declared == class
			hasFunction = hasFunction || declared == function
		}
	}
	return hasClass && hasFunction
}
