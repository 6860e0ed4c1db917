package dart

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// A snapshot calls each isolate by its port, and only a live VM knows the names that
// the program gave. A capture stores those in the reserved string of the first class,
// which every reader skips, so that they stay with the file wherever it goes.

// namesMark starts that string. A JSON object of names by port follows.
const namesMark = "isolate names "

func parseIsolateNames(reserved string) (byPort map[string]string) {
	if text, found := strings.CutPrefix(reserved, namesMark); found && json.Unmarshal([]byte(text), &byPort) == nil {
		return byPort
	}
	return nil
}

// nameIsolates gives each isolate a name of its own: the program's, or else its number.
func (r *runtime) nameIsolates(objects []hs.ObjectID, header string, byPort map[string]string) {
	uses := map[string]int{}
	for _, o := range objects {
		in := r.isolates[o]
		in.name = byPort[in.port]
		// The header names the isolate that started the group, whichever wrote the file.
		if in.name == "" && in.first {
			in.name = header
		}
		uses[in.name]++
	}
	for _, o := range objects {
		in := r.isolates[o]
		// "shared" is what the value isolate says of an object that several reach.
		isAmbiguous := in.name == "" || uses[in.name] > 1 || in.name == "shared" || strings.Contains(in.name, "#")
		if isAmbiguous && len(objects) > 1 {
			in.name += "#" + strconv.Itoa(in.number)
		}
	}
}

// mostHeldBack bounds the search for the isolates, which follow the classes.
const mostHeldBack = 32 << 20

// namingWriter holds back the start of a snapshot until it has seen one of the ports there.
type namingWriter struct {
	out    io.WriteCloser
	byPort map[string]string
	head   []byte
	// isPassing says that the head has been written.
	isPassing bool
}

// WithIsolateNames returns a writer that adds names, by port, to the snapshot that is
// written to it. One that has none of those ports passes unchanged. Close closes out.
func WithIsolateNames(out io.WriteCloser, byPort map[string]string) io.WriteCloser {
	return &namingWriter{out: out, byPort: byPort, isPassing: len(byPort) == 0}
}

func (w *namingWriter) Write(data []byte) (int, error) {
	if w.isPassing {
		return w.out.Write(data)
	}
	w.head = append(w.head, data...)
	if w.hasPort() {
		w.insertNames()
	} else if len(w.head) < mostHeldBack {
		return len(data), nil
	}
	return len(data), w.release()
}

func (w *namingWriter) Close() error {
	err := w.release()
	if closed := w.out.Close(); err == nil {
		return closed
	}
	return err
}

func (w *namingWriter) release() error {
	head := w.head
	w.head = nil
	w.isPassing = true
	_, err := w.out.Write(head)
	return err
}

func appendString(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

func (w *namingWriter) hasPort() bool {
	for port := range w.byPort {
		if bytes.Contains(w.head, appendString([]byte{tagName}, port)) {
			return true
		}
	}
	return false
}

func (w *namingWriter) insertNames() {
	if at, ok := firstReservedString(w.head); ok && w.head[at] == 0 {
		names, _ := json.Marshal(w.byPort) // strings cannot fail
		w.head = slices.Replace(w.head, at, at+1, appendString(nil, namesMark+string(names))...)
	}
}

// firstReservedString is the offset of the first class's reserved string.
func firstReservedString(head []byte) (at int, ok bool) {
	const number, text = false, true
	at = len(Magic)
	for _, isText := range []bool{
		number, text, number, number, number, // the header
		number, number, text, text, text, // the count of classes; flags, name, library and URI
	} {
		n, size := binary.Uvarint(head[min(at, len(head)):])
		if size <= 0 || isText && n > uint64(len(head)) {
			return 0, false
		}
		at += size
		if isText {
			at += int(n)
		}
	}
	return at, at < len(head)
}
