package leaktrace

import (
	"encoding/hex"
	"hash/fnv"
	"slices"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
)

// Digests identify a finding in any run of a program. Users store them, so what goes
// into them must never change. That is the names of classes, fields, variables and
// functions, and the kinds of link: no sentence, and no title of a closure.
type Digests struct {
	// Short covers the culprit and the class or function that made the hold. Long also covers
	// how those are reached, and is for telling apart findings that have the same Short.
	Short, Long string
}

// Digest is eight hexadecimal digits for some names.
func Digest(names ...string) string {
	hash := fnv.New32a()
	for _, name := range names {
		_, _ = hash.Write([]byte(name + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// DigestsOf is for the objects of a route that have one callback behind them, which can be
// the zero Code. A collection has the same Short as its keys and its values.
func (t *Tracer) DigestsOf(id route.ID, callback hs.Code) Digests {
	if o := t.Routes.Route(id).Example; t.IsCallback(o) {
		callback, _ = t.callbackCode(o)
	}
	return Digests{Short: Digest(t.culpritIdentity(id), callback.Declarer()), Long: Digest(t.pathDigest(id), functionIdentity(callback))}
}

// DigestsOfEntry is DigestsOf for one of many objects at a holder. Timers, subscriptions
// and the like go by the callback behind them.
func (t *Tracer) DigestsOfEntry(o hs.ObjectID) Digests {
	var callback hs.Code
	if t.IsPlumbing(o) && t.g.Class(o).Kind == hs.KindOther {
		callback = t.CallbackOf(o)
	}
	return t.DigestsOf(t.Routes.Of(o), callback)
}

// DigestsOfHolder is for a finding about all that a trace's culprit holds, whoever has added it.
func (t *Tracer) DigestsOfHolder(tr *Trace) Digests {
	return t.DigestsOf(t.Routes.Of(tr.CulpritTarget()), hs.Code{})
}

// CulpritKey is the same for two routes if their objects can have the same short digest.
func (t *Tracer) CulpritKey(id route.ID) string { return t.culpritIdentity(t.CulpritRoute(id)) }

// downTo works out a text for a route from that of its parent, and remembers all in known.
// A part has that of its owner, and a needed object starts anew.
func (t *Tracer) downTo(id route.ID, known map[route.ID]string, isStart func(route.ID) bool, next func(above string, id route.ID) string) string {
	var pending []route.ID
	text := ""
	for ; id > route.Rootless; id = t.Routes.Route(id).Parent {
		if text = known[id]; text != "" {
			break
		}
		if t.Routes.Route(id).Part {
			continue
		}
		if pending = append(pending, id); isStart(id) {
			break
		}
	}
	for _, id := range slices.Backward(pending) {
		if r := t.Routes.Route(id); r.Parent == route.Rootless {
			text = "needed " + t.nameOf(r.Example)
		} else {
			text = next(text, id)
		}
		known[id] = text
	}
	return text
}

// culpritIdentity names the reference to undo for a route, and the program's variables and fields after it.
func (t *Tracer) culpritIdentity(id route.ID) string {
	isCulprit := func(id route.ID) bool { return t.CulpritRoute(id) == id }
	return t.downTo(id, t.culprits, isCulprit, func(above string, id route.ID) string {
		s := t.StepTo(t.Routes.Route(id).Example)
		switch link := t.UnredactedLink(s); {
		case above == "":
			return t.fullIdentity(s)
		case (link.Kind == hs.LinkCaptured || link.Kind == hs.LinkSuspended) && t.IsCallback(s.Owner), link.Kind == hs.LinkField && t.IsAnonymous(s.Owner):
			return above + " " + t.stepIdentity(s)
		}
		return above
	})
}

// pathDigest covers all steps of a route. A query goes by it, so it tells apart what routes
// do, such as type arguments and a runtime's kinds of handle.
func (t *Tracer) pathDigest(id route.ID) string {
	return t.downTo(id, t.pathDigests, func(route.ID) bool { return false }, func(above string, id route.ID) string {
		s := t.StepTo(t.Routes.Route(id).Example)
		link, target := t.UnredactedLink(s), t.Routes.SignedTitle(id)
		if link.Kind == hs.LinkEntry {
			link.Name = link.Scope
		}
		if code, isCode := t.known.Code(s.Target); isCode {
			target = functionIdentity(code)
		}
		return Digest(above, t.fullIdentity(s), link.Name, target, strconv.FormatBool(link.Idle))
	})
}

// stepIdentity names a reference in a way that is the same in every run.
func (t *Tracer) stepIdentity(s Step) string {
	link := t.UnredactedLink(s)
	switch link.Kind {
	case hs.LinkField:
		return t.nameOf(s.Owner) + "." + link.Name
	case hs.LinkStatic:
		return "static " + link.Scope + "." + link.Name
	case hs.LinkLocal:
		return "local " + link.Name
	case hs.LinkCaptured, hs.LinkInternal:
		return link.Kind.String() + " " + t.nameOf(s.Owner) + "." + link.Name
	case hs.LinkHandle, hs.LinkTable, hs.LinkDebugger:
		// These have only a description, so they go by what they hold.
		return link.Kind.String() + " " + t.nameOf(s.Target)
	default:
		return link.Kind.String() + " " + t.nameOf(s.Owner)
	}
}

// fullIdentity is stepIdentity for a finding that may have no maker to go by. It tells apart
// the roots of different isolates, and the locals of one function, whose names a snapshot lacks.
func (t *Tracer) fullIdentity(s Step) string {
	identity := t.stepIdentity(s)
	if s.Link.Kind == hs.LinkLocal {
		identity += " " + t.nameOf(s.Target)
	}
	if thread := t.threadIdentity(s); thread != "" {
		identity += " in " + thread
	}
	return identity
}

// nameOf is the name of o's class or, if it is a closure or a suspended call, of its function.
func (t *Tracer) nameOf(o hs.ObjectID) string {
	if code, isCode := t.known.Code(o); isCode {
		return functionIdentity(code)
	}
	return t.Reader.Unredacted().BareTitle(o)
}

func functionIdentity(code hs.Code) string {
	if code.IsMethod {
		return code.Class + "." + code.Member
	}
	return code.Class + "." + code.Member + "." + code.Inner + code.Nickname
}

// threadIdentity is the isolate of a root. Its name depends on the notes, so it goes by its number.
func (t *Tracer) threadIdentity(s Step) string {
	return route.ThreadIdentity(t.g.Unredacted(), t.UnredactedLink(s).Thread, false)
}

// UnredactedLink is the link of a step with its name, also where redaction leaves that out.
func (t *Tracer) UnredactedLink(s Step) hs.Link {
	whole := t.Reader.Unredacted()
	if whole == t.Reader {
		return s.Link
	}
	return route.AsStatic(whole.Graph, s.Owner, s.Hop.Holder, s.Target, t.anchored.Link(whole, s.Owner, s.Hop))
}

// DigestsUnderOtherRules is the short digests that a trace's finding would have if its culprit
// lay at another step. A new rule can move the culprit, or prove that what has piled up has
// ended, and what a user has accepted must stay so.
//
// Without a maker, a digest stands for all that a reference holds. That is true of this finding
// only from Steps[firstOwn] on: an earlier reference leads to the rest of the program too.
func (t *Tracer) DigestsUnderOtherRules(tr *Trace, firstOwn int) (digests []string) {
	for i, s := range tr.Steps {
		makers := slices.DeleteFunc([]string{t.makerOf(tr), tr.CallbackDeclarer()}, func(maker string) bool { return maker == "" })
		if i >= firstOwn {
			makers = append(makers, "")
		}
		for _, maker := range makers {
			digests = append(digests, Digest(t.fullIdentity(s), maker), Digest(t.culpritIdentity(t.Routes.Of(s.Target)), maker))
		}
	}
	return digests
}
