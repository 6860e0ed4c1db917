package dartmodel

import (
	"regexp"
	"strings"
)

// IsSDK reports whether a library is part of Dart's SDK.
func IsSDK(library string) bool { return strings.HasPrefix(library, "dart:") }

// PackageOf is the name of a library's package, or "" if it is in none.
func PackageOf(library string) string {
	rest, found := strings.CutPrefix(library, "package:")
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return name
}

// pubCache matches the cache's usual places and, wherever PUB_CACHE has moved it, its layout.
var pubCache = regexp.MustCompile(`(?i)/\.?pub[-_/]cache/|/hosted/[^/]+/\w+-\d[^/]*/lib/|/git/[^/]+-[0-9a-f]{40}/`)

// IsDownloaded reports whether pub has fetched the file at a location.
func IsDownloaded(location string) bool { return pubCache.MatchString(location) }
