package dartweb

// This file reads what dart2js makes closures, suspended calls, hash tables and statics of.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

func (c *dart2js) findParts() {
	byPrototype := map[hs.ObjectID]*function{}
	c.eachObject(func(o hs.ObjectID, found *class) {
		for slot, ref := range c.g.Refs(o) {
			// A late field that is not set has the object of the statics in it.
			if ref.Target() == c.staticsHolder {
				c.weaken(o, slot)
			}
		}
		switch found.role {
		case roleClosure:
			c.readClosure(o, found, byPrototype)
		case roleSuspended:
			c.readSuspended(o)
		case roleMap, roleSet:
			c.readHashTable(o, found)
		case roleRecord:
			// One with more than four fields has them in an array.
			if found.is("_RecordN") && len(found.fields) == 1 {
				c.roles[c.compiled.Follow(o, found.fields[0].compiled)] = roleStore
			}
		case roleQueue:
			c.roles[c.g.Follow(o, "_table")] = roleStore
		default:
		}
	})
	c.roles[hs.None] = roleNone
	c.readStatics()
	slices.Sort(c.roots)
}

func (c *dart2js) readClosure(o hs.ObjectID, found *class, byPrototype map[hs.ObjectID]*function) {
	prototype := c.compiled.Follow(o, "__proto__")
	if c.compiled.Class(o).Name == prototypeClass {
		prototype = o
	}
	if byPrototype[prototype] == nil {
		byPrototype[prototype] = c.functionOf(o, found, prototype)
	}
	c.functions[o] = byPrototype[prototype]
	if strings.HasPrefix(found.name, "_awaitOnObject_closure") {
		c.roles[o] = roleAwaitCallback
	}
	for slot, ref := range c.g.Refs(o) {
		// The variables that are assigned after they are captured lie in a plain object.
		if box := ref.Target(); found.name != tearOffClass && c.compiled.Class(box).Name == "Object" && c.classOf(box) == nil && c.isProperty(o, slot) && c.isBox(box) {
			c.roles[box] = roleScope
		}
	}
}

// isBox tells one from an object of JavaScript that the program has captured.
func (c *dart2js) isBox(o hs.ObjectID) bool {
	return c.compiled.Class(o).Origin == hs.OriginSDK && o != c.staticsHolder && c.roles[o] != roleStore
}

// closureClass is how the class of a closure is named after the function around it.
var closureClass = regexp.MustCompile(`^(?:(_*[A-Z][A-Za-z0-9]*)[_$])?(.*?)_*closure\d*$`)

// arity ends the name of a method in a plain build.
var arity = regexp.MustCompile(`\$\d.*$`)

func (c *dart2js) functionOf(o hs.ObjectID, found *class, prototype hs.ObjectID) *function {
	if found.name == tearOffClass {
		method := c.compiled.Follow(prototype, "$_target")
		place := c.placeOfFunction(method)
		if place.Line == 0 && !c.isMinified() {
			receiver := c.g.Class(c.receiverOf(o))
			written, _ := c.host.Program().Code(method)
			code := hs.Code{Class: receiver.Name, Member: arity.ReplaceAllString(c.g.Value(method).Text, ""), Library: cmp.Or(receiver.Library, written.Library), IsMethod: true}
			return newFunction(code, place, prototype)
		}
		code := c.codeAt(place)
		code.IsMethod = true
		return newFunction(code, place, prototype)
	}
	code := c.codeAt(found.place)
	if parts := closureClass.FindStringSubmatch(found.name); found.place.Line == 0 && parts != nil {
		code = hs.Code{Class: parts[1], Member: cmp.Or(parts[2], parts[1]), Library: found.library}
	}
	f := newFunction(code, found.place, prototype)
	f.depth = max(1, strings.Count(strings.TrimPrefix(found.place.Name, code.Class+"."), "."))
	return f
}

// readSuspended goes from the closure that resumes a call, through a function that catches errors, to the
// function that is its body. The variables of that one are the call's locals.
func (c *dart2js) readSuspended(call hs.ObjectID) {
	holder := call
	var context hs.ObjectID
	var body hs.ObjectID
	for range 2 {
		for _, ref := range c.g.Refs(holder) {
			if c.compiled.Class(ref.Target()).Name == "Function" && c.compiled.Class(ref.Target()).Origin == hs.OriginSDK {
				body = ref.Target()
			}
		}
		context = c.compiled.Follow(body, "context")
		c.roles[body] = roleFrame
		c.roles[context] = roleFrame
		holder = context
	}
	place := c.placeOfFunction(body)
	code := c.codeAt(place)
	if self := c.compiled.Follow(context, "$async$self"); place.Line == 0 && self != hs.None {
		code = hs.Code{Class: c.g.Class(self).Name, Library: c.g.Class(self).Library}
	}
	c.functions[call] = newSuspended(code, place, c.compiled.Follow(body, "shared"))
}

// readHashTable finds the objects that have the entries by string and by number, and the one that has lists of them by hash code.
func (c *dart2js) readHashTable(o hs.ObjectID, found *class) {
	for slot, ref := range c.g.Refs(o) {
		f := found.fieldByID(c.compiled.FieldID(o, slot))
		if f != nil && f.key != "$ti" && c.compiled.Class(ref.Target()).Kind == hs.KindList {
			c.readKeys(ref.Target())
		}
		if f == nil || c.compiled.Class(ref.Target()).Name != "Object" || c.classOf(ref.Target()) != nil {
			continue
		}
		c.roles[ref.Target()] = roleIndex
		if f.name != "_rest" && f.key != "d" {
			continue
		}
		for _, bucket := range c.g.Refs(ref.Target()) {
			if c.compiled.Class(bucket.Target()).Kind == hs.KindList {
				c.roles[bucket.Target()] = roleStore
			}
		}
	}
}

// readKeys takes out the second hold on each key.
func (c *dart2js) readKeys(list hs.ObjectID) {
	c.roles[list] = roleKeys
	for slot := range c.g.Refs(list) {
		if c.host.Link(list, list, slot).Kind == hs.LinkElement {
			c.weaken(list, slot)
		}
	}
}

// readStatics also takes out the second hold on each final one, which its getter has.
func (c *dart2js) readStatics() {
	holder := c.staticsHolder
	c.addStaticsHolder(holder)
	values := c.g.NewSet()
	for slot, ref := range c.g.Refs(holder) {
		if c.host.Link(holder, holder, slot).Kind != hs.LinkStatic {
			continue
		}
		compiled := c.compiled.Field(c.compiled.FieldID(holder, slot))
		place := c.build.Statics[cmp.Or(compiled.Alias, compiled.Name)]
		_, isGetter := c.host.Program().Code(ref.Target())
		switch {
		case ref.Target() == holder:
		case isGetter && place.Line == 0:
			c.statics[reference{holder, slot}] = static{}
		case c.classOf(ref.Target()).is("_Cell") && isSDK(c.classOf(ref.Target()).library):
			c.statics[reference{holder, slot}] = static{}
			c.readCell(ref.Target(), c.staticAt(place, compiled.Name))
			values.Add(ref.Target())
		default:
			values.Add(ref.Target())
			c.statics[reference{holder, slot}] = c.staticAt(place, compiled.Name)
		}
	}
	for at, described := range c.statics {
		context := c.compiled.Follow(c.g.Target(at.holder, at.slot), "context")
		for variable, ref := range c.g.Refs(context) {
			if described.name == "" && values.Has(ref.Target()) {
				c.weaken(context, variable)
			}
		}
	}
}

// readCell finds a late static in the object that dart2js keeps it in. That has its name, and then its value or else itself.
func (c *dart2js) readCell(cell hs.ObjectID, s static) {
	c.addStaticsHolder(cell)
	fields := c.classOf(cell).fields
	for slot, ref := range c.g.Refs(cell) {
		if f := c.fieldOf(cell, slot); f != nil && f == fields[len(fields)-1] && ref.Target() != cell {
			c.statics[reference{cell, slot}] = s
		}
	}
}
