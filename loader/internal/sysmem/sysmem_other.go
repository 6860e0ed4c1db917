//go:build !linux

package sysmem

import "github.com/pbnjay/memory"

// Available is all of the machine's memory, or 0. These systems count their
// caches as used, so that what they call free says little. Their swap grows on
// demand, and is taken to be as large again.
func Available(withSwap bool) int64 {
	total := int64(memory.TotalMemory())
	if withSwap {
		return 2 * total
	}
	return total
}

// OnMachine is what any program could still take, as far as these systems tell.
func OnMachine() int64 { return Available(false) }

// InOnePiece is the same as Available with swap, since nothing limits the addresses.
func InOnePiece() int64 { return Available(true) }
