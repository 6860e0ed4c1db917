package console

import (
	"os"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// readKeys reports each key as it is pressed, until stop is called. stop is nil if
// there is no keyboard. No read outlasts it, so the prompt loses no key afterwards.
func readKeys(pressed func(key byte)) (stop func()) {
	// The C runtime can ask for a key without waiting, and without changing the console's mode.
	runtime := windows.NewLazySystemDLL("msvcrt.dll")
	hasKey := runtime.NewProc("_kbhit")
	getKey := runtime.NewProc("_getch")
	if !term.IsTerminal(int(os.Stdin.Fd())) || hasKey.Find() != nil || getKey.Find() != nil {
		return nil
	}
	stopping := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(50 * time.Millisecond):
			}
			if waiting, _, _ := hasKey.Call(); uint32(waiting) != 0 {
				key, _, _ := getKey.Call()
				pressed(byte(key))
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}

// readEntered is readKeys for whole lines, which are shown as they are typed. Each ends in \n.
func readEntered(entered func(key byte)) (stop func()) {
	return readKeys(func(key byte) {
		if key == '\r' {
			key = '\n'
		}
		if key == '\n' || key >= ' ' && key <= '~' {
			_, _ = os.Stderr.Write([]byte{key})
			entered(key)
		}
	})
}
