package findings

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/flutter"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/life"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Glance is what one snapshot of a series tells by itself.
type Glance struct {
	// Certain is the mistakes that are some at any size, whatever the other snapshots show.
	Certain []Finding
	// Pages has the topmost of each Navigator, in a Flutter app.
	Pages []string
}

// GlanceAt runs no detector, and so is much quicker than Find.
func GlanceAt(ctx context.Context, r paths.Reader, options Options) (*Glance, error) {
	tracer, err := leaktrace.New(ctx, r)
	if err != nil {
		return nil, err
	}
	defer tracer.Close()
	p := &pipeline{tracer: tracer}
	for _, m := range tracer.Mistakes {
		if m.IsGrave && excuseFor(m) == "" {
			// A glance shows no bytes, so it need not say where they are counted.
			d := p.addMistake(m)
			d.Message = strings.TrimSuffix(d.Message, d.story.CountedElsewhere(m))
		}
	}
	p.sign()
	results, err := p.conclude(ctx, options, slices.Values[[]hs.ObjectID])
	if err != nil {
		return nil, err
	}
	glance := &Glance{Certain: slices.DeleteFunc(results.Findings, func(f Finding) bool { return !f.Fails })}
	if dart := dartmodel.Of(r.Graph); dart != nil {
		lives, err := life.SetsOf(ctx, r.Graph)
		if err != nil {
			return nil, err
		}
		glance.Pages = flutter.New(dart).TopPages(lives, author.Of(r.Graph, r.Packages))
	}
	return glance, nil
}
