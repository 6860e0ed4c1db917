package engine

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	isolateOption = textOption(optionSpec{long: "isolate", placeholder: "NAME", help: "On Dart, the isolate, by name or number (default the main one)"})
	targetOption  = textOption(optionSpec{long: "target", placeholder: "TEXT", help: "In Chrome, the tab that has this in its title or URL"})
	pauseOption   = switchOption(optionSpec{long: "pause", help: "In V8, pause a busy script to look at it, instead of waiting for its end"})
	gcOption      = switchOption(optionSpec{long: "gc", help: "Collect the garbage first"})
	roundOption   = switchOption(optionSpec{long: "round", help: "End a round as hunt does: wait for transitions and short timers, and collect. SOURCE may then be a name from apps"})
	timeoutOption = durationOption(optionSpec{long: "timeout", fallback: loader.DefaultTimeout.String(), help: "How long the program may be silent"})
	outOption     = pathOption(optionSpec{long: "out", short: "o", placeholder: "FILE", help: "The file to write; .gz or .zst compresses it"})
)

func liveCommands() []*command {
	return []*command{
		huntCommand(),
		appsCommand(),
		{
			name: "capture", arguments: "[URL] -o FILE", args: []argument{argWord}, effects: ReachesProgram | WritesFiles,
			options: []anyOption{
				outOption, isolateOption, targetOption, pauseOption, gcOption, timeoutOption,
				forceOption.with("", "Replace a file that is no snapshot, and take one of V8 even if the program may not survive it"),
			},
			summary: "Writes a snapshot of a running Dart VM, Node process or Chrome tab to a file",
			details: "URL is any that dart run --observe, flutter run or DevTools prints, or the file of --write-service-info or --vmservice-out-file. " +
				"Without one it takes the app that is running. For Node and Chrome it is the inspector's, such as http://127.0.0.1:9229. " +
				"A Dart snapshot covers all isolates that share the heap. " +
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
			summary: "Draws the timeline of a watch, with its spikes, what ran in each, and its marks and snapshots",
			details: "FILE is a timeline.jsonl, or its folder. Without one, it is the last that was recorded or drawn.",
			example: "timeline testdata/live/timeline.jsonl", run: runTimeline,
		},
	}
}

func runCapture(c *call) (result.Result, error) {
	if outOption.of(c) == "" {
		return nil, lex.Errorf(len(c.line), "say where to write it: -o FILE")
	}
	path := outputPath(outOption.of(c))
	if !forceOption.of(c) {
		if err := loader.SnapshotKind.CheckReplace(path); err != nil {
			return nil, err
		}
	}
	return c.capture(path)
}

// isForced reports whether --force was given, to the command or on the command line.
func (c *call) isForced() bool { return forceOption.of(c) || c.engine.settings.Force }

func (c *call) capture(path string) (*result.Captured, error) {
	answer, err := c.takeSnapshot(func(program *loader.Program, options loader.CaptureOptions) (loader.Capture, error) {
		return program.Capture(c.ctx, path, options)
	})
	if err != nil {
		return nil, err
	}
	answer.File = path
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		answer.FileBytes = info.Size()
	}
	return answer, nil
}

// takeSnapshot connects to the program, and leaves it to take where the snapshot goes.
func (c *call) takeSnapshot(take func(*loader.Program, loader.CaptureOptions) (loader.Capture, error)) (*result.Captured, error) {
	url, err := c.findURL()
	if err != nil {
		return nil, err
	}
	key := programKey{url, loader.ConnectOptions{
		Isolate: isolateOption.of(c), Target: targetOption.of(c), Timeout: timeoutOption.of(c), MayPause: pauseOption.of(c),
	}}
	program, err := c.engine.programs.connect(c.ctx, key, c.chooser())
	if err != nil {
		return nil, err
	}
	defer c.engine.programs.release(key, program)
	if roundOption.of(c) {
		if _, err := program.EndRound(c.ctx); err != nil {
			return nil, err
		}
		// If the program is in trouble, the next snapshot reports it.
		defer func() { _ = program.BeginRound(c.ctx) }()
	}
	taken, err := take(program, loader.CaptureOptions{
		GC: gcOption.of(c) || roundOption.of(c), Force: c.isForced(), Progress: func(done int64) { c.request.Events.Progress("capturing "+program.Name(), done, 0) },
	})
	if err != nil {
		return nil, err
	}
	if taken.Foreign > 0 {
		c.warn("another client, such as DevTools, took a snapshot at the same time; that one was left out")
	}
	if taken.NotesFailure != nil {
		c.warn(taken.NotesFailure.Error())
	}
	return &result.Captured{
		Isolate: c.programName(program.Runtime(), program.Name()), Runtime: program.Runtime(),
		Bytes: taken.Bytes, FileBytes: taken.Bytes, StoppedMillis: taken.Stopped.Milliseconds(),
	}, nil
}

// loadLive goes through a file, so that the app is not kept waiting by the decoder
// and save has something to copy.
func (c *call) loadLive(from *origin) (result.Result, error) {
	// The file that made this a path, when its effects were checked, may have gone since.
	if err := c.checkAllowed(ReachesProgram); err != nil {
		return nil, err
	}
	if c.request.Forbid&WritesFiles != 0 {
		return c.loadLiveInMemory(from)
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
		from.name = c.session.freeName(liveName(taken))
	}
	loaded, err := c.loadFile(c.ctx, from)
	if err != nil {
		_ = os.Remove(taken.File)
		return nil, err
	}
	return loadedLive(loaded, taken), nil
}

// loadLiveInMemory is for a request that may write no file, not even a temporary one.
// It takes more memory, and leaves nothing that save could copy.
func (c *call) loadLiveInMemory(from *origin) (result.Result, error) {
	var found []loader.Snapshot
	taken, err := c.takeSnapshot(func(program *loader.Program, options loader.CaptureOptions) (taken loader.Capture, err error) {
		found, taken, err = program.Load(c.ctx, options, c.loaderOptions("the snapshot", from))
		return taken, err
	})
	if err != nil {
		return nil, err
	}
	if from.name == "" {
		from.name = c.session.freeName(liveName(taken))
	}
	return loadedLive(c.addSnapshots(found, from), taken), nil
}

func loadedLive(loaded *result.Loaded, taken *result.Captured) *result.LoadedLive {
	return &result.LoadedLive{Loaded: loaded, Isolate: taken.Isolate, Program: taken.Runtime, StoppedMillis: taken.StoppedMillis}
}

// liveName is the isolate's. A tab's title, or Node's, is too long for a prompt.
func liveName(taken *result.Captured) string {
	switch taken.Runtime {
	case loader.Node:
		return "node"
	case loader.Chrome:
		return "tab"
	}
	return cmp.Or(fileSafe(words.Printable(words.Clip(taken.Isolate, 40))), "vm")
}

func runTimeline(c *call) (result.Result, error) {
	if len(c.words) == 0 && c.session.timeline == nil {
		return nil, lex.Errorf(len(c.line), "no watch has run yet; name the timeline of one: timeline DIR/%s", watch.TimelineFile)
	}
	if len(c.words) > 0 {
		path := c.input(c.words[0])
		recorded, err := watch.ReadTimeline(path)
		if err != nil {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			path = filepath.Dir(path)
		}
		c.session.timeline = result.NewTimeline(recorded, path)
	}
	return c.session.timeline, nil
}
