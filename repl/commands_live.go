package repl

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

var (
	isolateOption = option{long: "isolate", placeholder: "NAME", help: "The isolate, by name or number (default the main one)"}
	gcOption      = option{long: "gc", help: "Collect the garbage first"}
	timeoutOption = durationOption("timeout", vmservice.DefaultTimeout.String(), "How long the VM may be silent")
)

func liveCommands() []command {
	return []command{
		{
			name: "capture", arguments: "URL -o FILE", args: []argument{argWord}, least: 1, replay: replayComment,
			options: []option{{long: "out", short: "o", placeholder: placeFile, help: "The file to write; .gz or .zst compresses it"}, isolateOption, gcOption, timeoutOption},
			summary: "Writes a snapshot of a running Dart VM to a file",
			details: "URL is any that dart run --observe, flutter run or DevTools prints. The snapshot covers all isolates that share the heap. " +
				"It also runs without the shell, as heapsh capture.",
			example: "capture http://127.0.0.1:8181/TOKEN=/ -o app.heapsnapshot.zst", run: runCapture,
		},
		{
			name: "watch", arguments: "--out DIR URL", args: []argument{argWord}, repeats: true, replay: replayComment,
			options: []option{
				{long: "out", short: "o", placeholder: "DIR", help: "The folder for the snapshots, the timeline and replay.heapsh"},
				sizeOption("spike", "", "The rise of the heap that calls for a snapshot (default 32MiB, or a quarter of the heap if that is more)"),
				durationOption("for", "", "End after this long, such as 90s or 5m"),
				isolateOption,
				numberOption("max-snapshots", "", 10, "The most snapshots that you and the program can ask for"),
				sizeOption("max-disk", "10GiB", "The most that all snapshots together may take"),
				timeoutOption,
				{long: "force", short: "f", help: "Replace an earlier watch in the folder"},
			},
			summary: "Charts the memory of a running Dart VM, and catches a spike in the act",
			details: "It takes snapshots before, at the peak and after, and ends with what held the memory. " +
				"The key s takes a snapshot, m adds a mark, and q ends it. The program can post the events heapsh.mark and heapsh.snapshot. " +
				"From the command line it can also start the program: heapsh watch --out DIR -- dart app.dart",
			example: "watch --out spike --for 1m http://127.0.0.1:8181/TOKEN=/", run: func(c *call) (result.Result, error) { return c.watch(nil) },
		},
		{
			name: "timeline", arguments: "[FILE]", args: []argument{argFile},
			summary: "Draws the timeline of a watch, with its marks and snapshots",
			details: "FILE is a timeline.jsonl, or its folder. Without one, it is the last that was recorded or drawn.",
			example: "timeline testdata/live/timeline.jsonl", run: runTimeline,
		},
	}
}

func durationOption(long, fallback, help string) option {
	return option{long: long, placeholder: "DURATION", help: help, fallback: fallback, check: func(value string) error {
		if parseDuration(value) <= 0 {
			return fmt.Errorf("%q is no duration, such as 30s, 5m or 1h30m", value)
		}
		return nil
	}}
}

// parseDuration takes a bare number for seconds. It is 0 if text is no duration.
func parseDuration(text string) time.Duration {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, _ := time.ParseDuration(text)
	return d
}

// RunCommand runs one command that comes as separate words, as on a command line.
// program is what watch is to start in place of a URL, or nil. No script can
// reach this, so none can start a program.
func (s *Session) RunCommand(ctx context.Context, words, program []string) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = query.QuoteIfNeeded(word)
		if name, value, hasValue := strings.Cut(word, "="); optionWord.MatchString(word) {
			if quoted[i] = name; hasValue {
				quoted[i] += "=" + query.QuoteIfNeeded(value)
			}
		}
	}
	c := &call{Session: s, ctx: ctx, line: strings.Join(quoted, " "), command: lookupCommand("eval")}
	if len(words) == 0 {
		return
	}
	end := s.out.status.begin()
	var answer result.Result
	err := c.prepare()
	if err == nil && c.command.name == "watch" {
		answer, err = c.watch(program)
	} else if err == nil {
		answer, err = c.command.run(c)
	}
	end()
	s.conclude(c, answer, err)
}

// address reads the first argument.
func (c *call) address() (vmservice.Address, error) { return vmservice.ParseAddress(c.words[0].Text) }

func runCapture(c *call) (result.Result, error) {
	if c.text("out") == "" {
		return nil, query.Errorf(len(c.line), "say where to write it: -o FILE")
	}
	return c.capture(c.output(c.options["out"]))
}

func (c *call) capture(path string) (*result.Captured, error) {
	address, err := c.address()
	if err != nil {
		return nil, err
	}
	client, err := vmservice.Dial(c.ctx, address, vmservice.Options{Timeout: parseDuration(c.text("timeout"))})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	isolate, err := client.FindIsolate(c.ctx, c.text("isolate"))
	if err != nil {
		return nil, err
	}
	taken, err := client.Capture(c.ctx, isolate, path, vmservice.CaptureOptions{
		GC: c.has("gc"), Progress: func(done int64) { c.out.status.progress("capturing "+isolate.Name, done, 0) },
	})
	if err != nil {
		return nil, err
	}
	if taken.Foreign > 0 {
		c.out.warn("another client, such as DevTools, took a snapshot at the same time; that one was left out")
	}
	answer := &result.Captured{File: path, Isolate: isolate.Name, Bytes: taken.Bytes, FileBytes: taken.Bytes, StoppedMillis: taken.Stopped.Milliseconds()}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		answer.FileBytes = info.Size()
	}
	return answer, nil
}

// loadLive goes through a file, so that the app is not kept waiting by the decoder
// and save has something to copy.
func (c *call) loadLive(name string) (result.Result, error) {
	var err error
	if c.scratch == "" {
		if c.scratch, err = os.MkdirTemp("", "heapsh-"); err != nil {
			return nil, fmt.Errorf("%w; set TMPDIR to a folder with room for the snapshot", err)
		}
	}
	taken, err := c.capture(filepath.Join(c.scratch, strconv.Itoa(len(c.journal))+".heapsnapshot"))
	if err != nil {
		return nil, err
	}
	if name == "" {
		name = c.freeName(cmp.Or(fileSafe(words.Printable(words.Clip(taken.Isolate, 40))), "vm"))
	}
	loaded, err := c.loadFile(&origin{path: taken.File, name: name, temporary: true})
	if err != nil {
		_ = os.Remove(taken.File)
		return nil, err
	}
	answer := &result.LoadedLive{Loaded: loaded, Isolate: taken.Isolate, StoppedMillis: taken.StoppedMillis}
	if c.line == "" {
		// A source on the command line shows no result, but the stop is worth knowing.
		c.out.remark(answer)
	}
	return answer, nil
}

func runTimeline(c *call) (result.Result, error) {
	if len(c.words) == 0 && c.timeline == nil {
		return nil, query.Errorf(len(c.line), "no watch has run yet; name the timeline of one: timeline DIR/%s", watch.TimelineFile)
	}
	if len(c.words) > 0 {
		recorded, err := watch.ReadTimeline(c.input(c.words[0]))
		if err != nil {
			return nil, err
		}
		c.timeline = &result.Timeline{Timeline: recorded}
	}
	return c.timeline, nil
}
