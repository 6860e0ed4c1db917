package dartweb

// The optimiser gives one type to the classes that have the same layout and whose numbers nothing reads,
// such as all that have only a Map. This file tells them apart by the declarations of what holds them.

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// splitLookalikes works outwards, since an object that has got its class may hold others.
func (c *dart2wasm) splitLookalikes() {
	c.findStatics()
	c.moved = map[hs.ObjectID]bool{}
	isMoved := false
	for _, at := range c.staticsInOrder() {
		isMoved = c.moveTo(c.statics[at].holds, c.g.Target(at.holder, at.slot)) || isMoved
	}
	for ; c.splitByFields() || isMoved; isMoved = false {
		c.bindDeclarations()
		c.observeFields()
		c.nameFieldsBySources()
	}
}

func (c *dart2wasm) splitByFields() (isMoved bool) {
	c.eachObject(func(o hs.ObjectID, holder *class) {
		if holder.source == nil {
			return
		}
		for slot, ref := range c.g.Refs(o) {
			if f := holder.fieldByID(c.compiled.FieldID(o, slot)); f != nil {
				isMoved = c.moveTo(f.holds, ref.Target()) || isMoved
			}
		}
	})
	return isMoved
}

func (c *class) isNumberless() bool {
	return c != nil && c.order == 0 && len(c.structs) > 0 && (c.role == roleObject || c.role == roleScope)
}

// moveTo gives an object the class that its holder is declared with, unless anything speaks against that.
func (c *dart2wasm) moveTo(name typeName, o hs.ObjectID) (isMoved bool) {
	shared := c.classOf(o)
	if name.class == "" || !shared.isNumberless() || shared.name == name.class || c.moved[o] {
		return false
	}
	d := c.sources.find(name.class, name.library)
	switch {
	case d == nil, c.sources.isExtended[d.name], !slices.Contains(d.constructors, name.constructor):
		return false
	case d.class == nil && len(c.sources.suiting([]*declaration{d}, shared.ownStruct())) == 1:
		own := c.newClass(d.name, o)
		own.structs = shared.structs
		for _, f := range shared.fields {
			own.fields = append(own.fields, &field{compiled: f.compiled, key: f.key, id: f.id})
		}
		c.bind(own, d)
	case !d.class.isNumberless() || !slices.Equal(d.class.structs, shared.structs):
		return false
	}
	c.moved[o] = true
	shared.objects--
	c.setClass(o, d.class)
	return true
}
