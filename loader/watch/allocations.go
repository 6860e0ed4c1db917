package watch

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	// A function is listed if it is among the first mostFunctions and has leastShare.
	mostFunctions, leastShare = 5, 0.02
	// Samples that account for less than leastCoverage of a rise name nobody: they may be a bystander's.
	leastCoverage = 0.25
	// Fewer samples of the CPU than leastTicks may have hit anyone.
	leastTicks = 3
)

// Allocation is a function, with its part in a rise.
type Allocation struct {
	Function string `json:"function"`
	// Location is a file and a line: that of the call of Calls or, if that is "", the function's first.
	Location string `json:"location"`
	Calls    string `json:"calls,omitempty"`
	// Share is its part of the rise, between 0 and 1. It includes what the function had code do that is not the program's.
	Share float64 `json:"share"`
	Basis Basis   `json:"basis"`
	// Callers is the program's functions that led to it most often, the nearest first.
	Callers []string `json:"callers"`
	// Foreign says that none of the program's own functions was on the stack. Then it is a dependency's, or else the runtime's.
	Foreign bool `json:"foreign,omitempty"`
}

// Evidence says what the allocations of one basis rest on.
type Evidence struct {
	Basis Basis `json:"basis"`
	// Amount is sampled bytes, traced objects, or samples of the CPU.
	Amount int64 `json:"amount"`
	// Coverage is the part of the rise that they account for, between 0 and 1.
	Coverage float64 `json:"coverage"`
	// MostlyGarbage says that they name nobody, because the rise was live and too small a part of them.
	MostlyGarbage bool `json:"mostly_garbage,omitempty"`
	// Incomplete says that some fell out of the runtime's buffer.
	Incomplete bool `json:"incomplete,omitempty"`
	// LacksIsolate says that an isolate exited, and took its samples along.
	LacksIsolate bool `json:"lacks_isolate,omitempty"`
}

// Authors is who allocated in a rise.
type Authors struct {
	// Allocations has the largest first, for each basis in the order of Evidence.
	// Evidence that covers too little of the rise has none.
	Allocations []Allocation `json:"allocations"`
	Evidence    []Evidence   `json:"evidence"`
	// MadeBlob says that the program was seen to make a Blob meanwhile, whose bytes are in no heap.
	MadeBlob bool `json:"made_blob,omitempty"`
}

// growth is a rise in bytes, and the part of it that lies outside the heap.
type growth struct{ total, external int64 }

// growthOf splits a rise between two times by what the samples say.
func (t *Timeline) growthOf(total, fromMillis, toMillis int64) growth {
	external := t.pointAt(toMillis).External - t.pointAt(fromMillis).External
	return growth{total: total, external: min(max(external, 0), total)}
}

// profilesOf lists the profiles of some spikes that have a basis.
func (t *Timeline) profilesOf(basis Basis, spikes []int) (profiles []*Profile) {
	for i := range t.Profiles {
		if p := &t.Profiles[i]; p.Basis == basis && slices.Contains(spikes, p.OfSpike) {
			profiles = append(profiles, p)
		}
	}
	return profiles
}

// authorsOf sums up the profiles of some spikes, which together made a rise.
func (t *Timeline) authorsOf(rise growth, spikes ...int) Authors {
	authors := Authors{Allocations: []Allocation{}, Evidence: []Evidence{}}
	tallyOf := func(basis Basis) *tally {
		sum := &tally{evidence: Evidence{Basis: basis}, sites: map[Frame]*site{}}
		for _, p := range t.profilesOf(basis, spikes) {
			sum.add(p)
			authors.MadeBlob = authors.MadeBlob || p.MadeBlob
		}
		return sum
	}
	bytes, ticks, traces := tallyOf(Bytes), tallyOf(Time), tallyOf(Objects)
	// Sampled bytes are never of external memory. The CPU's samples can speak for what they leave.
	bytes.evidence.Coverage = min(1, bytes.weight)
	if rise.total >= t.SpikeBytes/8 {
		bytes.evidence.Coverage = min(bytes.weight, float64(rise.total-rise.external)) / float64(max(1, rise.total))
	}
	ticks.evidence.Coverage = (1 - bytes.evidence.Coverage) * ticks.weight / max(1, ticks.weight+ticks.unexplained)
	if ticks.evidence.Amount < leastTicks {
		ticks.evidence.Coverage = 0
	}
	traces.evidence.Coverage = 1

	tallies := []*tally{bytes, ticks, traces}
	if ticks.evidence.Coverage > bytes.evidence.Coverage {
		tallies = []*tally{ticks, bytes, traces}
	}
	for _, sum := range tallies {
		sum.evidence.Coverage = toThousandths(sum.evidence.Coverage)
		if sum.weight > 0 || sum.evidence.LacksIsolate {
			authors.Evidence = append(authors.Evidence, sum.evidence)
		}
		if sum.evidence.Coverage >= leastCoverage {
			authors.Allocations = append(authors.Allocations, sum.largest()...)
		}
	}
	return authors
}

func toThousandths(share float64) float64 { return float64(int(share*1000)) / 1000 }

// tally charges each stack to its author.
type tally struct {
	evidence Evidence
	// unexplained is in the unit of weight.
	weight, unexplained float64
	sites               map[Frame]*site
}

type site struct {
	frame  Frame
	weight float64
	// callers is those of the heaviest stack.
	callers  []string
	heaviest int64
}

func (t *tally) add(p *Profile) {
	t.evidence.Incomplete = t.evidence.Incomplete || p.Incomplete
	t.evidence.LacksIsolate = t.evidence.LacksIsolate || p.LacksIsolate
	t.unexplained += float64(p.UnexplainedBytes)
	for _, stack := range p.Stacks {
		weight := p.weight(stack)
		t.evidence.Amount = min(t.evidence.Amount+stack.Amount, maxFigure)
		t.weight += float64(weight)
		frames := p.framesOf(stack)
		if len(frames) == 0 || weight == 0 {
			continue
		}
		frames = frames[max(0, authorIn(frames)):]
		author := frames[0]
		if t.sites[author] == nil {
			t.sites[author] = &site{frame: author}
		}
		s := t.sites[author]
		s.weight += float64(weight)
		if weight > s.heaviest {
			s.heaviest = weight
			s.callers = callersIn(frames)
		}
	}
}

// callersIn names the program's functions that led to the first frame.
func callersIn(frames []Frame) []string {
	const most = 4
	names := []string{frames[0].Function}
	for _, frame := range frames[1:] {
		if frame.Own {
			names = append(names, frame.Function)
		}
	}
	names = slices.Compact(names)[1:]
	return names[:min(len(names), most)]
}

// joinUnplaced adds a function without a file to the one place that has its name, if there is
// just one. V8 gives only the name of a function whose code it is replacing.
func (t *tally) joinUnplaced() {
	for frame, unplaced := range t.sites {
		if frame.File != "" {
			continue
		}
		var namesakes []*site
		for _, s := range t.sites {
			if s.frame.File != "" && s.frame.Function == frame.Function {
				namesakes = append(namesakes, s)
			}
		}
		if len(namesakes) == 1 {
			namesakes[0].weight += unplaced.weight
			delete(t.sites, frame)
		}
	}
}

func (t *tally) largest() (allocations []Allocation) {
	t.joinUnplaced()
	sites := slices.SortedFunc(maps.Values(t.sites), func(a, b *site) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.frame.Function, b.frame.Function),
			cmp.Compare(a.frame.File, b.frame.File), cmp.Compare(a.frame.Line, b.frame.Line), cmp.Compare(a.frame.Calls, b.frame.Calls))
	})
	for _, s := range sites {
		share := s.weight / t.weight * t.evidence.Coverage
		if share < leastShare && len(allocations) > 0 || len(allocations) == mostFunctions {
			break
		}
		allocations = append(allocations, Allocation{
			Function: s.frame.Function, Location: locationOf(s.frame), Calls: s.frame.Calls,
			Share: toThousandths(share), Basis: t.evidence.Basis, Callers: s.callers, Foreign: s.isForeign(),
		})
	}
	return allocations
}

// isForeign is false for a function whose file V8 does not tell, which may be anyone's.
func (s *site) isForeign() bool {
	return !s.frame.Own && (s.frame.File != "" || !strings.HasSuffix(s.frame.Function, "()"))
}

// locationOf is a frame's file and line. A dependency's file goes by the URI that the program imports.
func locationOf(frame Frame) string {
	location := frame.File
	if frame.IsDependency() && path.Base(frame.Library) == filepath.Base(frame.File) {
		location = frame.Library
	}
	if location != "" && frame.Line > 0 {
		location += ":" + strconv.Itoa(frame.Line)
	}
	return location
}
