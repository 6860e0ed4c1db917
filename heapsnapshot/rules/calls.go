package rules

import "regexp"

var call = regexp.MustCompile(`([\pL_$][\pL\pN_$]*)\(`)

// Calls names the functions that the text calls.
func (t Template) Calls() (names []string) {
	for _, match := range call.FindAllStringSubmatch(t.text, -1) {
		names = append(names, match[1])
	}
	return names
}
