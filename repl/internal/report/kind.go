package report

import (
	"io"
	"regexp"

	"github.com/heapsh/heapsh/loader/atomicfile"
)

// Kind is the files that a report may replace: other reports, but no other HTML.
var Kind = atomicfile.Kind{Name: "a report of heapsh", Recognizes: isReport}

// opening matches page.html as far as its title.
var opening = regexp.MustCompile(`(?s)^\s*<!doctype html>.*<title>[^<]* · heapsh report</title>`)

func isReport(contents io.Reader) bool {
	const pastTheTitle = 16 << 10
	return opening.Match(atomicfile.Head(contents, pastTheTitle))
}
