// Package locate finds the line of the program's source at which a hold was made.
//
// A Dart heap has no lines, so the search goes by names. A leak trace tells which function is
// held, and by what; the source tells where that function is handed to such a holder. A wrong
// line is worse than none. So where several places fit equally, or a file does not fit the
// heap, the answer falls back to a declaration, and then to nothing.
package locate

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// Kind is what happens on a Line.
type Kind string

// The kinds of line.
const (
	// Registration hands a callback or an object to what holds it.
	Registration Kind = "registration"
	// Insertion adds to the collection that holds, and Assignment sets the field or variable.
	Insertion  Kind = "insertion"
	Assignment Kind = "assignment"
	// Creation makes the object that is kept, or its widget.
	Creation Kind = "creation"
	// Declaration is that of the nearest thing of the program's own.
	Declaration Kind = "declaration"
)

// Line is a place in the source.
type Line struct {
	Location sites.Location
	Kind     Kind
	// Code is what stands there. For a reader that redacts, it has no strings and numbers.
	Code string
	// FollowsAwait says that its method has awaited something before it gets there.
	FollowsAwait bool
}

// Locator finds lines for the traces of one heap. It reads each file once.
type Locator struct {
	tracer *leaktrace.Tracer
	// g is not redacted, since a script's whole address is needed to find it.
	g       *hs.Graph
	program *program
	members map[hs.ObjectID]map[hs.ClassID][]hs.Member
}

// New makes a Locator. Without sources, it knows only what the heap does.
func New(ctx context.Context, tracer *leaktrace.Tracer, sources hs.Sources) *Locator {
	g := tracer.Reader.Graph.Unredacted()
	return &Locator{
		tracer: tracer, g: g, program: newProgram(ctx, g, author.Of(g, tracer.Reader.Packages), sources),
		members: map[hs.ObjectID]map[hs.ClassID][]hs.Member{},
	}
}

// Misfits lists the files that were passed over because they do not fit the heap.
func (l *Locator) Misfits() []string { return l.program.misfits }

// place is a token of a file. The zero place is none.
type place struct {
	file  *file
	token syntax.Token
	kind  Kind
}

func (p place) followsAwait() bool {
	member, found := p.file.memberAround(p.token)
	if !found {
		return false
	}
	return slices.ContainsFunc(p.file.AwaitsIn(member.Code, p.file.FunctionsOf(member.Declaration)), func(await syntax.Use) bool { return await.Last < p.token })
}

// OfLeak finds where the hold of a trace was made.
func (l *Locator) OfLeak(tr *leaktrace.Trace) (_ Line, found bool) {
	s := l.newSearch(tr)
	return l.first(s.push, s.handover, s.selfRegistration, s.write, s.makingCall, s.callInSubject, s.creation, s.callOnHolder, s.callbackDeclaration, s.holderDeclaration, s.subjectDeclaration)
}

// OfWaste finds where an object got to its holder. That it is held is no mistake, so no registration is looked for.
func (l *Locator) OfWaste(tr *leaktrace.Trace) (_ Line, found bool) {
	s := l.newSearch(tr)
	return l.first(s.write, s.holderDeclaration, s.callbackDeclaration, s.subjectDeclaration)
}

// OfCreation finds the only place that makes the object which a trace keeps.
func (l *Locator) OfCreation(tr *leaktrace.Trace) (_ Line, found bool) {
	s := l.newSearch(tr)
	return l.first(func() place {
		if class, isKnown := s.classOf(tr.Kept); isKnown {
			return solePlace(s.constructions(class), Creation)
		}
		return place{}
	})
}

// OfSubject finds only the declaration of a trace's subject, for a finding that has another culprit.
func (l *Locator) OfSubject(tr *leaktrace.Trace) (_ Line, found bool) {
	return l.first(l.newSearch(tr).subjectDeclaration)
}

// OfVariable finds the declaration of a culprit that is a captured variable. A heap has only the line of a function that holds it.
func (l *Locator) OfVariable(tr *leaktrace.Trace) (_ Line, found bool) {
	return l.first(func() place {
		if culprit := tr.NamedStep(); culprit.Link.Kind == hs.LinkCaptured && tr.Rule.Registration == "" {
			variable, _ := l.newSearch(tr).holderOf(culprit)
			return variable.at
		}
		return place{}
	})
}

func (l *Locator) first(ways ...func() place) (_ Line, found bool) {
	for _, way := range ways {
		if p := way(); p.file != nil {
			return Line{
				Location: sites.At(p.file.path, p.file.Line(p.token)), Kind: p.kind,
				Code: p.file.Quote(p.token, l.tracer.Reader.Redact), FollowsAwait: p.followsAwait(),
			}, true
		}
	}
	return Line{}, false
}

// search is the work on one trace.
type search struct {
	*Locator
	trace *leaktrace.Trace
	// steps goes on to the callback behind the traced object, and suspect is those from the culprit on.
	steps, suspect []leaktrace.Step
	clues
}

func (l *Locator) newSearch(tr *leaktrace.Trace) *search {
	s := &search{Locator: l, trace: tr}
	s.steps = slices.Concat(tr.Steps, tr.Beyond)
	s.suspect = s.steps[tr.Culprit:]
	if len(tr.Steps) > 0 {
		s.gatherClues()
	}
	return s
}

func (s *search) isOwn(o hs.ObjectID) bool { return o != hs.None && s.tracer.AuthorOf(o) == author.Own }

func (s *search) isCode(o hs.ObjectID) bool {
	_, isCode := s.tracer.CodeOf(o)
	return isCode
}

// codeOf is Tracer.CodeOf with the library unredacted.
func (s *search) codeOf(o hs.ObjectID) hs.Code {
	code, _ := s.tracer.CodeOf(o)
	if unredacted, _ := s.g.Runtime().Program().Code(o); unredacted.Class == code.Class {
		return unredacted
	}
	return code
}

// classOf is the declaration of the class of an object, if that fits the heap.
func (s *search) classOf(o hs.ObjectID) (_ declaration, found bool) {
	class := s.g.Class(o)
	return s.program.library(class.Library).fittingClass(class.Name)
}
