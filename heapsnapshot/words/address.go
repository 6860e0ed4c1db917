package words

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// These stand for an address of which nothing is shown.
const (
	hiddenPage = "(a page)"
	hiddenURL  = "(a data or blob URL)"
)

var (
	scriptSuffixes = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".dart", ".wasm"}
	pageSuffixes   = []string{".html", ".htm", ".xhtml", ".svg"}
	urlScheme      = regexp.MustCompile(`^[a-z][a-z0-9+.-]+:`)
)

// RedactedScript is what can be shown of the address of a JavaScript file without telling
// what its user was looking at. A script inside a page has the tab's own address, and any
// part of a web address can hold a token, so only the name of a script's file stays.
func RedactedScript(address string) string {
	scheme := urlScheme.FindString(address)
	switch scheme {
	case "":
		// Node's own scripts and a page that was opened from disk may come as paths.
		if hasSuffixOf(address, pageSuffixes) {
			return hiddenPage
		}
		return address
	case "data:", "blob:":
		return hiddenURL
	}
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	switch isWeb := scheme == "http:" || scheme == "https:"; {
	case hasSuffixOf(address, pageSuffixes):
		return hiddenPage
	case !isWeb:
		return address
	}
	_, file, _ := strings.Cut(strings.TrimPrefix(address, scheme+"//"), "/")
	if !hasSuffixOf(file, scriptSuffixes) {
		return hiddenPage
	}
	return "…/" + telling(file)
}

// telling is as much of the end of a path as it takes to know the file: from its package on,
// or with its folder if the name alone says nothing.
func telling(file string) string {
	if i := strings.LastIndex(file, "node_modules/"); i >= 0 {
		return file[i:]
	}
	folder, name := path.Split(file)
	if folder != "" && strings.HasPrefix(name, "index.") {
		return path.Base(folder) + "/" + name
	}
	return name
}

func hasSuffixOf(file string, suffixes []string) bool {
	return slices.Contains(suffixes, strings.ToLower(path.Ext(file)))
}
