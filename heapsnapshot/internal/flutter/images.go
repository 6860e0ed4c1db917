package flutter

import (
	"cmp"
	"context"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
)

const (
	bytesPerPixel = 4
	// longestSide is beyond any real image, and keeps a damaged file from overflowing a sum.
	longestSide = 1 << 17
)

// Pixels estimates the decoded images behind the ui.Image objects of a set. The engine does
// not report them, and all clones of an image share one copy. An image whose size the
// file lacks has an estimate of 0.
func (h *Heap) Pixels(ctx context.Context, among hs.Set) ([]cause.Estimate, error) {
	handles, err := h.g.SelectByClassID(ctx, among, func(class hs.ClassID) bool { return h.lifecycleOf(class) == image })
	if err != nil {
		return nil, err
	}
	cachedBytes, err := h.cachedBytes(ctx, among)
	if err != nil {
		return nil, err
	}
	var images bulk.Grouping[hs.ObjectID, cause.Estimate]
	for handle := range handles.All() {
		pixels := h.Get(handle, "_image")
		width, height := h.side(handle, "width"), h.side(handle, "height")
		// An engine from before 2022 does report them, as external bytes. A later one reports a few for its handle.
		const mostForHandle = 256
		isCounted := h.g.ExternalBytes(pixels) >= max(mostForHandle, width*height)
		if isCounted || h.IsTrue(handle, "_disposed") || h.IsTrue(pixels, "_disposed") {
			continue
		}
		estimate, _ := images.At(pixels)
		estimate.Kind = cause.KindImages
		estimate.Handles = append(estimate.Handles, handle)
		estimate.Bytes = cmp.Or(width*height*bytesPerPixel, cachedBytes[pixels])
	}
	var estimates []cause.Estimate
	for _, estimate := range images.Groups {
		estimates = append(estimates, *estimate)
	}
	return estimates, nil
}

// cachedBytes has the sizes that the image cache has noted, by the engine's side of an image.
// A profile build keeps those, though it leaves out the width and the height.
func (h *Heap) cachedBytes(ctx context.Context, among hs.Set) (map[hs.ObjectID]int64, error) {
	entries, err := h.g.SelectClasses(ctx, among, func(class *hs.Class) bool { return class.Name == "_CachedImage" || class.Name == "_LiveImage" })
	sizes := map[hs.ObjectID]int64{}
	for entry := range entries.All() {
		if bytes, isKnown := h.Integer(entry, "sizeBytes"); isKnown && bytes > 0 && bytes <= longestSide*longestSide {
			sizes[h.Get(entry, "completer", "_currentImage", "image", "_image")] = bytes
		}
	}
	delete(sizes, hs.None)
	return sizes, err
}

// side is an image's width or height, or 0 if the file does not tell. Engines differ in whether the handle has it, or the image behind that.
func (h *Heap) side(handle hs.ObjectID, field string) int64 {
	length, known := h.Integer(cmp.Or(h.Get(handle, field), h.Get(handle, "_image", field)))
	if !known || length < 0 || length > longestSide {
		return 0
	}
	return length
}
