// Package equal sorts objects into groups that are equal field by field, to any depth.
// Two objects differ only if some path of fields tells them apart, so cycles need no
// special rule. In other words, it finds the coarsest bisimulation.
//
// It has three stages, each dearer for an object than the last, and for fewer of them:
//  1. What reaches no cycle is settled in one pass, from the leaves up (acyclic.go).
//  2. The rest starts as one group, and is split in a few rounds (rounds.go).
//  3. If that has not ended, as on a long doubly linked list, each split is followed
//     back to the objects that it affects (refine.go).
package equal

import (
	"context"
	"hash/maphash"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/digest"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
)

// Groups has the group of each object of a set, and of all that those lead to.
type Groups struct {
	g      *hs.Graph
	source hs.Values
	cancel *parallel.CancelCheck
	// compared is the objects that can equal another.
	compared hs.Set
	// leader has, by object, the member that stands for its group.
	leader leaders
	// scratch is for contents. It is overwritten by each call.
	scratch hs.Scratch
}

// Find groups the objects of a set. An object that is not in compared equals only itself.
func Find(ctx context.Context, g *hs.Graph, set, compared hs.Set) (*Groups, error) {
	// The leaders, and a table of at most one and a third slots for each object.
	if err := g.CheckMemory(4+6*int64(compared.Len())/int64(g.Len()), 0); err != nil {
		return nil, err
	}
	all := &Groups{g: g, source: g.Runtime().Values(), cancel: parallel.NewCancelCheck(ctx), compared: compared, leader: newLeaders(g, compared)}
	undecided := all.settleAcyclic(set)
	if all.cancel.Err() != nil || all.splitInRounds(undecided) {
		return all, all.cancel.Err()
	}
	if err := g.CheckMemory(refinerBytes*int64(undecided.Len())/int64(g.Len()), 0); err != nil {
		return nil, err
	}
	all.refine(undecided)
	return all, all.cancel.Err()
}

// Leader is the same for equal objects, and is one of them.
func (all *Groups) Leader(o hs.ObjectID) hs.ObjectID { return all.leader.at(o) }

// Close gives back the memory.
func (all *Groups) Close() { bulk.Release(all.leader.values) }

var seed = maphash.MakeSeed()

// contents is valid until the next call.
func (all *Groups) contents(o hs.ObjectID) hs.Contents {
	if !all.compared.Has(o) {
		return hs.Contents{IsUnique: true}
	}
	switch value := all.g.Value(o); value.Type {
	case hs.ValueString:
		// How a string is stored makes no difference.
		return hs.Contents{Shape: digest.Mix(maphash.String(seed, value.Text), uint64(value.Int))}
	case hs.ValueInt, hs.ValueFloat:
		return hs.Contents{Shape: digest.Mix(digest.Mix(uint64(value.Type), uint64(all.g.ClassID(o))), uint64(value.Int))}
	default:
		return all.source.Contents(o, &all.scratch)
	}
}

// digestOf is the same for contents that lead to the same groups.
func (all *Groups) digestOf(contents hs.Contents) uint64 {
	sum := contents.Shape
	for _, ref := range contents.Refs {
		sum = digest.Mix(sum, uint64(all.leader.at(ref.Target())))
	}
	return sum
}
