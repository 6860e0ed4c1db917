package dartweb

// This file reads what dart2wasm makes closures, suspended calls, collections and statics of.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

// functionKey is what the closures of one function have in common.
type functionKey struct {
	table hs.ObjectID
	// self is the class of its this, unless that is the SDK's.
	self, context *class
}

func (c *dart2wasm) findParts() {
	globals, numbers := c.slotsOf(c.staticsHolder), c.slotsOf(c.compiled.Follow(c.instance, "func_refs"))
	known := map[functionKey]*function{}
	c.eachObject(func(o hs.ObjectID, found *class) {
		switch found.role {
		case roleClosure, roleSuspended:
			table, context := c.codeOf(o, found)
			if found.role == roleClosure && slices.ContainsFunc(c.g.Refs(context), c.isSuspended) && c.roles[context] == roleScope {
				c.roles[o] = roleAwaitCallback
			}
			key := functionKey{table, c.selfIn(context, 0), c.classOf(context)}
			if known[key] == nil {
				known[key] = c.functionOf(found, key, context, globals, numbers)
			}
			c.functions[o] = known[key]
		case roleQueue, roleMap, roleSet:
			for _, ref := range c.g.Refs(o) {
				if c.roles[ref.Target()] == roleList {
					c.roles[ref.Target()] = roleTable
				}
			}
		case roleBoxed:
			c.unbox(o, found)
		default:
			c.nameTypedArray(o, found)
		}
	})
}

func (c *dart2wasm) findStatics() {
	c.readStatics(c.staticsHolder, "")
	// A large program has tables of them too, one for each of the commonest types.
	for table, number := range c.slotsOf(c.compiled.Follow(c.instance, "tables")) {
		for _, entries := range c.g.Refs(table) {
			if slices.ContainsFunc(c.g.Refs(entries.Target()), func(ref hs.Ref) bool { return c.classOf(ref.Target()) != nil }) {
				c.readStatics(entries.Target(), strconv.Itoa(number)+":")
			}
		}
	}
	slices.Sort(c.roots)
}

// readStatics notes the statics in one of V8's arrays. WebBuild.Statics has its slots after a prefix.
func (c *dart2wasm) readStatics(holder hs.ObjectID, prefix string) {
	c.addStaticsHolder(holder)
	for slot := range c.g.Refs(holder) {
		number, isNumbered := c.compiled.FieldID(holder, slot).Slot()
		// No code sets a constant. Without the module, they cannot be told apart.
		if place := c.build.Statics[prefix+strconv.Itoa(number)]; isNumbered && (place.Line > 0 || c.build.Slots == 0) {
			c.statics[reference{holder, slot}] = c.staticAt(place, "")
		}
	}
}

func (c *dart2wasm) isSuspended(ref hs.Ref) bool { return c.roles[ref.Target()] == roleSuspended }

// codeOf is a closure's table of functions or a suspended call's function, and what has its variables.
func (c *dart2wasm) codeOf(o hs.ObjectID, found *class) (code, context hs.ObjectID) {
	at := func(index int) hs.ObjectID {
		if index < 0 || index >= len(found.fields) {
			return hs.None
		}
		return c.compiled.Follow(o, found.fields[index].compiled)
	}
	if found.role == roleClosure {
		return at(closureTable), at(closureContext)
	}
	i := slices.IndexFunc(found.fields, c.isFunction)
	return at(i), at(i + 1)
}

// selfIn is the class of a tear-off's receiver, or else of the first variable of the outermost scope, which is this if that is captured.
func (c *dart2wasm) selfIn(context hs.ObjectID, depth int) *class {
	if c.roles[context] != roleScope || depth > dartmodel.DeepestNesting {
		if found := c.classOf(context); found != nil && !isSDK(found.library) {
			return found
		}
		return nil
	}
	return c.selfIn(c.g.Target(context, c.firstField(context)), depth+1)
}

func (c *dart2wasm) functionOf(found *class, key functionKey, context hs.ObjectID, globals, numbers map[hs.ObjectID]int) *function {
	var place hs.WebPlace
	for _, ref := range append([]hs.Ref{hs.StrongRef(key.table)}, c.g.Refs(key.table)...) {
		if number, isFunction := numbers[ref.Target()]; isFunction && c.build.Functions[number].Line > 0 {
			place = c.build.Functions[number]
		}
	}
	isLiteral := c.roles[context] == roleScope || c.classOf(context) == nil || c.roles[context] == roleStore
	// The optimiser merges functions that are alike, so that only the place where a closure is made tells them apart.
	if slot, isGlobal := globals[key.table]; isGlobal && isLiteral && c.build.Closures[slot].Line > 0 {
		place = c.build.Closures[slot]
	}
	code := hs.Code{Member: wasmMember(place.Name), IsMethod: !isLiteral && found.role == roleClosure}
	if file := c.fileOf(place); file != nil {
		code.Library = file.Library
	}
	switch file := c.sourceOf(place); {
	case code.IsMethod && key.self != nil:
		code, place = c.tornOff(key.self, code, place)
	case code.IsMethod:
		// The SDK's methods are too often inlined into each other for the map's name to be right.
		code = hs.Code{Class: c.g.Class(context).Name, Library: c.g.Class(context).Library}
	case file.declarerAt(place.Line) != "":
		code.Class = file.declarerAt(place.Line)
	case file == nil && key.self != nil && (place.Line == 0 || key.self.library == unknownLibrary && !isSDK(code.Library) || packageOf(key.self.library) == packageOf(code.Library)):
		code.Class = key.self.name
		code.Library = cmp.Or(code.Library, key.self.library)
	case code.Library == async && (code.Member == "delayed" || code.Member == "any"):
		code.Class = "Future"
	case code.Library == async && code.Member == "periodic" && c.fileName(place) == "stream.dart":
		code.Class = "Stream"
	}
	if place.Line > 0 && isLiteral {
		code.Member = cmp.Or(code.Member, code.Class)
	}
	if found.role == roleSuspended {
		return newSuspended(code, place, key.table)
	}
	f := newFunction(code, place, key.table)
	if !code.IsMethod {
		f.depth = 1
	}
	return f
}

// wasmMember takes off what the compiler adds to the name of an extension's member and of a late field.
func wasmMember(name string) string { return name[strings.LastIndexAny(name, "|#")+1:] }

// tornOff checks the name of a tear-off's method against the source. The map may have that of one which the method only calls.
func (c *dart2wasm) tornOff(receiver *class, code hs.Code, place hs.WebPlace) (hs.Code, hs.WebPlace) {
	code.Class = receiver.name
	if isSDK(code.Library) || code.Library == "" {
		code.Member, code.Library = "", receiver.library
	}
	var named []string
	for _, ancestor := range receiver.lineage() {
		if ancestor.source != nil && packageOf(ancestor.library) == packageOf(receiver.library) {
			named = append(named, ancestor.source.tornOff(receiver)...)
		}
	}
	slices.Sort(named)
	if named = slices.Compact(named); len(named) == 1 && !c.sources.isTornOffOutside(code.Member, receiver) {
		code.Member = named[0]
	}
	for _, ancestor := range receiver.lineage() {
		if ancestor.source != nil && slices.Contains(ancestor.methods, code.Member) {
			code.Class, code.Library = ancestor.name, ancestor.library
			return code, ancestor.source.placeOfMember(code.Member)
		}
	}
	if receiver.source != nil && packageOf(code.Library) == packageOf(receiver.library) {
		code.Member = ""
	}
	return code, place
}

// unbox gives a number or a boolean its value.
func (c *dart2wasm) unbox(o hs.ObjectID, found *class) {
	if found.name == wasmString || len(found.fields) == 0 {
		return
	}
	switch value := c.g.Value(c.compiled.Follow(o, found.fields[len(found.fields)-1].compiled)); {
	case found.name == "BoxedBool":
		c.builder.SetNumber(o, hs.ValueBool, value.Int)
	case value.Type == hs.ValueFloat:
		c.builder.SetFloat(o, value.Float())
	case found.name == "BoxedDouble":
		c.builder.SetFloat(o, float64(value.Int))
	default:
		c.builder.SetNumber(o, hs.ValueInt, value.Int)
	}
}

var typedListName = regexp.MustCompile(`^([UIF])(8|16|32|64)(Clamped)?List$`)

// TypedList tells U8List, F64List and their like by name. array is the class of the array behind one, as a build with names has that.
func TypedList(class string) (array string, elementBytes int64, isTyped bool) {
	// This spares nearly all objects the slower match.
	if !strings.HasSuffix(class, "List") {
		return "", 0, false
	}
	parts := typedListName.FindStringSubmatch(class)
	if parts == nil {
		return "", 0, false
	}
	bits, _ := strconv.ParseInt(parts[2], 10, 64) // The pattern has only numbers there.
	return "Array<Wasm" + strings.Replace(parts[1], "U", "I", 1) + parts[2] + ">", bits / 8, true
}

// nameTypedArray makes bytes of the array behind a typed list, under the name that a build with names has for it.
func (c *dart2wasm) nameTypedArray(o hs.ObjectID, found *class) {
	name, _, isTyped := TypedList(strings.TrimPrefix(found.name, "_"))
	if !isTyped || !isSDK(found.library) {
		return
	}
	for _, ref := range c.g.Refs(o) {
		if array := c.classOf(ref.Target()); array != nil && array.role == roleStore {
			described := &c.g.Classes()[array.id]
			described.Name = name
			described.Kind, described.Origin = hs.KindBytes, hs.OriginSDK
		}
	}
}
