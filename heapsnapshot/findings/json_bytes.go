package findings

import (
	"regexp"
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// byteList is a JSON array of numbers up to 255 that runs on to the end of what
// is known of a string.
var byteList = regexp.MustCompile(`\[(\s*(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\s*,){8,}\s*\d{0,3}$`)

// bytesAsJSON finds text that is mostly a JSON list of bytes: in one string, or still in pieces.
func bytesAsJSON(h *Heap) error {
	g := h.Graph
	large, err := h.large()
	if err != nil {
		return err
	}
	for _, c := range h.Clusters(large.All(), func(o hs.ObjectID) int64 {
		if g.Class(o).Kind != hs.KindString || g.Bytes(o) < leastLarge || !byteList.MatchString(g.Value(o).Text) {
			return 0
		}
		return g.Bytes(o)
	}) {
		h.Report(c, "Binary data spelled as JSON numbers in "+words.A(h.Brief(c.Largest))+andOthers(c), base64Advice(c.Bytes))
	}

	builders := g.NewSet()
	scans := map[hs.ObjectID]*byteListScan{}
	isLarge := func(o hs.ObjectID) bool { return h.Tree.Retained(o) >= leastLarge }
	for o, pieces := range g.TextsInPieces(h.Program, isLarge) {
		scan := &byteListScan{}
		for piece := range pieces {
			scan.read(piece)
		}
		if scan.endRun(); scan.listChars > scan.chars/2 {
			builders.Add(o)
			scans[o] = scan
		}
	}
	for _, c := range h.Clusters(builders.All(), h.Tree.Retained) {
		var listChars int64
		for _, o := range c.Objects {
			listChars += scans[o].listChars
		}
		worst := scans[c.Largest]
		var key string
		if worst.key != "" && !h.Redact {
			key = ", under the key " + strconv.Quote(words.Clip(worst.key, previewWidth)) + ","
		}
		h.Report(c, "Binary data spelled as JSON numbers"+key+" in "+words.A(h.Title(c.Largest))+" whose pieces have "+words.Count(worst.chars, "char")+andOthers(c),
			base64Advice(listChars))
	}
	return nil
}

func base64Advice(chars int64) string {
	// A number and its comma average 3.6 characters, and base64 takes 1.33 a byte.
	const base64Share = 1.33 / 3.6
	return "Encode the bytes as base64, which would take about " + words.Bytes(int64(base64Share*float64(chars))) + ", or keep them out of the JSON."
}

// byteListScan measures the runs of numbers up to 255 in a text that comes piece by piece.
// A snapshot has only the start of a long piece, whose rest is taken to go on as that ends.
type byteListScan struct {
	// chars is the length of the text, and listChars how much of it is in long runs.
	chars, listChars int64
	// key is the one before the longest run, if that could be seen.
	key        string
	longestRun int64

	// The present run has runChars and so many numbers, the last of which is number so far.
	runChars, numbers, number int64
	// before is the text that leads up to the present run.
	before []byte
}

const (
	// leastNumbers make a run. Dart's snapshot has 128 characters of a piece, which is about 35 of them.
	leastNumbers = 16
	// keyRoom is how much text is kept to find a key in.
	keyRoom = 128
)

func (s *byteListScan) read(piece hs.Value) {
	for _, c := range []byte(piece.Text) {
		s.runChars++
		switch {
		case c >= '0' && c <= '9' && s.number*10+int64(c-'0') <= 255:
			s.number = s.number*10 + int64(c-'0')
		case c == ',':
			s.numbers++
			s.number = 0
		case c == ' ' || c == '\n':
			// An encoder may indent.
		default:
			s.endRun()
		}
		if s.numbers == 0 {
			s.remember(c)
		}
	}
	length := max(piece.Int, int64(len(piece.Text)))
	s.chars += length
	if piece.Truncated && s.numbers >= leastNumbers {
		s.runChars += length - int64(len(piece.Text))
		s.number = 0
	} else if piece.Truncated {
		s.endRun()
		s.before = s.before[:0]
	}
}

func (s *byteListScan) remember(c byte) {
	if len(s.before) == 2*keyRoom {
		s.before = append(s.before[:0], s.before[keyRoom:]...)
	}
	s.before = append(s.before, c)
}

// keyOfList matches the text before a run, with its first number.
var keyOfList = regexp.MustCompile(`"([^"\\]*)"\s*:\s*\[\s*\d*$`)

func (s *byteListScan) endRun() {
	// Two commas with no digit between them are no list of numbers.
	if s.numbers >= leastNumbers && s.runChars >= 2*s.numbers {
		s.listChars += s.runChars
		if s.runChars > s.longestRun {
			s.longestRun = s.runChars
			s.key = ""
			if found := keyOfList.FindSubmatch(s.before); found != nil {
				s.key = string(found[1])
			}
		}
	}
	s.runChars = 0
	s.numbers = 0
	s.number = 0
}
