package findings

// This file writes down, for each finding, how a later run can tell that it has done the same work.

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/author"
	"github.com/heapsh/heapsh/heapsnapshot/internal/leaktrace"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Witness is the objects and the code behind a finding. Baselines store it, so no key may change.
type Witness struct {
	Form Form `json:"form"`
	// Holder is the digest of where its objects lie, if that is not the one in its signature.
	Holder string `json:"holder,omitempty"`
	// Via digests the last of the program's fields and variables on the way to them. Unlike Holder, it
	// does not depend on which of several paths leads to that.
	Via string `json:"via,omitempty"`
	// Title is the type of its objects. Class is the program's own class that it keeps, and
	// Cleanup the method that ends such an object.
	Title   string `json:"title,omitempty"`
	Class   string `json:"class,omitempty"`
	Cleanup string `json:"cleanup,omitempty"`
	// Callback is the title of the program's closures that make the hold.
	Callback string `json:"callback,omitempty"`
	// IsInCall says that a running call held it in one snapshot, and so lets go of it, fixed or not.
	IsInCall bool `json:"in_call,omitempty"`
	// Code is the functions that made the hold, or use the holder.
	Code []Trail `json:"code,omitempty"`
}

// goesByVia is false for a registry of callbacks, whose entries are told apart by their functions.
func (w *Witness) goesByVia() bool {
	return w.Via != "" && w.Callback == "" && (w.Form == FormMore || w.Form == FormLarger || w.Form == FormHeld)
}

// Form is the way in which a finding shows.
type Form string

// The forms.
const (
	// FormEnded is objects that outlive their end, and FormPile too many that have not ended.
	FormEnded Form = "ended"
	FormPile  Form = "pile"
	// FormMore is a holder that gained objects in a series, and FormLarger one whose objects grew.
	FormMore   Form = "more"
	FormLarger Form = "larger"
	// FormHeld is much at one holder, in one snapshot.
	FormHeld Form = "held"
	// FormWaste is all that is no leak.
	FormWaste Form = "waste"
)

// Trail is a function that ran, and the keys of its statements that did.
type Trail struct {
	Function   string   `json:"function"`
	Class      string   `json:"class,omitempty"`
	IsClosure  bool     `json:"closure,omitempty"`
	Statements []string `json:"statements,omitempty"`
}

// traits is what a finding keeps of its draft, for its witness and to be recognised in a baseline.
type traits struct {
	// digests has all that it answers to.
	digests []string
	witness Witness
	// maker is the function that made the hold, and name that of the variable or method which such a function uses.
	maker, name string
}

func (p *pipeline) traitsOf(d *draft) traits {
	t := traits{witness: Witness{Form: d.form(), Holder: parseStored(d.Select.Holder).digest}}
	if d.trace == nil {
		return t
	}
	r := p.tracer.Reader
	t.digests = p.currentDigests(d)
	t.witness.Title = r.BareTitle(d.trace.Object)
	if kept := d.trace.Kept; kept != hs.None && p.tracer.AuthorOfClass(kept) == author.Own {
		t.witness.Class = r.Graph.Class(kept).Name
	}
	if d.trace.Ended != nil {
		t.witness.Cleanup = d.trace.Ended.EndsWith
	}
	steps := d.trace.Steps
	t.witness.IsInCall = d.mistake == nil && len(d.Series) == 0 && len(steps) > 0 && steps[0].Link.Kind == hs.LinkLocal
	if d.mistake != nil {
		steps = steps[:min(d.trace.Culprit+1, len(steps))]
	}
	t.name, t.witness.Via = p.lastNamed(steps)
	switch callback := d.trace.Callback; {
	case callback == nil, callback.Member == "":
	case r.Graph.Capabilities().DartLayout == nil:
		// Only the Dart VM tells in which function a closure was made.
		t.witness.Callback = callback.Title
	case callback.IsMethod:
		t.witness.Callback = callback.Title
		t.name = callback.Member
	default:
		t.witness.Callback = callback.Title
		t.maker = callback.Function()
		t.name = ""
	}
	return t
}

func (d *draft) form() Form {
	switch {
	case d.mistake != nil && d.mistake.Pile != nil:
		return FormPile
	case d.mistake != nil:
		return FormEnded
	case !d.isLeak:
		return FormWaste
	case len(d.Series) == 0:
		return FormHeld
	case d.Series[len(d.Series)-1].Count > d.Series[0].Count:
		return FormMore
	}
	return FormLarger
}

// lastNamed is the last field or variable that neither the SDK nor the framework declares: by
// itself, and digested with its class.
func (p *pipeline) lastNamed(steps []leaktrace.Step) (name, digest string) {
	for _, step := range slices.Backward(steps) {
		link := p.tracer.UnredactedLink(step)
		if link.Name == "" || step.Author < author.Dependency {
			continue
		}
		switch link.Kind {
		case hs.LinkField:
			return link.Name, leaktrace.Digest(p.tracer.Reader.Unredacted().BareTitle(step.Owner), link.Name)
		case hs.LinkStatic:
			return link.Name, leaktrace.Digest(link.Scope, link.Name)
		case hs.LinkCaptured:
			return link.Name, leaktrace.Digest(link.Name)
		default:
		}
	}
	return "", ""
}

// AddWitnesses makes results fit to be a baseline. readers is the snapshots that they were found in.
func (r *Results) AddWitnesses(ctx context.Context, readers []paths.Reader) error {
	if len(r.Findings) == 0 {
		return nil
	}
	run, err := readRun(ctx, readers)
	if err != nil {
		return err
	}
	var names []string
	for i := range r.Findings {
		names = append(names, r.Findings[i].traits.name)
	}
	run.users = run.last.usersOf(names)
	run.ownTrails = sync.OnceValue(run.findOwnTrails)
	for i := range r.Findings {
		f := &r.Findings[i]
		if f.Witness == nil && ctx.Err() == nil {
			f.Witness = new(f.traits.witness)
			f.Witness.Code = run.trailsOf(f.traits)
		}
	}
	return ctx.Err()
}

// run is the code that has run by the first and by the last snapshot. first is nil if there is only one.
type run struct {
	first, last *code
	authors     *author.Table
	// users is the functions of last that spell a name, for the names of the findings.
	users map[string][]hs.Function
	// ownTrails is those of all the program's own code.
	ownTrails func() []Trail
}

// code is an Execution, with its functions by name and the runs of its statements by key.
type code struct {
	hs.Execution
	byName map[string][]hs.Function
	runs   map[string]int64
}

var codeOfNone = &code{Execution: hs.Execution{OnlyClasses: true}}

func readRun(ctx context.Context, readers []paths.Reader) (_ run, err error) {
	last := readers[len(readers)-1]
	r := run{authors: author.Of(last.Graph, last.Packages)}
	var reading errgroup.Group
	if len(readers) > 1 {
		reading.Go(func() (err error) {
			r.first, err = readCode(ctx, readers[0])
			return err
		})
	}
	r.last, err = readCode(ctx, last)
	err = cmp.Or(reading.Wait(), err)
	return r, err
}

func readCode(ctx context.Context, r paths.Reader) (*code, error) {
	read := r.Graph.Capabilities().Execution
	if read == nil {
		return codeOfNone, nil
	}
	authors := author.Of(r.Graph, r.Packages)
	known := map[string]bool{}
	execution, err := read(ctx, func(library string) bool {
		if _, isKnown := known[library]; !isKnown {
			known[library] = authors.OfLibrary(library) >= author.Dependency
		}
		return known[library]
	})
	if execution == nil || err != nil {
		return codeOfNone, err
	}
	c := &code{Execution: *execution, byName: map[string][]hs.Function{}, runs: map[string]int64{}}
	for _, f := range c.Functions {
		c.byName[f.Name] = append(c.byName[f.Name], f)
		for _, s := range f.Statements {
			c.runs[s.Key] += s.Runs
		}
	}
	return c, nil
}

func (c *code) hasRun(function string) bool {
	return slices.ContainsFunc(c.byName[function], func(f hs.Function) bool { return f.HasRun })
}

// usersOf has, for each of some names, the functions that spell it.
func (c *code) usersOf(names []string) map[string][]hs.Function {
	users := map[string][]hs.Function{}
	// latest is the number of the last function that was listed under a name, from 1.
	latest := map[string]int{}
	for _, name := range names {
		latest[name] = 0
	}
	for i, f := range c.Functions {
		for _, s := range f.Statements {
			for _, name := range s.Names {
				if number, isWanted := latest[name]; isWanted && number <= i {
					latest[name] = i + 1
					users[name] = append(users[name], f)
				}
			}
		}
	}
	return users
}

// mostTrails keeps a baseline small where nothing tells which of many functions are at fault.
const mostTrails = 40

// involvement picks the statements of a function that a finding rests on. It is nil for a function that has no part in it.
type involvement func(hs.Function) []hs.Statement

// trailsOf is the code that a finding rests on. If no function is known to use its holder, that is all the program's own.
func (r run) trailsOf(t traits) []Trail {
	if t.witness.Form != FormPile {
		isMaker := func(f hs.Function) bool { return f.Name == t.maker && !f.IsClosure }
		makers := slices.DeleteFunc(slices.Clone(r.last.byName[t.maker]), func(f hs.Function) bool { return !isMaker(f) })
		others := slices.DeleteFunc(slices.Clone(r.users[t.name]), isMaker)
		trails := r.trails(append(others, makers...), func(f hs.Function) []hs.Statement {
			if isMaker(f) {
				return f.Statements
			}
			return around(f, t.name)
		})
		if len(trails) > 0 {
			return trails
		}
	}
	if t.witness.Title == "" || t.witness.Form == FormEnded && t.witness.Class != "" {
		return nil
	}
	return r.ownTrails()
}

func (r run) findOwnTrails() []Trail {
	return r.trails(r.last.Functions, func(f hs.Function) []hs.Statement {
		if r.authors.OfLibrary(f.Library) != author.Own {
			return nil
		}
		return f.Statements
	})
}

// around is the statements that use a name, and their neighbours that ran as often. A fix may
// remove the first, and the others then show that their branch was taken.
func around(f hs.Function, name string) (picked []hs.Statement) {
	const neighbours = 3
	all := f.Statements
	next := 0
	for i, s := range all {
		if !slices.Contains(s.Names, name) {
			continue
		}
		from, to := i, i+1
		for from > max(0, i-neighbours) && all[from-1].Runs == s.Runs {
			from--
		}
		for to < min(len(all), i+1+neighbours) && all[to].Runs == s.Runs {
			to++
		}
		if to > next {
			picked = append(picked, all[max(from, next):to]...)
			next = to
		}
	}
	return picked
}

// trails has the statements that ran in the rounds of a series or, if none is known to, all that ever ran.
func (r run) trails(functions []hs.Function, involved involvement) []Trail {
	if r.last.OnlyClasses {
		return nil
	}
	var trails []Trail
	if r.first != nil && !r.first.OnlyClasses {
		trails = r.trailsSince(r.first, functions, involved)
	}
	if len(trails) == 0 {
		trails = r.trailsSince(codeOfNone, functions, involved)
	}
	if len(trails) == 0 {
		trails = r.trailsSince(nil, functions, involved)
	}
	if len(trails) > mostTrails {
		return nil
	}
	return trails
}

// trailsSince takes all statements of the functions that ran if earlier is nil. V8 counts a function's statements only in its first round.
func (r run) trailsSince(earlier *code, functions []hs.Function, involved involvement) (trails []Trail) {
	for _, f := range functions {
		trail := Trail{Function: f.Name, Class: f.Class, IsClosure: f.IsClosure}
		for _, s := range involved(f) {
			mayHaveRun := f.IsUncounted || f.HasRun && earlier == nil
			if mayHaveRun || s.Runs > 0 && r.last.runs[s.Key] > earlier.runs[s.Key] {
				trail.Statements = append(trail.Statements, s.Key)
			}
		}
		if len(trail.Statements) > 0 {
			trails = append(trails, trail)
		}
		if len(trails) > mostTrails {
			break
		}
	}
	slices.SortFunc(trails, func(a, b Trail) int {
		return cmp.Or(cmp.Compare(a.Function, b.Function), slices.Compare(a.Statements, b.Statements))
	})
	return trails
}
