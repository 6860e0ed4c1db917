package dart

import (
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// IsConstant reports whether o is a compile-time constant, such as a const object, the
// value of an enum or a string literal. The VM never frees those.
func (r *runtime) IsConstant(o hs.ObjectID) bool {
	switch r.role(o) {
	case roleNull, roleBool, roleSmi:
		return true
	default:
	}
	return constantsIndex.Must(r.g).Has(o)
}

var constantsIndex = hs.NewIndex(func(_ context.Context, g *hs.Graph) (hs.Set, error) {
	return g.Runtime().(*runtime).findConstants(), nil
})

// findConstants starts from the two places where the VM keeps constants: each class
// has a table of its canonical instances, and compiled code has a pool of its literals.
// All that a constant refers to is one too.
func (r *runtime) findConstants() hs.Set {
	g := r.g
	constants := g.NewSet()
	var pending []hs.ObjectID
	add := func(refs []hs.Ref) {
		for _, ref := range refs {
			o := ref.Target()
			if o != hs.None && ref.IsStrong() && !constants.Has(o) && g.Class(o).Origin <= hs.OriginSDK {
				constants.Add(o)
				pending = append(pending, o)
			}
		}
	}
	keepers, _ := g.SelectByClassID(context.Background(), g.Everything(), func(id hs.ClassID) bool {
		class := &g.Classes()[id]
		return class.Name == "Class" && class.Origin == hs.OriginMetadata || r.layouts[id].role == roleObjectPool
	})
	for o := range keepers.All() {
		if r.role(o) == roleObjectPool {
			add(g.Refs(o))
		} else {
			add(r.elements(g.Follow(o, "constants_")))
		}
	}
	for len(pending) > 0 {
		last := len(pending) - 1
		o := pending[last]
		pending = pending[:last]
		add(g.Refs(o))
	}
	return constants
}
