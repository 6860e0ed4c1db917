package rules

import (
	"slices"
	"strings"
)

// globs is names in which * stands for any text. Unlike in a path, that can have slashes, and
// no other character is special: the names of classes have brackets.
type globs []string

func (all globs) match(name string) bool {
	return slices.ContainsFunc(all, func(glob string) bool { return matchGlob(glob, name) })
}

// matchStart is match, but a glob without * needs only be the start of the name.
func (all globs) matchStart(name string) bool {
	return slices.ContainsFunc(all, func(glob string) bool { return strings.HasPrefix(name, glob) || matchGlob(glob, name) })
}

func matchGlob(glob, name string) bool {
	// Each glob is tried on each class, and most differ from the start.
	if glob != "" && name != "" && glob[0] != name[0] && glob[0] != '*' {
		return false
	}
	start, glob, hasStar := strings.Cut(glob, "*")
	if !hasStar {
		return name == start
	}
	name, fits := strings.CutPrefix(name, start)
	for fits {
		var piece string
		if piece, glob, hasStar = strings.Cut(glob, "*"); !hasStar {
			return strings.HasSuffix(name, piece)
		}
		_, name, fits = strings.Cut(name, piece)
	}
	return false
}
