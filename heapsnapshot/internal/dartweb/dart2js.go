package dartweb

// dart2js makes a prototype for each class, and a class for each closure. This file reads the classes.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
)

type dart2js struct {
	*reader
	// byPrototype has nil for one that is not Dart's.
	byPrototype map[hs.ObjectID]*class
}

// tearOffClass is what V8 calls the closures that stand for methods. Each method has a prototype of its own.
const tearOffClass = "tear_off"

func (c *dart2js) classify() error {
	c.byPrototype = map[hs.ObjectID]*class{}
	c.staticsHolder = c.program.Statics
	c.findScripts()
	c.checkBuild()
	tearOffs := c.newClass(tearOffClass, hs.None)
	tearOffs.library = "dart:core"
	tearOffs.role = roleClosure
	c.mark(tearOffs, "Closure")
	for o := hs.Root; int(o) <= c.g.Len(); o++ {
		described := c.compiled.Class(o)
		// That of a static function is its own prototype.
		isTearOff := described.Name == tearOffClass || described.Name == prototypeClass && c.compiled.Follow(o, "$static_name") != hs.None
		switch {
		case isTearOff:
			c.setClass(o, tearOffs)
		case described.Origin == hs.OriginApp && c.isScript(described.Library):
			if found := c.classAt(c.compiled.Follow(o, "__proto__"), o, 0); found != nil {
				c.addFields(found, o)
				c.setClass(o, found)
			}
		case described.Kind == hs.KindScalar && c.g.Value(o).Type == hs.ValueNull:
			c.setNull(o)
		}
	}
	if len(c.byPrototype) == 0 {
		return errNoProgram
	}
	return nil
}

const prototypeClass = "(prototype)"

// findScripts also sets apart their scopes. But for the statics, all in those is classes, functions, types and constants.
func (c *dart2js) findScripts() {
	c.scripts = map[string]int{}
	scopes := c.addHostClass(hs.Class{Name: "(Dart program)", Package: "the engine", Origin: hs.OriginMetadata}, c.program.Scope)
	for _, function := range c.program.Globals {
		code, isCode := c.host.Program().Code(function)
		scope := c.compiled.Follow(function, "context")
		if !isCode || c.isScript(code.Library) && scope != c.program.Scope {
			continue
		}
		c.scripts[code.Library] = hs.DeferredPart(code.Library)
		if scope == c.program.Scope {
			c.scripts[code.Library] = 0
		}
		if c.compiled.ClassID(scope) == c.compiled.ClassID(c.program.Scope) {
			c.builder.SetClass(scope, scopes)
			c.roles[scope] = roleProgram
		}
	}
}

// checkBuild drops the map of another build, in which few methods start where those of the heap do. A plain build has no names to go by.
func (c *dart2js) checkBuild() {
	if len(c.build.Functions) == 0 {
		return
	}
	var all, agreeing int
	for o := hs.Root; int(o) <= c.g.Len(); o++ {
		if c.compiled.Class(o).Name != prototypeClass {
			continue
		}
		for _, ref := range c.g.Refs(o) {
			if place := c.placeOfFunction(ref.Target()); place.Line > 0 {
				all++
				if strings.HasPrefix(c.g.Value(o).Text, declarerIn(place.Name)) {
					agreeing++
				}
			}
		}
	}
	// The others are methods of mixins.
	if agreeing*3 <= all {
		c.dropBuild("its functions do not start where those of the heap do")
	}
}

// classAt is the class whose objects have a prototype, or nil. example may be None.
func (c *dart2js) classAt(prototype, example hs.ObjectID, depth int) *class {
	found, isKnown := c.byPrototype[prototype]
	if isKnown || depth > dartmodel.DeepestNesting {
		return found
	}
	c.byPrototype[prototype] = nil
	constructor := c.compiled.Follow(prototype, "constructor")
	code, _ := c.host.Program().Code(constructor)
	if !c.isScript(code.Library) {
		return nil
	}
	name := c.g.Value(constructor).Text
	found = c.newClass(name, example)
	found.order = c.lineOf(constructor)
	found.isUnmapped = !c.isMapped(code.Library)
	c.byPrototype[prototype] = found
	if super := c.classAt(c.compiled.Follow(prototype, "__proto__"), hs.None, depth+1); super != nil {
		found.inherit(super)
	}
	if found.is("Closure") {
		found.role = roleClosure
	}
	c.readMethods(found, prototype)
	return found
}

// readMethods also finds the class's library, for the map has few constructors.
func (c *dart2js) readMethods(found *class, prototype hs.ObjectID) {
	// mixins names the other classes whose methods the prototype has.
	var mixins []string
	for slot, ref := range c.g.Refs(prototype) {
		place := c.placeOfFunction(ref.Target())
		declarer := declarerIn(place.Name)
		switch {
		case place.Line == 0 || c.compiled.FieldName(prototype, slot) == "constructor":
		case found.role == roleClosure && found.library == "":
			c.place(found, place)
		case found.role == roleClosure:
		case strings.TrimRight(found.name, "0123456789") == declarer || found.name == declarer:
			// A plain build numbers the classes that have the same name.
			found.name = declarer
			found.methods = append(found.methods, parseFunction(place.Name).Member)
			if found.library == "" {
				c.place(found, place)
			}
		case !slices.Contains(mixins, declarer):
			mixins = append(mixins, declarer)
			if mixin := c.abstractClass(declarer); mixin.library == "" {
				c.place(mixin, place)
			}
		}
	}
	if found.library == "" {
		c.place(found, c.build.Classes[found.name])
	}
	for _, mixin := range mixins {
		c.mark(found, mixin)
	}
}

// addFields goes by the first object of a class. The constructor sets all fields, so the others have the same.
func (c *dart2js) addFields(found *class, o hs.ObjectID) {
	if found.objects > 0 {
		return
	}
	found.example = o
	for slot := range c.g.Refs(o) {
		link := c.host.Link(o, o, slot)
		// The identity of an object is added when it is first asked for.
		if name := c.compiled.FieldName(o, slot); c.isProperty(o, slot) && !strings.HasPrefix(name, "<symbol") && link.Name != "" {
			alias := c.compiled.Field(c.compiled.FieldID(o, slot)).Alias
			found.fields = append(found.fields, &field{compiled: name, key: cmp.Or(alias, name), id: c.compiled.FieldID(o, slot)})
		}
	}
	for _, name := range c.host.Values().OmittedNames(o) {
		found.fields = append(found.fields, &field{compiled: name, key: name, id: noField, numbers: 1})
	}
	if c.isMinified() {
		slices.SortStableFunc(found.fields, func(a, b *field) int { return cmp.Compare(rankOf(a.key), rankOf(b.key)) })
	}
}

// noField is the id of no reference.
var noField = hs.SlotField(hs.MaxFieldNumber)

// isProperty tells a field of Dart from V8's own references, the prototype and the type arguments.
func (c *dart2js) isProperty(o hs.ObjectID, slot int) bool {
	kind := c.host.Link(o, o, slot).Kind
	name := c.compiled.FieldName(o, slot)
	return kind == hs.LinkField || c.compiled.Class(o).Kind.IsCollection() && c.compiled.FieldID(o, slot).IsListed() && strings.Contains(name, "_") && name != "__proto__"
}

func (c *dart2js) isMinified() bool { return c.program.IsMinified }

// shortNames is those that a minified class gives its first fields, in the order of their declarations.
var shortNames = strings.Fields("a b c d e f r w x y z Q as at ax ay ch CW cx cy db dx dy fr fx fy go id k1 k2 k3 k4 ok p1 p2 p3 p4 R8 RG rx ry to x1 x2 xr y1 y2")

// rankOf puts last the fields of mixins, which end in $.
func rankOf(minified string) int {
	if rank := slices.Index(shortNames, minified); rank >= 0 {
		return rank
	}
	if strings.HasSuffix(minified, "$") {
		return len(shortNames) + 1 + rankOf(strings.TrimRight(minified, "$"))
	}
	return len(shortNames)
}

func (c *dart2js) completeClasses() {
	c.markKnownSubtypes()
	c.bindDeclarations()
}

// splitLookalikes has nothing to do, for each class has its prototype.
func (c *dart2js) splitLookalikes() {}

var (
	// libraryPrefix keeps apart the private names of several libraries, as in _async$_state.
	libraryPrefix = regexp.MustCompile(`^_\w*\$(_\w+)$`)
	// lateField is like __Page__title_F.
	lateField = regexp.MustCompile(`^__(\w+)_[AF]I?\d*$`)
)

func (c *dart2js) compiledName(found *class, f *field) string {
	name := f.compiled
	switch {
	case found.is("_Record"):
		if found.is("_RecordN") {
			return ""
		}
		return c.recordField(found, max(slices.Index(shortNames, f.key), slices.Index([]string{"_0", "_1", "_2", "_3"}, f.key)))
	case c.isMinified() && name == f.key, found.is("_Timer"):
		return ""
	case found.role == roleClosure:
		return strings.TrimPrefix(name, "$")
	}
	lineage := found.lineage()
	// A field of a mixin starts with the mixin's name, and a late one with its class's.
	withoutClass := func(name string) string {
		for _, ancestor := range lineage {
			if rest, hasPrefix := strings.CutPrefix(name, ancestor.name+"_"); hasPrefix {
				return rest
			}
		}
		return name
	}
	name = libraryPrefix.ReplaceAllString(withoutClass(name), "$1")
	if late := lateField.FindStringSubmatch(name); late != nil {
		return withoutClass(late[1])
	}
	return strings.TrimPrefix(name, "$")
}

// recordRecipe is the type that the prototype of a record has, such as "+granted,open(1,2,3)".
var recordRecipe = regexp.MustCompile(`^\+([\w$,]*)\(([\d,]+)\)$`)

// recordField names a record's field by its index, like "$1" or "width". It is "" if the prototype does not tell.
func (r *runtime) recordField(record *class, index int) string {
	for _, ref := range r.g.Refs(r.compiled.Follow(record.example, "__proto__")) {
		if recipe := recordRecipe.FindStringSubmatch(r.g.Value(ref.Target()).Text); recipe != nil {
			named := strings.FieldsFunc(recipe[1], func(r rune) bool { return r == ',' })
			return nameInRecord(index, strings.Count(recipe[2], ",")+1-len(named), named)
		}
	}
	return ""
}

// lineOf is the WebLine on which a function starts, or 0 for anything but a function of the program's scripts.
func (r *runtime) lineOf(function hs.ObjectID) int {
	code, isCode := r.host.Program().Code(function)
	if !isCode || !r.isScript(code.Library) {
		return 0
	}
	return hs.WebLine(r.scripts[code.Library], r.compiled.Capabilities().Scripts.OutlineOf(function).Position.Line)
}

// placeOfFunction is where a function stands in the source, or zero if no map has it.
func (r *runtime) placeOfFunction(function hs.ObjectID) hs.WebPlace {
	if line := r.lineOf(function); line > 0 {
		return r.build.Functions[line]
	}
	return hs.WebPlace{}
}
