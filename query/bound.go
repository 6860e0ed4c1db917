package query

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

var size = regexp.MustCompile(`(?i)^[0-9]+(\.[0-9]+)?([kmgt](i?b)?|b)?$`)

// grouped matches a number that has its thousands set apart, and what follows it.
var grouped = regexp.MustCompile(`^([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+(?:_[0-9]+)+)([.A-Za-z].*)?$`)

// ParseSize reads a number with an optional unit, such as 1,000,000 or 1.5MB. kB, MB and GB are powers of
// 1,000; KiB, MiB, GiB and the bare k, M and G are powers of 1,024.
func ParseSize(text string) (int64, error) {
	spelled := text
	if parts := grouped.FindStringSubmatch(text); parts != nil {
		spelled = strings.NewReplacer(",", "", "_", "").Replace(parts[1]) + parts[2]
	}
	if n, err := strconv.ParseInt(spelled, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	if size.MatchString(spelled) {
		if strings.ContainsAny(text[len(text)-1:], "kmgtKMGT") {
			spelled += "iB"
		}
		if n, err := humanize.ParseBytes(spelled); err == nil && n <= math.MaxInt64 {
			return int64(n), nil
		}
	}
	return 0, fmt.Errorf("%q is no size, such as 4096, 500kB or 1.5GiB", text)
}

// comparators has the longer ones first.
var comparators = []string{"==", "<=", ">=", "!=", "<", ">"}

const (
	figureBytes    = "bytes"
	figureRetained = "retained"
)

// Bound is a comparison such as "bytes>=1MB".
type Bound struct {
	Figure     string
	Comparator string
	Limit      int64
}

// ParseBound reads a Bound on one of the given figures.
func ParseBound(word Word, figures ...string) (Bound, error) {
	at := strings.IndexAny(word.Text, "=<>!")
	i := slices.IndexFunc(comparators, func(c string) bool { return at >= 0 && strings.HasPrefix(word.Text[at:], c) })
	if i < 0 {
		return Bound{}, Errorf(word.Offset, "%q is no comparison; write one without blanks, such as %s>=1000 or %[2]s==0", word.Text, figures[0])
	}
	bound := Bound{Figure: word.Text[:at], Comparator: comparators[i]}
	if !slices.Contains(figures, bound.Figure) {
		return bound, Errorf(word.Offset, "%q is no figure; there are %s", bound.Figure, strings.Join(figures, ", "))
	}
	at += len(bound.Comparator)
	if err := bound.setLimit(word.Text[at:]); err != nil {
		return bound, Errorf(word.Offset+at, "%v", err)
	}
	return bound, nil
}

// fraction matches a number without a unit that is not written as a whole one.
var fraction = regexp.MustCompile(`^[0-9,_]+\.([0-9]+)[bB]?$`)

// setLimit keeps a comparison with a fraction true, although figures are whole.
func (b *Bound) setLimit(text string) error {
	limit, err := ParseSize(text)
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
