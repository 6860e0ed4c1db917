package dart

import (
	"context"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Estimates implements cause.EstimateSource.
func (r *runtime) Estimates(ctx context.Context, program hs.Set) ([]cause.Estimate, error) {
	isImage := make([]bool, len(r.layouts))
	for class := range isImage {
		isImage[class] = r.framework().IsImage(hs.ClassID(class))
	}
	images, err := r.g.SelectByClassID(ctx, program, isImage)
	if err != nil {
		return nil, err
	}
	native, err := r.nativeMemory(ctx, program)
	return append(r.framework().Pixels(images), native...), err
}

// nativeMemory shares out the external bytes that the file charges to no object. An
// external typed list has its length. The objects that a NativeFinalizer watches
// have no size in the file, so they get equal shares of the rest. Dead ones take
// theirs too, since their memory is not freed yet.
func (r *runtime) nativeMemory(ctx context.Context, program hs.Set) ([]cause.Estimate, error) {
	g := r.g
	left := g.Info().UnownedExternalBytes
	if left == 0 {
		return nil, nil
	}
	isOwner := make([]bool, len(r.layouts))
	for class, l := range r.layouts {
		isOwner[class] = l.role == roleFinalizerEntry || l.role == roleTypedData && isExternal(&g.Classes()[class])
	}
	owners, err := g.SelectByClassID(ctx, g.Everything(), isOwner)
	if err != nil {
		return nil, err
	}
	var estimates []cause.Estimate
	charge := func(o hs.ObjectID, bytes int64) {
		if program.Has(o) && bytes > 0 {
			estimates = append(estimates, cause.Estimate{Kind: cause.KindNative, Handles: []hs.ObjectID{o}, Bytes: bytes})
		}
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
	return estimates, nil
}

// The slots of a FinalizerEntry, which Dart 2.17 does not name.
const (
	valueOfEntry     = 0
	tokenOfEntry     = 2
	finalizerOfEntry = 3
)

func isExternal(class *hs.Class) bool { return strings.HasPrefix(class.Name, "_External") }

// CreationStack implements cause.StackSource. A debug build keeps one for each ui.Image.
func (r *runtime) CreationStack(o hs.ObjectID) (stack []cause.Code) {
	frames := r.g.Follow(r.g.Follow(o, "_debugStack"), "code_array_")
	if r.role(frames) != roleArray {
		return nil
	}
	for _, frame := range r.elements(frames) {
		if code := r.codeNames(frame.Target()).code; code.Member != "" {
			stack = append(stack, code)
		}
	}
	return stack
}
