package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// Comparators is those of a Bound, the longer ones first.
var Comparators = []string{"==", "<=", ">=", "!=", "<", ">"}

// Bound is a comparison such as "bytes>=1MB".
type Bound struct {
	Figure     string
	Comparator string
	Limit      int64
}

// ParseBound reads a Bound on one of the given figures.
func ParseBound(text string, offset int, figures ...string) (Bound, error) {
	at := strings.IndexAny(text, "=<>!")
	i := slices.IndexFunc(Comparators, func(c string) bool { return at >= 0 && strings.HasPrefix(text[at:], c) })
	if i < 0 {
		return Bound{}, lex.Errorf(offset, "%q is no comparison; write one without blanks, such as %s>=1000 or %[2]s==0", text, figures[0])
	}
	bound := Bound{Figure: text[:at], Comparator: Comparators[i]}
	if !slices.Contains(figures, bound.Figure) {
		return bound, lex.Errorf(offset, "%q is no figure; there are %s", bound.Figure, strings.Join(figures, ", "))
	}
	at += len(bound.Comparator)
	if err := bound.SetLimit(text[at:]); err != nil {
		return bound, lex.Errorf(offset+at, "%v", err)
	}
	return bound, nil
}

// fraction matches a number without a unit that is not written as a whole one.
var fraction = regexp.MustCompile(`^[0-9,_]+\.([0-9]+)[bB]?$`)

// SetLimit reads the limit, once the comparator is set. It keeps a comparison with a fraction
// true, although figures are whole.
func (b *Bound) SetLimit(text string) error {
	limit, err := lex.ParseSize(text)
	b.Limit = limit
	parts := fraction.FindStringSubmatch(text)
	switch {
	case err != nil || parts == nil:
		return err
	case len(parts[1]) == 3:
		return fmt.Errorf("the point in %s could part decimals or thousands; leave it out, or use a comma for thousands", text)
	case strings.Trim(parts[1], "0") == "":
	case b.Comparator == "==" || b.Comparator == "!=":
		return fmt.Errorf("%s is no whole number; is its unit missing?", text)
	case b.Comparator == ">=":
		b.Comparator = ">"
	case b.Comparator == "<":
		b.Comparator = "<="
	}
	return nil
}

// Holds reports whether a figure is within the bound.
func (b Bound) Holds(figure int64) bool {
	switch b.Comparator {
	case "==":
		return figure == b.Limit
	case "!=":
		return figure != b.Limit
	case "<=":
		return figure <= b.Limit
	case ">=":
		return figure >= b.Limit
	case "<":
		return figure < b.Limit
	default:
		return figure > b.Limit
	}
}
