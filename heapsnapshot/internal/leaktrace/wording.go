package leaktrace

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/cause"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// holderName names a step, along with the fields of the nameless objects that it leads through.
func (tr *Trace) holderName(i int) string {
	t := tr.tracer
	link := tr.steps[i].Link
	if link.Kind == hs.LinkLocal {
		link.Scope = "" // Its callers are in the path.
	}
	if code, _ := t.source.Code(tr.steps[i].Owner); link.Kind == hs.LinkCaptured && link.Name != "" && code.Member == "" {
		return "variable " + link.Name // A function without a name adds nothing.
	}
	if tr.steps[i].hop.IsFromKey() {
		return tr.weakTableName(tr.steps[i])
	}
	link.Thread = ""
	name := t.Reader.Label(tr.steps[i].Owner, link, !t.isSoleVariable(tr.steps[i].hop))
	if link.Kind == hs.LinkStatic && link.Scope != "" && link.Name != "" {
		name = link.Scope + "." + link.Name
	}
	if code, _ := t.source.Code(tr.steps[i].Owner); t.isStaticField(tr.steps[i]) && code.Member != "" {
		name = code.Member + "." + link.Name
	}
	if link.Kind != hs.LinkField && link.Kind != hs.LinkStatic {
		return name
	}
	for _, s := range tr.steps[i+1:] {
		if s.Link.Kind != hs.LinkField || t.source.Plumbing(t.g.ClassID(s.Owner)) != cause.Anonymous {
			break
		}
		name += "." + s.Link.Name
	}
	return name
}

// weakTableName is like "the entry for a Connection in Tracer._traces".
func (tr *Trace) weakTableName(s step) string {
	t := tr.tracer
	table := t.anchored.Table(t.Reader, t.anchored.Entry(s.hop))
	name := "the " + s.Link.Scope
	if ofTable := t.start(t.anchored.HopTo(table)); len(ofTable.steps) > 0 {
		if i := t.climb(ofTable.steps, len(ofTable.steps)-1, true); !ofTable.steps[i].hop.IsFromKey() {
			name = ofTable.holderName(i)
		}
	}
	return "the entry for a " + t.Reader.BareTitle(s.Owner) + " in " + name
}

// threadName is like ", isolate #2", if the culprit is a root that belongs to one.
func (tr *Trace) threadName() string {
	t, s := tr.tracer, tr.steps[tr.culprit]
	plain := s.Link
	plain.Thread = ""
	return strings.TrimPrefix(t.Reader.Label(s.Owner, s.Link, true), t.Reader.Label(s.Owner, plain, true))
}

// ownerName is like "static theme", if the culprit's class is not the program's
// and so does not tell which of its objects is meant.
func (tr *Trace) ownerName() string {
	const farthest = 2
	t := tr.tracer
	by := t.authorOfStep(tr.steps[tr.culprit])
	i := tr.culprit
	for range farthest {
		if i == 0 {
			break
		}
		i = t.climb(tr.steps, i-1, true)
		if t.authorOfStep(tr.steps[i]) > max(by, author.Framework) {
			return tr.holderName(i)
		}
	}
	return ""
}

// IsInKeys reports whether the traced object is or hangs from a key of the culprit's map.
func (tr *Trace) IsInKeys() bool {
	return len(tr.steps) > 0 && slices.ContainsFunc(tr.steps[tr.culprit:], func(s step) bool { return s.Link.Kind == hs.LinkKey })
}

func (tr *Trace) passesContainer() bool {
	return len(tr.steps) > 0 && slices.ContainsFunc(tr.steps[tr.culprit:], tr.tracer.isContainer)
}

// Pile describes count things like the traced one, which are called noun unless the
// runtime knows better.
func (tr *Trace) Pile(count int64, noun string) string {
	message := words.Count(count, cmp.Or(tr.Noun, noun))
	if tr.Remark != "" {
		message += " " + tr.Remark
	}
	if tr.Callback != nil && tr.Callback.Member != "" && !tr.IsChain {
		message += " (" + tr.Callback.Title + ")"
	}
	return message
}

// Counted is like "3 Page objects" or "3 × closure in main()".
func (tr *Trace) Counted(count int64) string {
	t := tr.tracer
	if code, isCode := t.codeOf(tr.last.Target); isCode {
		return words.Number(count) + " × " + code.Title
	}
	return words.Count(count, t.Reader.BareTitle(tr.last.Target)+" object")
}

// Things is Pile for objects that a detector has not named.
func (tr *Trace) Things(count int64) string {
	t := tr.tracer
	things := tr.Pile(count, t.Reader.BareTitle(tr.last.Target)+" object")
	if _, isCode := t.source.Code(tr.last.Target); isCode && tr.Noun == "" {
		things = tr.Counted(count)
	}
	switch {
	case tr.IsChain && tr.Noun == "":
		things += " in a chain"
	case tr.IsTree:
		things += " in a tree"
	case tr.IsInKeys():
		things += " as keys"
	}
	return things
}

// Burden is like ", with memory in Panel.pixels", or "". heaviest is where most bytes
// below the traced object lie.
func (tr *Trace) Burden(heaviest hs.ObjectID) string {
	if through := tr.Through(heaviest); through != "" && !tr.IsChain {
		return ", with memory in " + through
	}
	if tr.Kept != tr.last.Target && tr.isBelow(tr.Kept) {
		return ", with " + tr.tracer.Reader.BareTitle(tr.Kept) + " objects behind them"
	}
	return ""
}

// Through is like "ResizeKey.inner → MemoryImage.bytes": the program's fields between
// the traced object and one that hangs from it.
func (tr *Trace) Through(below hs.ObjectID) string {
	const mostSteps = 4
	t := tr.tracer
	var labels []string
	for o := t.Routes.Owner(below); o != tr.last.Target; o = t.Routes.Above(o) {
		if t.anchored.Parent(o) == hs.None {
			return ""
		}
		if s := t.stepOf(t.anchored.HopTo(o)); s.Link.Kind == hs.LinkField && !t.IsPlumbing(s.Owner) {
			labels = append(labels, t.Reader.Label(s.Owner, s.Link, true))
		}
		if len(labels) > mostSteps {
			return ""
		}
	}
	slices.Reverse(labels)
	return strings.Join(slices.Compact(labels), " → ")
}
