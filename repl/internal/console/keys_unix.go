//go:build !windows

package console

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// readKeys reports each key as it is pressed, until stop is called. stop is nil if
// there is no keyboard. No read outlasts it, so the prompt loses no key afterwards.
func readKeys(pressed func(key byte)) (stop func()) {
	fd := int(os.Stdin.Fd())
	// A job in the background would be stopped for touching the terminal.
	own, _ := unix.Getpgid(0)
	if foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err != nil || foreground != own {
		return nil
	}
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil
	}
	var stopping atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for !stopping.Load() {
			// On macOS, poll does not work on terminals.
			var readable unix.FdSet
			readable.Set(fd)
			ready, err := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(int64(50*time.Millisecond))))
			if errors.Is(err, unix.EINTR) || err == nil && ready == 0 {
				continue
			}
			var key [1]byte
			if n, _ := unix.Read(fd, key[:]); err != nil || n < 1 {
				return
			}
			const ctrlC = 3
			pressed(key[0])
			if key[0] == ctrlC {
				_ = unix.Kill(os.Getpid(), unix.SIGINT) // in raw mode the terminal does not
			}
		}
	}()
	return func() {
		stopping.Store(true)
		<-stopped
		_ = term.Restore(fd, before)
	}
}
