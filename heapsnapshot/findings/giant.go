package findings

import (
	"regexp"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

const kindGiant = "giant-object"

// leastLarge is the size below which an object is of no interest by itself.
const leastLarge = 1024

func (h *Heap) findLarge() (hs.Set, error) {
	g, least := h.graph, min(leastLarge, h.MinBytes)
	return g.Select(h.Ctx, h.Program, func(o hs.ObjectID) bool { return g.Bytes(o) >= least })
}

func giantObjects(h *Heap) error {
	g := h.Graph
	large, err := h.large()
	if err != nil {
		return err
	}
	giants, size := g.NewSet(), map[hs.ObjectID]int64{}
	for o := range large.All() {
		if g.Bytes(o) < h.MinBytes {
			continue
		}
		giant, kind := o, g.Class(o).Kind
		if owner := h.Owner(o); g.Class(owner).Kind.IsCollection() || kind == hs.KindList {
			giant = owner // whose storage it is
		} else if kind != hs.KindString && kind != hs.KindBytes {
			continue
		}
		giants.Add(giant)
		size[giant] += g.Bytes(o)
	}
	for _, c := range h.Clusters(giants.All(), func(o hs.ObjectID) int64 {
		// If what a collection holds is a finding by itself, that is an accumulation.
		if kind := g.Class(o).Kind; kind != hs.KindString && kind != hs.KindBytes && h.Tree.Retained(o)-size[o] >= h.MinBytes {
			return 0
		}
		return size[o]
	}) {
		advice := "Its slots alone take this much. Keep fewer elements, or use typed data if they are numbers."
		switch g.Class(c.Largest).Kind {
		case hs.KindString:
			advice = "Write it out in pieces instead of building it whole, and let go of it once it is used."
		case hs.KindBytes:
			advice = "Let go of the buffer once it is used, or work on it in chunks."
		default:
		}
		h.Report(c, "A giant "+h.briefOfGiant(c.Largest)+andOthers(c), advice)
	}
	return nil
}

// briefOfGiant goes by the typed list that has some bytes. On the web those lie in an object of the host's, up to two steps below it.
func (h *Heap) briefOfGiant(o hs.ObjectID) string {
	if h.Graph.Info().WebBuild != nil && h.Graph.Class(o).Kind == hs.KindBytes {
		for _, above := range []hs.ObjectID{h.Tree.Dominator(o), h.Tree.Dominator(h.Tree.Dominator(o))} {
			if title := h.Title(above); typedList.MatchString(title) {
				return title
			}
		}
	}
	return h.Brief(o)
}

var typedList = regexp.MustCompile(`^(Uint|Int|Float)\d+(Clamped)?List$`)
