package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const replayFile = "replay.heapsh"

// Watcher is a front end's view of one running watch.
type Watcher interface {
	// Begin comes first. ask passes on what the user wants, and never blocks.
	Begin(ask func(watch.Request))
	// Event gets the timeline as it is now, which goes on changing after the call.
	// An error ends the watch. The watch's warnings come only this way.
	Event(watch.Event, *watch.Timeline) error
	// Progress tells of the snapshot that is being taken, and Output of a line that
	// the program printed. Both are called from other goroutines.
	Progress(snapshot string, bytes int64)
	Output(line string)
	// End comes before the snapshots are read for the verdict.
	End()
}

// unattended is the Watcher of a request that has none.
type unattended struct{}

func (unattended) Begin(func(watch.Request))                {}
func (unattended) Event(watch.Event, *watch.Timeline) error { return nil }
func (unattended) Progress(string, int64)                   {}
func (unattended) Output(string)                            {}
func (unattended) End()                                     {}

var (
	folderOption       = pathOption(optionSpec{long: "out", short: "o", placeholder: "DIR", help: "The folder for the snapshots, the timeline and replay.heapsh"})
	spikeOption        = sizeOption(optionSpec{long: "spike", help: "The rise of the heap that calls for a snapshot (default 32MiB, or a quarter of the heap if that is more)"})
	forOption          = durationOption(optionSpec{long: "for", help: "End after this long, such as 90s or 5m"})
	maxSnapshotsOption = limitOption(optionSpec{long: "max-snapshots", fallback: "10", help: "The most snapshots that you and the program can ask for"})
	traceOption        = &option[string]{optionSpec{long: "trace", placeholder: "PATTERN", help: "On Dart, record where objects of these classes are allocated; it can be repeated"}, parseClassPattern}
	maxDiskOption      = sizeOption(optionSpec{long: "max-disk", fallback: "10GiB", help: "The most that all snapshots together may take"})
)

func watchCommand() *command {
	return &command{
		name: "watch", arguments: "--out DIR [URL]", args: []argument{argWord}, repeats: true,
		effects: ReachesProgram | WritesFiles | ChangesSession, refuse: refuseProgram,
		options: []anyOption{
			folderOption, spikeOption, forOption, traceOption, isolateOption.with("", "On Dart, watch only the heap of this isolate (default all heaps)"),
			targetOption, pauseOption, namesOption, maxSnapshotsOption, maxDiskOption, timeoutOption,
			forceOption.with("", "Replace an earlier watch in the folder, and take snapshots of V8 even if the program may not survive them"),
		},
		summary: "Charts the memory of a running Dart VM, Node process or Chrome tab, and catches each spike in the act",
		details: "Without a URL it takes the app that is running. It takes snapshots before, at each peak and after, and ends with the code that allocated the memory and what held it. " +
			"The key s takes a snapshot, m adds a mark, and q ends it. A Dart program can post the events heapsh.mark and heapsh.snapshot. " +
			"From the command line it can also start the program: heapsh watch --out DIR -- dart app.dart, or -- node app.js, or -- flutter run",
		example: "watch --out spike --for 1m http://127.0.0.1:8181/TOKEN=/", run: runWatch,
	}
}

// refuseProgram fails a line that names a program to start. A Subcommand has its program apart from its words.
func refuseProgram(c *call) error {
	if dashes := slices.IndexFunc(c.words, func(w query.Word) bool { return w.Text == "--" }); dashes >= 0 {
		return lex.Errorf(c.words[dashes].Offset, "a program can be started only from the command line: heapsh %s -- dart app.dart", startingWords(c.command.name))
	}
	return nil
}

// startingWords is the least that a command needs before the program to start.
func startingWords(command string) string {
	if command == "watch" {
		return "watch --out DIR"
	}
	return command
}

func runWatch(c *call) (result.Result, error) {
	options, err := c.watchOptions()
	if err != nil {
		return nil, err
	}
	// A bad map or rule is to show now, and not after the watch.
	loading := &origin{}
	if err := c.prepareLoad(loading); err != nil {
		return nil, err
	}
	timeline, fault := c.record(options, loading.rules)
	if timeline == nil {
		return nil, fault
	}
	c.session.timeline = c.shownTimeline(result.NewTimeline(timeline, options.Folder))

	// What was complete gets its verdict, however the watch ended.
	reading := c.ctx
	if c.ctx.Err() != nil {
		var stop context.CancelFunc
		reading, stop = c.request.Events.NextInterrupt(context.WithoutCancel(c.ctx))
		defer stop()
	}
	verdict := c.loadAndJudge(reading, c.session.timeline)
	if err := cmp.Or(fault, c.strictError()); err != nil {
		c.fail(err)
		verdict.Error = c.response.Error.Message
	}
	if c.ctx.Err() != nil {
		c.response.Outcome = Interrupted
	}
	return verdict, nil
}

// record runs the watch. Once it has begun, the first interrupt ends it in good
// order, with a last snapshot, and the second at once.
func (c *call) record(options watch.Options, rules *ruleFiles) (*watch.Timeline, error) {
	const pendingRequests = 16
	requests := make(chan watch.Request, pendingRequests)
	ask := func(request watch.Request) {
		select {
		case requests <- request:
		default: // The user is holding a key down.
		}
	}
	recording, abort := context.WithCancel(context.WithoutCancel(c.ctx))
	defer abort()
	var hasBegun atomic.Bool
	stopListening := context.AfterFunc(c.ctx, func() {
		defer abort()
		if hasBegun.Load() {
			again, stop := c.request.Events.NextInterrupt(recording)
			defer stop()
			ask(watch.Interrupt)
			<-again.Done()
		}
	})
	defer stopListening()

	watcher := c.request.Events.Watch(c.request.place)
	watcher.Begin(ask)
	defer watcher.End()
	options.Requests = requests
	options.Output = watcher.Output
	options.OnProgress = watcher.Progress
	options.OnEvent = func(e watch.Event, timeline *watch.Timeline) error {
		hasBegun.Store(true)
		err := watcher.Event(e, timeline)
		switch e.Kind {
		case watch.KindWarning:
			c.response.Warnings = append(c.response.Warnings, vmservice.Hide(e.Message))
		case watch.KindStart, watch.KindSnapshot, watch.KindMove:
			return cmp.Or(writeReplay(options, rules, timeline), err)
		}
		return err
	}
	return watch.Run(recording, options)
}

func (c *call) watchOptions() (options watch.Options, err error) {
	subcommand, _ := c.request.Input.(Subcommand)
	options = watch.Options{
		Command: subcommand.Program, Stdin: subcommand.Stdin, Isolate: isolateOption.of(c), Choose: c.chooser(),
		Target: targetOption.of(c), MayPause: pauseOption.of(c), Packages: c.engine.settings.Packages,
		SourceMap: c.namesPath(), Trace: traceOption.all(c), FindClasses: c.findTracedClasses,
		Folder: outputPath(folderOption.of(c)), Replace: forceOption.of(c), Force: c.isForced(),
		Spike: spikeOption.of(c), Duration: forOption.of(c), Timeout: timeoutOption.of(c),
		MaxRequested: maxSnapshotsOption.of(c), MaxDisk: maxDiskOption.of(c),
	}
	startsProgram := len(options.Command) > 0
	switch {
	case len(c.words) > 1:
		err = lex.Errorf(c.words[1].Offset, "watch takes one URL; before a program to start, put --")
	case options.Folder == "":
		err = lex.Errorf(len(c.line), "say where to write the snapshots: --out DIR")
	case spikeOption.given(c) && options.Spike <= 0:
		err = spikeOption.errorf(c, "--spike must be more than 0, such as 50MB")
	case startsProgram && len(c.words) > 0:
		err = lex.Errorf(c.words[0].Offset, "give either a URL or a program to start, not both")
	case !startsProgram:
		options.URL, err = c.findURL()
	}
	return options, err
}

// writeReplay writes the script that loads what a watch or a hunt has recorded. It runs after
// every snapshot, so that the script is right even if heapsh is killed.
func writeReplay(options watch.Options, rules *ruleFiles, timeline *watch.Timeline) error {
	script := filepath.Join(options.Folder, replayFile)
	load := "load " + rules.optionsIn(script)
	var withNames string
	if names, err := filepath.Abs(options.SourceMap); err == nil && options.SourceMap != "" {
		withNames = "--names " + relativeTo(script, names) + " "
	}
	command := "watch"
	if timeline.IsHunt {
		command = "hunt"
	}
	lines := []string{"# Written by heapsh " + command + ". To go on from here: heapsh, then: source " + replayFile, "timeline " + watch.TimelineFile}
	var names []string
	for _, shot := range timeline.Snapshots {
		names = append(names, shot.Name)
		switch {
		case shot.File == "":
		case precedesScript(timeline, shot):
			lines = append(lines, load+shot.File)
		default:
			lines = append(lines, load+withNames+shot.File)
		}
	}
	if timeline.Kept(watch.Peak) != nil {
		lines = append(lines, "use "+watch.Peak)
	}
	if timeline.IsHunt && len(names) > 1 {
		lines = append(lines, "leaks "+strings.Join(names, " "))
	}
	return writeLines(script, lines)
}

func writeLines(path string, lines []string) error {
	return atomicfile.WriteBytes(path, atomicfile.Public, []byte(strings.Join(lines, "\n")+"\n"))
}
