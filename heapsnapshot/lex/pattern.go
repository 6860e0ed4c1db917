package lex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2"
)

// Pattern is a test of text: a regular expression or a literal.
type Pattern struct {
	// Source is the pattern without its quotes.
	Source  string
	Matches func(string) bool
	// gaveUp is set when a backtracking match took too long.
	gaveUp *atomic.Bool
}

// ParsePattern reads a bare or 'quoted' regular expression, or a "literal" that
// is compared with literal.
func ParsePattern(word string, offset int, literal func(text, literal string) bool) (Pattern, error) {
	source, quote := Unquote(word)
	pattern := Pattern{Source: source, gaveUp: new(atomic.Bool)}
	switch {
	case quote == '"':
		pattern.Matches = func(text string) bool { return literal(text, source) }
		return pattern, nil
	case regexp.QuoteMeta(source) == source:
		pattern.Matches = func(text string) bool { return strings.Contains(text, source) }
		return pattern, nil
	}
	linear, err := regexp.Compile(source)
	if err == nil {
		pattern.Matches = linear.MatchString
		return pattern, nil
	}
	// Scripts for the Dart SDK's tool may look ahead or refer back, which Go's engine cannot.
	if backtracking, err := regexp2.Compile(source, regexp2.ECMAScript); err == nil {
		backtracking.MatchTimeout = time.Second
		gaveUp := pattern.gaveUp
		pattern.Matches = func(text string) bool {
			if gaveUp.Load() {
				return false
			}
			found, err := backtracking.MatchString(text)
			if err != nil {
				gaveUp.Store(true)
			}
			return found
		}
		return pattern, nil
	}
	reason := err.Error()
	if detail, ok := errors.AsType[*syntax.Error](err); ok {
		reason = detail.Code.String()
	}
	return pattern, Errorf(offset, "%s is no regular expression (%s); for plain text write %s", word, reason, Quote(source))
}

var plainName = regexp.MustCompile(`^\^?[A-Za-z_]\w*\$?$`)

// CanMatchNumber is false only if the pattern is sure to fail on any string of digits.
func (p Pattern) CanMatchNumber() bool { return !plainName.MatchString(p.Source) }

// Check reports a match that was abandoned, since its answer is then unknown.
func (p Pattern) Check(offset int) error {
	if p.gaveUp != nil && p.gaveUp.Load() {
		return Errorf(offset, "the regular expression %s takes too long to match", p.Source)
	}
	return nil
}
