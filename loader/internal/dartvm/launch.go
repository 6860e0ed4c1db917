package dartvm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// Launch starts a Dart program with its service on.
//
// A program sees the flags in Platform.executableArguments, and test runners hand those to
// their child processes, which then wait before their first line too. So every VM writes
// its URL to one file: the first is the program, and each later one is let go at once.
type Launch struct {
	*target.Announcement
	folder  string
	timeout time.Duration

	// released has the ids of the child processes that have been let go.
	released sync.Map

	stop       context.CancelFunc
	background sync.WaitGroup
}

// NewLaunch is for one run. timeout is how long a child process may be silent.
func NewLaunch(timeout time.Duration) (target.Launch, error) {
	folder, err := os.MkdirTemp("", "heapsh-")
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a folder that can be written", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &Launch{Announcement: target.NewAnnouncement(), folder: folder, timeout: timeout, stop: stop}
	next, err := followServiceFile(ctx, l.serviceFile())
	if err != nil {
		l.Close()
		return nil, fmt.Errorf("%w; set TMPDIR to another folder", err)
	}
	l.background.Go(func() {
		for url, ok := next(); ok; url, ok = next() {
			if l.URL() == "" {
				l.Announce(url)
			} else {
				l.background.Go(func() { l.release(ctx, url) })
			}
		}
	})
	return l, nil
}

func (l *Launch) serviceFile() string { return filepath.Join(l.folder, "service") }

// Flags leave out DDS, which would cost a process and a second at the start. They silence
// the line with the URL, which would end up in what the program reads from its children.
func (l *Launch) Flags() []string {
	return []string{
		"--enable-vm-service=0/127.0.0.1", "--no-dds", "--pause-isolates-on-start",
		"-DSILENT_VM_SERVICE=true", "-DSILENT_OBSERVATORY=true", "--write-service-info=" + l.serviceFile(),
	}
}

// IsTool implements target.Launch.
func (l *Launch) IsTool() bool { return false }

var banner = regexp.MustCompile(`^(The Dart VM service is|Observatory) listening on http://127\.0\.0\.1:|^The Dart DevTools debugger .* http://127\.0\.0\.1:`)

// Hear implements target.Launch, for a VM that announces its service in spite of the flags.
func (l *Launch) Hear(line string) bool { return banner.MatchString(line) }

// release lets a child process run. If that fails, the child has ended.
func (l *Launch) release(ctx context.Context, url string) {
	address, err := vmservice.ParseAddress(url)
	if err != nil {
		return
	}
	client, err := vmservice.Dial(ctx, address, vmservice.Options{Timeout: l.timeout})
	if err != nil {
		return
	}
	defer client.Close()
	var process struct {
		ID int `json:"pid"`
	}
	if client.Call(ctx, "getVM", nil, &process) == nil {
		defer l.released.Store(strconv.Itoa(process.ID), true)
	}
	// An isolate that is made after this does not pause, and one that was made before is listed.
	if setFlag(ctx, client, "pause_isolates_on_start", "false") != nil || awaitIsolate(ctx, client, l.timeout) != nil {
		return
	}
	isolates, _ := listIsolates(ctx, client)
	for _, isolate := range isolates {
		resumeAtStart(ctx, client, isolate)
	}
}

const startPoll = 10 * time.Millisecond

// resumeAtStart waits for a pause that is on its way, because the VM refuses to resume before.
func resumeAtStart(ctx context.Context, client *vmservice.Client, isolate vmservice.Isolate) {
	for {
		var state struct {
			PauseEvent vmservice.Event `json:"pauseEvent"`
		}
		if client.Call(ctx, "getIsolate", classQuestion{Isolate: isolate.ID}, &state) != nil {
			return
		}
		switch state.PauseEvent.Kind {
		case "None":
		case "PauseStart":
			_ = client.Resume(ctx, isolate) // if this fails, it has ended
			return
		default:
			return
		}
		time.Sleep(startPoll)
	}
}

// awaitIsolate waits while the VM compiles the program, which comes after its service is up.
func awaitIsolate(ctx context.Context, client *vmservice.Client, timeout time.Duration) error {
	for deadline := time.Now().Add(timeout); time.Now().Before(deadline); time.Sleep(startPoll) {
		if isolates, err := listIsolates(ctx, client); err != nil || len(isolates) > 0 {
			return err
		}
	}
	return fmt.Errorf("the program did not reach its first line within %v; allow more time with --timeout", timeout)
}

// hasWaitingChild finds one by its flags. That takes /proc, so it finds none on macOS or Windows.
func (l *Launch) hasWaitingChild() bool {
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	return slices.ContainsFunc(commands, func(path string) bool {
		_, isReleased := l.released.Load(filepath.Base(filepath.Dir(path)))
		command, _ := os.ReadFile(path) // it may have ended
		return !isReleased && bytes.Contains(command, []byte(l.serviceFile()))
	})
}

// Close implements target.Launch. A child that outlives the program may still be on its way to its first line.
func (l *Launch) Close() {
	const patience, poll = 10 * time.Second, 50 * time.Millisecond
	for deadline := time.Now().Add(patience); l.URL() != "" && l.hasWaitingChild() && time.Now().Before(deadline); {
		time.Sleep(poll)
	}
	l.stop()
	l.background.Wait()
	_ = os.RemoveAll(l.folder) // it holds nothing that lasts
}
