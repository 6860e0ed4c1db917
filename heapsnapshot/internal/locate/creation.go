package locate

import (
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartmodel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/flutter"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// creation is the only place that makes the kept object, if others hold it and it has not
// ended. If it goes straight into a call that registers, that call is the line.
func (s *search) creation() place {
	class, found := s.keptClass()
	if !found || s.trace.IsOwnCulprit() || s.trace.Ended != nil {
		return place{}
	}
	all := s.constructions(class)
	all = best(all, func(c site) int {
		_, isRegistered := s.registrationAround(c)
		return count(isRegistered)
	})
	if _, line, isTracked := s.trackedCreation(s.trace.Kept); isTracked {
		all = best(all, func(c site) int { return count(c.file.Line(c.Name) == line) })
	}
	c, found := sole(all)
	if !found {
		return place{}
	}
	if outer, isRegistered := s.registrationAround(c); isRegistered {
		return outer.place(Registration)
	}
	return c.place(Creation)
}

func (s *search) registrationAround(c site) (_ site, found bool) {
	outer, found := c.file.Around(c.Use)
	around := site{outer, c.file}
	return around, found && (s.registers(around) || !around.IsAssignment && s.isOnPackagesHolder(around))
}

// constructions lists the calls of a class's constructors from outside it.
func (s *search) constructions(class declaration) (all []site) {
	isStaticMethod := func(name string) bool {
		return slices.ContainsFunc(named(class.members(), name), func(d declaration) bool { return !d.file.IsQualified(d.Name) })
	}
	for _, f := range s.program.filesThatSee(class.name(), class.file.library) {
		for _, t := range f.Named(f.All(), class.name()) {
			call, isCall := f.ConstructionAt(t)
			if isCall && (f != class.file || !class.Has(t)) && (call.Name == t || !isStaticMethod(f.Text(call.Name))) {
				all = append(all, site{call, f})
			}
		}
	}
	return all
}

// trackedCreation is where a widget, or that of a State, was made. A debug build of Flutter records that.
func (l *Locator) trackedCreation(o hs.ObjectID) (url string, line int, isTracked bool) {
	dart := dartmodel.Of(l.g)
	if dart == nil || o == hs.None {
		return "", 0, false
	}
	return flutter.New(dart).CreationOf(o)
}

// OfWidget is where the program made the widget that a trace keeps. It needs no source.
func (l *Locator) OfWidget(tr *leaktrace.Trace) (_ Line, found bool) {
	url, line, isTracked := l.trackedCreation(tr.Kept)
	if !isTracked || l.tracer.AuthorOf(tr.Kept) != author.Own {
		return Line{}, false
	}
	// Only a file that the heap lists as the program's is named, for the URL is just a string in it.
	isOwn := slices.ContainsFunc(l.program.scripts, func(script hs.Script) bool { return script.Origin == url })
	return Line{Location: sites.At(words.FilePath(url), line), Kind: Creation}, isOwn && strings.HasPrefix(url, "file:")
}
