package values

import (
	"cmp"
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/clearing"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Fields is a census of the fields of a set's objects. It is not safe for concurrent use.
type Fields struct {
	*fieldTable
	set    hs.Set
	reader *Reader
	// empties is the empty collections in the fields.
	empties hs.Set
}

// CountFields finds what the fields of a set's objects hold. It leaves out the
// runtime's description of the program, unless the set has nothing else.
func CountFields(ctx context.Context, g *hs.Graph, set hs.Set) (*Fields, error) {
	holders, err := withoutMetadata(ctx, g, set)
	if err != nil {
		return nil, err
	}
	all := &Fields{fieldTable: newFieldTable(g), empties: g.NewSet(), set: holders}
	if all.reader, err = NewReader(ctx, g, Term{Attribute: Retained}); err != nil {
		return nil, err
	}
	cancel := parallel.NewCancelCheck(ctx)
	for o := range holders.All() {
		if cancel.Requested() {
			return nil, cancel.Err()
		}
		all.countObject(o)
	}
	slotBytes := all.reader.source.SlotBytes()
	for _, row := range all.rows {
		wastedSlots := row.Nulls
		if !row.isMixed && row.Unknown == 0 && row.Count > 1 {
			text := row.Value.Spell(g)
			row.Constant = &text
			wastedSlots = row.Count
		}
		if !row.Static {
			row.WastedBytes = wastedSlots*slotBytes + row.emptyBytes
		}
	}
	return all, nil
}

func withoutMetadata(ctx context.Context, g *hs.Graph, set hs.Set) (hs.Set, error) {
	kept, err := g.SelectClasses(ctx, set, func(c *hs.Class) bool { return c.Origin != hs.OriginMetadata })
	if kept.First() == hs.None {
		return set, err
	}
	return kept, err
}

func (all *Fields) countObject(o hs.ObjectID) {
	for slot, ref := range all.namedRefs(o) {
		if row := all.visibleAt(o, slot); row != nil {
			all.countValue(row, o, ref.Target())
		}
	}
	if !all.g.FieldsVary() {
		return
	}
	// What a closure has captured counts for its context.
	if _, isClosure := all.reader.source.Function(o); !isClosure {
		for _, name := range all.reader.source.OmittedNames(o) {
			row := all.named(all.g.ClassID(o), hs.Field{Name: name}, false)
			row.Count++
			row.Unknown++
		}
	}
}

func (all *Fields) countValue(row *Field, holder, target hs.ObjectID) {
	row.Count++
	kind := all.g.Class(target).Kind
	if row.isMixed && kind == hs.KindOther && target != hs.None && !all.g.Info().NoValues {
		return // It is neither null nor empty, and there is no more to learn.
	}
	value := all.reader.Value(target)
	switch {
	case value.Kind == NotNull:
		row.Unknown++
		return
	case value.Kind == Null:
		row.Nulls++
	case kind.IsCollection():
		all.countIfEmpty(row, holder, target)
	}
	switch {
	case row.Value.Kind == Missing:
		row.Value = value
	case !row.isMixed && target != row.Value.Object:
		row.isMixed = value.Kind == Prefix || value.fingerprint() != row.Value.fingerprint()
	}
}

func (all *Fields) countIfEmpty(row *Field, holder, collection hs.ObjectID) {
	length := all.reader.length(collection)
	if !length.Kind.IsNumber() || length.Int != 0 {
		return
	}
	row.Empties++
	row.EmptiesEstimated = row.EmptiesEstimated || length.Kind == Estimate
	if tree := all.reader.tree; tree.Dominator(collection) == holder && !all.empties.Has(collection) {
		row.emptyBytes += withStorage(all.g, tree, collection)
	}
	all.empties.Add(collection)
}

// Price fills in what clearing each field in the objects of the set would free, and
// returns the same of the families, the largest first. It saves time by leaving out
// those that fewer than fewest objects have.
func (all *Fields) Price(ctx context.Context, fewest int64) ([]*Family, error) {
	g := all.g
	families := all.findFamilies(fewest)
	freed, err := clearing.Freed(ctx, g, clearing.Problem{
		Count: 1 + len(all.rows) + len(families),
		Of: func(holder hs.ObjectID, slot int) (labels clearing.Labels) {
			id := g.FieldID(holder, slot)
			if id == 0 || !id.IsListed() || !all.set.Has(holder) {
				return labels
			}
			if row := all.at(g.ClassID(holder), id); row != nil {
				labels[0] = all.widerLabel(row, holder)
				if row.Count >= fewest {
					labels[1] = row.label
				}
			}
			return labels
		},
	})
	if err != nil {
		return nil, err
	}
	for _, row := range all.rows {
		row.FreedBytes = freed[row.label].Bytes
		row.FreedCount = freed[row.label].Count
		if row.family != 0 {
			family := families[row.family-families[0].label]
			family.LargestBytes = max(family.LargestBytes, row.FreedBytes)
		}
	}
	for _, family := range families {
		family.FreedBytes = freed[family.label].Bytes
		family.FreedCount = freed[family.label].Count
	}
	slices.SortStableFunc(families, func(a, b *Family) int { return cmp.Compare(b.FreedBytes, a.FreedBytes) })
	return families, nil
}

// widerLabel is that of the other clearing that takes a row's references with it, or 0.
// In JavaScript a static is also a property of a function, as it is to freed.
func (all *Fields) widerLabel(row *Field, holder hs.ObjectID) clearing.Label {
	if !row.Static {
		return row.family
	}
	if other := all.byName[fieldName{all.g.Class(holder).Name, row.Name}]; other != nil && !other.Static {
		return other.label
	}
	return 0
}

// findFamilies labels them in their order, after the rows.
func (all *Fields) findFamilies(fewest int64) (families []*Family) {
	type key struct{ name, inPackage string }
	members := map[key][]*Field{}
	for _, row := range all.rows {
		row.family = 0
		if row.inPackage != "" {
			members[key{row.Name, row.inPackage}] = append(members[key{row.Name, row.inPackage}], row)
		}
	}
	for _, first := range all.rows {
		rows := members[key{first.Name, first.inPackage}]
		if len(rows) < 2 || rows[0] != first {
			continue
		}
		family := &Family{Name: first.Name, Package: first.inPackage, label: clearing.Label(1 + len(all.rows) + len(families))}
		for _, row := range rows {
			family.Classes = append(family.Classes, row.Class)
			family.Count += row.Count
		}
		if family.Count < fewest {
			continue
		}
		slices.Sort(family.Classes)
		for _, row := range rows {
			row.family = family.label
		}
		families = append(families, family)
	}
	return families
}

// CountDistinct fills in Distinct for some of the fields. It takes as many in one pass as
// fit a table of a few bytes for each object of the heap.
func (all *Fields) CountDistinct(ctx context.Context, rows []*Field) error {
	const smallest = 1 << 16
	room := int64(max(smallest, all.g.Len()/2))
	isTaken := make([]bool, 1+len(all.rows))
	var batch []*Field
	var values int64
	for _, row := range rows {
		if isTaken[row.label] {
			continue
		}
		isTaken[row.label] = true
		if !row.isMixed {
			row.Distinct = min(1, row.Count-row.Unknown)
			continue
		}
		if len(batch) > 0 && values+row.Count > room {
			if err := all.countBatch(ctx, batch, values); err != nil {
				return err
			}
			batch = nil
			values = 0
		}
		batch = append(batch, row)
		values += row.Count
	}
	return all.countBatch(ctx, batch, values)
}

func (all *Fields) countBatch(ctx context.Context, rows []*Field, values int64) error {
	g := all.g
	store := bulk.Make[uint64](int(values))
	defer bulk.Release(store)
	fingerprints := make([][]uint64, 1+len(all.rows))
	isHolder := make([]bool, len(g.Classes()))
	rest := store
	for _, row := range rows {
		fingerprints[row.label] = rest[:0:row.Count]
		rest = rest[row.Count:]
		for _, class := range row.holders {
			isHolder[class] = true
		}
	}
	holders, err := g.SelectByClassID(ctx, all.set, func(class hs.ClassID) bool { return isHolder[class] })
	if err != nil {
		return err
	}
	cancel := parallel.NewCancelCheck(ctx)
	for o := range holders.All() {
		if cancel.Requested() {
			return cancel.Err()
		}
		for slot, ref := range all.namedRefs(o) {
			row := all.visibleAt(o, slot)
			if row == nil || fingerprints[row.label] == nil {
				continue
			}
			if value := all.reader.Value(ref.Target()); value.Kind != NotNull {
				fingerprints[row.label] = append(fingerprints[row.label], value.fingerprint())
			}
		}
	}
	for _, row := range rows {
		if ctx.Err() != nil {
			break
		}
		slices.Sort(fingerprints[row.label])
		row.Distinct = int64(len(slices.Compact(fingerprints[row.label])))
	}
	return ctx.Err()
}

// Empty is the empty collections of one class. Their bytes include their storage.
type Empty struct {
	Class string `json:"class"`
	hs.Total
	// Estimated says that some may have contents that the file leaves out.
	Estimated bool `json:"estimated"`
}

// CountEmpties lists by class the empty collections of the set and in its fields, the largest first.
func (all *Fields) CountEmpties(ctx context.Context) ([]Empty, error) {
	g := all.g
	collections, err := g.SelectClasses(ctx, all.set, func(c *hs.Class) bool { return c.Kind.IsCollection() })
	if err != nil {
		return nil, err
	}
	collections.AddAll(all.empties)
	byClass := make([]Empty, len(g.Classes()))
	cancel := parallel.NewCancelCheck(ctx)
	for o := range collections.All() {
		if cancel.Requested() {
			return nil, cancel.Err()
		}
		if length := all.reader.length(o); length.Kind.IsNumber() && length.Int == 0 {
			empty := &byClass[g.ClassID(o)]
			empty.Class = g.Class(o).Name
			empty.Estimated = empty.Estimated || length.Kind == Estimate
			empty.Add(withStorage(g, all.reader.tree, o))
		}
	}
	byClass = slices.DeleteFunc(byClass, func(e Empty) bool { return e.Count == 0 })
	slices.SortStableFunc(byClass, func(a, b Empty) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return byClass, nil
}

// withStorage is the bytes of a collection and of the parts that only it has.
func withStorage(g *hs.Graph, tree *dominator.Tree, o hs.ObjectID) int64 {
	bytes := g.Bytes(o)
	for child := range tree.Children(o) {
		if g.Runtime().IsPart(o, child) {
			bytes += g.Bytes(child)
		}
	}
	return bytes
}
