package v8

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Unless it was asked for numbers, V8 writes no edge for a property or a variable
// that holds one. Its name is still in the object's shape, or in the scope's description.

// OmittedNames implements heapsnapshot.Values.
func (r *runtime) OmittedNames(o hs.ObjectID) []string {
	switch role := r.roles[o]; {
	case role == roleContext:
		return r.omittedVariables(o)
	case role == roleClosure || role == roleGenerator:
		var names []string
		context := r.internal(o, "context")
		for depth := 0; depth < maxNesting && r.roles[context] == roleContext; depth++ {
			names = append(names, r.omittedVariables(context)...)
			context = r.internal(context, "previous")
		}
		return names
	case role.hasProperties() || role == roleDartCell:
		names := r.declaredBy(r.internal(o, shapeEdge), r.readShape)
		if len(names) == 0 {
			names = r.dictionaryKeys(o)
		}
		return r.withoutEdges(o, edgeProperty, r.restoreDeclared(o, names))
	}
	return nil
}

// omittedVariables remembers its answer for a large context, which many closures share.
func (r *runtime) omittedVariables(context hs.ObjectID) []string {
	find := func(context hs.ObjectID) []string {
		names := r.declaredBy(r.internal(context, "scope_info"), r.readScope)
		// The names may end with that of the function, for which the context has no slot.
		const headerSlots = arrayHeader + 2
		slots := r.g.Bytes(context)/r.wordSize() - headerSlots
		return r.withoutEdges(context, edgeContext, names[:max(0, min(slots, int64(len(names))))])
	}
	if len(r.g.Refs(context)) > fewEdges {
		return r.declaredBy(context, find)
	}
	return find(context)
}

func (r *runtime) declaredBy(description hs.ObjectID, read func(hs.ObjectID) []string) []string {
	if names, found := r.declared.Load(description); found {
		return names.([]string)
	}
	names := read(description)
	r.declared.Store(description, names)
	return names
}

// readShape lists the data properties of a shape. Its descriptors are triples of a
// name, a number and a type or an accessor. A shape shares them with those that grew
// out of it, and owns one for each step that led to it.
func (r *runtime) readShape(shape hs.ObjectID) (names []string) {
	const (
		stride          = 3
		mostDescriptors = 1024
	)
	owned := 0
	for back := r.internal(shape, "back_pointer"); back != hs.None && owned < mostDescriptors; back = r.internal(back, "back_pointer") {
		owned++
	}
	descriptors := r.internal(shape, "descriptors")
	for slot, ref := range r.g.Refs(descriptors) {
		number, isNumbered := r.g.FieldID(descriptors, slot).Slot()
		if !isNumbered || number%stride != 0 || number/stride >= owned || !r.roles[ref.Target()].isString() {
			continue
		}
		if next := r.g.Class(r.g.Target(descriptors, slot+1)).Name; next != "system / AccessorInfo" && next != "system / AccessorPair" {
			names = append(names, r.g.Value(ref.Target()).Text)
		}
	}
	return names
}

// readScope lists the variables in a ScopeInfo.
func (r *runtime) readScope(scope hs.ObjectID) (names []string) {
	for _, ref := range r.g.Refs(scope) {
		if name := r.g.Value(ref.Target()); name.Type == hs.ValueString && name.Text != "" {
			names = append(names, name.Text)
		}
	}
	return names
}

// dictionaryKeys lists the names in the table of an object that has too many properties for
// a shape, or has lost one. The values there are repeats of its own edges, and so weak.
func (r *runtime) dictionaryKeys(o hs.ObjectID) (names []string) {
	for _, ref := range r.g.Refs(r.internal(o, "properties")) {
		if name := r.g.Value(ref.Target()); name.Type == hs.ValueString && ref.IsStrong() {
			names = append(names, name.Text)
		}
	}
	return names
}

// fewEdges is how many edges are quicker to search than to index.
const fewEdges = 32

// withoutEdges is those of the names for which o has no edge of a kind.
func (r *runtime) withoutEdges(o hs.ObjectID, kind edgeType, names []string) (omitted []string) {
	if len(names) == 0 {
		return nil
	}
	present := make([]string, 0, fewEdges)
	for slot := range r.g.Refs(o) {
		if edgeKind, name := r.edge(o, slot); edgeKind == kind {
			present = append(present, name)
		}
	}
	isMany := len(present) > fewEdges
	if isMany {
		slices.Sort(present)
	}
	for _, name := range names {
		var found bool
		if isMany {
			_, found = slices.BinarySearch(present, name)
		} else {
			found = slices.Contains(present, name)
		}
		if !found {
			omitted = append(omitted, name)
		}
	}
	return omitted
}
