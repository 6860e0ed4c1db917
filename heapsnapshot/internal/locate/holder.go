package locate

import (
	"cmp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// This file finds the program's field or variable that holds, and what writes to it.

// holder is a field or a variable in the source.
type holder struct {
	name string
	at   place
	// class is the one that declares a field. A variable has none.
	class declaration
	// reach is where a local can be used. Any other can be used in all files that see it.
	reach   syntax.Span
	isLocal bool
}

// holderOf finds what a step reads.
func (s *search) holderOf(step leaktrace.Step) (_ holder, found bool) {
	switch link := step.Link; {
	case step.Author != author.Own:
	case link.Kind == hs.LinkField:
		if class, found := s.classOf(step.Owner); found {
			if field, isDeclared := fieldOf(class, link.Name); isDeclared {
				return field, true
			}
		}
		if class, isInherited := s.program.declarerOf(link.Name); isInherited {
			return fieldOf(class, link.Name)
		}
	case link.Kind == hs.LinkStatic:
		return s.staticOf(s.program.library(s.rootLibrary(step)), link)
	case link.Kind == hs.LinkCaptured:
		code := s.codeOf(step.Owner)
		if home := s.program.library(code.Library); home.isJavaScript() {
			return variableIn(home.files[0], home.files[0].All(), link.Name)
		}
		if members := s.membersOf(code); len(members) > 0 {
			return variableIn(members[0].file, members[0].Span, link.Name)
		}
	case link.Kind == hs.LinkLocal:
		variable := s.g.Variable(link)
		if function, found := s.declarationOf(s.rootLibrary(step), link.Name); found && len(variable.Names) == 1 && !variable.HasRivals {
			return variableIn(function.file, function.Span, variable.Names[0])
		}
	}
	return holder{}, false
}

func (s *search) rootLibrary(step leaktrace.Step) string {
	return s.g.Runtime().Program().RootLibrary(step.Hop.Holder, int(step.Hop.Slot))
}

func fieldOf(class declaration, name string) (_ holder, found bool) {
	f := class.file
	if fields := named(class.members(), name); len(fields) == 1 && fields[0].Kind == syntax.Variable {
		return holder{name: name, at: fields[0].place(), class: class}, true
	}
	// In JavaScript, it is enough that the constructor sets it.
	for _, constructor := range named(class.members(), "constructor") {
		for _, t := range f.Named(constructor.Code, name) {
			if f.Is(t-2, "this") && f.Is(t+1, "=") {
				return holder{name: name, at: place{f, t, Declaration}, class: class}, true
			}
		}
	}
	return holder{}, false
}

func (s *search) staticOf(home *library, link hs.Link) (_ holder, found bool) {
	if class, isInClass := home.fittingClass(link.Scope); isInClass {
		return fieldOf(class, link.Name)
	}
	if all := home.declared(link.Name); link.Scope == "" && len(all) == 1 && all[0].Kind == syntax.Variable {
		return holder{name: link.Name, at: all[0].place()}, true
	}
	if home.isJavaScript() {
		return variableIn(home.files[0], home.files[0].All(), link.Name)
	}
	return holder{}, false
}

// variableIn is the only variable of a name that a span declares.
func variableIn(f *file, in syntax.Span, name string) (_ holder, found bool) {
	declared := filter(f.Named(in, name), f.IsDeclared)
	if len(declared) != 1 {
		return holder{}, false
	}
	return holder{name: name, at: place{f, declared[0], Declaration}, reach: in, isLocal: true}, true
}

// holderDeclaration is that of the culprit. If the subject is no better, it is that of the nearest field before it.
func (s *search) holderDeclaration() place {
	if len(s.trace.Steps) == 0 {
		return place{}
	}
	if s.trace.Rule.Registration == "" {
		if culprit, found := s.holderOf(s.trace.CulpritStep()); found {
			return culprit.at
		}
	}
	if s.isOwn(s.trace.Kept) {
		return place{}
	}
	for _, step := range slices.Backward(s.trace.Steps[:s.trace.Culprit]) {
		if nearest, found := s.holderOf(step); found {
			return nearest.at
		}
	}
	return place{}
}

// write is the only place that puts something into the culprit. For a callback that is no answer,
// since all the others of a registry go through the same line.
func (s *search) write() place {
	culprit, found := s.holderOf(s.trace.CulpritStep())
	if !found || s.trace.Rule.Registration != "" || s.hasOwnCallback() && s.trace.CulpritStep().Link.Kind != hs.LinkCaptured {
		return place{}
	}
	// The program can name the fields of a record or a plain object, so the collection may be one of those.
	var fields []string
	held := s.suspect[0].Target
	for _, step := range s.suspect[1:] {
		if step.Link.Kind != hs.LinkField || !s.tracer.IsAnonymous(step.Owner) {
			break
		}
		fields = append(fields, step.Link.Name)
		held = step.Target
	}
	isCollection := s.g.Class(held).Kind.IsCollection() || s.tracer.IsAnonymous(held) || s.tracer.IsPlumbing(held) && s.trace.Rule.ID == ""
	var all []site
	isCertain := false
	for _, use := range s.usesOf(culprit) {
		name := use.file.Follow(use.token, fields)
		if c, isWrite := use.file.writeAt(name, isCollection); isWrite {
			all = append(all, c)
			isCertain = isCertain || use.isCertain
		}
	}
	// A collection is also set once, before anything is added.
	if slices.ContainsFunc(all, site.inserts) {
		all = filter(all, func(c site) bool { return c.inserts() || c.Name != culprit.at.token })
	}
	switch c, found := sole(all); {
	case !found || !isCertain || c.file == culprit.at.file && c.Name == culprit.at.token:
		return place{}
	case c.inserts():
		return c.place(Insertion)
	default:
		return c.place(Assignment)
	}
}

// insertions are the methods by which the collections and buffers of both languages grow.
var insertions = []string{
	"add", "addAll", "addEntries", "addFirst", "addLast", "insert", "insertAll", "putIfAbsent", "update",
	"write", "writeAll", "writeln", "writeCharCode", "addByte", "push", "unshift", "set",
}

func (c site) inserts() bool { return !c.IsAssignment || c.file.Is(c.Name+1, "[", "!") }

// writeAt is the insertion into, or the assignment to, what a name stands for.
func (f *file) writeAt(name syntax.Token, isCollection bool) (_ site, found bool) {
	if assignment, isToEntry, found := f.AssignmentAt(name); found {
		return site{assignment, f}, isToEntry || !f.Clears(assignment)
	}
	for _, method := range f.MethodsCalledOn(name) {
		if call, isCall := f.CallAt(method); isCall && isCollection && slices.Contains(insertions, f.Text(method)) {
			return site{call, f}, true
		}
	}
	return site{}, false
}

// holderUse is a name that may stand for a holder.
type holderUse struct {
	file  *file
	token syntax.Token
	// isCertain is false if it could as well be a field of another class.
	isCertain bool
}

func (s *search) usesOf(h holder) (all []holderUse) {
	if h.isLocal {
		for _, t := range h.at.file.Named(h.reach, h.name) {
			if !h.at.file.IsQualified(t) {
				all = append(all, holderUse{h.at.file, t, true})
			}
		}
		return all
	}
	for _, name := range append(h.getters(), h.name) {
		files := s.program.filesThatSee(name, h.at.file.library)
		hasNamesake := slices.ContainsFunc(files, func(f *file) bool { return f.declaresElsewhere(name, h) })
		for _, f := range files {
			for _, t := range f.Named(f.All(), name) {
				isOfOther := f.IsQualified(t) && !f.Is(t-2, "this")
				switch {
				case isOfOther:
					all = append(all, holderUse{f, t, !hasNamesake || f.Is(t-2, h.className())})
				case h.isSeenAt(f, t):
					all = append(all, holderUse{f, t, h.class.file != nil || !hasNamesake || f.library == h.at.file.library})
				}
			}
		}
	}
	return all
}

func (h holder) className() string {
	if h.class.file == nil {
		return h.name
	}
	return h.class.name()
}

// getters names those that give out the field itself.
func (h holder) getters() (all []string) {
	if h.class.file == nil {
		return nil
	}
	for _, member := range h.class.members() {
		if code := member.Code; member.file.Is(code.First, "=>") && member.file.Is(code.First+1, h.name) && code.Last == code.First+2 {
			all = append(all, member.name())
		}
	}
	return all
}

// declaresElsewhere reports whether a file has another field or variable of a holder's name.
func (f *file) declaresElsewhere(name string, h holder) bool {
	return slices.ContainsFunc(f.declarations, func(d declaration) bool {
		if d.Kind != syntax.Class {
			return d.name() == name && d.place() != h.at
		}
		_, isField := fieldOf(d, name)
		return d != h.class && isField
	})
}

// isSeenAt reports whether a bare name, or one after this, means the holder.
func (h holder) isSeenAt(f *file, name syntax.Token) bool {
	if member, found := f.memberAround(name); found && !f.IsQualified(name) && member.Name != name {
		isShadowed := slices.ContainsFunc(f.Named(member.Span, f.Text(name)), f.IsDeclared)
		if isShadowed || f.Language == syntax.JavaScript {
			return false
		}
	}
	class, isInClass := f.classAround(name)
	if h.class.file == nil {
		return !f.meansOwnMember(name) && (f.library == h.at.file.library || len(f.library.declared(h.name)) == 0)
	}
	return class == h.class || isInClass && class.inherits(h.class)
}

// declarationOf finds a class, or a function as a path spells it.
func (s *search) declarationOf(uri, name string) (_ declaration, found bool) {
	function, isFunction := strings.CutSuffix(name, "()")
	if class, found := s.program.library(uri).class(function); found || !isFunction {
		return class, found
	}
	class, member, isInClass := strings.Cut(function, ".")
	if !isInClass {
		class, member = "", function
	}
	all := named(s.membersOf(hs.Code{Library: uri, Class: class, Member: member}), member)
	return cmp.Or(all...), len(all) == 1
}
