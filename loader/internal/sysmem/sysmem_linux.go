package sysmem

import (
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// addressSlack is the addresses that go to waste, because Go takes them 64 MiB at a time.
const addressSlack = 96 << 20

// OnMachine is what any program could still take, whatever the limits of this one. It is 0 if that is unknown.
func OnMachine() int64 { return kilobytesIn("/proc/meminfo", "MemAvailable") }

// Available is the least of what the system, a container and ulimit allow, or 0.
// With swap, it is the most that the system could find, however slowly.
func Available(withSwap bool) int64 {
	// What Go has mapped for objects that are gone counts as used, but is free for new ones.
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	return available(withSwap, int64(heap.HeapIdle))
}

// InOnePiece is Available with swap, for an array that is larger than any of those that are gone.
func InOnePiece() int64 { return available(true, 0) }

func available(withSwap bool, reusable int64) int64 {
	const status = "/proc/self/status"
	var swap int64
	if withSwap {
		swap = kilobytesIn("/proc/meminfo", "SwapFree")
	}
	available := OnMachine()
	if available > 0 {
		available += swap
	}
	lower := func(limit, used int64) {
		if room := max(1, limit-used); limit > 0 && (available == 0 || room < available) {
			available = room
		}
	}
	for _, path := range []string{"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"} {
		// Without a limit, the older of the two has a number near the highest.
		if limit := numberIn(path, `^(\d+)`); limit < math.MaxInt64/2 {
			lower(limit, kilobytesIn(status, "RssAnon")-swap)
		}
	}
	for resource, used := range map[int]int64{
		unix.RLIMIT_AS:   kilobytesIn(status, "VmSize") + addressSlack,
		unix.RLIMIT_DATA: kilobytesIn(status, "VmData"),
	} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			lower(int64(limit.Cur), used-reusable)
		}
	}
	return available
}

// kilobytesIn reads a line like "SwapFree: 12 kB", and returns it in bytes.
func kilobytesIn(path, name string) int64 { return numberIn(path, name+`:\s*(\d+)`) * 1024 }

func numberIn(path, pattern string) int64 {
	text, _ := os.ReadFile(path)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return n
}
