// Package match pairs the objects of two snapshots of one run of a program: by
// identity where they have one, and otherwise through their owners and content.
package match

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"weak"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/bulk"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
)

// Pairing is the outcome of matching two snapshots one to one.
type Pairing struct {
	// SameRun is false for snapshots of different runs, in which nothing is paired.
	SameRun bool
	// Kept and Added are objects of the later snapshot, and Removed of the earlier.
	Kept, Added, Removed hs.Set
	// ByIdentity and ByStructure count the pairs.
	ByIdentity, ByStructure int64

	// partner is by object of the later snapshot. It is nil if nothing is paired, or if the two are one.
	partner []hs.ObjectID
}

// Follow finds what some objects of the earlier snapshot are in the later one. Those that are gone are left out.
func (p *Pairing) Follow(earlier hs.Set) map[hs.ObjectID]hs.ObjectID {
	later := map[hs.ObjectID]hs.ObjectID{}
	for b, a := range p.partner {
		if a != hs.None && earlier.Has(a) {
			later[a] = hs.ObjectID(b)
		}
	}
	return later
}

type cacheKey struct {
	// A weak pointer lets the other snapshot be unloaded.
	before  weak.Pointer[hs.Graph]
	garbage bool
}

// cacheIndex maps a cacheKey to its *Pairing.
var cacheIndex = hs.NewIndex(func(context.Context, *hs.Graph) (*sync.Map, error) { return &sync.Map{}, nil })

// Comparable fails for snapshots of different runtimes.
func Comparable(a, b *hs.Graph) error {
	if a.Info().Runtime != b.Info().Runtime {
		return fmt.Errorf("a %s heap and a %s heap cannot be compared", a.Info().Runtime, b.Info().Runtime)
	}
	return nil
}

// SameRun tells whether two snapshots are of one run, if their files say so. Otherwise only Pair can.
func SameRun(a, b *hs.Graph) (same, known bool) {
	isShared := func(mark string) bool { return slices.Contains(b.Info().Run, mark) }
	return slices.ContainsFunc(a.Info().Run, isShared), len(a.Info().Run) > 0 && len(b.Info().Run) > 0
}

// OfOneRun tells whether two snapshots are of one run. It pairs them if their files do not say.
func OfOneRun(ctx context.Context, before, after *hs.Graph) (bool, error) {
	if before.Info().Runtime != after.Info().Runtime {
		return false, nil
	}
	if same, known := SameRun(before, after); known {
		return same, nil
	}
	pairing, err := Pair(ctx, before, after, false)
	if err != nil {
		return false, err
	}
	return pairing.SameRun, nil
}

// Pair matches the live objects of two snapshots or, with garbage, all of them.
func Pair(ctx context.Context, before, after *hs.Graph, garbage bool) (*Pairing, error) {
	if err := Comparable(before, after); err != nil {
		return nil, err
	}
	cache, err := cacheIndex.Of(ctx, after)
	if err != nil {
		return nil, err
	}
	key := cacheKey{weak.Make(before), garbage}
	if known, ok := cache.Load(key); ok {
		return known.(*Pairing), nil
	}
	// A table of identities, and each object's partner.
	if err := after.CheckMemory(16, 0); err != nil {
		return nil, err
	}
	m := &matcher{cancel: parallel.NewCancelCheck(ctx), compareValues: !before.Info().NoValues && !after.Info().NoValues}
	if m.a, err = newSide(ctx, before, garbage); err != nil {
		return nil, err
	}
	if m.b, err = newSide(ctx, after, garbage); err != nil {
		return nil, err
	}
	numberClasses(&m.a, &m.b)
	pairing := m.run()
	if err := m.cancel.Err(); err != nil {
		return nil, err
	}
	cache.Store(key, pairing)
	return pairing, nil
}

// side is one of the two snapshots.
type side struct {
	*hs.Graph
	// all is the objects that take part, and open those of them without a partner yet.
	all, open hs.Set
	// classKey numbers classes by name, the same on both sides.
	classKey   []uint32
	identities []uint32
	// lacksIdentities says that those of the graph mean nothing on the other side.
	lacksIdentities bool
}

// Identity is 0 for all objects once the identities are forgotten.
func (s *side) Identity(o hs.ObjectID) uint32 {
	if s.lacksIdentities {
		return 0
	}
	return s.identities[o]
}

// forgetIdentities also undoes the pairs that were made by them.
func (s *side) forgetIdentities() {
	s.lacksIdentities = true
	s.open = s.all.Clone()
}

func newSide(ctx context.Context, g *hs.Graph, garbage bool) (s side, err error) {
	s = side{Graph: g, all: g.Everything(), identities: g.Identities()}
	if !garbage {
		if s.all, err = reach.Live(ctx, g); err != nil {
			return s, err
		}
	}
	s.open = s.all.Clone()
	return s, nil
}

// numberClasses sets classKey, from 1.
func numberClasses(sides ...*side) {
	var numbers map[[2]string]uint32
	var before []hs.Class
	for i, s := range sides {
		if numbers == nil {
			numbers = make(map[[2]string]uint32, len(s.Classes()))
		}
		s.classKey = make([]uint32, len(s.Classes()))
		for id, class := range s.Classes() {
			// Within a run, most classes keep their places.
			if id < len(before) && before[id].Name == class.Name && before[id].Library == class.Library {
				s.classKey[id] = sides[i-1].classKey[id]
				continue
			}
			name := [2]string{class.Name, class.Library}
			if numbers[name] == 0 {
				numbers[name] = uint32(len(numbers) + 1)
			}
			s.classKey[id] = numbers[name]
		}
		before = s.Classes()
	}
}

func (s *side) class(o hs.ObjectID) uint32 { return s.classKey[s.ClassID(o)] }

// matcher pairs the objects of a, the earlier snapshot, with those of b.
type matcher struct {
	a, b   side
	cancel *parallel.CancelCheck
	// compareValues is false if one side has none.
	compareValues bool
	// partner is by object of b.
	partner []hs.ObjectID
	// pending is the objects of b whose references are still to be compared.
	pending []hs.ObjectID
	// putOff is those whose elements are still to be.
	putOff []hs.ObjectID
	// inA and inB are scratch space for the members of a collection.
	inA, inB []member
}

func (m *matcher) run() *Pairing {
	a, b := &m.a, &m.b
	if a.Graph == b.Graph {
		return &Pairing{SameRun: true, Kept: b.all, Added: b.NewSet(), Removed: a.NewSet(), ByIdentity: int64(b.all.Len())}
	}
	unrelated := &Pairing{Kept: b.NewSet(), Added: b.all, Removed: a.all}
	sameRun, runsKnown := SameRun(a.Graph, b.Graph)
	if runsKnown && !sameRun {
		return unrelated
	}
	m.partner = bulk.Make[hs.ObjectID](b.Len() + 1)
	isRenumbered := runsKnown && a.Info().Numbering != b.Info().Numbering
	if !isRenumbered && !m.pairByIdentity() {
		if !runsKnown {
			return unrelated
		}
		// V8 also numbers its objects anew when another of its clients leaves.
		isRenumbered = b.Info().IdentitiesAreIDs
	}
	if isRenumbered {
		a.forgetIdentities()
		b.forgetIdentities()
	}
	identified := b.all.Minus(b.open)
	if !b.Info().IdentitiesAreIDs || isRenumbered {
		m.pairByStructure(identified)
	}
	kept := b.all.Minus(b.open)
	return &Pairing{
		SameRun: true, Kept: kept, Added: b.open, Removed: a.open, partner: m.partner,
		ByIdentity: int64(identified.Len()), ByStructure: int64(kept.Len() - identified.Len()),
	}
}

func (m *matcher) join(a, b hs.ObjectID) {
	m.a.open.Remove(a)
	m.b.open.Remove(b)
	m.partner[b] = a
}
