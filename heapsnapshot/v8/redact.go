package v8

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// A property's name can be a field in the source, or data, as in sessions[token]. So can
// the name of a class, which V8 takes from Symbol.toStringTag or from a function's name
// property. The file does not say which. So a name counts as data unless code spells it.

// These stand for the name of a class that may be data.
const (
	hiddenClass = "(name left out)"
	hiddenTag   = "<…>"
)

// Redact is one of the Capabilities.
func (r *runtime) Redact() *hs.Redaction {
	classes := slices.Clone(r.g.Classes())
	for id := range classes {
		class := &classes[id]
		class.Name = r.shownName(hs.ClassID(id))
		if library := words.RedactedScript(class.Library); library != class.Library {
			class.Library = library
			class.Package = packageOf(classKey{library: library})
		}
	}
	return &hs.Redaction{Classes: classes, Runtime: func(g *hs.Graph) hs.Runtime {
		redacted := *r
		redacted.g = g
		redacted.isRedacted = true
		redacted.subtypes = sync.OnceValue(redacted.readSubtypes)
		redacted.exports = sync.OnceValue(redacted.findExports)
		return &redacted
	}}
}

// shownName is the name of a class, unless that may be data.
func (r *runtime) shownName(id hs.ClassID) string {
	class, source := &r.g.Classes()[id], r.sourceNames()
	if r.classRoles[id] == roleDOM {
		name := strings.TrimPrefix(class.Name, detachedPrefix)
		if tag := strings.Trim(name, "<>"); tag != name && !isStandardTag(tag) && !source.inCode[tag] {
			return strings.TrimSuffix(class.Name, name) + hiddenTag
		}
		return class.Name
	}
	if source.isNamedByData[id] {
		return hiddenClass
	}
	return class.Name
}

// NameMayBeData is one of the Capabilities.
func (r *runtime) NameMayBeData(holder hs.ObjectID, slot int) bool {
	kind, name := r.edge(holder, slot)
	switch {
	case kind != edgeElement && kind != edgeProperty, r.g.Class(holder).Library == wasmLibrary:
		return false
	case kind == edgeElement:
		return r.indicesMayBeData(holder)
	case r.roles[holder] == roleDartStatics, name == "__proto__", name == "prototype", name == "constructor":
		return false
	}
	source := r.sourceNames()
	name = bareName(name)
	switch {
	case source.inLiteral[name] && identifier.MatchString(name):
		return false
	case !source.inCode[name]:
		return true
	case r.isPlain(holder):
		// Code also has the key in cache["key"], so only what reads as a field passes for one.
		return r.roles[holder] == roleDictionary || !fieldLike.MatchString(name)
	}
	return !identifier.MatchString(name)
}

var (
	identifier = regexp.MustCompile(`^[\pL_$#][\pL\pN_$]*$`)
	fieldLike  = regexp.MustCompile(`^[_$]*[a-z]+([A-Z][a-z]+)*$`)
)

// bareName takes off what V8 adds to the name of an accessor, and to the description of a symbol.
func bareName(property string) string {
	property = strings.TrimPrefix(strings.TrimPrefix(property, "get "), "set ")
	if description, isSymbol := strings.CutPrefix(property, "<symbol "); isSymbol {
		return strings.TrimSuffix(description, ">")
	}
	return property
}

// indicesMayBeData is false where they only count: in a dense array, and where V8 numbers
// the references of its roots and of the host's objects.
func (r *runtime) indicesMayBeData(holder hs.ObjectID) bool {
	switch role := r.roles[holder]; role {
	case roleArray:
		return r.sourceNames().sparse.Has(holder)
	case roleNative, roleDOM:
		return false
	default:
		return role.hasProperties() || role == roleDartBuckets
	}
}

// isPlain reports whether no constructor of the program made o.
func (r *runtime) isPlain(o hs.ObjectID) bool {
	if r.roles[o] == roleGlobal {
		return false
	}
	return r.roles[o] == roleDictionary || r.g.Class(o).Name == "Object" || r.sourceNames().isNamedByData[r.g.ClassID(o)]
}

// redactedLength is for a sparse array, whose length is one more than its highest index. It
// gives what the size of the array tells anyway: how many slots or entries there are.
func (r *runtime) redactedLength(array hs.ObjectID) int64 {
	slots := r.g.Bytes(r.internal(array, "elements"))/r.wordSize() - arrayHeader
	if length, _ := r.arrayLength(array); length <= slots {
		return slots
	}
	return r.countElements(array)
}
