//go:build !windows

package watch

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// startTied starts a command in its own process group, where Ctrl-C does not reach
// it before the last snapshot. A shell waits on a pipe, and kills that group if
// the pipe closes before anything is written to it. That works even if heapsh gets a SIGKILL.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	guard := exec.Command("/bin/sh", "-c", `read group || exit; read done || kill -s KILL -- "-$group"`)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	dismiss := func() {
		_ = pipe.Close()
		_ = guard.Wait()
	}
	if err := cmd.Start(); err != nil {
		dismiss()
		return nil, err
	}
	_, _ = io.WriteString(pipe, strconv.Itoa(cmd.Process.Pid)+"\n")
	return func() {
		_, _ = io.WriteString(pipe, "done\n")
		dismiss()
	}, nil
}

func terminate(process *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-process.Pid, signal) // it may just have ended
}

func shellCommand(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }
