package export

import (
	"bufio"
	"compress/gzip"
	"io"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/heapsh/heapsh/loader/atomicfile"
)

// The kinds of file that an export may replace. A graph that someone drew, or the
// profile of another program, is not of them: heapsh could not make it again.
var (
	ProfileKind = atomicfile.Kind{Name: "a profile that heapsh exported", Recognizes: isOwnProfile}
	GraphKind   = atomicfile.Kind{Name: "a graph that heapsh exported", Recognizes: isOwnGraph}
)

// profileMark starts the first comment of each profile.
const profileMark = "heapsh: "

// largestProfile is far more than an exported profile unpacks to.
const largestProfile = 256 << 20

func isOwnProfile(contents io.Reader) bool {
	unpacked, err := gzip.NewReader(contents)
	if err != nil {
		return false
	}
	// A profile starts with its sample types. Looking at that spares unpacking a snapshot.
	const sampleTypeTag = 0x0a
	buffered := bufio.NewReader(unpacked)
	if first, err := buffered.Peek(1); err != nil || first[0] != sampleTypeTag {
		return false
	}
	data, err := io.ReadAll(io.LimitReader(buffered, largestProfile))
	if err != nil {
		return false
	}
	p, err := profile.ParseUncompressed(data)
	return err == nil && len(p.Comments) > 0 && strings.HasPrefix(p.Comments[0], profileMark)
}

func isOwnGraph(contents io.Reader) bool {
	opening, _, _ := strings.Cut(dotHeader, "%s")
	return string(atomicfile.Head(contents, len(opening))) == opening
}
