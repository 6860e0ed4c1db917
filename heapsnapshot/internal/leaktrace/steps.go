package leaktrace

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// StepTo is the last step of the path of an object that is not needed. It has no Status.
func (t *Tracer) StepTo(o hs.ObjectID) Step { return t.stepOf(t.anchored.HopTo(o)) }

func (t *Tracer) stepOf(h route.Hop) Step {
	owner := t.Routes.Owner(h.Holder)
	link := t.anchored.ShownLink(t.Reader, owner, h)
	return Step{Step: cause.Step{Owner: owner, Target: h.Target, Link: link}, Hop: h}
}

// IsExport reports whether o is held as what a module exports, or as another static that lies in an ordinary object.
func (t *Tracer) IsExport(o hs.ObjectID) bool {
	id := t.Routes.Of(o)
	return t.ExportOf(id) != "" || t.Routes.Route(id).Parent == route.Root && t.Routes.Above(o) != hs.Root
}

// ExportOf names the export of a module that a route ends with, or is "".
func (t *Tracer) ExportOf(id route.ID) string {
	r := t.Routes.Route(id)
	if r.Parent <= route.Rootless || r.Kind().IsRoot() || !route.HasInnerStatics(t.g) {
		return ""
	}
	if link := t.StepTo(r.Example).Link; link.Kind == hs.LinkStatic {
		return link.Name
	}
	return ""
}

// IsStaticField reports whether a step reads one of a class that is an object itself, as in JavaScript.
func (t *Tracer) IsStaticField(s Step) bool {
	return s.Link.Kind == hs.LinkField && t.IsCallback(s.Owner)
}

// stepsTo lists the steps from the last needed object or root to the end of a hop.
// A loop is gone round only once, so a step need not start where the one before ends.
func (t *Tracer) stepsTo(last route.Hop) (steps []Step) {
	passed := map[route.ID]bool{}
	for h := last; h.Holder != hs.None; {
		s := t.stepOf(h)
		s.Author = t.AuthorOfStep(s)
		s.IsEntry = t.isEntry(s)
		s.Status = t.StatusOf(s.Target)
		steps = append(steps, s)
		if s.Link.Kind.IsRoot() {
			break
		}
		next := s.Owner
		for id := t.Routes.Of(next); passed[id] && id > route.Rootless; id = t.Routes.Of(next) {
			next = t.Routes.Above(t.Routes.Route(id).Example)
			if next == hs.None {
				break
			}
		}
		passed[t.Routes.Of(next)] = true
		h = t.anchored.HopTo(next)
	}
	slices.Reverse(steps)
	return steps
}

// AuthorOfStep is who wrote the variable or field that a step reads.
func (t *Tracer) AuthorOfStep(s Step) author.Author {
	switch {
	case !s.Link.Kind.IsRoot():
		return t.AuthorOf(s.Owner)
	case !s.Link.App:
		return author.SDK
	}
	return t.authorOfRoot(s.Hop)
}

// isEntry reports whether a step picks one of many things that its owner can hold.
func (t *Tracer) isEntry(s Step) bool {
	switch s.Link.Kind {
	case hs.LinkElement, hs.LinkKey, hs.LinkValue, hs.LinkMember, hs.LinkEntry:
		return true
	default:
		return t.Routes.Route(t.Routes.Of(s.Target)).Repeats && t.IsPlumbing(s.Target) || t.isBrowsersEntry(s)
	}
}

// CulpritFor finds the culprit for the end of some steps. A variable of a closure or a
// call is the culprit only if it holds a container. Otherwise the closure is what was
// left behind, and the mistake is whatever keeps that.
func (t *Tracer) CulpritFor(steps []Step, isContainer bool) int {
	i := max(0, len(steps)-1)
	for ; i > 0 && t.IsPlumbing(steps[i].Owner); i-- {
		s := steps[i]
		isVariable := s.Link.Kind == hs.LinkCaptured && !s.Link.Idle || s.Link.Kind == hs.LinkSuspended
		if isContainer && isVariable && t.AuthorOf(s.Owner) >= author.Dependency || t.IsStaticField(s) || t.leavesHost(s.Target) {
			break
		}
		isContainer = isContainer || s.IsEntry
	}
	return i
}

// behind is the program's code and data behind some plumbing.
type behind struct {
	// callback is the nearest closure or suspended call, and kept the nearest other object.
	callback, kept hs.ObjectID
	// steps leads to the callback or, without one, to kept.
	steps []Step
}

// lookThrough searches what o holds, breadth first, for what is the program's or a
// dependency's. It stays within what hangs from o, and away from o's like, so that
// it does not stray into the next subscription of a list.
func (t *Tracer) lookThrough(o hs.ObjectID) behind {
	return t.lookUntil(o, func(hs.ObjectID) bool { return false })
}

// lookUntil is lookThrough, but ends at a callback that is good enough. It may then miss what is kept.
func (t *Tracer) lookUntil(o hs.ObjectID, isEnough func(callback hs.ObjectID) bool) behind {
	const mostMembers = 2000
	stepTo := map[hs.ObjectID]Step{}
	var callbacks, kept []hs.ObjectID
	budget := mostMembers
	for queue := []hs.ObjectID{o}; len(queue) > 0 && budget > 0; queue = queue[1:] {
		owner := queue[0]
		for m := range t.Reader.Members(owner) {
			budget--
			// What every function of a script shares lies behind none of them. It comes after a closure's own variables.
			if budget < 0 || m.Kind == hs.LinkCaptured && route.AsStatic(t.g, hs.None, m.Holder, m.Ref.Target(), m.Link).OfScript {
				break
			}
			target := m.Ref.Target()
			if _, known := stepTo[target]; known || target == o || m.Ref.IsWeak() || !t.program.Has(target) || t.isSibling(o, m) {
				continue
			}
			// In JavaScript, a closure also leads to the scopes around it, whose variables hang from others.
			hangs := t.anchored.Parent(target) == m.Holder && (t.browser() == nil || t.Routes.Owner(m.Holder) == owner)
			_, isCode := t.known.Code(target)
			isOwn := t.AuthorOf(target) >= author.Dependency
			// A built-in function keeps its variables in slots that have no names.
			isWorthFollowing := m.Kind.IsVisible() && (hangs || isOwn) || m.Kind == hs.LinkInternal && hangs && m.Holder != owner
			if !isWorthFollowing {
				continue
			}
			stepTo[target] = Step{Step: cause.Step{Owner: owner, Target: target, Link: m.Link}, Hop: route.Hop{Holder: m.Holder, Slot: uint32(m.Slot), Target: target}}
			if isOwn && isCode {
				callbacks = append(callbacks, target)
				if isEnough(target) {
					budget = 0
				}
			} else if isOwn {
				kept = append(kept, target)
			}
			if hangs && (isCode || t.AuthorOf(target) != author.Own) {
				queue = append(queue, target)
			}
		}
	}
	found := behind{callback: t.bestCallback(callbacks), kept: t.mostOwn(kept)}
	end := found.callback
	if end == hs.None {
		end = found.kept
	}
	for at := end; at != hs.None && at != o; at = stepTo[at].Owner {
		found.steps = append(found.steps, stepTo[at])
	}
	slices.Reverse(found.steps)
	return found
}

// isSibling reports whether a member leads to the next node of the list that o is in.
func (t *Tracer) isSibling(o hs.ObjectID, m hs.Member) bool {
	target := m.Ref.Target()
	_, isCode := t.known.Code(target)
	return !isCode && t.g.ClassID(target) == t.g.ClassID(o) && t.g.Class(o).Kind == hs.KindOther && t.Routes.Owner(m.Holder) == o
}

// mostOwn is the first of the objects that are closest to the user, or None.
func (t *Tracer) mostOwn(objects []hs.ObjectID) hs.ObjectID {
	best := hs.None
	for _, o := range objects {
		if best == hs.None || t.AuthorOf(o) > t.AuthorOf(best) {
			best = o
		}
	}
	return best
}
