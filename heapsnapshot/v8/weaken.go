package v8

import (
	"bytes"
	"slices"
	"sort"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// weakenRepeats leaves one strong edge for each reference that the program has.
// V8 lists a property or an element twice, from its object and from the array
// that really holds it, so that clearing the one would seem to free nothing.
// Where only that object holds the array, no dominator depends on the second edge.
func (m *interpreter) weakenRepeats() {
	g := m.g
	held := g.NewSet()
	shared := g.NewSet()
	for o := hs.Root; int(o) <= g.Len(); o++ {
		for _, ref := range g.Refs(o) {
			switch target := ref.Target(); {
			case !ref.IsStrong():
			case held.Has(target):
				shared.Add(target)
			default:
				held.Add(target)
			}
		}
	}
	direct := g.NewSet()
	weaken := func(store hs.ObjectID) {
		refs := m.builder.Refs(store)
		for slot, ref := range refs {
			if direct.Has(ref.Target()) {
				refs[slot] = ref.Weakened()
			}
		}
	}
	for o := hs.Root; int(o) <= g.Len(); o++ {
		marked := false
		for store := range m.storesOf(o) {
			if shared.Has(store) || m.roles[store] != roleStore && m.roles[store] != roleGlobalStore {
				continue
			}
			if !marked {
				marked = true
				for slot, ref := range g.Refs(o) {
					if kind, _ := m.edge(o, slot); kind == edgeProperty || kind == edgeElement {
						direct.Add(ref.Target())
					}
				}
			}
			weaken(store)
			if m.roles[store] == roleGlobalStore {
				m.weakenCells(o, store, shared, weaken)
			}
		}
		if marked {
			for _, ref := range g.Refs(o) {
				direct.Remove(ref.Target())
			}
		}
	}
}

// weakenCells does the same for the cells in which a global object keeps its
// properties. One that compiled code holds too takes the name of its property.
func (m *interpreter) weakenCells(global, store hs.ObjectID, shared hs.Set, weaken func(hs.ObjectID)) {
	names := map[hs.ObjectID]hs.FieldID{}
	for slot, ref := range m.g.Refs(global) {
		if kind, _ := m.edge(global, slot); kind == edgeProperty {
			names[ref.Target()] = m.g.FieldID(global, slot)
		}
	}
	for _, ref := range m.g.Refs(store) {
		cell := ref.Target()
		if m.roles[cell] != rolePropertyCell || !ref.IsStrong() {
			continue
		}
		if !shared.Has(cell) {
			weaken(cell)
			continue
		}
		for slot := range min(len(m.g.Refs(cell)), cellEdges) {
			if _, name := m.edge(cell, slot); name == "value" && names[m.g.Target(cell, slot)] != 0 {
				m.rename(cell, slot, names[m.g.Target(cell, slot)])
			}
		}
	}
}

// An entry of a WeakMap is two strong edges to its value, from its key and from
// the table. Their names differ only before this mark, and end in the table's id.
var (
	entryMark = []byte("part of key (")
	tableMark = []byte(" pair in WeakMap (table @")
)

type entryEdge struct {
	// place is the edge's number among all, and name that of its string.
	place int
	name  uint32
}

// entryEnd is one of the two edges of an entry.
type entryEnd struct {
	holder hs.ObjectID
	slot   int
	// isBare says that the edge is a table's, though its name does not end in that table's id.
	isBare bool
}

// entryName is what both have in common. With a long string for a value, V8 can write the bare format of
// the name, in which case only the value tells entries apart.
type entryName struct {
	text  string
	value hs.ObjectID
}

// pairWeakEntries turns each such pair into an ephemeron.
func (m *interpreter) pairWeakEntries() {
	g := m.g
	keys, tables := map[entryName][]entryEnd{}, map[entryName][]entryEnd{}
	var names []entryName
	for _, e := range m.entryEdges {
		holder := hs.ObjectID(sort.Search(g.Len(), func(i int) bool { return g.FirstRef(hs.ObjectID(i+1)) > e.place }))
		at := entryEnd{holder: holder, slot: e.place - g.FirstRef(holder)}
		_, text, _ := bytes.Cut(m.strings.at(e.name), entryMark)
		name := entryName{text: string(text), value: g.Target(holder, at.slot)}
		table := strconv.AppendUint(bytes.Clone(tableMark), uint64(g.Identity(holder)), 10)
		namesHolder := bytes.HasSuffix(text, append(table, ')'))
		if m.roles[holder] != roleTable && !namesHolder {
			keys[name] = append(keys[name], at)
			continue
		}
		if tables[name] == nil {
			names = append(names, name)
		}
		at.isBare = !namesHolder
		tables[name] = append(tables[name], at)
	}
	listed := map[hs.ObjectID]map[hs.ObjectID]bool{}
	for _, name := range names {
		m.pairEnds(tables[name], keys[name], listed)
	}
}

// pairEnds takes the edges that read alike. listed remembers what each table refers to, which its keys are among.
func (m *interpreter) pairEnds(tables, keys []entryEnd, listed map[hs.ObjectID]map[hs.ObjectID]bool) {
	isAmbiguous := len(keys) > 1
	for _, table := range tables {
		if isAmbiguous && listed[table.holder] == nil {
			listed[table.holder] = map[hs.ObjectID]bool{}
			for _, ref := range m.g.Refs(table.holder) {
				listed[table.holder][ref.Target()] = true
			}
		}
		i := slices.IndexFunc(keys, func(key entryEnd) bool { return !isAmbiguous || listed[table.holder][key.holder] })
		if i < 0 {
			continue
		}
		key := keys[i]
		keys[i] = keys[0]
		keys = keys[1:]
		delete(listed[table.holder], key.holder) // A table has one entry for a key.
		m.builder.MakeEphemeron(table.holder, table.slot, key.holder)
		refs := m.builder.Refs(key.holder)
		refs[key.slot] = refs[key.slot].Weakened()
		if table.isBare {
			m.builder.NoteOnceStrong(table.holder, table.slot)
			m.builder.NoteOnceStrong(key.holder, key.slot)
		}
	}
}
