package heapsnapshot

import (
	"maps"
	"slices"
)

// Revise starts a second reading of a heap whose program was compiled to the language of its runtime.
// The new graph has the same objects and references, so sets and ids mean the same in both. The caller
// may change their classes, names, values and strengths. g stays as it is, and can be revised only once.
func (g *Graph) Revise() *Builder {
	b := &Builder{objects: len(g.value), holder: ObjectID(len(g.value)), totalBytes: g.totalBytes}
	b.g = Graph{
		compiled: g, classes: slices.Clone(g.classes), fields: slices.Clone(g.fields),
		class: narrowColumn{narrow: slices.Clone(g.class.narrow), wide: maps.Clone(g.class.wide)},
		value: slices.Clone(g.value), refs: slices.Clone(g.refs), refFields: slices.Clone(g.refFields),
		values: valueArena{blocks: slices.Clip(g.values.blocks), used: g.values.used},
		bytes:  g.bytes, identity: g.identity, firstRef: g.firstRef, external: g.external, ephemerons: g.ephemerons,
		fillIdentities: g.fillIdentities,
	}
	return b
}

// AsCompiled undoes Revise. It is nil for a graph that was not made so.
func (g *Graph) AsCompiled() *Graph { return g.Unredacted().compiled }

// RenameRef gives one reference of a revised graph another name.
func (b *Builder) RenameRef(holder ObjectID, slot int, field FieldID) {
	b.g.refFields[b.g.FirstRef(holder)+slot] = field
}

// AddRoots gives Root of a revised graph more references, after those that it has. All others keep their slots.
func (b *Builder) AddRoots(roots []Ref) {
	g := &b.g
	end := g.FirstRef(Root + 1)
	g.refs = slices.Insert(g.refs, end, roots...)
	g.refFields = slices.Insert(g.refFields, end, make([]FieldID, len(roots))...)
	g.firstRef = slices.Clone(g.firstRef)
	for o := Root + 1; int(o) < len(g.firstRef); o++ {
		g.firstRef[o] += uint32(len(roots))
	}
}
