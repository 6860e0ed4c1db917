package compare

import (
	"context"
	"fmt"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/findings"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const signaturePrefix = "leak-"

func (s *series) leak(id placeID, kind string) Leak {
	at := &s.places[id]
	leak := Leak{Finding: findings.Finding{Kind: kind, Signature: signaturePrefix + s.last.Signature(at.route), Holder: at.path()}}
	for i := range s.counts {
		leak.Steps = append(leak.Steps, hs.Total{Count: s.counts[i].At(id).Count, Bytes: s.below[i].At(id).Bytes})
	}
	first, last, title := leak.Steps[0], leak.Steps[len(leak.Steps)-1], s.last.BareTitle(at.example())
	leak.Advice = "Let go of each when it is done with. If the holder is a cache, give it a limit."
	multiplies := grows(s.counts, func(t tally) int64 { return t.At(id).Count })
	if leak.Survivors = s.survived.At(id).Count > 0 && (multiplies || kind == KindSurvivor); leak.Survivors {
		leak.Count, leak.Bytes = s.survived.At(id).Count, s.ofSurvived.At(id).Bytes
		leak.Message = fmt.Sprintf("%s made in the first step and still alive", words.Count(leak.Count, title+" object"))
		if kind == KindSurvivor {
			leak.Advice = "If this is set up once and meant to stay, warm up before the first snapshot, or accept the signature."
		} else if len(leak.Steps) > 2 {
			leak.Message += ", with more at every step"
		}
		return leak
	}
	leak.Count, leak.Bytes = last.Count, max(0, last.Bytes-first.Bytes)
	switch lengths := s.lengths; {
	case multiplies:
		leak.Message = fmt.Sprintf("More %s objects at every step, from %s to %s", title, words.Number(first.Count), words.Number(last.Count))
	case s.lengthens(id):
		leak.Message = fmt.Sprintf("A %s is longer at every step, from %s to %s", title,
			words.Number(lengths[0].At(id).Count), words.Number(lengths[len(lengths)-1].At(id).Count))
	default:
		leak.Message = fmt.Sprintf("A %s keeps getting larger, from %s to %s", title, words.Bytes(first.Bytes), words.Bytes(last.Bytes))
	}
	return leak
}

// Held is the objects of a snapshot at the holder that a leak's signature stands for.
func Held(ctx context.Context, g *hs.Graph, signature string) (hs.Set, error) {
	a := newPlaceTable()
	s, err := a.addSnapshot(ctx, paths.Reader{Graph: g})
	if err != nil {
		return hs.Set{}, err
	}
	defer s.Close()
	if _, err := s.tally(ctx, s.program); err != nil {
		return hs.Set{}, err
	}
	wanted := make([]bool, len(a.places))
	for id, head := range a.heads() {
		wanted[id] = head > garbagePlace && signaturePrefix+s.Signature(a.places[head].route) == signature
	}
	held := g.NewSet()
	for o := range s.program.All() {
		if g.Bytes(o) > 0 {
			if id, isPart := s.placeOf(o); wanted[id] && !isPart {
				held.Add(o)
			}
		}
	}
	return held, ctx.Err()
}
