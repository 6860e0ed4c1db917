package views

import (
	"sync"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/domwalk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// gatherAll gathers the whole tree. Each helper takes a stretch of what the root owns, and makes
// groups of its own. Merging those in order gives the groups that one core would have made.
func (d *dominators) gatherAll(root *group) {
	cuts := d.cutStretches()
	gather := func(into *dominators, top *group, stretch int) {
		into.gather(new(domwalk.Between(d.tree, cuts[stretch], cuts[stretch+1], level{group: top, owner: hs.Root}, into.cancel)))
	}
	helpers := make([]*dominators, len(cuts)-2)
	tops := make([]group, len(helpers))
	var work sync.WaitGroup
	for i := range helpers {
		helpers[i] = d.newHelper()
		work.Go(func() { gather(helpers[i], &tops[i], i+1) })
	}
	gather(d, root, 0)
	work.Wait()
	for i, helper := range helpers {
		d.merge(root, &tops[i], helper)
		for _, named := range helper.named {
			own := &group{title: d.titles.Of(named.largest.object), depth: named.depth, isNamed: true}
			d.merge(own, named, helper)
			d.named = append(d.named, own)
		}
	}
}

// cutStretches returns the positions at which the stretches start, and the end of the last.
// A stretch starts with no object above it but the root and its parts.
func (d *dominators) cutStretches() []int {
	first, end := d.tree.Span(hs.Root)
	cuts := []int{first + 1}
	// Stretches of one length can differ much in work, so each core gets several.
	const perCore = 4
	workers := parallel.Workers(end)
	stretches := perCore * workers
	switch {
	case d.KeepMembers:
		// The order of a row's members depends on the cuts, and must not on the machine.
		const stretchLength, mostStretches = 1 << 16, 16
		stretches = min(end/stretchLength+1, mostStretches)
	case workers == 1:
		stretches = 1
	}
	for at := first + 1; at < end && len(cuts) < stretches; {
		o, next := d.tree.At(at)
		wanted := end / stretches * len(cuts)
		if next > wanted && d.IsPart(hs.Root, o) {
			at++
			continue
		}
		// An object goes to the stretch that its middle lies in.
		if at > cuts[len(cuts)-1] && (at+next)/2 > wanted {
			cuts = append(cuts, at)
		}
		at = next
	}
	return append(cuts, end)
}

func (d *dominators) newHelper() *dominators {
	helper := *d
	helper.view = d.onAnotherCore(d.ctx)
	helper.titles = route.NewTitles(d.Graph, d.Reader)
	return &helper
}

// merge adds to a group what a helper has gathered for it from a later stretch.
func (d *dominators) merge(own, later *group, helper *dominators) {
	own.Total = own.Plus(later.Total)
	own.retained += later.retained
	own.deeper = own.deeper.Plus(later.deeper)
	own.nested = own.nested || later.nested
	own.members.addAll(later.members)
	own.unlisted.addAll(later.unlisted)
	own.inner.addAll(later.inner)
	if later.largest.object != hs.None {
		isFirst := own.largest.object == hs.None
		own.isSingle = isFirst && later.isSingle
		if isFirst || later.most > own.most {
			own.largest = later.largest
			own.most = later.most
		}
	}
	for _, child := range later.children {
		if child == helper.runtime {
			d.merge(d.runtimeGroup(own), child, helper)
		} else {
			// Each helper numbers the titles in its own way.
			d.merge(own.child(d.titles.Of(child.largest.object)), child, helper)
		}
	}
}
