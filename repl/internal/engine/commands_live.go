package engine

import (
	"cmp"
	"os"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	isolateOption = textOption(optionSpec{long: "isolate", placeholder: "NAME", help: "The isolate, by name or number (default the main one)"})
	gcOption      = switchOption(optionSpec{long: "gc", help: "Collect the garbage first"})
	timeoutOption = durationOption(optionSpec{long: "timeout", fallback: vmservice.DefaultTimeout.String(), help: "How long the VM may be silent"})
	outOption     = pathOption(optionSpec{long: "out", short: "o", placeholder: "FILE", help: "The file to write; .gz or .zst compresses it"})
)

func liveCommands() []*command {
	return []*command{
		{
			name: "capture", arguments: "URL -o FILE", args: []argument{argWord}, required: 1, effects: ReachesProgram | WritesFiles,
			options: []anyOption{outOption, isolateOption, gcOption, timeoutOption},
			summary: "Writes a snapshot of a running Dart VM to a file",
			details: "URL is any that dart run --observe, flutter run or DevTools prints, or the file of --write-service-info or --vmservice-out-file. " +
				"The snapshot covers all isolates that share the heap. " +
				"It also runs without the shell, as heapsh capture.",
			example: "capture http://127.0.0.1:8181/TOKEN=/ -o app.heapsnapshot.zst", run: runCapture,
		},
		watchCommand(),
		{
			name: "timeline", arguments: "[FILE]", args: []argument{argFile},
			moreEffects: func(c *call) Effects {
				if len(c.words) > 0 {
					return ChangesSession // It becomes the one that report shows.
				}
				return 0
			},
			summary: "Draws the timeline of a watch, with its marks and snapshots",
			details: "FILE is a timeline.jsonl, or its folder. Without one, it is the last that was recorded or drawn.",
			example: "timeline testdata/live/timeline.jsonl", run: runTimeline,
		},
	}
}

func runCapture(c *call) (result.Result, error) {
	if outOption.of(c) == "" {
		return nil, query.Errorf(len(c.line), "say where to write it: -o FILE")
	}
	return c.capture(outputPath(outOption.of(c)))
}

// address is that of the VM which the first argument names.
func (c *call) address() (vmservice.Address, error) {
	source := c.words[0].Text
	return vmservice.ParseAddress(cmp.Or(vmservice.URLInFile(c.findFile(source)), source))
}

func (c *call) capture(path string) (*result.Captured, error) {
	address, err := c.address()
	if err != nil {
		return nil, err
	}
	client, err := vmservice.Dial(c.ctx, address, vmservice.Options{Timeout: timeoutOption.of(c)})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	isolate, err := client.FindIsolate(c.ctx, isolateOption.of(c))
	if err != nil {
		return nil, err
	}
	taken, err := client.Capture(c.ctx, isolate, path, vmservice.CaptureOptions{
		GC: gcOption.of(c), Progress: func(done int64) { c.request.Events.Progress("capturing "+isolate.Name, done, 0) },
	})
	if err != nil {
		return nil, err
	}
	if taken.Foreign > 0 {
		c.warn("another client, such as DevTools, took a snapshot at the same time; that one was left out")
	}
	answer := &result.Captured{File: path, Isolate: isolate.Name, Bytes: taken.Bytes, FileBytes: taken.Bytes, StoppedMillis: taken.Stopped.Milliseconds()}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		answer.FileBytes = info.Size()
	}
	return answer, nil
}

// loadLive goes through a file, so that the app is not kept waiting by the decoder
// and save has something to copy.
func (c *call) loadLive(from *origin) (result.Result, error) {
	// The file that made this a path, when its effects were checked, may have gone since.
	if err := c.checkAllowed(ReachesProgram); err != nil {
		return nil, err
	}
	path, err := c.engine.scratchFile()
	if err != nil {
		return nil, err
	}
	taken, err := c.capture(path)
	if err != nil {
		return nil, err
	}
	from.path = taken.File
	from.temporary = true
	if from.name == "" {
		from.name = c.session.freeName(cmp.Or(fileSafe(words.Printable(words.Clip(taken.Isolate, 40))), "vm"))
	}
	loaded, err := c.loadFile(c.ctx, from)
	if err != nil {
		_ = os.Remove(taken.File)
		return nil, err
	}
	return &result.LoadedLive{Loaded: loaded, Isolate: taken.Isolate, StoppedMillis: taken.StoppedMillis}, nil
}

func runTimeline(c *call) (result.Result, error) {
	if len(c.words) == 0 && c.session.timeline == nil {
		return nil, query.Errorf(len(c.line), "no watch has run yet; name the timeline of one: timeline DIR/%s", watch.TimelineFile)
	}
	if len(c.words) > 0 {
		recorded, err := watch.ReadTimeline(c.input(c.words[0]))
		if err != nil {
			return nil, err
		}
		c.session.timeline = &result.Timeline{Timeline: recorded}
	}
	return c.session.timeline, nil
}
