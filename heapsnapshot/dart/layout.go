package dart

import (
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// role is what a class of the VM or the SDK does. It is found once per class, so
// that nothing else needs to compare names.
type role uint8

const (
	roleNone role = iota
	roleRoot
	roleRootSlice
	roleIsolate
	roleNull
	roleSentinel
	roleBool
	roleSmi
	roleMint
	roleDouble
	roleOneByteString
	roleTwoByteString
	roleTypedData
	roleView
	roleArray
	roleGrowable
	roleQueue
	roleLinked
	roleHashed
	roleHashEntry
	roleSplay
	roleSplayNode
	roleRecord
	roleClosure
	roleContext
	roleSuspendState
	roleFuture
	roleFutureListener
	roleExpando
	roleCode
	roleObjectPool
	roleField
	roleClass
	roleTypeArguments
	roleReceivePort
	// The roles from here on have weak references.
	roleWeakReference
	roleWeakProperty
	roleFinalizerEntry
	roleWeakArray

	firstWeakRole = roleWeakReference
)

// firstElement is the slot of an array's element 0, after its type arguments and length.
const firstElement = 2

// The slots of a typed-data view, which the file does not name.
const (
	viewLength  = 0
	viewBacking = 1
	viewOffset  = 2
)

// The slots of a FinalizerEntry, which Dart 2.17 does not name, and those of a WeakProperty.
const (
	valueOfEntry     = 0
	detachOfEntry    = 1
	tokenOfEntry     = 2
	finalizerOfEntry = 3

	keyOfProperty   = 0
	valueOfProperty = 1
)

// layout says where a class keeps what. A slot that it lacks is -1.
type layout struct {
	role role
	kind hs.Kind
	// store holds the elements, entries or captured variables.
	store int
	// index is a hash table that belongs with the store.
	index    int
	typeArgs int
	// width is the bytes per element of typed data.
	width int64
	// storeIsLast says that the store is the last reference, and store only the lowest that it can be.
	storeIsLast bool
}

type traits struct {
	role role
	kind hs.Kind
}

const rootSliceClass = "Root slice"

// vmClasses have no library. Any other class without one is metadata.
var vmClasses = map[string]role{
	"Root": roleRoot, rootSliceClass: roleRootSlice, "Read-Only Pages": roleRootSlice, "ObjectStore": roleRootSlice,
	"Isolate": roleIsolate, "Context": roleContext, "Sentinel": roleSentinel, "Code": roleCode,
	"ObjectPool": roleObjectPool, "Field": roleField, "Class": roleClass, "WeakArray": roleWeakArray, "TypeArguments": roleTypeArguments,
}

var sdkClasses = map[string]traits{
	"Null": {roleNull, hs.KindScalar}, "bool": {roleBool, hs.KindScalar}, "_Smi": {roleSmi, hs.KindScalar},
	"_Mint": {roleMint, hs.KindScalar}, "_Double": {roleDouble, hs.KindScalar},

	"_OneByteString": {roleOneByteString, hs.KindString}, "_ExternalOneByteString": {roleOneByteString, hs.KindString},
	"_TwoByteString": {roleTwoByteString, hs.KindString}, "_ExternalTwoByteString": {roleTwoByteString, hs.KindString},

	"_List": {roleArray, hs.KindList}, "_ImmutableList": {roleArray, hs.KindList}, "_GrowableList": {roleGrowable, hs.KindList},
	"ListQueue": {role: roleQueue},

	"_Map": {roleLinked, hs.KindMap}, "_ConstMap": {roleLinked, hs.KindMap},
	"_InternalLinkedHashMap": {roleLinked, hs.KindMap}, "_InternalImmutableLinkedHashMap": {roleLinked, hs.KindMap},
	"CompactLinkedIdentityHashMap": {roleLinked, hs.KindMap}, "_CompactLinkedIdentityHashMap": {roleLinked, hs.KindMap},
	"CompactLinkedCustomHashMap": {roleLinked, hs.KindMap}, "_CompactLinkedCustomHashMap": {roleLinked, hs.KindMap},
	"_HashMap": {roleHashed, hs.KindMap}, "_IdentityHashMap": {roleHashed, hs.KindMap}, "_CustomHashMap": {roleHashed, hs.KindMap},
	"SplayTreeMap": {roleSplay, hs.KindMap}, "_HashMapEntry": {role: roleHashEntry}, "_SplayTreeMapNode": {role: roleSplayNode},

	"_Set": {roleLinked, hs.KindSet}, "_ConstSet": {roleLinked, hs.KindSet},
	"_CompactLinkedHashSet": {roleLinked, hs.KindSet}, "_CompactImmutableLinkedHashSet": {roleLinked, hs.KindSet},
	"_InternalLinkedHashSet": {roleLinked, hs.KindSet}, "_InternalImmutableLinkedHashSet": {roleLinked, hs.KindSet},
	"CompactLinkedIdentityHashSet": {roleLinked, hs.KindSet}, "_CompactLinkedIdentityHashSet": {roleLinked, hs.KindSet},
	"CompactLinkedCustomHashSet": {roleLinked, hs.KindSet}, "_CompactLinkedCustomHashSet": {roleLinked, hs.KindSet},
	"_HashSet": {roleHashed, hs.KindSet}, "_IdentityHashSet": {roleHashed, hs.KindSet}, "_CustomHashSet": {roleHashed, hs.KindSet},
	"SplayTreeSet": {roleSplay, hs.KindSet}, "_HashSetEntry": {role: roleHashEntry}, "_SplayTreeSetNode": {role: roleSplayNode},

	"_Record": {role: roleRecord}, "_Closure": {role: roleClosure}, "_SuspendState": {role: roleSuspendState},
	"_Future": {role: roleFuture}, "_FutureListener": {role: roleFutureListener}, "Expando": {role: roleExpando},
	"_RawReceivePort": {role: roleReceivePort},

	"_WeakReference": {role: roleWeakReference}, "_WeakReferenceImpl": {role: roleWeakReference},
	"_WeakProperty": {role: roleWeakProperty}, "FinalizerEntry": {role: roleFinalizerEntry},
}

// typeClasses are declared in dart:core, but only the VM makes them.
var typeClasses = []string{"_Type", "_FunctionType", "_RecordType", "_TypeParameter", "_TypeRef"}

// classify fills in what the file does not say about a class. The library counts
// as much as the name, because a program can have its own Context or _List.
func classify(class *hs.Class, fields []hs.Field) layout {
	l := layout{store: -1, index: -1}
	class.Package = packageOf(class.Library)
	switch {
	case class.Library == "":
		class.Origin = hs.OriginMetadata
		l.role = vmClasses[class.Name]
		if l.role == roleRoot || l.role == roleRootSlice || l.role == roleIsolate || l.role == roleContext {
			class.Origin = hs.OriginRuntime
		}
	case class.Library == "dart:typed_data":
		class.Origin = hs.OriginSDK
		l.role, l.width = typedData(class.Name)
		if l.role != roleNone {
			l.kind = hs.KindBytes
		}
	case dartmodel.IsSDK(class.Library):
		class.Origin = hs.OriginSDK
		if slices.Contains(typeClasses, class.Name) {
			class.Origin = hs.OriginMetadata
		}
		l.role = sdkClasses[class.Name].role
		l.kind = sdkClasses[class.Name].kind
	}
	class.Kind = l.kind

	slotOf := func(names ...string) int {
		return slices.IndexFunc(fields, func(f hs.Field) bool { return slices.Contains(names, f.Name) })
	}
	l.typeArgs = slotOf("type_arguments_", "type_arguments", ":type_arguments")
	switch l.role {
	case roleGrowable, roleQueue, roleLinked, roleHashed, roleSplay, roleExpando:
		l.store = slotOf("data_", "_data", "_table", "_buckets", "_root")
		l.index = slotOf("index_", "_index", "_indexNullable")
		// Dart 2 names no field of a constant map or set, but lays it out like any other.
		if l.role == roleLinked && len(fields) == 0 {
			l.typeArgs = 0
			l.store = 2
			l.index = 5
		}
	case roleClosure:
		l.store = slotOf("context_")
		// Newer VMs leave the context unnamed, after any type arguments.
		if l.store < 0 {
			l.store = len(fields)
			l.storeIsLast = true
		}
	default:
	}
	return l
}

// packageOf takes the folder of a plain file for its package.
func packageOf(library string) string {
	switch {
	case library == "":
		return "(runtime)"
	case dartmodel.IsSDK(library):
		return "dart:"
	case strings.HasPrefix(library, "package:"):
		name, _, _ := strings.Cut(library, "/")
		return name
	case strings.Contains(library, "/"):
		return library[:strings.LastIndexByte(library, '/')+1]
	}
	return library
}

// typedData recognises _Uint8List, _ExternalUint8Array, _UnmodifiableUint8ArrayView
// and their like.
func typedData(name string) (role, int64) {
	if name == "_ByteDataView" || name == "_UnmodifiableByteDataView" {
		return roleView, 1
	}
	element := elementType(name)
	found := roleTypedData
	if element == "" {
		return roleNone, 0
	}
	if strings.HasSuffix(name, "View") {
		found = roleView
	}
	width := int64(1)
	for _, digits := range strings.FieldsFunc(element, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.ParseInt(digits, 10, 8)
		width *= n
	}
	return found, max(1, width/8)
}

// elementType is "Uint8" for each class that implements Uint8List, and "" for others.
func elementType(name string) string {
	rest, private := strings.CutPrefix(name, "_")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "External"), "Unmodifiable")
	for _, suffix := range []string{"List", "Array", "ArrayView"} {
		if element, ok := strings.CutSuffix(rest, suffix); ok && private && strings.ContainsAny(element, "0123456789") && !strings.Contains(element, "&") {
			return element
		}
	}
	return ""
}
