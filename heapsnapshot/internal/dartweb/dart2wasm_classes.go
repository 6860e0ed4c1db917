package dartweb

// A heap of dart2wasm shows no hierarchy, and some of its classes have no number. This file makes up for both.

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

func (c *dart2wasm) completeClasses() {
	c.markKnownSubtypes()
	c.findScopes()
	for _, found := range c.all {
		if strippedType.MatchString(found.name) && found.role == roleObject && found.order == 0 {
			c.nameNumberless(found)
		}
	}
	c.markKnownSubtypes()
	c.bindDeclarations()
	for _, found := range c.all {
		if file := c.fileName(found.place); file != "" && strippedType.MatchString(found.name) {
			places := fmt.Sprintf("%s:%d", file, found.place.Line)
			if rival := c.build.RivalStructs[found.ownStruct()]; c.fileName(rival) != "" {
				places += fmt.Sprintf(" or %s:%d", c.fileName(rival), rival.Line)
			}
			found.name = "(class at " + places + ")"
		}
	}
	for _, found := range c.all {
		if slices.ContainsFunc(found.fields, func(f *field) bool { return pointsTo("_ElementLifecycle")(c.reader, f) }) {
			c.mark(found, "Element")
		}
	}
	c.markStates()
	c.markRenderObjects()
	c.markNotifiers()
}

// fileName is that of a place without its folders, or "".
func (c *dart2wasm) fileName(place hs.WebPlace) string {
	if file := c.fileOf(place); file != nil {
		return path.Base(filepath.ToSlash(file.Shown))
	}
	return ""
}

// A closure has the number of its class, a hash code, what it has captured, and a table of its functions.
const (
	closureContext = 2
	closureTable   = 3
)

// findScopes marks the structs without a number that closures and suspended calls have their variables in.
func (c *dart2wasm) findScopes() {
	var pending []*field
	for _, found := range c.all {
		if found.role == roleClosure && len(found.fields) > closureTable {
			pending = append(pending, found.fields[closureContext])
			found.fields[closureTable].isHidden = true
			c.recastAll(found.fields[closureTable], roleInternal, "(table of functions)")
		}
		if i := slices.IndexFunc(found.fields, c.isFunction); i >= 0 && i+1 < len(found.fields) && found.role == roleObject && c.isSuspendState(found) {
			found.name = "_AsyncSuspendState"
			found.library = async
			pending = append(pending, found.fields[i+1])
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, scope := range c.recastAll(pending[0], roleScope, "Context") {
			pending = append(pending, scope.fields...)
		}
	}
}

func (c *dart2wasm) isFunction(f *field) bool {
	return f.hasOnly(func(id hs.ClassID) bool { return c.g.Classes()[id].Name == "system / WasmFuncRef" })
}

// isSuspendState reports whether a struct that has a function is the state of an async call. A generator's has no future.
func (c *dart2wasm) isSuspendState(found *class) bool {
	return slices.ContainsFunc(found.fields, func(f *field) bool { return pointsTo("_Future")(c.reader, f) })
}

// recastAll changes the classes in a field that have no number, and that no constructor is known to make.
func (c *dart2wasm) recastAll(f *field, to role, name string) (changed []*class) {
	for _, id := range f.targets {
		found := c.classes[id]
		if found == nil || found.order != 0 || found.role != roleObject || found.name == "_AsyncSuspendState" {
			continue
		}
		isNamedAsClass := !strippedType.MatchString(found.name) && !strings.ContainsAny(found.name[:min(1, len(found.name))], "<#")
		if to == roleScope && (isNamedAsClass || c.isConstructed(found) || c.nameOfSDKStruct(found) != "") {
			continue
		}
		found.role, found.name, found.library = to, name, "dart:_wasm"
		changed = append(changed, found)
	}
	return changed
}

// isConstructed reports whether a constructor makes a struct as its object. It also makes a scope for its closures,
// which has little but that object, and which nothing else holds.
func (c *dart2wasm) isConstructed(found *class) bool {
	const mostInScope = 3
	holdsIt := func(holder *class) bool {
		return holder.role == roleObject && holder.name != "_AsyncSuspendState" && holder.holds(found) && !found.holds(holder)
	}
	return found.place.Line > 0 && found.place.Name == "" && (len(found.fields) > mostInScope || slices.ContainsFunc(c.all, holdsIt))
}

// sdkStructs tells some classes of the SDK without their numbers, by a class that holds them or a library or a file whose constructor makes them, and by what they hold.
var sdkStructs = []struct {
	name, heldBy, madeIn string
	holds                func(*reader, *field) bool
}{
	{name: "_FutureListener", heldBy: "_Future", madeIn: "dart:async", holds: isClosure},
	{name: "_BroadcastStreamController", heldBy: "_BroadcastSubscription", holds: pointsTo("_BroadcastSubscription")},
	{name: "_PendingEvents", madeIn: "dart:async", holds: pointsTo("_DelayedEvent")},
	{name: "_Completer", madeIn: "dart:async", holds: pointsTo("_Future")},
	{name: "DefaultMap", madeIn: "dart:_compact_hash", holds: pointsTo("WasmArray")},
	{name: "_Timer", madeIn: "timer_patch.dart", holds: isClosure},
	{name: "ListQueue", madeIn: "dart:collection", holds: isList},
	{name: "PlatformViewManager", madeIn: "content_manager.dart", holds: pointsTo("DefaultMap")},
}

// isConstructor goes by the names that the constructors of sdkStructs have.
func isConstructor(place hs.WebPlace) bool {
	return slices.Contains([]string{"", "then", "thenAwait", "catchError", "whenComplete", "sync"}, place.Name)
}

func (c *dart2wasm) nameOfSDKStruct(found *class) string {
	for _, known := range sdkStructs {
		holdsIt := func(holder *class) bool { return holder.name == known.heldBy && holder.holds(found) }
		// The variables of a closure in the SDK can look much like one of these, so its place must be a constructor's too.
		isMadeThere := isSDK(found.library) && (known.madeIn == found.library || known.madeIn == c.fileName(found.place)) && isConstructor(found.place)
		if (known.madeIn == "" || isMadeThere) && (known.heldBy == "" || slices.ContainsFunc(c.all, holdsIt)) &&
			slices.ContainsFunc(found.fields, func(f *field) bool { return known.holds(c.reader, f) }) {
			return known.name
		}
	}
	return ""
}

// nameNumberless goes by the classes whose code makes its type, or uses that as this. One of those must be below all the others.
func (c *dart2wasm) nameNumberless(found *class) {
	if name := c.nameOfSDKStruct(found); name != "" || len(found.structs) == 0 {
		found.name = cmp.Or(name, found.name)
		return
	}
	var candidates []*declaration
	add := func(file *sourceFile, line int) {
		if file != nil && file.classAround(line) != nil && !slices.Contains(candidates, file.classAround(line)) {
			candidates = append(candidates, file.classAround(line))
		}
	}
	if found.place.Name == "" {
		add(c.sourceOf(found.place), found.place.Line)
	}
	rival := c.build.RivalStructs[found.ownStruct()]
	add(c.sourceOf(rival), rival.Line)
	for word, votes := range c.sources.votes {
		for _, v := range votes {
			switch {
			case v.Struct != found.ownStruct():
			case slices.Contains(c.sources.declarers[word], v.within):
				add(v.within.file, v.Line)
			case len(c.sources.declarers[word]) == 1:
				d := c.sources.declarers[word][0]
				add(d.file, d.place().Line)
			}
		}
	}
	for _, d := range candidates {
		isNumbered := slices.ContainsFunc(c.all, func(other *class) bool { return other.name == d.name && other.order > 0 })
		if !isNumbered && !slices.ContainsFunc(candidates, func(other *declaration) bool { return !c.sources.descends(d, other, 0) }) {
			found.name = d.name
			c.place(found, d.place())
		}
	}
}

// markStates starts from the States that are mounted, which point back to their Elements. All others have
// the same type of WebAssembly above theirs: the topmost in which that field has nothing but Elements.
func (c *dart2wasm) markStates() {
	var mounted *class
	var elementKey string
	c.eachObject(func(o hs.ObjectID, found *class) {
		if found.name != "StatefulElement" || mounted != nil {
			return
		}
		for _, ref := range c.g.Refs(o) {
			state := c.classOf(ref.Target())
			if slot := slices.Index(c.g.Refs(ref.Target()), hs.StrongRef(o)); slot >= 0 && state != nil && state.order > 0 && !state.is("Element") {
				if f := state.fieldByID(c.compiled.FieldID(ref.Target(), slot)); f != nil {
					mounted, elementKey = state, f.key
				}
			}
		}
	})
	if mounted == nil {
		return
	}
	for _, base := range mounted.structs {
		family := c.below(base)
		isOther := func(one *class) bool {
			f := one.fieldByKey(elementKey)
			return f == nil || f.numbers > 0 || len(f.targets) > 0 && !pointsTo("Element")(c.reader, f) || one.is("Element")
		}
		if !slices.ContainsFunc(family, isOther) {
			for _, state := range family {
				c.mark(state, "State")
			}
			return
		}
	}
}

// below lists the classes whose types are or extend one.
func (c *dart2wasm) below(base int) []*class {
	return slices.DeleteFunc(slices.Clone(c.all), func(one *class) bool { return !slices.Contains(one.structs, base) })
}

// markRenderObjects takes the topmost type above that of the RenderView under which nearly all classes are named as render objects are.
func (c *dart2wasm) markRenderObjects() {
	view := slices.IndexFunc(c.all, func(one *class) bool { return strings.HasSuffix(one.name, "RenderView") && one.objects > 0 })
	if view < 0 {
		return
	}
	for _, base := range c.all[view].structs {
		family := slices.DeleteFunc(c.below(base), func(one *class) bool { return one.role != roleObject })
		others := slices.DeleteFunc(slices.Clone(family), func(one *class) bool { return strings.Contains(one.name, "Render") })
		if isClearMajority(len(family)-len(others), len(family)) {
			for _, one := range family {
				c.mark(one, "RenderObject")
			}
			return
		}
	}
}

// markNotifiers knows a ChangeNotifier by a number, and then a list of fixed length that has so many closures.
func (c *dart2wasm) markNotifiers() {
	type candidate struct {
		class        *class
		count, items *field
	}
	isRefuted, isShown := map[candidate]bool{}, map[candidate]bool{}
	byClass := map[*class][]candidate{}
	for _, found := range c.all {
		for i := 1; i < len(found.fields); i++ {
			if count, items := found.fields[i-1], found.fields[i]; !count.isHidden && isNumber(c.reader, count) && pointsTo("ModifiableFixedLengthList")(c.reader, items) {
				byClass[found] = append(byClass[found], candidate{found, count, items})
			}
		}
	}
	c.eachObject(func(o hs.ObjectID, found *class) {
		for _, one := range byClass[found] {
			closures, others := c.countElements(c.compiled.Follow(o, one.items.compiled))
			isRefuted[one] = isRefuted[one] || others > 0 || closures != c.g.Value(c.compiled.Follow(o, one.count.compiled)).Int
			isShown[one] = isShown[one] || closures > 0
		}
	})
	for _, found := range c.all {
		for _, one := range byClass[found] {
			if isShown[one] && !isRefuted[one] && found.source == nil {
				c.mark(found, "ChangeNotifier")
				found.give(one.items, "_listeners")
			}
		}
	}
}

// countElements leaves out the nulls of a list.
func (c *dart2wasm) countElements(list hs.ObjectID) (closures, others int64) {
	for _, ref := range c.g.Refs(list) {
		if array := c.classOf(ref.Target()); array == nil || array.role != roleStore {
			continue
		}
		for _, element := range c.g.Refs(ref.Target()) {
			if found := c.classOf(element.Target()); found != nil && found.role == roleClosure {
				closures++
			} else if found != nil {
				others++
			}
		}
	}
	return closures, others
}
