package query

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2"
)

// textTest is a regular expression or a literal.
type textTest struct {
	source  string
	matches func(string) bool
	// gaveUp is set when a backtracking match took too long.
	gaveUp *atomic.Bool
}

// parseTextTest reads a bare or 'quoted' regular expression, or a "literal" that
// is compared with literal.
func parseTextTest(word string, offset int, literal func(text, literal string) bool) (textTest, error) {
	source, quote := unquote(word)
	test := textTest{source: source, gaveUp: new(atomic.Bool)}
	switch {
	case quote == '"':
		test.matches = func(text string) bool { return literal(text, source) }
		return test, nil
	case regexp.QuoteMeta(source) == source:
		test.matches = func(text string) bool { return strings.Contains(text, source) }
		return test, nil
	}
	linear, err := regexp.Compile(source)
	if err == nil {
		test.matches = linear.MatchString
		return test, nil
	}
	// Scripts for the Dart SDK's tool may look ahead or refer back, which Go's engine cannot.
	if backtracking, err := regexp2.Compile(source, regexp2.ECMAScript); err == nil {
		backtracking.MatchTimeout = time.Second
		gaveUp := test.gaveUp
		test.matches = func(text string) bool {
			if gaveUp.Load() {
				return false
			}
			found, err := backtracking.MatchString(text)
			if err != nil {
				gaveUp.Store(true)
			}
			return found
		}
		return test, nil
	}
	reason := err.Error()
	if detail, ok := errors.AsType[*syntax.Error](err); ok {
		reason = detail.Code.String()
	}
	return test, Errorf(offset, "%s is no regular expression (%s); for plain text write %s", word, reason, Quote(source))
}

var plainName = regexp.MustCompile(`^\^?[A-Za-z_]\w*\$?$`)

// canMatchNumber is false only if the test is sure to fail on any string of digits.
func (t textTest) canMatchNumber() bool { return !plainName.MatchString(t.source) }

// check reports a match that was abandoned, since its answer is then unknown.
func (t textTest) check(offset int) error {
	if t.gaveUp != nil && t.gaveUp.Load() {
		return Errorf(offset, "the regular expression %s takes too long to match", t.source)
	}
	return nil
}
