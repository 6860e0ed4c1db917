//go:build !linux

package loader

import "github.com/pbnjay/memory"

// availableMemory is all of the machine's memory, or 0. These systems count their
// caches as used, so that what they call free says little.
func availableMemory() int64 { return int64(memory.TotalMemory()) }
