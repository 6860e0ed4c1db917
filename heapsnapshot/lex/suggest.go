package lex

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestTypo keeps a pasted megabyte from being compared with every class.
const longestTypo = 200

// Nearest lists up to n candidates that word may be a slip for, the closest first.
func Nearest(word string, candidates []string, n int) []string {
	if len(word) > longestTypo {
		return nil
	}
	word = strings.ToLower(word)
	allowed := 1 + utf8.RuneCountInString(word)/4
	distance := map[string]int{}
	var near []string
	for _, candidate := range candidates {
		if _, seen := distance[candidate]; seen || candidate == "" || len(candidate) > longestTypo {
			continue
		}
		lower := strings.ToLower(candidate)
		d := min(levenshtein.ComputeDistance(word, lower), levenshtein.ComputeDistance(word, strings.TrimPrefix(lower, "_")))
		if d > allowed && len(word) > 2 && strings.Contains(lower, word) {
			d = allowed
		}
		distance[candidate] = d
		if d <= allowed && d < len(word) {
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance[a], distance[b]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	})
	return near[:min(n, len(near))]
}

// Suggest is like "; did you mean retainers?", or "" if nothing is near.
func Suggest(word string, candidates []string) string {
	return Suggestion(Nearest(word, candidates, 1))
}

// Suggestion is like "; did you mean a or b?", or "" for no names.
func Suggestion(near []string) string {
	if len(near) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(near, " or ") + "?"
}
