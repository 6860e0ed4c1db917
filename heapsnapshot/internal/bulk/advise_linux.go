package bulk

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func preferHugePages(b []byte) { advise(b, unix.MADV_HUGEPAGE) }

func mapPages(b []byte) { advise(b, unix.MADV_POPULATE_WRITE) }

func dropPages(b []byte) { advise(b, unix.MADV_DONTNEED) }

// advise covers only the pages that lie wholly inside b. It is a hint, so a
// kernel that refuses it is no error.
func advise(b []byte, advice int) {
	page := os.Getpagesize()
	b = b[int(-uintptr(unsafe.Pointer(&b[0]))&uintptr(page-1)):]
	_ = unix.Madvise(b[:len(b)&^(page-1)], advice)
}
