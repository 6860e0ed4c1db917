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

// ParseSize reads a number with an optional unit. kB, MB and GB are powers of
// 1,000; KiB, MiB, GiB and the bare k, M and G are powers of 1,024.
func ParseSize(text string) (int64, error) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 0 {
		return n, nil
	}
	if size.MatchString(text) {
		spelled := text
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
	var err error
	if bound.Limit, err = ParseSize(word.Text[at:]); err != nil {
		return bound, Errorf(word.Offset+at, "%v", err)
	}
	return bound, nil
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
