package repl

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const replayFile = "replay.heapsh"

// watch watches the VM in the first argument, or else starts program.
func (c *call) watch(program []string) (result.Result, error) {
	options, err := c.watchOptions(program)
	if err != nil {
		return nil, err
	}
	timeline, fault := c.runWatch(options)
	if timeline == nil || isClosedPipe(fault) {
		return nil, fault
	}
	c.timeline = &result.Timeline{Timeline: timeline}
	judge := &call{Session: c.Session, ctx: c.ctx, command: c.command}
	if c.ctx.Err() != nil {
		var stop context.CancelFunc
		judge.ctx, stop = nextInterrupt(context.WithoutCancel(c.ctx))
		defer stop()
	}
	verdict := judge.judgeWatch(options.Folder, timeline)
	if fault == nil && c.ctx.Err() == nil {
		return verdict, nil
	}
	// What was complete gets its verdict, however the watch ended.
	if fault != nil {
		verdict.Error = fault.Error()
	}
	if err := c.out.show(c.command.name, verdict); err != nil {
		return nil, err
	}
	if fault != nil {
		c.out.remark(result.WatchFault{Place: c.out.prefix(), Message: verdict.Error})
		c.raise(StatusError)
	}
	if c.ctx.Err() != nil {
		c.raise(StatusInterrupted)
		c.ended = !c.interactive
	}
	return nil, errReported
}

func nextInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
}

// runWatch connects a watch to the screen and the keyboard. Once it has begun,
// the first Ctrl-C ends it in good order, and the second at once.
func (c *call) runWatch(options watch.Options) (*watch.Timeline, error) {
	requests := make(chan watch.Request, 16)
	working, abort := context.WithCancel(context.WithoutCancel(c.ctx))
	defer abort()
	ask := func(request watch.Request) {
		select {
		case requests <- request:
		default:
		}
	}
	var hasBegun atomic.Bool
	defer context.AfterFunc(c.ctx, func() {
		defer abort()
		if hasBegun.Load() {
			again, stop := nextInterrupt(working)
			defer stop()
			ask(watch.Interrupt)
			<-again.Done()
		}
	})()

	screen := openScreen(c.out, ask)
	defer screen.close()
	options.Requests, options.Output, options.OnProgress = requests, screen.programLine, screen.progress
	options.OnEvent = func(e watch.Event, timeline *watch.Timeline) error {
		hasBegun.Store(true)
		err := screen.event(e, timeline)
		if e.Kind == watch.KindStart || e.Kind == watch.KindSnapshot {
			err = cmp.Or(writeReplay(options.Folder, timeline), err)
		}
		return err
	}
	return watch.Run(working, options)
}

func (c *call) watchOptions(program []string) (options watch.Options, err error) {
	options = watch.Options{
		Command: program, Isolate: c.text("isolate"), Folder: c.output(c.options["out"]), Replace: c.has("force"),
		Spike: c.size("spike"), Duration: parseDuration(c.text("for")), Timeout: parseDuration(c.text("timeout")),
		MaxRequested: c.number("max-snapshots"), MaxDisk: c.size("max-disk"),
	}
	switch dashes := slices.IndexFunc(c.words, func(w query.Word) bool { return w.Text == "--" }); {
	case dashes >= 0:
		err = query.Errorf(c.words[dashes].Offset, "a program can be started only from the command line: heapsh watch --out DIR -- dart app.dart")
	case len(c.words) > 1:
		err = query.Errorf(c.words[1].Offset, "watch takes one URL; before a program to start, put --")
	case options.Folder == "":
		err = query.Errorf(len(c.line), "say where to write the snapshots: --out DIR")
	case c.has("spike") && options.Spike <= 0:
		err = query.Errorf(c.options["spike"].Offset, "--spike must be more than 0, such as 50MB")
	case len(program) > 0 && len(c.words) > 0:
		err = query.Errorf(c.words[0].Offset, "give either a URL or a program to start, not both")
	case len(program) > 0:
		// A terminal's keys are the watch's.
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			options.Stdin = os.Stdin
		}
	case len(c.words) == 0:
		err = query.Errorf(len(c.line), "the URL of the VM is missing; or start the program: heapsh watch --out DIR -- dart app.dart")
	default:
		options.Address, err = c.address()
	}
	return options, err
}

// writeReplay runs after every snapshot, so that the script is right even if heapsh is killed.
func writeReplay(folder string, timeline *watch.Timeline) error {
	lines := []string{"# Written by heapsh watch. To go on from here: heapsh, then: source " + replayFile, "timeline " + watch.TimelineFile}
	for _, shot := range timeline.Snapshots {
		if shot.File != "" {
			lines = append(lines, "load "+shot.File)
		}
	}
	if timeline.Kept(watch.Peak) != nil {
		lines = append(lines, "use "+watch.Peak)
	}
	return atomicfile.Write(filepath.Join(folder, replayFile), 0o644, func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
		return err
	})
}
