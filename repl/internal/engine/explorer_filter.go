package engine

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

// applyFilter leaves the objects of a listing's filter in c.set.
func (c *call) applyFilter(l Listing) (filter, error) {
	text, err := query.Clean(l.Filter, c.engine.settings.Variables)
	if err != nil {
		return filter{}, newError(l.Filter, err)
	}
	text = strings.TrimSpace(text)
	home := cmp.Or(l.FilterOf, c.current.name)
	var sets []string
	if s, err := c.session.find(home); err == nil {
		sets = s.setNames()
	}
	f, err := readFilter(spellFilter(text, sets), sets)
	if err == nil && !f.isPortable && home != c.current.name {
		return f, fmt.Errorf("this filter picks objects of %s, so it cannot apply to %s; clear it, or filter by a class or a condition", home, c.current.name)
	}
	if err == nil {
		isPattern := f.expression == spellPattern(text)
		if err := c.selectBy(f); err != nil || !isPattern || c.set.First() != hs.None {
			return f, err
		}
	}
	// It may be a title that a row shows, such as "closure in main()" or "Uint8List view".
	titled := filter{expression: spellType(text), isPortable: true}
	if set, err := c.selectQuietly(c.current, titled); err == nil && set.First() != hs.None {
		c.set = set
		c.response.Warnings = nil
		return titled, nil
	}
	return f, err
}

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
		return filter{}, newError(expression, err)
	}
	if parsed.Assigns() {
		return filter{}, errors.New("a filter cannot name a set; do that in the shell, and use the name here")
	}
	return filter{expression: expression, sets: sets, isPortable: parsed.IsPortable()}, nil
}

// selectBy leaves the objects in c.set.
func (c *call) selectBy(f filter) (err error) {
	if f.expression == "" {
		c.set, err = reach.Live(c.ctx, c.graph())
		return err
	}
	// A parsed expression keeps what it has learnt of one graph, so each gets its own.
	c.expr, err = query.Parse(f.expression, f.sets)
	if err == nil {
		env := c.env()
		env.Redact = c.redacts()
		c.set, err = env.Eval(c.ctx, c.expr)
	}
	if err != nil {
		return newError(f.expression, err)
	}
	return nil
}

// selectQuietly is what a portable filter selects in any snapshot. It drops the warnings.
func (c *call) selectQuietly(s *snapshot, f filter) (hs.Set, error) {
	quiet := &call{ctx: c.ctx, engine: c.engine, request: c.request, session: c.session, current: s, command: c.command, options: c.options}
	err := quiet.selectBy(f)
	return quiet.set, err
}
