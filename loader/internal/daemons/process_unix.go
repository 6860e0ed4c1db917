//go:build !windows

package daemons

import "syscall"

// isRunning reports whether the user has a process with an id. The signal 0 is not sent.
func isRunning(id int) bool { return syscall.Kill(id, 0) == nil }
