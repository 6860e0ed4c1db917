package locate

import (
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// This file finds the line of a hold that passes no callback of the program's, by the object that it keeps.

// hasOwnCallback reports whether the hold is that of a callback. If its line cannot be
// told, any other call that looks right is that of another callback.
func (s *search) hasOwnCallback() bool { return s.isOwn(s.trace.Closure) && s.isCallbackHeldDirectly() }

// goesByKept reports whether there is a hold, and only the object that it keeps can lead to its line.
func (s *search) goesByKept() bool { return len(s.trace.Steps) > 0 && !s.hasOwnCallback() }

func (s *search) keptClass() (_ declaration, found bool) {
	if !s.goesByKept() || !s.isOwn(s.trace.Kept) {
		return declaration{}, false
	}
	return s.classOf(s.trace.Kept)
}

// selfRegistration is where the kept object hands itself over, as in addObserver(this).
func (s *search) selfRegistration() place {
	class, found := s.keptClass()
	if !found {
		return place{}
	}
	if c, found := s.choose(s.sitesOfName(class.file, class.Span, "this", false)); found && s.evidence(c) > 0 {
		return c.place(Registration)
	}
	return place{}
}

// makingCall is a call that has left something of a dependency's or the framework's on the path.
// In the kept object's class its name is enough. Elsewhere it must name the holder too.
func (s *search) makingCall() place {
	if !s.goesByKept() {
		return place{}
	}
	if class, found := s.keptClass(); found {
		if c, found := s.choose(filter(class.file.calls(class.Code), s.makes)); found {
			return c.place(Registration)
		}
	}
	return solePlace(s.callsOnHolders(func(c site) bool { return s.makes(c) && s.namesHolder(c) }), Registration)
}

// callInSubject is the only call that a rule names in the variable that the kept object goes by, as a
// provider does, or else in the classes that this names.
func (s *search) callInSubject() place {
	if !s.goesByKept() || s.isOwn(s.trace.Kept) {
		return place{}
	}
	home := s.program.library(s.trace.Library)
	variables := home.declared(s.trace.Subject)
	if len(variables) != 1 || variables[0].Kind != syntax.Variable {
		return place{}
	}
	variable := variables[0]
	members := []declaration{variable}
	for t := range variable.Tokens() {
		if class, found := home.fittingClass(variable.file.Text(t)); found && !slices.Contains(members, class) {
			members = append(members, class)
		}
	}
	for _, searched := range [][]declaration{members[:1], members[1:]} {
		var all []site
		for _, member := range searched {
			all = append(all, filter(member.file.calls(member.Span), func(c site) bool { return s.verbs.hasAny(c.name()) })...)
		}
		if c, found := sole(all); found {
			return c.place(Registration)
		}
	}
	return place{}
}

// isOnPackagesHolder reports whether a call is made on what the program knows a package's registry by.
func (s *search) isOnPackagesHolder(c site) bool {
	culprit := s.trace.CulpritStep()
	if _, isForeign := s.tracer.Foreign(culprit); !isForeign || s.namesRival(c) {
		return false
	}
	// What the program calls a stream is no name for the registry of one of its listeners.
	for _, step := range slices.Backward(s.steps[:s.trace.Culprit]) {
		if step.Author == author.Own {
			break
		}
		if s.isCode(step.Target) {
			return false
		}
	}
	known := names{}
	known.add(culprit.Link.Scope)
	if !culprit.Link.Kind.IsRoot() {
		known.add(s.g.Class(culprit.Owner).Name)
	}
	return s.namesHolder(c) || known.hasAny(c.file.Mentions(c.Use)...)
}

// callOnHolder is the only call that adds something to a package's registry, or else the only one that
// makes the package's object which is kept.
func (s *search) callOnHolder() place {
	if !s.goesByKept() {
		return place{}
	}
	all := s.callsOnHolders(func(c site) bool {
		return slices.Contains([]string{"add", "put", "register", "insert", "push"}, firstWord.FindString(c.name())) && s.isOnPackagesHolder(c)
	})
	if c, found := s.choose(all); found {
		return c.place(Registration)
	}
	if s.tracer.AuthorOf(s.trace.Kept) != author.Dependency {
		return place{}
	}
	class := s.g.Class(s.trace.Kept).Name
	all = nil
	for _, f := range s.program.filesWith(names{plain(class): true}) {
		for _, t := range f.Named(f.All(), class) {
			if call, isCall := f.ConstructionAt(t); isCall {
				all = append(all, site{call, f})
			}
		}
	}
	return solePlace(all, Creation)
}

// makes is registers for a hold without a callback of the program's. If it has another's callback,
// a call such as addListener would show that, and not the program's call of it.
func (s *search) makes(c site) bool {
	hasCallback := s.trace.Closure != hs.None || slices.ContainsFunc(s.suspect, func(step leaktrace.Step) bool { return s.isCode(step.Target) })
	passesItself := len(c.file.Named(syntax.Span{First: c.Name, Last: c.Last}, "this")) > 0
	return s.makers.hasAny(c.file.Callee(c.Use)...) || !hasCallback && !passesItself && s.isVerb(c.name())
}

// makingCallIn is the only call in some members that registers.
func (s *search) makingCallIn(members []declaration) (_ site, found bool) {
	var all []site
	for _, member := range members {
		all = append(all, filter(member.file.calls(member.Code), s.registers)...)
	}
	return sole(all)
}

// subjectDeclaration is that of the class or function that the trace is about.
func (s *search) subjectDeclaration() place {
	library := s.trace.Library
	if s.isOwn(s.trace.Kept) && s.g.Class(s.trace.Kept).Name == s.trace.Subject {
		library = s.g.Class(s.trace.Kept).Library
	}
	if subject, found := s.declarationOf(library, s.trace.Subject); found {
		return subject.place()
	}
	// A provider goes by the variable that has it.
	if variable, found := s.staticOf(s.program.library(library), hs.Link{Name: s.trace.Subject}); found {
		return variable.at
	}
	return place{}
}

// push is the only call that pushes a route, in the page that has opened the last of a pile or in its State.
func (s *search) push() place {
	if !s.isOwn(s.trace.Pusher) {
		return place{}
	}
	page, found := s.classOf(s.trace.Pusher)
	if !found {
		return place{}
	}
	var all []site
	for _, class := range page.file.declarations {
		isItsState := class.Kind == syntax.Class && len(class.file.Named(syntax.Span{First: class.First, Last: class.Code.First}, page.name())) > 0
		if class == page || isItsState {
			all = append(all, filter(class.file.calls(class.Code), func(c site) bool { return c.name() == "push" || c.name() == "pushNamed" })...)
		}
	}
	return solePlace(all, Registration)
}
