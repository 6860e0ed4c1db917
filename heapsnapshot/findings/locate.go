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

// locate adds what is known of the findings' places in the source.
func (p *pipeline) locate(ctx context.Context, options Options, results *Results) {
	locator := sync.OnceValue(func() *locate.Locator { return locate.New(ctx, p.tracer, options.Sources) })
	for _, d := range p.drafts {
		if d.story != nil {
			d.locate(locator())
			results.Misfits = locator().Misfits()
		}
	}
}

func (d *draft) locate(locator *locate.Locator) {
	d.SubjectLocation = d.story.Locate(d.Subject, d.Library)
	if !d.hasOtherCulprit {
		d.CulpritLocation = d.story.LocateCulprit()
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
	if d.story.IsNeverEnded() {
		if made, isKnown := locator.OfCreation(d.trace); isKnown {
			d.Advice = wording.AndWhereMade(d.Advice, made.Location)
		}
	}
}
