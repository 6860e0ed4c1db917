package watch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// exitWait is how long a program gets to end by itself.
const exitWait = 3 * time.Second

// program is one that the watch started. It does not outlive the watch, because
// nobody would be there to resume it at its end.
type program struct {
	cmd *exec.Cmd
	url string
	// exited is closed when it has ended, and all that it printed was passed on.
	exited chan struct{}
	// keys is the standard input of a tool, such as Flutter's, unless the user gave it another.
	keys io.WriteCloser
	// release ends the arrangement that kills it if this process dies, and what served its start.
	release func()
}

// startProgram runs a command with its service or inspector on, and waits for the URL.
func startProgram(ctx context.Context, options Options, launch target.Launch) (_ *program, err error) {
	cmd := exec.Command(options.Command[0], slices.Concat(launch.Flags(), options.Command[1:])...)
	var keys io.WriteCloser
	if options.Stdin != nil {
		cmd.Stdin = options.Stdin
	} else if launch.IsTool() {
		keys, err = cmd.StdinPipe()
	}
	var p *program
	if err == nil {
		p, err = start(cmd, launch.Hear, func(line string) {
			// A tool also prints the URLs of DevTools and of the VM behind its own service.
			if launch.IsTool() {
				line = vmservice.Hide(line)
			}
			if options.Output != nil {
				options.Output(vmservice.HideFrom(launch.URL(), line))
			}
		})
	}
	if err != nil {
		launch.Close()
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	p.keys = keys
	untie := p.release
	p.release = sync.OnceFunc(func() {
		untie()
		launch.Close()
	})
	if err := p.awaitURL(ctx, launch, options.Timeout); err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

// start runs a command that cannot outlive this process. passOn, if not nil, gets each line that it prints, unless that isHidden.
func start(cmd *exec.Cmd, isHidden func(line string) bool, passOn func(line string)) (*program, error) {
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout = printed
	cmd.Stderr = printed
	release, err := startTied(cmd)
	_ = printed.Close()
	if err != nil {
		_ = output.Close()
		return nil, err
	}
	p := &program{cmd: cmd, exited: make(chan struct{}), release: sync.OnceFunc(release)}
	relayed := make(chan struct{})
	// A process that the program left behind can hold the pipe open, and print after the watch.
	var mu sync.Mutex
	go func() {
		defer close(relayed)
		relay(output, isHidden, func(line string) {
			mu.Lock()
			defer mu.Unlock()
			if passOn != nil {
				passOn(line)
			}
		})
	}()
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // its state says how it ended
		select {
		case <-relayed:
		case <-time.After(time.Second):
		}
		mu.Lock()
		defer mu.Unlock()
		passOn = nil
	}()
	return p, nil
}

func (p *program) awaitURL(ctx context.Context, launch target.Launch, timeout time.Duration) error {
	timeUp := time.After(timeout)
	if launch.IsTool() {
		timeUp = nil
	}
	select {
	case <-launch.Ready():
		p.url = launch.URL()
		return nil
	case <-p.exited:
		if launch.IsTool() {
			return fmt.Errorf("%s ended before the app was running (%v); mend what it reported. It cannot ask anything here, so name the device with -d", p.cmd.Args[0], p.cmd.ProcessState)
		}
		return p.endedEarly()
	case <-timeUp:
		return fmt.Errorf("the program opened no VM service or inspector within %v; %s", timeout, knownCommands)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// press types a key for a tool, and reports whether it could. p may be nil.
func (p *program) press(key byte) bool {
	if p == nil || p.keys == nil {
		return false
	}
	_, err := p.keys.Write([]byte{key})
	return err == nil
}

const knownCommands = "the command has to be like: dart app.dart, or: node app.js, or: flutter run. Start anything else yourself, and give its URL"

func (p *program) endedEarly() error {
	return fmt.Errorf("the program ended before its first line (%v); mend what it reported, and note that %s", p.cmd.ProcessState, knownCommands)
}

// relay passes on what the program prints, without what it prints only because of the watch.
func relay(output io.ReadCloser, isHidden func(line string) bool, passOn func(line string)) {
	defer func() { _ = output.Close() }()
	lines := bufio.NewReaderSize(output, 1<<16)
	for {
		data, err := lines.ReadSlice('\n')
		line := strings.TrimRight(string(data), "\r\n")
		if len(data) > 0 && !isHidden(line) {
			passOn(line)
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
	}
}

func (p *program) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// awaitExit reports whether the program ends within a moment.
func (p *program) awaitExit() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(exitWait):
		return false
	}
}

// stop ends the program if it still runs, first with a signal that it can handle.
func (p *program) stop() {
	defer p.release()
	// On this key Flutter's tool also ends the app on its device.
	if p.url != "" && p.press('q') {
		p.awaitExit()
	}
	for _, force := range []bool{false, true} {
		if !p.hasExited() {
			terminate(p.cmd.Process, force)
			p.awaitExit()
		}
	}
}
