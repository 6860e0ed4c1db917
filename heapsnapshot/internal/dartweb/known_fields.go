package dartweb

// The sources of the SDK are never at hand, and those of Flutter not always. This file finds the fields
// of theirs that the rules need by what they point to.

import (
	"path"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// knownClass has some fields of a class, in the order of their declarations.
type knownClass struct {
	name, library string
	// subtypes is those that dart2wasm, which shows no hierarchy, is known to have.
	subtypes []string
	// isMixin says that its fields have another place in each class of dart2wasm.
	isMixin bool
	fields  []knownField
}

// knownField is the first field without a name that fits. One without a test is only known to be declared.
type knownField struct {
	name string
	fits func(*reader, *field) bool
	// holds is what any object in it is, if that is worth noting.
	holds string
}

const (
	async      = "dart:async"
	collection = "dart:collection"
	widgets    = "package:flutter/src/widgets/framework.dart"
	foundation = "package:flutter/src/foundation/change_notifier.dart"
)

var subscriptions = []string{
	"_BufferingStreamSubscription", "_ControllerSubscription", "_BroadcastSubscription", "_ForwardingStreamSubscription",
	"_SinkTransformerStreamSubscription", "_StateStreamSubscription",
}

var knownClasses = []knownClass{
	{name: "_Future", library: async, fields: []knownField{
		{name: "_state", fits: isNumber}, {name: "_zone", fits: pointsTo("_Zone")}, {name: "_resultOrListeners", fits: isObjectOrNull},
	}},
	{name: "_Zone", library: async, subtypes: []string{"_RootZone", "_CustomZone"}},
	{name: "_FutureListener", library: async, fields: []knownField{
		{name: "_nextListener", fits: pointsTo("_FutureListener")}, {name: "result", fits: pointsTo("_Future")}, {name: "callback", fits: isClosure},
	}},
	{name: "_Completer", library: async, subtypes: []string{"_AsyncCompleter", "_SyncCompleter"}, fields: []knownField{{name: "future", fits: pointsTo("_Future")}}},
	{name: "_BufferingStreamSubscription", library: async, subtypes: subscriptions, fields: []knownField{
		{name: "_onData", fits: isClosure}, {name: "_state", fits: isNumber}, {name: "_cancelFuture"}, {name: "_pending", fits: pointsTo("_PendingEvents")},
	}},
	{name: "_BroadcastSubscription", library: async, fields: []knownField{
		{name: "_controller", fits: pointsTo("_BroadcastStreamController")},
		{name: "_next", fits: pointsTo("_BroadcastSubscription")},
		{name: "_previous", fits: pointsTo("_BroadcastSubscription")},
	}},
	{
		name: "_BroadcastStreamController", library: async,
		subtypes: []string{"_AsyncBroadcastStreamController", "_SyncBroadcastStreamController", "_AsBroadcastStreamController"},
		fields: []knownField{
			{name: "_state", fits: isNumber},
			{name: "_firstSubscription", fits: pointsTo("_BroadcastSubscription")},
			{name: "_lastSubscription", fits: pointsTo("_BroadcastSubscription")},
		},
	},
	{name: "_StreamController", library: async, subtypes: []string{"_AsyncStreamController", "_SyncStreamController"}, fields: []knownField{
		{name: "_varData", fits: isObjectOrNull}, {name: "_state", fits: isNumber},
	}},
	{name: "_PendingEvents", library: async, fields: []knownField{
		{name: "firstPendingEvent", fits: pointsTo("_DelayedEvent")}, {name: "lastPendingEvent", fits: pointsTo("_DelayedEvent")},
	}},
	{name: "_DelayedEvent", library: async, subtypes: []string{"_DelayedData", "_DelayedError", "_DelayedDone"}},
	{name: "_DelayedData", library: async, fields: []knownField{{name: "next", fits: isObjectOrNull}, {name: "value", fits: isObjectOrNull}}},
	// In dart2js, the closure that the browser calls stands for the timer.
	{
		name: "_Timer", library: async, subtypes: []string{"_OneShotTimer", "_PeriodicTimer", "_TimerImpl_internalCallback", "_TimerImpl$periodic_closure"},
		isMixin: true, fields: []knownField{{name: "_callback", fits: isClosure}},
	},
	{name: "_AsyncSuspendState", library: async},
	{name: "ListQueue", library: collection, fields: []knownField{{name: "_table", fits: isList}, {name: "_head", fits: isNumber}, {name: "_tail", fits: isNumber}}},
	{name: "_HashMap", library: collection, subtypes: []string{"_CustomHashMap", "_IdentityHashMap"}},
	{name: "_HashSet", library: collection, subtypes: []string{"_CustomHashSet", "_IdentityHashSet"}},
	{name: "_HashMapEntry", library: collection, fields: []knownField{{name: "key", fits: isObjectOrNull}, {name: "value", fits: isObjectOrNull}}},
	{name: "_HashSetEntry", library: collection, fields: []knownField{{name: "key", fits: isObjectOrNull}}},
	{name: "_SplayTree", library: collection, subtypes: []string{"SplayTreeMap", "SplayTreeSet"}},
	{name: "_SplayTreeNode", library: collection, subtypes: []string{"_SplayTreeMapNode", "_SplayTreeSetNode"}, isMixin: true, fields: []knownField{
		{name: "key", fits: isData}, {name: "_left", fits: isObjectOrNull}, {name: "_right", fits: isObjectOrNull},
	}},
	{name: "_SplayTreeMapNode", library: collection, fields: []knownField{{name: "value", fits: isData}}},
	{name: "DefaultMap", library: collection, subtypes: []string{"_ConstMap", "CompactLinkedIdentityHashMap", "CompactLinkedCustomHashMap"}},
	{name: "DefaultSet", library: collection, subtypes: []string{"_ConstSet", "CompactLinkedIdentityHashSet", "CompactLinkedCustomHashSet"}},
	{
		name: "WasmListBase", library: "dart:core", subtypes: []string{"GrowableList", "ModifiableFixedLengthList", "ImmutableList"},
		fields: []knownField{{name: "_length", fits: isNumber}},
	},
	{name: "_Type", library: "dart:core", subtypes: []string{
		"_InterfaceType", "_FunctionType", "_TopType", "_BottomType", "_FutureOrType", "_RecordType", "_AbstractFunctionType", "_AbstractRecordType",
	}},
	{
		name: "WasmTypedDataBase", library: "dart:typed_data", isMixin: true, fields: []knownField{{name: "_data", fits: isObjectOrNull}},
		subtypes: []string{"I8List", "U8List", "U8ClampedList", "I16List", "U16List", "I32List", "U32List", "I64List", "U64List", "F32List", "F64List"},
	},
	{name: "Closure", library: "dart:core"},
	{name: "_Enum", library: "dart:core", subtypes: []string{"_ElementLifecycle"}, isMixin: true, fields: []knownField{{name: "_name", fits: isString}}},

	{name: "Widget", library: widgets},
	{name: "State", library: widgets, fields: []knownField{
		{name: "_widget", fits: isObjectOrNull, holds: "Widget"}, {name: "_element", fits: isElementOfState},
	}},
	{name: "Element", library: widgets, subtypes: []string{"StatefulElement"}, fields: []knownField{
		{name: "_lifecycleState", fits: pointsTo("_ElementLifecycle")},
		{name: "_widget", fits: mayPointTo("Widget"), holds: "Widget"},
		{name: "_parent", fits: pointsTo("Element")},
	}},
	{name: "StatefulElement", library: widgets, fields: []knownField{{name: "_state", fits: pointsTo("State")}}},
	{name: "RenderObjectElement", library: widgets, fields: []knownField{{name: "_renderObject", fits: pointsTo("RenderObject")}}},
	{name: "ChangeNotifier", library: foundation, isMixin: true, fields: []knownField{{name: "_listeners", fits: isList}, {name: "_notificationCallStackDepth"}}},
	{name: "FocusNode", library: "package:flutter/src/widgets/focus_manager.dart", subtypes: []string{"FocusScopeNode"}, fields: []knownField{
		{name: "_context", fits: pointsTo("Element")},
	}},
	{name: "RenderObject", library: "package:flutter/src/rendering/object.dart", fields: []knownField{
		{name: "parentData"}, {name: "_needsLayout"}, {name: "_owner", fits: pointsTo("PipelineOwner")},
	}},
	{name: "Route", library: "package:flutter/src/widgets/navigator.dart", fields: []knownField{
		{name: "_navigator", fits: pointsTo("NavigatorState")}, {name: "_popCompleter"},
	}},
	{name: "WidgetsFlutterBinding", library: "package:flutter/src/widgets/binding.dart", fields: []knownField{
		{name: "_transientCallbacks"}, {name: "_persistentCallbacks"},
	}},
}

// knownLibraryOf is the library of a class of the SDK or of Flutter that heapsh knows by its name, or "".
func knownLibraryOf(name string) string {
	if name == "Object" || name == wasmString || slices.Contains(boxes, name) || recordClass.MatchString(strings.TrimPrefix(name, "_")) {
		return "dart:core"
	}
	for _, known := range knownClasses {
		if known.name == name || slices.Contains(known.subtypes, name) && name != "_ElementLifecycle" {
			return known.library
		}
	}
	return ""
}

// markKnownSubtypes gives classes their supertypes from knownClasses, but not a namesake of the SDK's that has a source.
func (r *reader) markKnownSubtypes() {
	for _, c := range slices.Clone(r.all) {
		for _, known := range knownClasses {
			if slices.Contains(known.subtypes, c.name) && (c.source == nil || !isSDK(known.library) || known.name == "_Enum") {
				r.mark(c, known.name)
			}
		}
	}
}

func isNumber(_ *reader, f *field) bool { return f.numbers > 0 && len(f.targets) == 0 }

// isData reports whether a field has anything but the type arguments of its object.
func isData(r *reader, f *field) bool { return f.key != "$ti" && !mayPointTo("_Type")(r, f) }

func isObjectOrNull(r *reader, f *field) bool { return isData(r, f) && (!r.isWasm || f.numbers == 0) }

func isState(c *class) bool { return c.is("State") }

// isElementOfState takes a field that is always null only if no State is mounted. Else the compiler may have dropped the true one.
func isElementOfState(r *reader, f *field) bool {
	hasState := func(c *class) bool {
		return c.is("Element") && slices.ContainsFunc(c.fields, func(held *field) bool { return mayPointTo("State")(r, held) })
	}
	return pointsTo("Element")(r, f) || len(f.targets)+f.numbers == 0 && !slices.ContainsFunc(r.all, hasState)
}

func isClosure(r *reader, f *field) bool { return pointsTo("Closure")(r, f) }

func isList(r *reader, f *field) bool {
	return f.hasOnly(func(id hs.ClassID) bool {
		return r.classes[id].is("WasmListBase") || r.g.Classes()[id].Kind == hs.KindList
	})
}

func isString(r *reader, f *field) bool {
	return f.hasOnly(func(id hs.ClassID) bool {
		return r.classes[id].is(wasmString) || r.g.Classes()[id].Kind == hs.KindString
	})
}

func pointsTo(supertype string) func(*reader, *field) bool {
	return func(r *reader, f *field) bool {
		return f.hasOnly(func(id hs.ClassID) bool { return r.classes[id].is(supertype) })
	}
}

func mayPointTo(supertype string) func(*reader, *field) bool {
	return func(r *reader, f *field) bool {
		return slices.ContainsFunc(f.targets, func(id hs.ClassID) bool { return r.classes[id].is(supertype) })
	}
}

func (f *field) hasOnly(fits func(hs.ClassID) bool) bool {
	return len(f.targets) > 0 && f.numbers == 0 && !slices.ContainsFunc(f.targets, func(id hs.ClassID) bool { return !fits(id) })
}

func (r *reader) nameKnownFields() {
	for _, known := range knownClasses {
		var family []*class
		for _, c := range r.all {
			i := slices.IndexFunc(c.lineage(), func(one *class) bool { return one.name == known.name && r.mayBeKnown(one, known) })
			if i < 0 {
				continue
			}
			declarer := c.lineage()[i]
			for _, f := range known.fields {
				if !slices.Contains(declarer.declared, f.name) {
					declarer.declared = append(declarer.declared, f.name)
				}
			}
			if c.objects > 0 && known.isMixin && (r.isWasm || known.name == "_Timer") {
				r.nameInFamily([]*class{c}, known)
			} else if c.objects > 0 {
				family = append(family, c)
			}
		}
		r.nameInFamily(family, known)
	}
}

// mayBeKnown tells a known class from one of the same name in another package, such as the Element of an HTML parser.
func (r *reader) mayBeKnown(c *class, known knownClass) bool {
	if isSDK(known.library) {
		return isSDK(c.library)
	}
	isUnplaced := c.isGuessed || len(r.build.Functions) == 0
	return isUnplaced || packageOf(c.library) == packageOf(known.library) || path.Base(known.library) == path.Base(c.library)
}

// nameInFamily goes by what all classes that inherit a field hold in it.
func (r *reader) nameInFamily(family []*class, known knownClass) {
	if len(family) == 0 {
		return
	}
	shared := sharedFields(family)
	for _, wanted := range known.fields {
		i := slices.IndexFunc(shared, func(f *field) bool { return f.name == wanted.name })
		if i < 0 && wanted.fits != nil {
			i = slices.IndexFunc(shared, func(f *field) bool { return f.name == "" && wanted.fits(r, f) })
		}
		if i < 0 {
			continue
		}
		shared[i].name = wanted.name
		for _, c := range family {
			c.give(c.fieldByKey(shared[i].key), wanted.name)
		}
		for _, id := range shared[i].targets {
			if wanted.holds != "" && r.classes[id] != nil {
				r.mark(r.classes[id], wanted.holds)
			}
		}
	}
}

// sharedFields is those that all of some classes have, each with all that they hold in it.
func sharedFields(family []*class) (shared []*field) {
	for _, first := range family[0].fields {
		all := &field{key: first.key}
		isShared := !first.isHidden
		for _, c := range family {
			f := c.fieldByKey(first.key)
			if isShared = isShared && f != nil; !isShared {
				break
			}
			all.name = max(all.name, f.name)
			all.numbers += f.numbers
			all.targets = append(all.targets, f.targets...)
		}
		if isShared {
			slices.Sort(all.targets)
			all.targets = slices.Compact(all.targets)
			shared = append(shared, all)
		}
	}
	return shared
}
