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
	if !isInForeground(fd) {
		return nil
	}
	before, err := term.MakeRaw(fd)
	if err != nil {
		return nil
	}
	stopReading := readBytes(fd, func(key byte) {
		const ctrlC = 3
		pressed(key)
		if key == ctrlC {
			_ = unix.Kill(os.Getpid(), unix.SIGINT) // in raw mode the terminal does not
		}
	})
	return func() {
		stopReading()
		_ = term.Restore(fd, before)
	}
}

// readEntered is readKeys for whole lines, which the terminal shows and lets the user edit. Each ends in \n.
func readEntered(entered func(key byte)) (stop func()) {
	fd := int(os.Stdin.Fd())
	if !isInForeground(fd) {
		return nil
	}
	return readBytes(fd, entered)
}

// isInForeground is false for a job in the background, which would be stopped for touching the terminal.
func isInForeground(fd int) bool {
	own, _ := unix.Getpgid(0)
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err == nil && foreground == own
}

func readBytes(fd int, read func(byte)) (stop func()) {
	const poll = 50 * time.Millisecond
	var stopping atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for !stopping.Load() {
			// On macOS, poll does not work on terminals.
			var readable unix.FdSet
			readable.Set(fd)
			ready, err := unix.Select(fd+1, &readable, nil, nil, new(unix.NsecToTimeval(int64(poll))))
			if errors.Is(err, unix.EINTR) || err == nil && ready == 0 {
				continue
			}
			var key [1]byte
			n, readErr := unix.Read(fd, key[:])
			switch {
			case err != nil || readErr != nil:
				return
			case n == 1:
				read(key[0])
			default:
				// Ctrl-D reads as nothing, once. A terminal that has hung up does so for good.
				time.Sleep(poll)
			}
		}
	}()
	return func() {
		stopping.Store(true)
		<-stopped
	}
}
