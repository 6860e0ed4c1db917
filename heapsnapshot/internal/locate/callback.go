package locate

import (
	"cmp"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// This file finds the program's function that a hold passes, and where that is handed over.

// function is one that is written within other code.
type function struct {
	syntax.Function
	file *file
}

// handover is where the callback is given to its holder.
func (s *search) handover() place {
	if !s.isOwn(s.trace.Closure) {
		return place{}
	}
	if s.outlineOf(s.trace.Closure).IsSuspended {
		return s.await()
	}
	c, found := s.choose(s.callbackSites())
	if found && s.evidence(c) == 0 {
		// Nothing speaks for it but that there is no other. It may only make a part of what is held.
		found = s.isCallbackHeldDirectly() && !s.goesElsewhere(c)
		if inner, isInner := s.makingCallIn(s.callbackMembers()); isInner {
			c = inner
		}
	}
	if !found {
		return place{}
	}
	// A package can run a handler that then registers for itself, as emit.forEach does in a bloc.
	isOnHolder := func(inner site) bool { return s.isVerb(inner.name()) && s.namesHolder(inner) }
	if inner, isInner := s.makingCallIn(s.callbackMembers()); isInner && s.codeOf(s.trace.Closure).IsMethod && isOnHolder(inner) && !isOnHolder(c) {
		c = inner
	}
	return c.place(Registration)
}

// await is where a suspended call waits: the only such place in its function, or the only one that names the holder.
func (s *search) await() place {
	var all []site
	add := func(f *file, code syntax.Span, inner []syntax.Function) {
		for _, use := range f.AwaitsIn(code, inner) {
			all = append(all, site{use, f})
		}
	}
	for _, callback := range s.callbacks() {
		body := callback.file.Body(callback.Function)
		add(callback.file, body, callback.file.FunctionsIn(body))
	}
	if s.outlineOf(s.trace.Closure).Depth == 0 {
		for _, member := range s.callbackMembers() {
			add(member.file, member.Code, member.file.FunctionsOf(member.Declaration))
		}
	}
	all = filter(all, func(c site) bool { return !s.namesRival(c) })
	if !s.isCallbackHeldDirectly() {
		return place{}
	}
	return solePlace(best(all, func(c site) int { return count(s.namesHolder(c)) }), Registration)
}

// goesElsewhere reports whether a site puts a method into another field than the one that holds it. Unlike
// a literal, a method can have more uses than the source shows now.
func (s *search) goesElsewhere(c site) bool {
	field := c.Label
	if c.IsAssignment {
		field = c.Name
	}
	return s.codeOf(s.trace.Closure).IsMethod && field != syntax.NoToken && !s.labels.hasAny(c.file.Text(field))
}

// isCallbackHeldDirectly reports whether no other object of the program's lies between the culprit and the callback.
func (s *search) isCallbackHeldDirectly() bool {
	for _, step := range s.suspect {
		if s.isOwn(step.Target) {
			return step.Target == s.trace.Closure
		}
	}
	return true
}

func (s *search) callbackSites() (all []site) {
	code := s.codeOf(s.trace.Closure)
	if code.IsMethod {
		return s.methodSites(s.program.library(code.Library), code.Declarer(), code.Member, code.Class != "")
	}
	hasStray := false
	for _, callback := range s.callbacks() {
		sites := s.functionSites(callback)
		hasStray = hasStray || len(sites) == 0
		all = append(all, sites...)
	}
	// A function that is returned, say, could be the very one. Only a clue puts another before it.
	return filter(all, func(c site) bool { return !hasStray || s.evidence(c) > 0 })
}

func (s *search) functionSites(callback function) []site {
	f := callback.file
	if callback.Name == syntax.NoToken || f.IsExpression(callback.Function) {
		return s.sitesOf(f, callback.Span, true)
	}
	if class, found := f.classAround(callback.Name); found && f.BlockAround(callback.Name) == class.Code {
		return s.methodSites(f.library, class.name(), f.Text(callback.Name), true)
	}
	return s.sitesOfName(f, f.BlockAround(callback.Name), f.Text(callback.Name), true)
}

// methodSites lists where a method, or a function at the top of a library, is used as a value.
func (s *search) methodSites(home *library, className, name string, isInClass bool) (all []site) {
	class, isFitting := home.fittingClass(className)
	if home == nil || isInClass && !isFitting {
		return nil
	}
	if isInClass {
		all = s.sitesOfName(class.file, class.Span, name, true)
		if slices.ContainsFunc(all, s.mayRegister) {
			return all
		}
	}
	for _, f := range s.program.filesThatSee(name, home) {
		for _, t := range f.Named(f.All(), name) {
			value, isValue := f.ValueAt(t)
			if !isValue || f == class.file && class.Has(t) || f.meansOwnMember(t) && !class.isHeirAt(f, t) {
				continue
			}
			// Another class can have a method of that name, so here a site needs more than the name.
			all = append(all, filter(s.sitesOf(f, value, true), func(c site) bool { return !isInClass || s.evidence(c) > 0 })...)
		}
	}
	return all
}

// isHeirAt reports whether a class extends or mixes in the one around a token, and so may override what that names.
func (d declaration) isHeirAt(f *file, t syntax.Token) bool {
	base, found := f.classAround(t)
	return found && d.file != nil && d.inherits(base)
}

// meansOwnMember reports whether a name stands for a member of the class that it is used in.
func (f *file) meansOwnMember(name syntax.Token) bool {
	class, found := f.classAround(name)
	if !found || f.IsQualified(name) && !f.Is(name-2, "this") {
		return false
	}
	if f.Language == syntax.JavaScript {
		return f.IsQualified(name)
	}
	return len(named(class.members(), f.Text(name))) > 0
}

// callbacks lists the functions in the source that the trace's closure may be of.
func (s *search) callbacks() (all []function) {
	code, outline := s.codeOf(s.trace.Closure), s.outlineOf(s.trace.Closure)
	if home := s.program.library(code.Library); home.isJavaScript() {
		if found, isFound := home.files[0].FunctionAt(home.tokenAt(outline.Position)); isFound {
			all = append(all, function{found, home.files[0]})
		}
		return all
	}
	if outline.Depth == 0 {
		return nil
	}
	for _, member := range s.callbackMembers() {
		functions := member.file.FunctionsOf(member.Declaration)
		for range outline.Depth - 1 {
			functions = member.file.FunctionsWithin(functions)
		}
		for _, candidate := range functions {
			if member.file.hasOutline(candidate, code, outline) {
				all = append(all, function{candidate, member.file})
			}
		}
	}
	return all
}

func (s *search) outlineOf(closure hs.ObjectID) hs.Outline {
	if scripts := s.g.Capabilities().Scripts; scripts != nil {
		return scripts.OutlineOf(closure)
	}
	return hs.Outline{}
}

// hasOutline reports whether a function is named as a closure is, and has its parameters and variables.
func (f *file) hasOutline(candidate syntax.Function, code hs.Code, outline hs.Outline) bool {
	spellsAll := func(in syntax.Span, all []string) bool {
		return !slices.ContainsFunc(all, func(name string) bool { return !f.MaySpell(in, name) })
	}
	return f.Text(candidate.Name) == code.Inner && spellsAll(f.ParametersOf(candidate), outline.Parameters) && spellsAll(candidate.Span, outline.Captured)
}

// callbackMembers lists the declarations that the trace's callback is or lies in.
func (s *search) callbackMembers() []declaration {
	return s.membersOf(s.codeOf(s.trace.Closure))
}

// membersOf lists the declarations that a function of Dart is or lies in. The
// initializers of fields count as a part of each constructor.
func (s *search) membersOf(code hs.Code) []declaration {
	home := s.program.library(code.Library)
	if code.Class == "" {
		// An extension without a name goes by its keyword, and the heap has its members at the top.
		all := home.declared(code.Member)
		for _, extension := range home.declared("extension") {
			all = append(all, named(extension.members(), code.Member)...)
		}
		return filter(all, func(d declaration) bool { return d.Kind != syntax.Class })
	}
	class, found := home.fittingClass(cmp.Or(code.Mixin, code.Class))
	if !found {
		return nil
	}
	members := named(class.members(), code.Member)
	isConstructor := code.Member == code.Class || slices.ContainsFunc(members, func(d declaration) bool { return d.file.IsQualified(d.Name) })
	for _, member := range class.members() {
		if isConstructor && member.Kind == syntax.Variable && !member.spells("late") && !member.spells("static") {
			members = append(members, member)
		}
	}
	return members
}

// callbackDeclaration is the callback itself or, if that cannot be told, the member that it lies in.
func (s *search) callbackDeclaration() place {
	if !s.isOwn(s.trace.Closure) || !s.isCallbackHeldDirectly() {
		return place{}
	}
	if all := s.callbacks(); len(all) == 1 && !slices.ContainsFunc(s.functionSites(all[0]), s.namesRival) {
		return place{all[0].file, all[0].Anchor(), Declaration}
	}
	code := s.codeOf(s.trace.Closure)
	if members := named(s.membersOf(code), code.Member); len(members) == 1 {
		return members[0].place()
	}
	return place{}
}
