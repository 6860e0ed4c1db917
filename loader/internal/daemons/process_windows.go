package daemons

import "os"

// isRunning reports whether the user has a process with an id.
func isRunning(id int) bool {
	process, err := os.FindProcess(id)
	if err == nil {
		_ = process.Release()
	}
	return err == nil
}
