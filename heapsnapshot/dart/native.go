package dart

import (
	"context"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// NativeMemory implements heapsnapshot.DartLayout. An
// external typed list has its length. The objects that a NativeFinalizer watches
// have no size in the file, so they get equal shares of the rest. Dead ones take
// theirs too, since their memory is not freed yet.
func (r *runtime) NativeMemory(ctx context.Context, program hs.Set, charge func(o hs.ObjectID, bytes int64)) error {
	g := r.g
	left := g.Info().UnownedExternalBytes
	if left == 0 {
		return nil
	}
	owners, err := g.SelectByClassID(ctx, g.Everything(), func(class hs.ClassID) bool {
		role := r.layouts[class].role
		return role == roleFinalizerEntry || role == roleTypedData && isExternal(&g.Classes()[class])
	})
	if err != nil {
		return err
	}
	underHandles := reach.Roots(g, hs.LinkHandle)
	var watched []hs.ObjectID
	for o := range owners.All() {
		if r.role(o) == roleFinalizerEntry {
			if g.Class(g.Target(o, finalizerOfEntry)).Name == "_NativeFinalizer" {
				watched = append(watched, g.Target(o, valueOfEntry))
			}
			continue
		}
		// A list that is longer than what is left has no finalizer, and so is not in the total.
		// Nor has one under a handle of the VM, such as the program's own code.
		length, _ := r.Length(o)
		bytes := min(length, left) * r.layout(o).width
		if g.ExternalBytes(o) == 0 && length <= left && bytes <= left && program.Has(o) && !underHandles.Has(o) {
			charge(o, bytes)
			left -= bytes
		}
	}
	for _, o := range watched {
		charge(o, left/int64(len(watched)))
	}
	return nil
}

func isExternal(class *hs.Class) bool { return strings.HasPrefix(class.Name, "_External") }
