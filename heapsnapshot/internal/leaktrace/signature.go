package leaktrace

import (
	"fmt"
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
	return fmt.Sprintf("%08x", hash.Sum32())
}

// routeIdentity is what the digests of a route's objects are made of.
type routeIdentity struct {
	// culprit names the reference to undo, and the program's variables and fields after it.
	culprit string
	// path is a digest of all steps.
	path string
}

// DigestsOf is for the objects of a route that have one callback behind them, which can be
// the zero Code. A collection has the same Short as its keys and its values.
func (t *Tracer) DigestsOf(id route.ID, callback hs.Code) Digests {
	if o := t.Routes.Route(id).Example; t.IsCallback(o) {
		callback, _ = t.CodeOf(o)
	}
	identity := t.identityOf(id)
	return Digests{Short: Digest(identity.culprit, callback.Declarer()), Long: Digest(identity.path, functionIdentity(callback))}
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

// HaveOneCulprit reports whether the objects of two routes can have the same short digest.
func (t *Tracer) HaveOneCulprit(a, b route.ID) bool {
	return t.identityOf(a).culprit == t.identityOf(b).culprit
}

func (t *Tracer) identityOf(id route.ID) routeIdentity {
	for len(t.identities) <= int(id) {
		t.identities = append(t.identities, t.identify(route.ID(len(t.identities))))
	}
	return t.identities[id]
}

// identify is for a route whose parent has its identity already.
func (t *Tracer) identify(id route.ID) routeIdentity {
	if id <= route.Rootless {
		return routeIdentity{}
	}
	r := t.Routes.Route(id)
	above := t.identities[r.Parent]
	if r.Part {
		return above
	}
	if r.Parent == route.Rootless {
		name := "needed " + t.nameOf(r.Example)
		return routeIdentity{culprit: name, path: Digest(name)}
	}
	s := t.StepTo(r.Example)
	name := t.stepIdentity(s)
	// Type arguments tell apart the objects of one collection, but a release build may lack them.
	target := t.Routes.SignedTitle(id)
	if code, isCode := t.source.Code(r.Example); isCode {
		target = functionIdentity(code)
	}
	// A query goes by the path, so it must tell apart what routes do, such as a runtime's kinds of handle.
	link := t.UnredactedLink(s)
	if link.Kind == hs.LinkEntry {
		link.Name = link.Scope
	}
	identity := routeIdentity{culprit: above.culprit, path: Digest(above.path, name, link.Name, target, t.threadIdentity(s), strconv.FormatBool(link.Idle))}
	switch {
	case t.CulpritRoute(id) == id:
		identity.culprit = t.identityInThread(s)
	case link.Kind == hs.LinkCaptured && link.Name != "" && t.IsCallback(s.Owner), link.Kind == hs.LinkField && t.IsAnonymous(s.Owner):
		identity.culprit += " " + name
	}
	return identity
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

// identityInThread is stepIdentity that tells the roots of different isolates apart.
func (t *Tracer) identityInThread(s Step) string {
	if thread := t.threadIdentity(s); thread != "" {
		return t.stepIdentity(s) + " in " + thread
	}
	return t.stepIdentity(s)
}

// nameOf is the name of o's class or, if it is a closure or a suspended call, of its function.
func (t *Tracer) nameOf(o hs.ObjectID) string {
	if code, isCode := t.source.Code(o); isCode {
		return functionIdentity(code)
	}
	return t.Reader.Unredacted().BareTitle(o)
}

func functionIdentity(code hs.Code) string {
	if code.IsMethod {
		return code.Class + "." + code.Member
	}
	return code.Class + "." + code.Member + "." + code.Inner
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
	return route.ExportAsStatic(whole.Graph, s.Owner, t.anchored.Link(whole, s.Owner, s.Hop))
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
			digests = append(digests, Digest(t.identityInThread(s), maker), Digest(t.identityOf(t.Routes.Of(s.Target)).culprit, maker))
		}
	}
	return digests
}
