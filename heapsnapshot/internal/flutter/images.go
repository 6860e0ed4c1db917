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
	isImage := make([]bool, len(h.g.Classes()))
	for class := range isImage {
		isImage[class] = h.lifecycleOf(hs.ClassID(class)) == image
	}
	handles, err := h.g.SelectByClassID(ctx, among, isImage)
	if err != nil {
		return nil, err
	}
	var images bulk.Grouping[hs.ObjectID, cause.Estimate]
	for handle := range handles.All() {
		pixels := h.Get(handle, "_image")
		width, height := h.side(handle, "width"), h.side(handle, "height")
		// An engine from before 2022 does report them, as external bytes.
		isCounted := h.g.ExternalBytes(pixels) >= max(1, width*height)
		if isCounted || h.IsTrue(handle, "_disposed") || h.IsTrue(pixels, "_disposed") {
			continue
		}
		estimate, _ := images.At(pixels)
		estimate.Kind = cause.KindImages
		estimate.Handles = append(estimate.Handles, handle)
		estimate.Bytes = width * height * bytesPerPixel
	}
	var estimates []cause.Estimate
	for _, estimate := range images.Groups {
		estimates = append(estimates, *estimate)
	}
	return estimates, nil
}

// side is 0 if the file does not tell. Engines differ in whether the handle has it, or the image behind that.
func (h *Heap) side(handle hs.ObjectID, field string) int64 {
	length, known := h.Integer(cmp.Or(h.Get(handle, field), h.Get(handle, "_image", field)))
	if !known || length < 0 || length > longestSide {
		return 0
	}
	return length
}
