// Package bulk allocates the large pointer-free arrays that columns and indexes
// are made of.
package bulk

import (
	"slices"
	"unsafe"
)

// Word is an element type that holds no pointer.
type Word interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64
}

// adviseFrom is the size below which a system call is not worth its cost.
const adviseFrom = 4 << 20

// Make is make([]T, n) on huge pages where the system has them. Graph walks
// jump all over these arrays, and with 4 kB pages most of their time goes to
// page faults and TLB misses.
func Make[T Word](n int) []T {
	s := make([]T, n)
	if b := bytesOf(s); len(b) >= adviseFrom {
		preferHugePages(b)
	}
	return s
}

// Release hands the memory of a scratch array back at once, so that the next
// phase does not stack on top of it while the collector waits. The array must
// not be used afterwards.
func Release[T Word](s []T) {
	if b := bytesOf(s); len(b) >= adviseFrom/16 {
		dropPages(b)
	}
}

// Populate maps the pages of s ahead of their first use. It changes no element, so
// it may run while s is being written.
func Populate[T Word](s []T) {
	if b := bytesOf(s[:len(s):len(s)]); len(b) >= adviseFrom/16 {
		mapPages(b)
	}
}

// Grow returns s with room for n more elements. It at least doubles, but stops
// at limit, the final length if the input's own count is true.
func Grow[T Word](s []T, n, limit int) []T {
	need := len(s) + n
	if need <= cap(s) {
		return s
	}
	size := max(need, 2*cap(s), 1024)
	if need <= limit {
		size = min(size, limit)
	}
	grown := Make[T](size)[:len(s)]
	copy(grown, s)
	Release(s)
	return grown
}

// Append is append for a list that may get very long. It doubles, where append would
// grow by a quarter, and leave four times the list's size behind as garbage.
func Append[T any](s []T, item T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)+1)
	}
	return append(s, item)
}

// AppendWord is Append for a list of which no copy is kept. Once that is long, it hands each outgrown array back.
func AppendWord[T Word](s []T, item T) []T {
	const long = 1 << 16
	if len(s) >= long {
		s = Grow(s, 1, 0)
	}
	return Append(s, item)
}

func bytesOf[T Word](s []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*int(unsafe.Sizeof(zero)))
}

// Consume keeps the compiler from dropping loads whose only purpose is to warm the
// cache. Go has no prefetch instruction.
//
//go:noinline
func Consume[T Word](T) {}

// OneIf is for counting without a branch, which the compiler makes of it.
func OneIf(condition bool) uint {
	if condition {
		return 1
	}
	return 0
}
