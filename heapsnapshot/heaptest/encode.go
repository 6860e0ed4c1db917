package heaptest

import (
	"encoding/binary"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
)

// The tags that the builder writes. They are spelled out here, not taken from the
// decoder, so that a mistake there does not cancel out.
const (
	tagNone   = 0
	tagNull   = 1
	tagBool   = 2
	tagInt    = 3
	tagLatin1 = 5
	tagUTF16  = 6
	tagLength = 7
	tagName   = 8
)

func appendNumber(data []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, n)
	}
	return data
}

func appendString(data []byte, texts ...string) []byte {
	for _, text := range texts {
		data = append(appendNumber(data, uint64(len(text))), text...)
	}
	return data
}

// Encode is the heap as a Dart snapshot file.
func (h *Heap) Encode() []byte {
	data := appendString(appendNumber([]byte(dart.Magic), 0), "main")
	data = appendNumber(data, 0, 0, 0, uint64(len(h.classes)))
	for _, c := range h.classes {
		data = appendNumber(appendString(appendNumber(data, 0), c.name, "", c.library, ""), uint64(len(c.fields)))
		for slot, field := range c.fields {
			data = appendString(appendNumber(data, 1, uint64(slot)), field, "")
		}
	}
	objects := h.objects[1:]
	var refs, externals uint64
	for _, o := range objects {
		refs += uint64(len(o.refs))
		if o.external > 0 {
			externals++
		}
	}
	data = appendNumber(data, refs, uint64(len(objects)))
	for _, o := range objects {
		data = append(appendNumber(data, uint64(o.class.id), uint64(o.size)), o.data...)
		data = appendNumber(data, uint64(len(o.refs)))
		for _, ref := range o.refs {
			data = appendNumber(data, uint64(ref))
		}
	}
	data = appendNumber(data, externals)
	for i, o := range objects {
		if o.external > 0 {
			data = appendString(appendNumber(data, uint64(i+1), uint64(o.external)), "finalizer")
		}
	}
	for _, o := range objects {
		data = appendNumber(data, uint64(o.hash))
	}
	return data
}
