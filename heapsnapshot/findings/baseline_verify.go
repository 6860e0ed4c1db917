package findings

// This file decides whether a finding that a run does not have is fixed. That takes evidence of
// two things: that the code behind it ran, and that its objects went.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/sites"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// evidence is what a run shows of one of the two things. text says what that is, or else what is missing.
type evidence struct {
	holds bool
	text  string
	// isUncounted says that a function has run, and that only the count of its statements is missing.
	isUncounted bool
}

func shown(format string, args ...any) evidence {
	return evidence{holds: true, text: fmt.Sprintf(format, args...)}
}

func lacking(format string, args ...any) evidence {
	return evidence{text: fmt.Sprintf(format, args...)}
}

// verify is for a finding of which nothing is left. The reason is a clause.
func (s *search) verify(earlier Earlier) (_ Status, reason string, err error) {
	if obstacle := s.obstacleTo(earlier); obstacle != "" {
		return StatusUnverified, obstacle, nil
	}
	kept, err := s.countKept(*earlier.Witness)
	if err != nil {
		return "", "", err
	}
	held := s.last.objectsOf(earlier)
	form := formOf(earlier)
	if len(held) > 0 && (form == FormMore || form == FormLarger) {
		isBounded, err := s.isBounded(earlier, held)
		return statusOf(isBounded), isBounded.text, err
	}
	went := s.haveGone(earlier, kept)
	if kept.leaked > 0 {
		return StatusUnverified, went.text, nil
	}
	ran := s.hasRun(*earlier.Witness, kept)
	switch {
	case !ran.holds:
		return StatusUnverified, ran.text, nil
	case !went.holds:
		return StatusUnverified, went.text, nil
	}
	return StatusFixed, ran.text + ", and " + went.text, nil
}

func statusOf(e evidence) Status {
	if e.holds {
		return StatusFixed
	}
	return StatusUnverified
}

// obstacleTo is why this run could not have shown a finding, or "".
func (s *search) obstacleTo(earlier Earlier) string {
	form := formOf(earlier)
	for _, skipped := range s.results.Skipped {
		if skipped.Gap != "" && form != FormWaste || skipped.Kind == earlier.Kind {
			return "it could not be looked for, because " + skipped.Reason
		}
	}
	switch {
	case earlier.Kind == kindGarbage:
		return "garbage comes and goes with the collector"
	case earlier.Witness == nil || earlier.Witness.Title == "":
		return "the baseline does not say which code is behind it"
	case earlier.Witness.IsInCall:
		return "a running call held it, and that may only have returned"
	case form == FormWaste && s.isSeries():
		return "only suspects looks for this kind"
	}
	for _, f := range s.results.Findings {
		now := f.traits.witness
		if f.Status == StatusNew && now.Form == form && now.Title == earlier.Witness.Title && now.Class == earlier.Witness.Class {
			return "the new finding " + f.Signature + " has objects of the same type, so they may only have moved"
		}
	}
	return ""
}

// kept counts the objects of a witness's class or, without one, its callbacks.
type kept struct {
	noun string
	// live is those of the last snapshot, and leaked those of them that only a mistake keeps.
	live, leaked int64
	// liveBefore is those of the first snapshot.
	liveBefore int64
	// hasDied says that one is garbage, or that one of the first snapshot is not in the last.
	hasDied bool
}

func (s *search) countKept(w Witness) (k kept, err error) {
	k.noun = cmp.Or(w.Class, w.Callback)
	if k.noun == "" {
		return k, nil
	}
	var before, after hs.Set
	for _, p := range s.snapshots {
		all, live, err := s.instancesIn(p.tracer.Reader.Graph, w)
		if err != nil {
			return k, err
		}
		k.hasDied = k.hasDied || all.Len() > live.Len()
		if p == s.first {
			before = live
		}
		after = live
	}
	k.live = int64(after.Len())
	k.liveBefore = int64(before.Len())
	k.leaked = int64(after.Intersect(s.last.tracer.RetainedByMistakes()).Len())
	if k.hasDied || k.liveBefore == 0 || !s.isSeries() {
		return k, nil
	}
	pairing, err := match.Pair(s.ctx, s.first.tracer.Reader.Graph, s.last.tracer.Reader.Graph, false)
	if err != nil {
		return k, err
	}
	k.hasDied = pairing.SameRun && before.Intersect(pairing.Removed).Len() > 0
	return k, nil
}

func (s *search) instancesIn(g *hs.Graph, w Witness) (all, live hs.Set, err error) {
	if w.Class != "" {
		all, err = g.SelectClasses(s.ctx, g.Everything(), func(c *hs.Class) bool { return c.Name == w.Class && c.Origin == hs.OriginApp })
	} else {
		program := g.Runtime().Program()
		all, err = g.Select(s.ctx, g.Everything(), func(o hs.ObjectID) bool {
			code, isCode := program.Code(o)
			return isCode && code.Title == w.Callback
		})
	}
	if err != nil {
		return all, live, err
	}
	live, err = reach.Live(s.ctx, g)
	if err != nil {
		return all, live, err
	}
	return all, all.Intersect(live), nil
}

func (s *search) haveGone(earlier Earlier, k kept) evidence {
	w := earlier.Witness
	form := formOf(earlier)
	switch {
	case form == FormWaste:
		return shown("the waste is gone")
	case k.leaked > 0:
		return lacking("this hold is gone, but another still keeps %s %s", words.Number(k.leaked), k.noun)
	case k.noun == "" && form == FormEnded && len(s.last.objectsOf(earlier)) > 0:
		return lacking("the holder still has objects, which have not ended yet")
	case k.noun == "":
		return shown("the holder has none of the objects")
	case k.live == 0:
		return shown("no %s is left", k.noun)
	case k.live > k.liveBefore && s.isSeries():
		return lacking("the number of %s still rose, from %s to %s", k.noun, words.Number(k.liveBefore), words.Number(k.live))
	case !s.isSeries() && k.live >= earlier.Count && w.Class != "":
		return lacking("%s %s are still alive, no fewer than had leaked", words.Number(k.live), k.noun)
	case form == FormPile:
		return shown("no pile has formed")
	case form != FormEnded && len(w.Code) > 0:
		return shown("the holder has none of the objects")
	case k.hasDied, w.Cleanup != "" && s.run.last.hasRun(w.Class+"."+w.Cleanup):
		return shown("each %s that has ended is gone", k.noun)
	}
	return lacking("%s %s is still in use, and none was seen to go", words.Number(k.live), k.noun)
}

// hasRun looks for the witness's statements, and for an object of its class.
func (s *search) hasRun(w Witness, k kept) evidence {
	code := s.run.last
	isMade, isDeclared := code.Classes[w.Class]
	isMade = w.Class != "" && (isMade || k.hasDied || k.live > 0)
	switch {
	case w.Class != "" && isDeclared && !isMade:
		return lacking("no %s was made", w.Class)
	case isMade && w.Form == FormEnded && (len(w.Code) == 0 || code.OnlyClasses), isMade && w.Form != FormPile && len(w.Code) == 0:
		return shown("%s was made", w.Class)
	case code.OnlyClasses && s.last.tracer.Reader.Graph.Info().WebBuild != nil:
		return lacking("a build for the web does not tell which code ran")
	case code.OnlyClasses:
		return lacking("these snapshots do not tell which code ran; those of a Dart debug build do, and those that hunt takes of V8")
	case len(w.Code) == 0:
		return lacking("the baseline does not tell which code made it")
	}
	followed := s.follow(w.Code, codeOfNone)
	if followed.isUncounted && isMade && k.live == 0 {
		return shown("%s was made", w.Class)
	}
	if followed.text == "" && isMade {
		return shown("%s was made", w.Class)
	}
	if followed.text == "" {
		return lacking("none of the code that made it is left to go by")
	}
	return followed
}

// follow checks that the statements of some trails have run since an earlier moment, as far as
// the program still has them. The evidence is empty if it has none.
func (s *search) follow(trails []Trail, earlier *code) evidence {
	code := s.run.last
	var followed []string
	for _, trail := range trails {
		left := 0
		for _, key := range trail.Statements {
			runs, isLeft := code.runs[key]
			if isLeft && runs <= earlier.runs[key] {
				return code.tellUnrun(key)
			}
			if isLeft {
				left++
			}
		}
		// What is missing may have been taken out by the fix, or may never have been compiled.
		isMostlyLeft := left > len(trail.Statements)/2
		switch hasRun := code.hasRun(trail.Function); {
		case !hasRun && !isMostlyLeft && code.wouldHave(trail):
			return lacking("%s did not run", trail.Function)
		case trail.IsClosure && !isMostlyLeft && code.hasIdleClosure(trail.Function):
			return lacking("a closure in %s did not run", trail.Function)
		case slices.Contains(followed, trail.Function):
		case left > 0, hasRun && earlier == codeOfNone && !code.isAmbiguous(trail.Function):
			followed = append(followed, trail.Function)
		}
	}
	const mostNamed = 2
	switch more := len(followed) - mostNamed; {
	case len(followed) == 0:
		return evidence{}
	case more > 0:
		return shown("%s and %s ran", strings.Join(followed[:mostNamed], ", "), words.Count(int64(more), "other function"))
	}
	return shown("%s ran", strings.Join(followed, " and "))
}

// wouldHave reports whether a function that has not run is still in the program. The Dart VM
// reads the members of a class only when that is first used.
func (c *code) wouldHave(trail Trail) bool {
	if len(c.byName[trail.Function]) > 0 {
		return true
	}
	_, isDeclared := c.Classes[trail.Class]
	return trail.Class != "" && isDeclared && !slices.ContainsFunc(c.Functions, func(f hs.Function) bool { return f.Class == trail.Class })
}

func (c *code) hasIdleClosure(member string) bool {
	return slices.ContainsFunc(c.byName[member], func(f hs.Function) bool { return f.IsClosure && !f.HasRun })
}

// isAmbiguous reports whether several functions of a name have run, or one without a name.
func (c *code) isAmbiguous(function string) bool {
	count := 0
	for _, f := range c.byName[function] {
		if f.HasRun && !f.IsClosure && len(f.Statements) > 0 {
			count++
		}
	}
	return count > 1 || function == hs.AnonymousFunction
}

// tellUnrun names a statement by its line, or else by what it calls.
func (c *code) tellUnrun(key string) evidence {
	for _, f := range c.Functions {
		i := slices.IndexFunc(f.Statements, func(s hs.Statement) bool { return s.Key == key })
		switch {
		case i < 0:
		case f.IsUncounted:
			uncounted := lacking("%s had run before the hunt began, so V8 does not count its statements; start the program anew", f.Name)
			uncounted.isUncounted = true
			return uncounted
		case f.Statements[i].Line > 0:
			return lacking("%s did not run", sites.At(f.Library, f.Statements[i].Line))
		default:
			return lacking("the part of %s that uses %q did not run", f.Name, strings.Join(f.Statements[i].Names, " "))
		}
	}
	return evidence{}
}

// isBounded is for a holder that grew, and now has objects but no more at the end than at the
// start. That is also so if the rounds did nothing.
func (s *search) isBounded(earlier Earlier, held []hs.ObjectID) (evidence, error) {
	g := s.last.tracer.Reader.Graph
	has := words.Count(int64(len(held)), "object")
	if !s.isSeries() {
		return lacking("the holder has %s, and one snapshot cannot show whether they grow", has), nil
	}
	if filling := g.Capabilities().Filling; filling != nil && formOf(earlier) == FormLarger {
		if _, unlisted := filling(held[0]); unlisted > 0 {
			return lacking("the snapshots do not list its entries, so it may have grown within its storage"), nil
		}
	}
	pairing, err := match.Pair(s.ctx, s.first.tracer.Reader.Graph, g, false)
	if err != nil {
		return evidence{}, err
	}
	tookNewObjects := pairing.SameRun && formOf(earlier) == FormMore && slices.ContainsFunc(held, pairing.Added.Has)
	// Entries that are removed after use leave only the old ones, untouched.
	if s.reusesKeys(earlier) && (tookNewObjects || !s.hasNewRemoval(earlier, held[0])) {
		return lacking("the holder has the same keys as at the start. That is right if your fix limits the keys; otherwise use new data in each round"), nil
	}
	if tookNewObjects {
		return shown("the holder took new objects, and still has no more than %s", words.Number(int64(len(held)))), nil
	}
	if s.run.first.OnlyClasses || s.run.last.OnlyClasses {
		return lacking("the holder has %s as at the start, and nothing shows that the rounds used it", has), nil
	}
	switch ran := s.follow(earlier.Witness.Code, s.run.first); {
	case ran.holds:
		return shown("%s in the rounds, and the holder did not grow", ran.text), nil
	case ran.text != "":
		return lacking("the holder has %s as at the start, and in the rounds %s", has, ran.text), nil
	}
	return lacking("the holder has %s as at the start, and nothing shows that the rounds used it", has), nil
}
