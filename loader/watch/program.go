package watch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

// serviceFlags leave out DDS, which would cost a process and a second at the start.
var serviceFlags = []string{"--enable-vm-service=0/127.0.0.1", "--no-dds", "--pause-isolates-on-start"}

var banner = regexp.MustCompile(`^(The Dart VM service is|Observatory) listening on (http://127\.0\.0\.1:\S+)`)

// exitWait is how long a program gets to end by itself.
const exitWait = 3 * time.Second

// program is one that the watch started. It does not outlive the watch, because
// nobody would be there to resume it at its end.
type program struct {
	cmd     *exec.Cmd
	address vmservice.Address
	// exited is closed when it has ended, and all that it printed was passed on.
	exited chan struct{}
	// release ends the arrangement that kills it if this process dies.
	release func()
}

// startProgram runs a dart command with the VM service on, and waits for its address.
func startProgram(ctx context.Context, options Options) (*program, error) {
	cmd := exec.Command(options.Command[0], slices.Concat(serviceFlags, options.Command[1:])...)
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stdout = printed
	cmd.Stderr = printed
	if options.Stdin != nil {
		cmd.Stdin = options.Stdin
	}
	p := &program{cmd: cmd, exited: make(chan struct{})}
	release, err := startTied(cmd)
	_ = printed.Close()
	if err != nil {
		_ = output.Close()
		return nil, fmt.Errorf("cannot start the program: %w", err)
	}
	p.release = sync.OnceFunc(release)
	urls := make(chan string, 1)
	relayed := make(chan struct{})
	// A process that the program left behind can hold the pipe open, and print after the watch.
	var mu sync.Mutex
	passOn := options.Output
	go func() {
		defer close(relayed)
		relay(output, urls, func(line string) {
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
	select {
	case url := <-urls:
		p.address, err = vmservice.ParseAddress(url)
	case <-p.exited:
		err = p.endedEarly()
	case <-time.After(options.Timeout):
		err = fmt.Errorf("the program opened no VM service within %v; %s", options.Timeout, onlyDart)
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	return p, nil
}

const onlyDart = "the command has to be like: dart app.dart. Start anything else yourself, and give watch its URL"

func (p *program) endedEarly() error {
	return fmt.Errorf("the program ended before its first line (%v); mend what it reported, and note that %s", p.cmd.ProcessState, onlyDart)
}

// relay passes on what the program prints, without the line that has the service's URL.
func relay(output io.ReadCloser, urls chan<- string, passOn func(line string)) {
	defer func() { _ = output.Close() }()
	lines := bufio.NewReaderSize(output, 1<<16)
	url := ""
	for {
		data, err := lines.ReadSlice('\n')
		line := strings.TrimRight(string(data), "\r\n")
		if match := banner.FindStringSubmatch(line); match != nil && url == "" {
			url = match[2]
			urls <- url
		} else if len(data) > 0 && (url == "" || !strings.HasPrefix(line, "The Dart DevTools debugger")) {
			passOn(vmservice.HideFrom(url, line))
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return
		}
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
	for _, force := range []bool{false, true} {
		select {
		case <-p.exited:
			return
		default:
			terminate(p.cmd.Process, force)
			p.awaitExit()
		}
	}
}
