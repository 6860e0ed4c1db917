package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sys/unix"
)

// hasAddressLimit reports whether ulimit -v or -d is set.
func hasAddressLimit() bool { return isLimited(unix.RLIMIT_AS) || isLimited(unix.RLIMIT_DATA) }

func isLimited(resource int) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64
}

const (
	arenaVariable = "MALLOC_ARENA_MAX"
	// restartedVariable tells the new process that arenaVariable is not the user's.
	restartedVariable = "HEAPSH_RESTARTED"
	// mostLimitedThreads bounds the threads that run Go code, at 8 MiB of stack each.
	mostLimitedThreads = 4
)

// shrinkThreads keeps threads from using up the addresses that ulimit -v allows, of
// which Go itself reserves 1.2 GB. A plain go build links the C library for the
// resolver, and glibc then reserves 64 MiB for each thread. It can only be told
// not to at the start of a process, so heapsh starts again.
func shrinkThreads() {
	if !isLimited(unix.RLIMIT_AS) || !linksC() {
		return
	}
	runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), mostLimitedThreads))
	if os.Getenv(restartedVariable) != "" {
		// A program that watch starts must not inherit the setting.
		_ = os.Unsetenv(restartedVariable)
		_ = os.Unsetenv(arenaVariable)
		return
	}
	self, err := os.Executable()
	if err != nil || os.Getenv(arenaVariable) != "" {
		return
	}
	// If this fails, heapsh runs on with less room.
	_ = unix.Exec(self, os.Args, append(os.Environ(), arenaVariable+"=1", restartedVariable+"=1"))
}

func linksC() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "CGO_ENABLED", Value: "1"})
}
