package v8

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// fontClasses are those of Flutter's web engine that keep its fonts. A minified build needs its map for them.
var fontClasses = []string{"SkiaFontCollection", "SkwasmFontCollection", "FontFallbackManager"}

// fontKeepers tells of each class whether it is one of those.
func (r *runtime) fontKeepers() []bool {
	keeps := make([]bool, len(r.g.Classes()))
	for id, class := range r.g.Classes() {
		keeps[id] = slices.Contains(fontClasses, class.Name)
	}
	return keeps
}

// findRendererMemory adds the linear memory of CanvasKit or Skwasm. Flutter's loader leaves those in globals.
func (r *runtime) findRendererMemory(global hs.ObjectID, found hs.Set) {
	add := func(buffer hs.ObjectID) {
		if store := r.internal(buffer, "backing_store"); store != hs.None {
			found.Add(buffer)
			found.Add(store)
		}
	}
	canvasKit := r.follow(global, edgeProperty, "flutterCanvasKit")
	add(r.internal(r.follow(canvasKit, edgeProperty, "HEAP8"), "buffer"))
	skwasm := r.follow(global, edgeProperty, "_flutter_skwasmInstance")
	// A Memory's reference to its buffer has no name.
	for _, ref := range r.g.Refs(r.follow(skwasm, edgeProperty, "wasmMemory")) {
		add(ref.Target())
	}
}
