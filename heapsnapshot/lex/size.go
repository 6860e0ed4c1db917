package lex

import (
	"fmt"
	"math"
	"regexp"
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

var startOfNumber = regexp.MustCompile(`^[-+.]?[0-9]`)

// StartsAsNumber reports whether text is likely meant for a number, be it a valid one or not.
func StartsAsNumber(text string) bool { return startOfNumber.MatchString(text) }
