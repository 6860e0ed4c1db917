package dartweb

// dart2wasm makes a struct of each object, with the number of its class in the first field. The optimiser
// gives classes of one layout one type, and drops the fields that no code reads, even that number. This file reads the classes.

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

type dart2wasm struct {
	*reader
	// instance is V8's object for the module.
	instance hs.ObjectID
	// typeNumbers is by V8's shape for a type.
	typeNumbers map[hs.ObjectID]int
	// names is by the number of a class.
	names map[int]string
	// moved has the objects that have got their classes from what holds them.
	moved map[hs.ObjectID]bool
}

const (
	wasmLibrary = "wasm"
	wasmString  = "JSStringImpl"
	wasmNull    = "null (wasm)"
	shapeEdge   = "(shape)"
)

// boxes have a number or a boolean in place of a hash code.
var boxes = []string{"BoxedBool", "BoxedInt", "BoxedDouble"}

func (c *dart2wasm) classify() error {
	c.findInstance()
	if c.names = c.classNames(); len(c.names) == 0 {
		return errNoProgram
	}
	numbered := map[[2]int]*class{}
	var numbers hs.ClassID
	for o := hs.Root; int(o) <= c.g.Len(); o++ {
		if c.compiled.Class(o).Name == wasmNull {
			c.setNull(o)
		}
		if c.compiled.Class(o).Library != wasmLibrary {
			continue
		}
		for slot, ref := range c.g.Refs(o) {
			if c.isNumberField(o, slot) {
				if numbers == 0 {
					numbers = c.addHostClass(hs.Class{Name: "(number)", Package: "dart:core", Kind: hs.KindScalar, Origin: hs.OriginSDK}, ref.Target())
				}
				c.setNumber(ref.Target(), numbers)
			}
		}
		shape := c.compiled.Follow(o, shapeEdge)
		number := c.classNumber(o, shape)
		if key := [2]int{number, int(shape)}; numbered[key] == nil {
			numbered[key] = c.describe(o, shape, number)
		}
		c.setClass(o, numbered[[2]int{number, int(shape)}])
	}
	return nil
}

// findInstance takes the module with the most globals. A Flutter app has its renderer's too.
func (c *dart2wasm) findInstance() {
	for o := hs.Root; int(o) <= c.g.Len(); o++ {
		if c.compiled.Class(o).Name != "system / WasmTrustedInstanceData" {
			continue
		}
		if globals := c.compiled.Follow(o, "tagged_globals_buffer"); c.g.Bytes(globals) > c.g.Bytes(c.staticsHolder) {
			c.instance, c.staticsHolder = o, globals
		}
	}
	c.typeNumbers = c.slotsOf(c.compiled.Follow(c.instance, "managed_object_maps"))
}

// slotsOf has the first slot of each object in one of V8's arrays.
func (c *dart2wasm) slotsOf(array hs.ObjectID) map[hs.ObjectID]int {
	slots := map[hs.ObjectID]int{}
	for slot, ref := range slices.Backward(c.g.Refs(array)) {
		if number, isNumbered := c.compiled.FieldID(array, slot).Slot(); isNumbered {
			slots[ref.Target()] = number
		}
	}
	return slots
}

// classNames falls back on the list from which the program itself prints its types.
func (c *dart2wasm) classNames() map[int]string {
	names := map[int]string{}
	for key, name := range c.program.WasmClasses {
		if number, err := strconv.Atoi(strings.TrimPrefix(key, "Class")); err == nil {
			names[number] = name
		}
	}
	textOf := func(wrapper hs.ObjectID) (text string) {
		for slot, ref := range c.g.Refs(wrapper) {
			if c.host.Link(wrapper, wrapper, slot).Kind == hs.LinkField {
				text = c.g.Value(ref.Target()).Text
			}
		}
		return text
	}
	for _, ref := range c.g.Refs(c.staticsHolder) {
		list := ref.Target()
		if len(names) > 0 || textOf(c.compiled.Follow(list, "1")) != "Object" || textOf(c.compiled.Follow(list, "2")) != "bool" {
			continue
		}
		for slot, element := range c.g.Refs(list) {
			if number, isElement := c.compiled.FieldID(list, slot).Element(); isElement && number > 0 {
				names[number] = textOf(element.Target())
			}
		}
	}
	return names
}

// isNumberField reports whether a reference leads to the text that V8 has made up for a number.
func (c *dart2wasm) isNumberField(o hs.ObjectID, slot int) bool {
	return strings.HasPrefix(c.compiled.FieldName(o, slot), "$") && c.compiled.Class(c.g.Target(o, slot)).Kind == hs.KindString &&
		c.host.Link(o, o, slot).Kind == hs.LinkInternal
}

func (c *dart2wasm) setNumber(o hs.ObjectID, numbers hs.ClassID) {
	c.builder.SetClass(o, numbers)
	c.roles[o] = roleNumber
	text := c.compiled.Value(o).Text
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		c.builder.SetNumber(o, hs.ValueInt, n)
	} else if f, err := strconv.ParseFloat(text, 64); err == nil {
		c.builder.SetFloat(o, f)
	}
}

// placeholder is the number of an object that the compiler uses where a type demands one and there is none yet.
const placeholder = -1

// classNumber is the number of o's class, which its first field has, or 0 if that is none.
func (c *dart2wasm) classNumber(o, shape hs.ObjectID) int {
	first := c.g.Value(c.g.Target(o, c.firstField(o)))
	// The decoder has tried a map's names, and has left the objects that contradict them.
	isForeign := len(c.program.WasmClasses) > 0 && strippedType.MatchString(c.compiled.Class(o).Name)
	switch second := c.g.Value(c.g.Target(o, c.firstField(o)+1)); {
	case first.Type != hs.ValueInt || !c.program.HasClassNumber(shape):
		return 0
	case first.Int == 0 && second.Type == hs.ValueInt && second.Int == 0:
		return placeholder
	case c.names[int(first.Int)] == "" || isForeign:
		return 0
	}
	return int(first.Int)
}

// firstField is the slot of a struct's first field, or -1 for an array.
func (c *dart2wasm) firstField(o hs.ObjectID) int {
	for slot := range c.g.Refs(o) {
		if strings.HasPrefix(c.compiled.FieldName(o, slot), "$") {
			return slot
		}
		if _, isElement := c.compiled.FieldID(o, slot).Element(); isElement {
			break
		}
	}
	return -1
}

// supertypesOf lists the shapes of the types above one, the topmost first.
func (c *dart2wasm) supertypesOf(shape hs.ObjectID) (shapes []hs.ObjectID) {
	description := c.compiled.Follow(shape, "constructor")
	for slot, ref := range c.g.Refs(description) {
		if _, isHidden := c.compiled.FieldID(description, slot).Slot(); isHidden && ref.Target() != shape {
			shapes = append(shapes, ref.Target())
		}
	}
	return shapes
}

var (
	strippedType = regexp.MustCompile(`^canon\d+$`)
	// typeSuffix is what the optimiser adds to the name of a type that it has rewritten.
	typeSuffix = regexp.MustCompile(`(_\d+)+$`)
)

func (c *dart2wasm) describe(o, shape hs.ObjectID, number int) *class {
	name := cmp.Or(c.names[number], typeSuffix.ReplaceAllString(c.compiled.Class(o).Name, ""))
	found := c.newClass(name, o)
	found.order = number
	for _, one := range append(c.supertypesOf(shape), shape) {
		if typeNumber, isKnown := c.typeNumbers[one]; isKnown {
			found.structs = append(found.structs, typeNumber)
		}
	}
	for slot := range c.g.Refs(o) {
		if compiled := c.compiled.FieldName(o, slot); strings.HasPrefix(compiled, "$") {
			index := len(found.fields)
			isHidden := number > 0 && (index == 0 || index == 1 && c.isNumberField(o, slot) && !slices.Contains(boxes, name))
			found.fields = append(found.fields, &field{compiled: compiled, key: "$field" + strconv.Itoa(index), id: c.compiled.FieldID(o, slot), isHidden: isHidden})
		}
	}
	switch {
	case name == "_Closure":
		found.role = roleClosure
		found.library = "dart:core"
		c.mark(found, "Closure")
	case number == placeholder:
		found.name, found.role, found.library, found.order = "(placeholder)", roleInternal, "dart:_wasm", 0
	case number > 0:
		c.place(found, c.build.Classes[strconv.Itoa(number)])
	case len(found.fields) == 0:
		found.role = roleStore
		found.library = "dart:_wasm"
		if strippedType.MatchString(name) {
			found.name = "WasmArray"
		}
	default:
		c.place(found, c.build.Structs[found.ownStruct()])
	}
	return found
}

// recordClass is like Record_1_granted_open, with the number of positional fields and the names of the others.
var recordClass = regexp.MustCompile(`^Record_(\d+)((?:_.+)?)$`)

func (c *dart2wasm) compiledName(found *class, f *field) string {
	if shape := recordClass.FindStringSubmatch(found.name); shape != nil {
		positional, _ := strconv.Atoi(shape[1]) // Too many match no count of fields.
		named := strings.Split(shape[2], "_")[1:]
		// The count is off if the optimiser has dropped a field, or if a name has a _ in it.
		if shown := slices.DeleteFunc(slices.Clone(found.fields), func(one *field) bool { return one.isHidden }); len(shown) == positional+len(named) {
			return nameInRecord(slices.Index(shown, f), positional, named)
		}
		for _, name := range named {
			if elected, _ := c.elect(found, nil, &declaration{}, name); elected == f {
				return name
			}
		}
	}
	if f.compiled == f.key {
		return ""
	}
	// A late field is like _#Page#title.
	return f.compiled[max(0, strings.LastIndex(f.compiled, "#"))+1:]
}
