package main

import (
	"os"
	"runtime/debug"
)

// The heap is a few huge arrays without pointers, so collecting often costs next to
// nothing, and keeps the peak near what is in use. The ballast keeps a small heap
// from being collected all the time. It is never touched, so it takes no memory.
const (
	gcPercent    = 3
	ballastBytes = 300 << 20
	// Where ulimit counts addresses, the ballast does take room, and is kept small.
	limitedBallastBytes = 16 << 20
)

// tuneCollector returns the ballast, which the caller must keep alive.
func tuneCollector() []byte {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(gcPercent)
	if hasAddressLimit() {
		return make([]byte, limitedBallastBytes)
	}
	return make([]byte, ballastBytes)
}
