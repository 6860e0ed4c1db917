package engine

// This file leads the user, or a command, through the rounds of a hunt.

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// rounds is the state of one hunt.
type rounds struct {
	call *call
	// loading has the rules and the names for its snapshots.
	loading origin
	options findingOptions
	// count is that of the rounds after the warm-up.
	count int

	hunter Hunter
	// hunt is nil until the program is reached.
	hunt *watch.Hunt
	// command is that of --do. Without one, lines has what the user enters, and is closed when there can be no more.
	command string
	lines   <-chan string
	isTyped bool
	// hasHadLine says that some round has ended with one.
	hasHadLine bool
	// stopMessage is set when the user has had enough.
	stopMessage string

	reader roundReader
	// mu guards the call's warnings, which the reader adds to as well.
	mu sync.Mutex
}

// record goes through the rounds, until ctx ends at the latest.
func (r *rounds) record(ctx context.Context, options watch.Options) (err error) {
	c := r.call
	r.hunter = c.request.Events.Hunt()
	defer r.hunter.End()
	options.Output = r.hunter.Output
	options.OnProgress = func(name string, bytes int64) { c.request.Events.Progress("taking the snapshot "+name, bytes, 0) }
	options.OnEvent = func(e watch.Event, timeline *watch.Timeline) error {
		switch e.Kind {
		case watch.KindWarning:
			r.warn(vmservice.Hide(e.Message))
		case watch.KindSnapshot:
			options.Folder = r.hunt.Folder()
			return writeReplay(options, r.loading.rules, timeline)
		}
		return nil
	}
	if r.hunt, err = watch.BeginHunt(ctx, options); err != nil {
		return err
	}
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	r.listen(listening)
	r.reader.start(r)

	ending, message := watch.EndedByRounds, "All rounds were complete."
	for round := 0; round <= r.count; round++ {
		if !r.await(ctx, round) || !r.end(ctx, round) {
			ending, message = watch.EndedByUser, r.stopMessage
			break
		}
	}
	if ctx.Err() != nil {
		ending, message = watch.EndedByInterrupt, "It was interrupted."
	}
	err = r.hunt.End(ctx, ending, message)
	r.reader.finish()
	return err
}

func (r *rounds) warn(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.call.warn(message)
}

func (r *rounds) hint(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.call.hint(message)
}

// listen finds out what is to end the rounds.
func (r *rounds) listen(ctx context.Context) {
	subcommand, _ := r.call.request.Input.(Subcommand)
	if r.command = subcommand.Do; r.command != "" {
		return
	}
	if r.lines = r.hunter.Typed(); r.lines != nil {
		r.isTyped = true
		return
	}
	var input io.Reader = strings.NewReader("")
	if subcommand.Stdin != nil {
		input = subcommand.Stdin
	}
	lines := make(chan string)
	r.lines = lines
	go func() {
		defer close(lines)
		// Only the ends of lines and a q count, so nothing is decoded. A decoder would hold back a lone line break.
		for scanner := bufio.NewScanner(input); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
}

func (r *rounds) tell(e *result.HuntEvent) {
	e.Rounds = r.count
	if err := r.hunter.Event(e); err != nil {
		r.hunt.Fail(err)
	}
}

func (r *rounds) promptFor(round int) string {
	switch {
	case r.command != "":
		return "running the command."
	case !r.isTyped && r.hunt.CanPost():
		return "waiting for a line on standard input, or for the program to post heapsh.round."
	case !r.isTyped:
		return "waiting for a line on standard input."
	case round > 0:
		return "do the same again, and press Enter."
	case r.hunt.Timeline().Runtime == loader.Node:
		return "do the work that you suspect, and press Enter. (q and Enter ends early.)"
	}
	return "open the page that you suspect, come back, and press Enter. (q and Enter ends early.)"
}

// await prompts for a round and waits for its end. It is false if the hunt is over first.
func (r *rounds) await(ctx context.Context, round int) bool {
	// An Enter that came while the user was waiting for the snapshot would end a round in which nothing was done.
	for r.isTyped && len(r.lines) > 0 {
		if line := <-r.lines; r.obey(line) && r.stopMessage != "" {
			return false
		}
	}
	r.tell(&result.HuntEvent{Step: result.HuntAwaits, Round: round, Prompt: r.promptFor(round)})
	if r.command != "" {
		return r.hunt.Do(ctx, r.command, round)
	}
	for {
		line, signal := r.hunt.Await(ctx, r.lines)
		switch {
		case signal == watch.Over:
			return false
		case signal == watch.Posted:
			return true
		case signal == watch.NoMoreLines && !r.hasHadLine && r.hunt.CanPost():
			r.lines = nil
		case signal == watch.NoMoreLines && !r.hasHadLine:
			r.hunt.Fail(errors.New("nothing can end a round, since standard input is closed; give the work of one round with --do COMMAND"))
			return false
		case signal == watch.NoMoreLines:
			r.stopMessage = "Standard input ended."
			return false
		case !r.obey(line):
			r.hasHadLine = true
			return true
		case r.stopMessage != "":
			return false
		}
	}
}

// obey reports whether a line asks for something other than the end of a round.
func (r *rounds) obey(line string) bool {
	switch key := strings.TrimSpace(line); key {
	case "q":
		r.stopMessage = "You ended it."
		return true
	case "r", "R":
		return r.isTyped && r.hunt.Press(key[0])
	}
	return false
}

// end takes the snapshot of a round, and leaves it to be read while the next is under way.
func (r *rounds) end(ctx context.Context, number int) bool {
	began := time.Now()
	r.tell(&result.HuntEvent{Step: result.HuntEnded, Round: number})
	name := "round-" + strconv.Itoa(number)
	if number == 0 {
		name = "warm-up"
	}
	round, goesOn := r.hunt.EndRound(ctx, name, number == r.count)
	if !goesOn {
		return false
	}
	r.tell(&result.HuntEvent{
		Step: result.HuntTaken, Round: number, Snapshot: &round.Snapshot, CalmMillis: round.Waited.Milliseconds(), Millis: time.Since(began).Milliseconds(),
	})
	if round.IsAnimating {
		r.hint("an animation did not end, so a page that was closed may not have been disposed yet")
	}
	r.reader.add(round)
	return true
}
