package findings

import "context"

// locate adds what is known of the findings' places in the source.
func (p *pipeline) locate(context.Context, Options, *Results) {
	for _, d := range p.drafts {
		if d.story == nil {
			continue
		}
		d.Location = d.story.Locate(d.Subject, d.Library)
		if !d.hasOtherCulprit {
			d.CulpritLocation = d.story.LocateCulprit()
		}
	}
}
