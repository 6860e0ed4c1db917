package dart

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// The VM parks a message for an isolate of the same group in a list of this length,
// under a persistent handle and with the payload first.
const messageLength = 3

// MessageFor implements heapsnapshot.DartLayout.
func (r *runtime) MessageFor(link hs.Link, target hs.ObjectID) (isolate string, isMessage bool) {
	if !r.isParked(link, target) {
		return "", false
	}
	return r.likelyReceiver(r.g.Target(target, firstElement)), true
}

func (r *runtime) isParked(link hs.Link, target hs.ObjectID) bool {
	return link.Kind == hs.LinkHandle && link.Name != vmHandle && r.capacity(target) == messageLength && len(r.isolates) > 0
}

// likelyReceiver names the isolate that is handling a message like the given one.
// The file does not say whom a waiting message is for.
func (r *runtime) likelyReceiver(payload hs.ObjectID) string {
	handling := r.handling(payload)
	if len(handling) != 1 {
		return "an isolate"
	}
	return "isolate " + handling[0]
}

// handling describes the isolates that are at work on a message like the given one.
func (r *runtime) handling(payload hs.ObjectID) (handling []string) {
	g := r.g
	for o, in := range r.isolates {
		for _, ref := range g.Refs(o)[min(len(g.Class(o).Fields), len(g.Refs(o))):] {
			held := ref.Target()
			if r.capacity(held) == messageLength && g.ClassID(g.Target(held, firstElement)) == g.ClassID(payload) {
				handling = append(handling, in.name+in.busyIn())
				break
			}
		}
	}
	return handling
}

// busyIn is like ", which is busy in encode()", or "". A file has only numbers for the
// isolates that did not write it, and this tells more.
func (in *isolate) busyIn() string {
	i := slices.IndexFunc(in.frames, func(f frame) bool { return f.app })
	if i < 0 {
		return ""
	}
	return ", which is busy in " + in.frames[i].function
}
