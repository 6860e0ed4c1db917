package heapsnapshot

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// ValueType says which fields of a Value are set.
type ValueType uint8

// The types of value.
const (
	ValueNone ValueType = iota
	ValueNull
	// ValueBool is 0 or 1 in Int.
	ValueBool
	ValueInt
	// ValueFloat has its bits in Int, for Value.Float to read.
	ValueFloat
	// ValueString has the string's start in Text, and its whole length in Int.
	ValueString
	// ValueLength is the length that the file states, in Int. For the number of
	// elements as the program sees it, ask Runtime.Length.
	ValueLength
	// ValueName is the name of a function, class or the like, in Text.
	ValueName
)

// Value is the data that a snapshot stores with an object. A fifth field would keep
// the compiler from holding it in registers, and make scans of strings much slower.
type Value struct {
	Type ValueType
	// Truncated says that Text is only a prefix.
	Truncated bool
	Int       int64
	Text      string
}

// Float is the number in a ValueFloat.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }

// HasText reports whether v is a string or a name.
func (v Value) HasText() bool { return v.Type == ValueString || v.Type == ValueName }

// valueHandle is 0 for no value. Small lengths and integers, which most values
// are, sit in the handle itself; the rest point into the arena.
type valueHandle uint32

const (
	inlineBit    valueHandle = 1 << 31
	inlineIntBit valueHandle = 1 << 30
	maxInline                = 1<<30 - 1
)

// valueArena packs records into blocks, so that growing never copies. A record
// is a type, an 8-byte number for wide types or a 4-byte one, and the text.
type valueArena struct {
	blocks [][]byte
	used   int
}

const (
	blockSize   = 1 << 20
	recordAlign = 4
	maxBlocks   = int(inlineBit) / (blockSize / recordAlign)
	// maxText is the most text that one value keeps.
	maxText = 1<<16 - 1

	truncatedFlag = 0x80
	wideFlag      = 0x40
	// A record starts with its type and flags, an unused byte and the text's size.
	recordHeader = 4
)

// add returns 0 when the arena is full.
func (a *valueArena) add(t ValueType, number uint64, text []byte, truncated bool) valueHandle {
	if len(text) > maxText {
		text = text[:maxText]
		truncated = true
	}
	if len(a.blocks) == 0 || a.used+recordHeader+8+len(text) > blockSize {
		if len(a.blocks) == maxBlocks {
			return 0
		}
		a.blocks = append(a.blocks, make([]byte, blockSize))
		a.used = recordAlign // no record may have the handle 0
	}
	last := len(a.blocks) - 1
	handle := valueHandle((last*blockSize + a.used) / recordAlign)
	record := a.blocks[last][a.used:]
	head, size := uint32(t)|uint32(len(text))<<16, recordHeader+4
	if truncated {
		head |= truncatedFlag
	}
	if number > math.MaxUint32 {
		head |= wideFlag
		size += 4
	}
	binary.LittleEndian.PutUint32(record, head)
	binary.LittleEndian.PutUint64(record[recordHeader:], number)
	size += copy(record[size:], text)
	a.used += (size + recordAlign - 1) &^ (recordAlign - 1)
	return handle
}

func (a *valueArena) at(handle valueHandle) Value {
	offset := int(handle) * recordAlign
	record := a.blocks[offset/blockSize][offset%blockSize:]
	head := binary.LittleEndian.Uint32(record)
	v := Value{Type: ValueType(head & (wideFlag - 1)), Truncated: head&truncatedFlag != 0}
	number, text := binary.LittleEndian.Uint64(record[recordHeader:]), record[recordHeader+4:]
	if head&wideFlag != 0 {
		text = text[4:]
	} else {
		number &= math.MaxUint32
	}
	v.Int = int64(number)
	if size := int(head >> 16); size > 0 {
		// The arena never changes once built, so the text needs no copy.
		v.Text = unsafe.String(&text[0], size)
	}
	return v
}

// Value is the data stored with o.
func (g *Graph) Value(o ObjectID) Value {
	switch handle := g.value[o]; {
	case handle == 0:
		return Value{}
	case handle&inlineBit == 0:
		return g.values.at(handle)
	case handle&inlineIntBit == 0:
		return Value{Type: ValueLength, Int: int64(handle & maxInline)}
	default:
		return Value{Type: ValueInt, Int: int64(handle & maxInline)}
	}
}
