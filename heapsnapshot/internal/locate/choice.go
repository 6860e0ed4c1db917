package locate

import (
	"slices"

	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/internal/syntax"
)

// site is a call or an assignment that may have made the hold.
type site struct {
	syntax.Use
	file *file
}

func (c site) name() string { return c.file.Text(c.Name) }

func (c site) place(kind Kind) place { return place{c.file, c.Name, kind} }

// registers reports whether a site calls something that makes such a hold.
func (s *search) registers(c site) bool {
	return !c.IsAssignment && (s.isVerb(c.name()) || s.makers.hasAny(c.file.Callee(c.Use)...))
}

// mayRegister also counts a function of the same file that passes its argument on to such a call.
func (s *search) mayRegister(c site) bool {
	helpers := named(c.file.declarations, c.name())
	if class, found := c.file.classAround(c.Name); found {
		helpers = append(helpers, named(class.members(), c.name())...)
	}
	return s.registers(c) || slices.ContainsFunc(helpers, func(helper declaration) bool {
		return helper.Kind == syntax.Method && slices.ContainsFunc(helper.file.calls(helper.Code), s.registers)
	})
}

func (s *search) namesHolder(c site) bool { return s.holders.hasAny(c.file.Mentions(c.Use)...) }

// namesHandle reports whether a site has the field through which the kept object can undo this very hold.
func (s *search) namesHandle(c site) bool {
	return len(s.trace.Handles) > 0 && slices.Contains(c.file.Mentions(c.Use), s.trace.Handles[0].Field)
}

// namesRival reports whether a site is about another holder. It is then not the one even if it is
// the only one, as it is once the leaking line has been taken out.
func (s *search) namesRival(c site) bool {
	// The method that is called can be one that all of the kind have.
	isOurs := func(name string) bool { return name != c.name() && s.holders.hasAny(name) }
	isTheirs := func(name string) bool {
		return s.rivals.hasAny(name) && !s.holders.hasAny(name) && !s.owners.hasAny(name)
	}
	mentions := c.file.Mentions(c.Use)
	return slices.ContainsFunc(mentions, isTheirs) && !slices.ContainsFunc(mentions, isOurs)
}

// evidence counts the two main clues that a site bears out.
func (s *search) evidence(c site) int { return count(s.mayRegister(c)) + count(s.namesHolder(c)) }

// count is the score of one clue.
func count(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}

// choose is the site that the clues favour over all others.
func (s *search) choose(all []site) (_ site, found bool) {
	all = filter(all, func(c site) bool { return !s.namesRival(c) })
	all = best(all, s.evidence)
	all = best(all, func(c site) int { return count(s.labels.hasAny(c.file.Text(c.Label))) })
	all = best(all, func(c site) int { return count(s.owners.hasAny(c.file.Mentions(c.Use)...)) })
	all = best(all, func(c site) int { return count(s.namesHandle(c)) })
	if !slices.ContainsFunc(all, func(c site) bool { return c.file.Receiver(c.Use) != all[0].file.Receiver(all[0].Use) }) {
		all = best(all, func(c site) int { return count(!c.renews()) })
	}
	return sole(all)
}

// renews reports whether a call follows one that undoes it, as when a listener moves to a new
// widget's controller. That adds nothing to what the first registration has left.
func (c site) renews() bool {
	member, found := c.file.memberAround(c.Name)
	return found && slices.ContainsFunc(c.file.calls(syntax.Span{First: member.First, Last: c.Name}), func(earlier site) bool {
		return slices.Contains(opposites([]string{earlier.name()}), c.name())
	})
}

// best keeps those with the highest score.
func best[T any](all []T, score func(T) int) (kept []T) {
	highest := 0
	for _, one := range all {
		switch points := score(one); {
		case points > highest:
			kept, highest = []T{one}, points
		case points == highest:
			kept = append(kept, one)
		}
	}
	return kept
}

// sole is the first of some sites, if all are on one line.
func sole(all []site) (_ site, found bool) {
	if len(all) == 0 {
		return site{}, false
	}
	first := all[0]
	return first, !slices.ContainsFunc(all, func(c site) bool { return c.file != first.file || c.file.Line(c.Name) != c.file.Line(first.Name) })
}

// solePlace is that of the sole site, or none.
func solePlace(all []site, kind Kind) place {
	if c, found := sole(all); found {
		return c.place(kind)
	}
	return place{}
}

// callsOnHolders lists the calls that pass a test in the files that name the holder.
func (s *search) callsOnHolders(test func(site) bool) (all []site) {
	for _, f := range s.program.filesWith(s.holders) {
		all = append(all, filter(f.calls(f.All()), test)...)
	}
	return all
}

// calls lists all in a span.
func (f *file) calls(in syntax.Span) (all []site) {
	for t := range in.Tokens() {
		if call, isCall := f.CallAt(t); isCall {
			all = append(all, site{call, f})
		}
	}
	return all
}

// sitesOf lists where an expression is handed over. It follows a variable that the expression is
// put into, and looks past a wrapper, as in listen(debounced(callback)).
func (s *search) sitesOf(f *file, value syntax.Span, followsVariables bool) []site {
	use, found := f.UseOf(value)
	if !found || isUndo(f.Text(use.Name)) && !use.IsAssignment {
		return nil
	}
	c := site{use, f}
	for outer := c; !outer.IsAssignment && !s.mayRegister(c); {
		if outer.Use, found = f.Around(outer.Use); !found {
			break
		}
		if s.evidence(outer) > s.evidence(c) {
			c = outer
		}
	}
	if c.IsAssignment && followsVariables && !s.isHolder(c.name()) {
		if onward := s.sitesOfName(f, f.reachOf(c.Name), c.name(), false); len(onward) > 0 {
			return onward
		}
	}
	return []site{c}
}

// isHolder reports whether a name is that of a field or variable on the suspect path.
func (s *search) isHolder(name string) bool {
	return slices.ContainsFunc(s.suspect, func(step leaktrace.Step) bool { return step.Link.Name == name })
}

// sitesOfName lists where a span hands over what a name stands for.
func (s *search) sitesOfName(f *file, in syntax.Span, name string, followsVariables bool) (all []site) {
	for _, t := range f.Named(in, name) {
		if value, isValue := f.ValueAt(t); isValue {
			all = append(all, s.sitesOf(f, value, followsVariables)...)
		}
	}
	return all
}

// reachOf is where the name at a token can be used: the block of a local, or else the class or the file.
func (f *file) reachOf(name syntax.Token) syntax.Span {
	if f.IsDeclared(name) {
		return f.BlockAround(name)
	}
	if class, found := f.classAround(name); found {
		return class.Span
	}
	return f.All()
}
