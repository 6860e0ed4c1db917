package paths

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Step is one step of a path, or a run of like steps.
type Step struct {
	// Text is like "Download.content", `["key"]` or "Link.next ×10,000".
	Text string `json:"text"`
	// Kind is a heapsnapshot.LinkKind, "garbage" at the top of a dead structure,
	// or "omitted" in the middle of a very long path.
	Kind  string `json:"kind"`
	Field string `json:"field,omitempty"`
	// ID, Class, Library and Title describe the object that the step leads to.
	ID      uint32 `json:"id"`
	Class   string `json:"class"`
	Library string `json:"library"`
	Title   string `json:"title"`
	Repeat  int    `json:"repeat,omitempty"`
	// Only says that no other reference keeps the object alive. Only Retainers sets it.
	Only *bool `json:"only,omitempty"`

	// first and last are the hops that the step covers.
	first, last int
}

// Path leads from a root to an object.
type Path []Step

func (p Path) String() string {
	texts := make([]string, len(p))
	for i, step := range p {
		texts[i] = step.Text
	}
	return strings.Join(texts, " → ")
}

// Name spells one step so that it can be understood alone: "[3]" needs its list.
func (p Path) Name(i int) string {
	if i > 0 && strings.HasPrefix(p[i].Text, "[") {
		return p[i].Text + " of the " + p[i-1].Title
	}
	return p[i].Text
}

const (
	// longestCycle is the most steps that a folded run may repeat.
	longestCycle = 4
	// A path keeps this many steps at each end.
	keptSteps = 20
)

// move is a visible step: the hop that ends it, after any hops through parts.
type move struct {
	owner hs.ObjectID
	hop   uint32
	// like is the same for moves that a run may fold together.
	like uint32
}

// linkOf reads a hop that starts at owner or at one of its parts.
func (f *Forest) linkOf(r Reader, owner hs.ObjectID, h hop) hs.Link {
	if h.slot&fromKey == 0 {
		return r.Link(owner, h.holder, int(h.slot))
	}
	table := f.entries.WithKey(h.holder)[h.slot&^fromKey].Holder
	for above, tries := f.parent[table], 4; above != hs.None && tries > 0; above, tries = f.parent[above], tries-1 {
		if r.IsPart(above, table) {
			table = above
			break
		}
	}
	return hs.Link{Kind: hs.LinkEntry, Key: h.holder, Scope: r.Title(table)}
}

// PathTo is o's path. A general one leaves out indices and keys.
func (f *Forest) PathTo(r Reader, o hs.ObjectID, general bool) Path {
	return f.spell(r, f.hopsTo(o), o, func(int) bool { return general })
}

// spell puts the hops that lead to target into words. general says which hops
// stand for many.
func (f *Forest) spell(r Reader, hops []hop, target hs.ObjectID, general func(hop int) bool) Path {
	start, path := target, Path{}
	if len(hops) > 0 {
		start = hops[0].holder
	}
	if !f.live.Has(start) {
		path = append(path, f.step(r, start, Step{Text: "a dead " + r.Title(start), Kind: "garbage", first: -1, last: -1}))
	} else if len(hops) == 0 {
		return Path{f.step(r, start, Step{Text: "the root", Kind: "root", first: -1, last: -1})}
	}
	moves := f.movesOf(r, hops, start)
	var runs [][3]int // first move, cycle, repeats
	for i := 0; i < len(moves); {
		cycle, repeats := longestRun(moves[i:])
		runs = append(runs, [3]int{i, cycle, repeats})
		i += cycle * repeats
	}
	for i := 0; i < len(runs); i++ {
		first, cycle, repeats := runs[i][0], runs[i][1], runs[i][2]
		var step Step
		if i == keptSteps && len(runs) > 2*keptSteps+1 {
			i = len(runs) - keptSteps - 1
			skipped := moves[first:runs[i+1][0]]
			step = Step{Text: "… " + words.Count(int64(len(skipped)), "step") + " …", Kind: "omitted", last: int(skipped[len(skipped)-1].hop)}
		} else {
			step = f.runStep(r, hops, moves[first:first+cycle*repeats], cycle, general)
		}
		if first > 0 {
			step.first = int(moves[first-1].hop) + 1
		}
		path = append(path, f.step(r, hops[step.last].target, step))
	}
	return path
}

func (f *Forest) step(r Reader, target hs.ObjectID, step Step) Step {
	class := f.g.Class(target)
	step.ID, step.Class, step.Library, step.Title = f.g.PublicID(target), class.Name, class.Library, r.Title(target)
	return step
}

func (f *Forest) movesOf(r Reader, hops []hop, owner hs.ObjectID) (moves []move) {
	likes := map[stepKey]uint32{}
	var lastKey stepKey
	var like uint32
	for i, h := range hops {
		link := f.linkOf(r, owner, h)
		if link.Kind == hs.LinkPart && i < len(hops)-1 {
			continue
		}
		if link.Kind == hs.LinkStatic {
			moves = moves[:0] // it may lie in an ordinary object, whose own path says nothing
		}
		key := keyOf(link, f.g.ClassID(h.target))
		if link.Kind == hs.LinkField && f.g.ClassID(owner) == key.class {
			key.name = "" // left and right are one walk down a tree
		}
		if key != lastKey || like == 0 {
			if like = likes[key]; like == 0 {
				like = uint32(len(likes) + 1)
				likes[key] = like
			}
		}
		moves = append(moves, move{owner: owner, hop: uint32(i), like: like})
		owner, lastKey = h.target, key
	}
	return moves
}

// longestRun finds the cycle of moves that repeats for longest at the start.
// Fewer than three repeats read better written out.
func longestRun(moves []move) (cycle, repeats int) {
	cycle, repeats = 1, 1
	for size := 1; size <= longestCycle; size++ {
		n := size
		for n < len(moves) && moves[n].like == moves[n-size].like {
			n++
		}
		if times := n / size; times >= 3 && times*size > cycle*repeats {
			cycle, repeats = size, times
		}
	}
	return cycle, repeats
}

func (f *Forest) runStep(r Reader, hops []hop, run []move, cycle int, general func(int) bool) Step {
	link := func(m move) hs.Link { return f.linkOf(r, m.owner, hops[m.hop]) }
	last := run[len(run)-1]
	step := Step{Kind: link(last).Kind.String(), last: int(last.hop)}
	if kind := link(last).Kind; kind == hs.LinkField || kind == hs.LinkStatic || kind == hs.LinkCaptured {
		step.Field = link(last).Name
	}
	if len(run) == 1 {
		step.Text = r.Label(last.owner, link(last), general(step.last))
		return step
	}
	labels := make([]string, cycle)
	for i, m := range run[:cycle] {
		labels[i] = r.Label(m.owner, link(m), true)
	}
	if step.Text = strings.Join(labels, " → "); cycle > 1 {
		step.Text = "(" + step.Text + ")"
	} else if link(last).Kind == hs.LinkField {
		var names []string
		for _, m := range run[:min(len(run), 100)] {
			names = append(names, link(m).Name)
		}
		slices.Sort(names)
		step.Text = r.BareTitle(last.owner) + "." + words.Clip(strings.Join(slices.Compact(names), "|"), keyWidth)
	}
	step.Repeat = len(run) / cycle
	step.Text += " ×" + words.Number(int64(step.Repeat))
	return step
}
