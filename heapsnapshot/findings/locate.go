package findings

import (
	"cmp"
	"context"
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/locate"
	"github.com/heapsh/heapsh/heapsnapshot/internal/wording"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// LocationKind is what happens at a finding's Location.
type LocationKind = locate.Kind

// AtCreation is a Location that makes the kept object, or its widget.
const AtCreation = locate.Creation

// IsOnItsLine reports whether Location is where the hold is made, and not only near that.
func (f *Finding) IsOnItsLine() bool {
	return f.LocationKind == locate.Registration || f.LocationKind == locate.Insertion || f.LocationKind == locate.Assignment
}

// OwnScripts lists the scripts in which the lines of findings are looked for.
func OwnScripts(r paths.Reader) []hs.Script {
	g := r.Graph.Unredacted()
	return locate.OwnScripts(g, author.Of(g, r.Packages))
}

// mostSearched is how many findings are looked for in the source, which each search reads through.
const mostSearched = 200

// locate adds what is known of the findings' places. The first in rank get their lines from the
// source, and the others only what the heap tells. Accepted ones are counted apart, so that they
// take no line from a new one.
func (p *pipeline) locate(ctx context.Context, options Options, results *Results) {
	inSource := sync.OnceValue(func() *locate.Locator { return locate.New(ctx, p.tracer, options.Sources) })
	inHeap := sync.OnceValue(func() *locate.Locator { return locate.New(ctx, p.tracer, nil) })
	searched := map[bool]int{}
	for _, d := range p.drafts {
		switch {
		case d.story == nil || ctx.Err() != nil:
		case searched[d.isAccepted] == mostSearched:
			d.locate(inHeap())
		default:
			searched[d.isAccepted]++
			d.locate(inSource())
			results.Misfits = inSource().Misfits()
		}
	}
}

func (d *draft) locate(locator *locate.Locator) {
	d.SubjectLocation = d.story.Locate(d.Subject, d.Library)
	if !d.hasOtherCulprit {
		variable, _ := locator.OfVariable(d.trace)
		d.CulpritLocation = cmp.Or(variable.Location, d.story.LocateCulprit())
	}
	find := locator.OfWaste
	if d.hasOtherCulprit || d.isSetApart {
		find = locator.OfSubject
	} else if d.isLeak {
		find = locator.OfLeak
	}
	line, found := find(d.trace)
	if declared := cmp.Or(d.SubjectLocation, d.CulpritLocation); !found && declared != "" {
		line, found = locate.Line{Location: declared, Kind: locate.Declaration}, true
	}
	if !found {
		line, found = locator.OfWidget(d.trace)
	}
	if found {
		d.Location, d.LocationKind, d.SourceLine = line.Location, line.Kind, line.Code
	}
	if undone, isUndone := locator.OfUndoing(d.trace); isUndone && !d.hasOtherCulprit && !d.isSetApart {
		d.Advice = wording.AndUndoneAlready(d.Advice, undone.Cleanup, undone.Removal, undone.Additions)
	}
	if line.FollowsAwait && line.Kind == locate.Registration && d.trace.Ended != nil && d.trace.Callback != nil {
		d.Advice = d.story.AndMayComeLate(d.Advice)
	}
	if d.story.IsNeverEnded() {
		if made, isKnown := locator.OfCreation(d.trace); isKnown {
			d.Advice = wording.AndWhereMade(d.Advice, made.Location)
		}
	}
}
