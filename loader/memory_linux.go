package loader

import (
	"math"
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// availableMemory is the least of what the system, a container and ulimit allow, or 0.
func availableMemory() int64 {
	available := numberIn("/proc/meminfo", `MemAvailable:\s*(\d+)`) * 1024
	lower := func(limit int64) {
		if limit > 0 && (available == 0 || limit < available) {
			available = limit
		}
	}
	lower(numberIn("/sys/fs/cgroup/memory.max", `^(\d+)`))
	lower(numberIn("/sys/fs/cgroup/memory/memory.limit_in_bytes", `^(\d+)`))
	for resource, used := range map[int]string{unix.RLIMIT_AS: "VmSize", unix.RLIMIT_DATA: "VmData"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			lower(max(1, int64(limit.Cur)-numberIn("/proc/self/status", used+`:\s*(\d+)`)*1024))
		}
	}
	return available
}

func numberIn(path, pattern string) int64 {
	text, _ := os.ReadFile(path)
	match := regexp.MustCompile(pattern).FindSubmatch(text)
	if match == nil {
		return 0
	}
	n, _ := strconv.ParseInt(string(match[1]), 10, 64)
	return n
}
