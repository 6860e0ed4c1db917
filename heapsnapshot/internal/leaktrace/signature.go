package leaktrace

import (
	"fmt"
	"hash/fnv"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Digests identify a holder in any run of a program. Users store them, so what goes
// into them must never change.
type Digests struct {
	// Short covers only the culprit's part of the path. Long also covers how that is
	// reached, and is for telling apart holders that have the same Short.
	Short, Long string
}

// With tells apart the objects of one holder by the callback behind them.
func (d Digests) With(callback string) Digests {
	if callback == "" {
		return d
	}
	return Digests{Short: spellDigest(digest(d.Short, callback)), Long: spellDigest(digest(d.Long, callback))}
}

func digest(parts ...string) uint32 {
	hash := fnv.New32a()
	for _, part := range parts {
		_, _ = hash.Write([]byte(part + "\n"))
	}
	return hash.Sum32()
}

func spellDigest(digest uint32) string { return fmt.Sprintf("%08x", digest) }

// ShortDigest is Digests.Short of a route.
func (t *Tracer) ShortDigest(id route.ID) string {
	for len(t.digests) <= int(id) {
		t.digests = append(t.digests, t.shortDigest(route.ID(len(t.digests))))
	}
	return spellDigest(t.digests[id])
}

// shortDigest is for a route whose parent has its digest already.
func (t *Tracer) shortDigest(id route.ID) uint32 {
	if id <= route.Garbage {
		return 0
	}
	r := t.Routes.Route(id)
	if r.Part {
		return t.digests[r.Parent]
	}
	if export := t.exportOf(id); export != "" {
		return digest(export)
	}
	identity := t.Routes.Identity(id, false)
	switch {
	case r.Parent <= route.Garbage || r.Kind().IsRoot():
		return digest(identity)
	case t.IsPlumbing(t.Routes.Route(r.Parent).Example):
		return digest(strconv.Itoa(int(t.digests[r.Parent])), identity)
	}
	return digest(t.Routes.SignedTitle(r.Parent), identity)
}

// DigestsOf is the digests of a route.
func (t *Tracer) DigestsOf(id route.ID) Digests {
	return Digests{Short: t.ShortDigest(id), Long: t.Routes.Signature(id)}
}

// culpritIdentity spells the reference to undo in a way that is the same in every run.
func (tr *Trace) culpritIdentity() string {
	if tr.ID != "" {
		return tr.ID
	}
	return tr.stepIdentity(tr.culprit)
}

// signedLink is the link of a step with its name, also where redaction leaves that out.
func (t *Tracer) signedLink(s step) hs.Link {
	whole := t.Reader.Unredacted()
	if whole == t.Reader {
		return s.Link
	}
	return route.ExportAsStatic(whole.Graph, s.Owner, t.anchored.Link(whole, s.Owner, s.hop))
}

func (tr *Trace) stepIdentity(i int) string {
	s := tr.steps[i]
	s.Link = tr.tracer.signedLink(s)
	switch s.Link.Kind {
	case hs.LinkField:
		return tr.tracer.Reader.Unredacted().BareTitle(s.Owner) + "." + s.Link.Name
	case hs.LinkLocal:
		return "local " + s.Link.Name
	default:
		return s.Link.Kind.String() + " " + s.Link.Scope + "." + s.Link.Name
	}
}
