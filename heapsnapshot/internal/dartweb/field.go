package dartweb

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// field is one that the objects of a class have, with what they hold in it.
type field struct {
	// compiled is its name in the snapshot, and key the one that a WebBuild has for it.
	compiled, key string
	id            hs.FieldID
	// name is "" until it is known.
	name string
	// isHidden says that it is the compiler's own, such as the number of the class. isBool says that its 0 and 1 are false and true.
	isHidden, isBool bool
	// holds is what its declaration says.
	holds typeName

	// numbers includes booleans. targets has the classes of all else but null.
	numbers int
	targets []hs.ClassID
}

func (c *class) fieldByID(id hs.FieldID) *field {
	for _, f := range c.fields {
		if f.id == id {
			return f
		}
	}
	return nil
}

func (c *class) fieldByKey(key string) *field {
	for _, f := range c.fields {
		if f.key == key {
			return f
		}
	}
	return nil
}

func (c *class) hasFieldNamed(name string) bool {
	return slices.ContainsFunc(c.fields, func(f *field) bool { return f.name == name })
}

// holds reports whether an object of c has one of another class in a field.
func (c *class) holds(other *class) bool {
	return slices.ContainsFunc(c.fields, func(f *field) bool { return slices.Contains(f.targets, other.id) })
}

func (c *class) hasNamelessField() bool {
	return slices.ContainsFunc(c.fields, func(f *field) bool { return f.name == "" && !f.isHidden })
}

func (c *class) listAllFields() {
	c.allFields = map[string]bool{}
	for _, f := range c.fields {
		c.allFields[f.name] = f.name != ""
	}
	for _, ancestor := range c.lineage() {
		for _, name := range ancestor.declared {
			c.allFields[name] = true
		}
	}
}

// give names a field, unless it or another has its name already.
func (c *class) give(f *field, name string) {
	if f != nil && f.name == "" && name != "" && !c.hasFieldNamed(name) {
		f.name = name
	}
}

// observeFields notes what the objects of each class hold in each field.
func (r *reader) observeFields() {
	r.eachObject(func(o hs.ObjectID, c *class) {
		for slot, ref := range r.g.Refs(o) {
			f := c.fieldByID(r.compiled.FieldID(o, slot))
			if f == nil {
				continue
			}
			switch target, value := ref.Target(), r.g.Value(ref.Target()); {
			case r.isNull(target):
			case value.Type == hs.ValueInt || value.Type == hs.ValueFloat || value.Type == hs.ValueBool:
				f.numbers++
			case !slices.Contains(f.targets, r.g.ClassID(target)):
				f.targets = append(f.targets, r.g.ClassID(target))
			}
		}
	})
}

func (r *reader) nameFieldsByBuild(by compiler) {
	for _, c := range r.all {
		for _, f := range c.fields {
			c.give(f, by.compiledName(c, f))
		}
	}
}

// nameInRecord is like "$1" or "width", or "" if the index is out of range. The named fields come last.
func nameInRecord(index, positional int, named []string) string {
	switch {
	case index < 0 || positional < 0 || index >= positional+len(named):
		return ""
	case index < positional:
		return "$" + strconv.Itoa(index+1)
	}
	return named[index-positional]
}

// publishFields renames the references. A query can still use the compiled name.
func (r *reader) publishFields() {
	added := map[hs.Field]hs.FieldID{}
	renamed := map[*field]hs.FieldID{}
	for _, c := range r.all {
		for _, f := range c.fields {
			if f.name == "" || f.name == f.compiled {
				continue
			}
			described := hs.Field{Name: f.name, Alias: f.compiled}
			if added[described] == 0 {
				added[described] = r.builder.AddField(described)
			}
			renamed[f] = added[described]
		}
	}
	r.eachObject(func(o hs.ObjectID, c *class) {
		for slot, ref := range r.g.Refs(o) {
			f := c.fieldByID(r.compiled.FieldID(o, slot))
			if id, isRenamed := renamed[f]; isRenamed {
				r.builder.RenameRef(o, slot, id)
			}
			if value := r.g.Value(ref.Target()); f != nil && f.isBool && r.isWasm && value.Type == hs.ValueInt {
				r.builder.SetNumber(ref.Target(), hs.ValueBool, value.Int)
			}
		}
	})
}

// publishStatics lets a query select one as Class:name.
func (r *reader) publishStatics() {
	for _, at := range r.staticsInOrder() {
		if s := r.statics[at]; s.name != "" {
			described := hs.Field{Name: s.name, Declarer: s.class, Alias: r.compiled.FieldName(at.holder, at.slot)}
			r.builder.RenameRef(at.holder, at.slot, r.builder.AddField(described))
		}
	}
}

func (r *reader) staticsInOrder() []reference {
	return slices.SortedFunc(maps.Keys(r.statics), func(a, b reference) int { return cmp.Or(cmp.Compare(a.holder, b.holder), a.slot-b.slot) })
}

// weaken takes the hold out of a reference that only repeats another, or that stands for no value.
func (r *reader) weaken(holder hs.ObjectID, slot int) {
	if refs := r.builder.Refs(holder); refs[slot].IsStrong() {
		refs[slot] = refs[slot].Weakened()
	}
}
