// Package words spells sizes, counts and heap text the same way in every message.
package words

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Bytes spells a size, such as "128.5 MiB".
func Bytes(n int64) string {
	if n > -1024 && n < 1024 {
		return strconv.FormatInt(n, 10) + " B"
	}
	const units = "KMGTPE"
	size, unit := float64(n)/1024, 0
	for size >= 1023.95 || size <= -1023.95 {
		size /= 1024
		unit++
	}
	return fmt.Sprintf("%.1f %ciB", size, units[unit])
}

// Number spells a count, such as "134,774,825".
func Number(n int64) string { return humanize.Comma(n) }

// Count spells a number of things, such as "1 entry" or "1,200 entries".
func Count(n int64, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = noun[:len(noun)-1] + "ies"
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// A puts the indefinite article before a name, as in "an _Element" and "a User".
func A(name string) string {
	if startsWithVowelSound.MatchString(name) {
		return "an " + name
	}
	return "a " + name
}

var startsWithVowelSound = regexp.MustCompile(`^[_$]*(?i:[aeio]|u[^isrnt]|un[^i]|ht[tm])`)

// Signed puts a plus before the spelling of a positive change.
func Signed(n int64, spell func(int64) string) string {
	if n > 0 {
		return "+" + spell(n)
	}
	return spell(n)
}

// Percent spells the share of part in whole.
func Percent(part, whole int64) string {
	if whole == 0 {
		return "0%"
	}
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}

// Clip shortens text to at most limit characters and an ellipsis.
func Clip(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Printable replaces whatever could steer a terminal with its escape: control
// characters, bidirectional overrides and bytes that are not UTF-8.
func Printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, steers) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if steers(r) {
			quoted := strconv.QuoteRuneToASCII(r)
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r > 0xff && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
