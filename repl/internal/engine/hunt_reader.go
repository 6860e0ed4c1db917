package engine

// This file reads the snapshots of a hunt while the user goes on with the next round.

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// roundReader has a goroutine of its own. The others read its fields only after finish.
type roundReader struct {
	rounds *rounds
	queue  chan watch.Round
	done   chan struct{}

	read []readRound
	err  error
	// told has the count that each certain finding was last shown with, by signature.
	told map[string]int64
}

type readRound struct {
	watch.Round
	snapshots []loader.Snapshot
	pages     []string
}

func (rr *roundReader) start(r *rounds) {
	*rr = roundReader{rounds: r, queue: make(chan watch.Round, r.count+1), done: make(chan struct{}), told: map[string]int64{}}
	go func() {
		defer close(rr.done)
		for round := range rr.queue {
			if rr.err == nil {
				rr.err = rr.readOne(round)
			}
		}
	}()
}

// add queues a round's snapshot. It never waits.
func (rr *roundReader) add(round watch.Round) { rr.queue <- round }

func (rr *roundReader) finish() {
	close(rr.queue)
	<-rr.done
}

func (rr *roundReader) readOne(round watch.Round) error {
	r, c := rr.rounds, rr.rounds.call
	options := c.loaderOptions(round.File, &r.loading)
	options.Warn = r.warn
	options.Progress = func(int64, int64) {}
	found, err := loader.Load(c.ctx, round.Path, options)
	if err != nil {
		return err
	}
	glancing := r.options.Options
	if glancing.Sources, err = c.sourceFinder(); err != nil {
		return err
	}
	glance, err := findings.GlanceAt(c.ctx, c.readerOf(&snapshot{graph: c.shownGraph(found[0].Graph)}), glancing)
	if err != nil {
		return err
	}
	number := len(rr.read)
	rr.read = append(rr.read, readRound{round, found, glance.Pages})
	if number > 0 {
		rr.comparePlaces(number)
	}
	news := slices.DeleteFunc(glance.Certain, func(f findings.Finding) bool { return rr.told[f.Signature] == f.Count })
	for i, f := range news {
		rr.told[f.Signature] = f.Count
		news[i].Location = shortened(f.Location)
	}
	// The result follows the last round at once.
	if len(news) > 0 && number < r.count {
		// If the output is broken, the next event of the rounds reports it.
		_ = r.hunter.Event(&result.HuntEvent{Step: result.HuntGlanced, Round: number, Rounds: r.count, Certain: news})
	}
	return nil
}

// shortened is a location within the working folder without that folder.
func shortened(location string) string {
	if folder, err := os.Getwd(); err == nil {
		return strings.TrimPrefix(location, folder+string(os.PathSeparator))
	}
	return location
}

// comparePlaces warns of a round that has not ended where the one before did. What that page holds then looks like growth.
func (rr *roundReader) comparePlaces(number int) {
	before, now := rr.read[number-1], rr.read[number]
	const advice = "so what is open there may pass for a leak; end each round on the same page"
	switch {
	case !slices.Equal(before.pages, now.pages) && len(before.pages) > 0 && len(now.pages) > 0:
		rr.rounds.warn(fmt.Sprintf("round %d ended on %s, and the one before on %s, %s", number, strings.Join(now.pages, " and "), strings.Join(before.pages, " and "), advice))
	case before.Place != now.Place:
		rr.rounds.warn(fmt.Sprintf("round %d ended at another address than the one before, %s", number, advice))
	}
}

// addToSession adds the snapshots of the rounds, and makes the last one current.
func (r *rounds) addToSession() (series []*snapshot, _ error) {
	if r.reader.err != nil {
		return nil, fmt.Errorf("%w; the snapshots that were complete are in %s", r.reader.err, r.hunt.Folder())
	}
	for _, round := range r.reader.read {
		from := r.loading
		from.path = round.Path
		from.info, _ = os.Stat(round.Path)
		r.call.addSnapshots(round.snapshots, &from)
		series = append(series, r.call.session.current)
	}
	return series, nil
}
