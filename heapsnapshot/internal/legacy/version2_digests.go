package legacy

import (
	"fmt"
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// digests is the long and the short digest of a route.
func (v *Version2) digests(id route.ID, callback string) []string {
	return []string{with(v.Routes.Signature(id), callback), with(v.short(v.whole(id), v.CulpritRoute(v.whole(id))), callback)}
}

// digestsUnderAnyRules adds a short digest for each later step that could have been the
// culprit, since a rule may have made plumbing of what was none then.
func (v *Version2) digestsUnderAnyRules(id route.ID, callback string) []string {
	digests := v.digests(id, callback)
	id = v.whole(id)
	for culprit := id; culprit != v.CulpritRoute(id); culprit = v.Routes.Route(culprit).Parent {
		digests = append(digests, with(v.short(id, culprit), callback))
	}
	return digests
}

// whole is a route or, for that of a part, its owner's.
func (v *Version2) whole(id route.ID) route.ID {
	if r := v.Routes.Route(id); r.Part {
		return r.Parent
	}
	return id
}

// short digests the steps of a route from its culprit on.
func (v *Version2) short(id, culprit route.ID) string {
	var after []string
	for ; id != culprit; id = v.Routes.Route(id).Parent {
		after = append(after, v.Routes.Identity(id, false))
	}
	digest := leaktrace.Digest(v.Routes.Identity(culprit, false))
	if export := v.ExportOf(culprit); export != "" {
		digest = leaktrace.Digest(export)
	} else if r := v.Routes.Route(culprit); r.Parent > route.Rootless && !r.Kind().IsRoot() {
		digest = leaktrace.Digest(v.Routes.SignedTitle(r.Parent), v.Routes.Identity(culprit, false))
	}
	for _, identity := range slices.Backward(after) {
		digest = leaktrace.Digest(strconv.FormatUint(uint64(valueOf(digest)), 10), identity)
	}
	return digest
}

func with(digest, callback string) string {
	if callback == "" {
		return digest
	}
	return leaktrace.Digest(digest, callback)
}

func valueOf(digest string) uint32 {
	value, _ := strconv.ParseUint(digest, 16, 32)
	return uint32(value)
}

// mistakeDigests is the short and the long digest of a mistake. Most are still today's.
func (v *Version2) mistakeDigests(m *leaktrace.Mistake) []string {
	if m.Pile != nil {
		short := leaktrace.Digest(m.Pile.ID, m.Pile.Identity)
		return []string{short, fmt.Sprintf("%08x", valueOf(short)+1)}
	}
	if m.Nearest.Rule.Registration != "" || m.Nearest.CulpritStep().Link.Kind == hs.LinkLocal {
		return []string{m.Short, m.Long}
	}
	return v.digestsAt(m.Nearest.CulpritStep(), m)
}

// mistakeDigestsUnderAnyRules has those for each step that could have been the culprit. Each has
// the class or function at fault in it, without which it would stand for too much.
func (v *Version2) mistakeDigestsUnderAnyRules(m *leaktrace.Mistake) (digests []string) {
	for _, trace := range m.Traces {
		for _, s := range trace.Steps {
			if m.Maker != "" {
				digests = append(digests, v.digestsAt(s, m)...)
			}
		}
	}
	// With no rule for the object itself, the blame went to its hold on an ended part.
	for _, part := range v.today.EndedParts(m) {
		digests = append(digests, v.digestsAt(v.today.StepTo(part), &leaktrace.Mistake{Maker: v.today.Reader.Unredacted().BareTitle(part)})...)
	}
	return digests
}

func (v *Version2) digestsAt(s leaktrace.Step, m *leaktrace.Mistake) []string {
	link := v.today.UnredactedLink(s)
	culprit := link.Kind.String() + " " + link.Scope + "." + link.Name
	if link.Kind == hs.LinkField {
		culprit = v.today.Reader.Unredacted().BareTitle(s.Owner) + "." + link.Name
	}
	return []string{leaktrace.Digest(culprit, m.Maker), leaktrace.Digest(culprit, m.Maker, m.Root)}
}
