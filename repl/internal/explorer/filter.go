package explorer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
)

// filter is what a page's filter stands for.
type filter struct {
	// expression is "" for all that is alive.
	expression string
	// sets is the names that it was read with.
	sets []string
	// isPortable says that it means the same in every snapshot.
	isPortable bool
}

// selection is what a filter selects in one snapshot.
type selection struct {
	set      hs.Set
	warnings []string
}

// applyFilter reads the filter of a listing, and finds its objects.
func (r *request) applyFilter(l Listing) (filter, selection, error) {
	text, err := query.Clean(l.Filter, r.session.Variables)
	if err != nil {
		return filter{}, selection{}, filterError(l.Filter, err)
	}
	text = strings.TrimSpace(text)
	home := cmp.Or(l.FilterOf, r.current.Name)
	sets, err := r.setsFor(text, home)
	if err != nil {
		return filter{}, selection{}, err
	}
	if slices.Contains(r.current.Sets, text) && !slices.Contains(sets, text) {
		home = r.current.Name
		sets = r.current.Sets
	}
	var found selection
	f, err := readFilter(spellFilter(text, sets), sets)
	if err == nil && !f.isPortable && home != r.current.Name {
		return f, found, fmt.Errorf("this filter picks objects of %s, so it cannot apply to %s; clear it, or filter by a class or a condition", home, r.current.Name)
	}
	if err == nil {
		found, err = r.selectBy(r.current, f)
		isPattern := f.expression == spellPattern(text)
		if err != nil || !isPattern || found.set.First() != hs.None {
			return f, found, err
		}
	}
	// It may be a title that a row shows, such as "closure in main()" or "Uint8List view".
	titled := filter{expression: spellType(text), isPortable: true}
	if byTitle, err := r.selectBy(r.current, titled); err == nil && byTitle.set.First() != hs.None {
		return titled, selection{set: byTitle.set}, nil
	}
	return f, found, err
}

// setsFor is the names that a filter is read with: those of the snapshot that it was written for.
// A lone word that is, or may have been, the name of a set elsewhere must not pass for a pattern.
func (r *request) setsFor(text, home string) ([]string, error) {
	s, err := r.session.find(home)
	switch {
	case slices.Contains(r.current.Sets, text) || !isLonePattern(text, nil):
	case err != nil:
		return nil, fmt.Errorf("this filter was written for %s, which is no longer loaded; enter it anew", words.Clip(home, longestName))
	default:
		for _, other := range r.session.Snapshots {
			if slices.Contains(other.Sets, text) {
				return nil, fmt.Errorf("%s is a set of %s, so it cannot apply to %s; for the classes with that in their names, write: %s",
					text, other.Name, r.current.Name, spellPattern(text))
			}
		}
	}
	if err != nil {
		return nil, nil
	}
	return s.Sets, nil
}

const longestName = 100

var (
	genericType = regexp.MustCompile(`^[\w$]+<.+>$`)
	comma       = regexp.MustCompile(`,\s*`)
)

// spellFilter makes an expression of a lone type or pattern.
func spellFilter(text string, sets []string) string {
	switch {
	case genericType.MatchString(text):
		return spellType(comma.ReplaceAllString(text, ", "))
	case isLonePattern(text, sets):
		return spellPattern(text)
	}
	return text
}

func spellPattern(pattern string) string { return "filter live " + pattern }

func spellType(title string) string { return "where live type==" + lex.Quote(title) }

// isLonePattern reports whether a filter is one word, and that is no expression.
func isLonePattern(filter string, sets []string) bool {
	if len(query.Words(filter)) != 1 || query.IsAssignment(filter) || strings.ContainsAny(filter[:1], "@($") {
		return false
	}
	name, _, _ := strings.Cut(filter, "(")
	return query.LookupOperator(name) == nil && !slices.Contains(sets, name)
}

func readFilter(expression string, sets []string) (filter, error) {
	if expression == "" {
		return filter{isPortable: true}, nil
	}
	parsed, err := query.Parse(expression, sets)
	if err != nil {
		return filter{}, filterError(expression, err)
	}
	if parsed.Assigns() {
		return filter{}, errors.New("a filter cannot name a set; do that in the shell, and use the name here")
	}
	return filter{expression: expression, sets: sets, isPortable: parsed.IsPortable()}, nil
}

func (r *request) selectBy(s *Snapshot, f filter) (found selection, err error) {
	if f.expression == "" {
		found.set, err = reach.Live(r.ctx, s.graph())
		return found, err
	}
	// A parsed expression keeps what it has learnt of one graph, so each gets its own.
	expression, err := query.Parse(f.expression, f.sets)
	if err == nil {
		found.set, found.warnings, err = r.session.Select(s.Name, expression)
	}
	if err != nil {
		return found, filterError(f.expression, err)
	}
	return found, nil
}

// filterError keeps an error from repeating a pasted megabyte, or the token of a VM that a variable put into the filter.
func filterError(filter string, err error) error {
	const longest = 2000
	return errors.New(words.Clip(vmservice.Hide(vmservice.HideFrom(filter, err.Error())), longest))
}
