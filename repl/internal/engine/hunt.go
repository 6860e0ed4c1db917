package engine

// This file has the command hunt: the recorder's rounds, and then leaks on their snapshots.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/atomicfile"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// Hunter is a front end's view of one running hunt. Its methods are called from several goroutines.
type Hunter interface {
	// Typed yields each line that the user enters, until End. It is nil without a keyboard.
	Typed() <-chan string
	// Event's error ends the hunt.
	Event(*result.HuntEvent) error
	// Output is a line that the program or the command of --do printed.
	Output(line string)
	End()
}

// mostRounds keeps a slip of the finger from filling the disk and the memory.
const mostRounds = 50

var (
	roundsOption = &option[int]{optionSpec{long: "rounds", placeholder: "N", fallback: "3", help: "The rounds after the warm-up"}, parseRounds}
	doOption     = textOption(optionSpec{long: "do", placeholder: "COMMAND", help: "A shell command that is one round; only the command line can give it"})
)

func parseRounds(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > mostRounds {
		return 0, fmt.Errorf("%q is no number from 1 to %d", text, mostRounds)
	}
	return n, nil
}

func huntCommand() *command {
	return &command{
		name: "hunt", arguments: "[URL]", args: []argument{argWord}, repeats: true,
		effects: ReachesProgram | WritesFiles | ChangesSession, refuse: refuseCommands, isCheck: failsOnFindings,
		// Each snapshot makes an entry of its own.
		notSaved: true,
		options: []anyOption{
			folderOption.with("", "The folder for the snapshots, findings.json and replay.heapsh (default a new hunt-N)"), roundsOption, doOption,
			baselineOption, acceptOption, failOption, failNewOption, allowOption,
			showAtMost(shownFindings, "findings in text"), minOption.with("", "The least bytes that make a finding"), frameworkOption,
			isolateOption, targetOption, namesOption, timeoutOption,
			forceOption.with("", "Replace an earlier hunt in the folder, and take snapshots of V8 even if the program may not survive them"),
		},
		summary: "Finds the leaks of a running app in a few rounds of the same work, and with a baseline proves their fix",
		details: "Without a URL it takes the app that is running. A round ends with Enter, with the end of --do, or when a Dart program posts heapsh.round. " +
			"From the command line it can also start the program: heapsh hunt -- flutter run, or -- dart app.dart, or -- node app.js",
		example: "hunt --rounds 2 http://127.0.0.1:8181/TOKEN=/", run: runHunt,
	}
}

// refuseCommands fails a line that would run anything. A Subcommand has its command apart from its words.
func refuseCommands(c *call) error {
	if doOption.given(c) {
		return doOption.errorf(c, "only the command line can give --do: heapsh hunt --do COMMAND")
	}
	return refuseProgram(c)
}

func runHunt(c *call) (result.Result, error) {
	if c.request.Events.Hunt == nil {
		return nil, errors.New("nothing can end a round of hunt here; take each round's snapshot with: load URL --round")
	}
	// Whatever is wrong with a file is to show now, and not after the rounds.
	options, err := c.readFindingOptions()
	if err != nil {
		return nil, err
	}
	loading := origin{}
	if err := c.prepareLoad(&loading); err != nil {
		return nil, err
	}
	if _, err := c.sourceFinder(); err != nil {
		return nil, err
	}
	recording, err := c.huntOptions()
	if err != nil {
		return nil, err
	}

	// What was complete gets its result, however the hunt ended. A second interrupt goes without.
	interrupted := c.ctx
	var stop context.CancelFunc
	c.ctx, stop = c.outlastInterrupt()
	defer stop()
	r := &rounds{call: c, loading: loading, options: options, count: roundsOption.of(c)}
	fault := r.record(interrupted, recording)
	if r.hunt == nil {
		c.ctx = interrupted
		return nil, fault
	}
	answer, err := r.conclude(fault)
	// The other context ends with this function, and would make any error read as an interrupt.
	c.ctx = interrupted
	if interrupted.Err() != nil {
		c.response.Outcome = Interrupted
	}
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// outlastInterrupt is a context that ends only at the interrupt after the one that ends the call's.
func (c *call) outlastInterrupt() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.ctx))
	stopListening := context.AfterFunc(c.ctx, func() {
		defer cancel()
		again, stop := c.request.Events.NextInterrupt(ctx)
		defer stop()
		<-again.Done()
	})
	return ctx, func() {
		stopListening()
		cancel()
	}
}

func (c *call) huntOptions() (options watch.Options, err error) {
	subcommand, _ := c.request.Input.(Subcommand)
	options = watch.Options{
		Command: subcommand.Program, Isolate: isolateOption.of(c), Target: targetOption.of(c), Choose: c.chooser(),
		SourceMap: c.namesPath(), Folder: outputPath(folderOption.of(c)), Replace: forceOption.of(c), Force: c.isForced(), Timeout: timeoutOption.of(c),
	}
	switch {
	case len(c.words) > 1:
		err = lex.Errorf(c.words[1].Offset, "hunt takes one URL; before a program to start, put --")
	case len(options.Command) > 0 && len(c.words) > 0:
		err = lex.Errorf(c.words[0].Offset, "give either a URL or a program to start, not both")
	case baselineOption.given(c) && options.Folder != "" && isResultIn(c.findFile(baselineOption.of(c)), options.Folder):
		err = folderOption.errorf(c, "that folder has the baseline, which a hunt there would replace; choose another")
	case len(options.Command) == 0:
		options.URL, err = c.findURL()
	}
	return options, err
}

// isResultIn reports whether a baseline is the result in a folder.
func isResultIn(baseline, folder string) bool {
	there, err := os.Stat(filepath.Join(folder, watch.FindingsFile))
	return err == nil && slices.ContainsFunc([]string{baseline, filepath.Join(baseline, watch.FindingsFile)}, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, there)
	})
}

// conclude finds the leaks in the rounds that were complete. fault is the error that ended them, if any.
func (r *rounds) conclude(fault error) (*result.Hunt, error) {
	c := r.call
	timeline := r.hunt.Timeline()
	series, err := r.addToSession()
	if err != nil {
		return nil, err
	}
	if len(series) == 0 {
		return nil, cmp.Or(fault, errors.New("no round was complete. "+timeline.Message))
	}
	c.session.timeline = c.shownTimeline(result.NewTimeline(timeline, r.hunt.Folder()))
	answer := &result.Hunt{Folder: r.hunt.Folder(), Rounds: len(series) - 1, Ending: timeline.Ending, Again: r.spellAgain()}
	if answer.Findings, err = r.findLeaks(series); err != nil {
		return nil, err
	}
	if answer.Rounds < r.count && fault == nil {
		c.warn(fmt.Sprintf("the hunt ended after the warm-up and %d of %s. %s", answer.Rounds, words.Count(int64(r.count), "round"), timeline.Message))
	}
	c.finishFindings(answer.Findings)
	// A check must not pass on fewer rounds than it was told to go by.
	if answer.Rounds < r.count && c.isCheck() && !answer.Fails {
		fault = cmp.Or(fault, errors.New("could not check: not all rounds were complete"))
	}
	if fault = cmp.Or(fault, c.uncheckedError(answer), c.strictError()); fault != nil {
		c.misses = nil // The error tells of them, and comes with the result.
		c.fail(fault)
		answer.Error = c.response.Error.Message
	}
	if err := r.writeFindings(answer); err != nil && fault == nil {
		c.fail(err)
		answer.Error = c.response.Error.Message
	}
	return answer, nil
}

func (r *rounds) findLeaks(series []*snapshot) (*result.Findings, error) {
	if len(series) > 1 {
		return r.call.leaks(series, r.options)
	}
	options := r.options
	options.MinBytes = cmp.Or(options.MinBytes, findings.DefaultMinBytes)
	found, err := r.call.suspects(series[0], options)
	if err == nil {
		found.Notes = append(found.Notes, "One snapshot cannot show what grows, so this is only what suspects finds.")
	}
	return found, err
}

func (r *rounds) writeFindings(answer *result.Hunt) error {
	line, err := result.JSON("hunt", answer, r.call.response.Warnings)
	if err != nil {
		return err
	}
	// Its paths and messages can quote the heap.
	return atomicfile.WriteBytes(filepath.Join(answer.Folder, watch.FindingsFile), atomicfile.Private, line)
}

// spellAgain leaves out the URL and the commands, which may hold secrets and would need the quotes of the user's shell.
func (r *rounds) spellAgain() string {
	c := r.call
	again := []string{"heapsh hunt --baseline", query.QuoteIfNeeded(r.hunt.Folder())}
	subcommand, _ := c.request.Input.(Subcommand)
	if subcommand.Do != "" {
		again = append(again, "--do …")
	}
	if len(subcommand.Program) > 0 {
		again = append(again, "-- …")
	} else if r.hunt.Timeline().IsV8() {
		again = append(again, "URL")
	}
	return strings.Join(again, " ")
}
