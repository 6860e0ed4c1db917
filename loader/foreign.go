package loader

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/unpack"
)

const textMode = "copy it again in binary mode (in PowerShell, not through > or a pipe)"

// noSnapshot is the error for data that was never meant as a snapshot, as opposed
// to a damaged one. An archive may have such files beside its snapshots.
type noSnapshot struct{ error }

func (e noSnapshot) Unwrap() error { return e.error }

// foreignFormats are what people hand over in place of a snapshot.
var foreignFormats = []struct{ magic, verdict string }{
	{"version https://git-lfs", "this is a Git LFS pointer, not the snapshot itself; run git lfs pull"},
	{"JAVA PROFILE", "this is a Java or Android heap dump (hprof), not a Dart or V8 one"},
	{"<", "this is HTML or XML, not a heap snapshot; did a download save an error page?"},
}

// foreignError says what a file is that starts with head, and that no decoder takes.
func foreignError(head []byte) error {
	text := asText(head)
	for _, format := range foreignFormats {
		if bytes.HasPrefix(text, []byte(format.magic)) {
			return errors.New(format.verdict)
		}
	}
	isBinary := bytes.ContainsRune(text, 0)
	switch {
	case len(head) == 0:
		return errors.New("the file is empty")
	case isTar(head) || isZip(head) || unpack.CompressionOf(head) != nil:
		return errors.New("it is packed too many times over; unpack the outer layers first")
	case isBinary && hasByteOrderMark(head):
		return errors.New("this file was converted to text, which destroys a snapshot; " + textMode)
	case !isBinary && utf8.Valid(text):
		return quotingStart("this is text, not a heap snapshot", text, " (to run a script, use -f or source)")
	}
	return quotingStart("this is no heap snapshot", head, " (unpack anything but gzip, zstd, zip and tar first)")
}

func quotingStart(verdict string, head []byte, advice string) error {
	start := head[:min(len(head), 24)]
	return words.QuotingFile(fmt.Errorf("%s: it starts with %q%s", verdict, start, advice), verdict+advice)
}

// explainDamage recognises a Dart snapshot that went through a terminal, as with adb shell cat.
// The class table at its start has plenty of line feeds to show it.
func explainDamage(head []byte, err error) error {
	_, isDamaged := errors.AsType[*hs.FormatError](err)
	feeds := bytes.Count(head, []byte("\n"))
	if isDamaged && feeds > 2 && bytes.Count(head, []byte("\r\n")) == feeds {
		return fmt.Errorf("its line feeds were turned into CRLF by a text-mode transfer; %s (%w)", textMode, err)
	}
	return err
}

func folderError(path string) error {
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() == "replay.heapsh" {
			return fmt.Errorf("this is a folder that watch wrote; run its script: %s", filepath.Join(path, entry.Name()))
		}
	}
	for _, entry := range entries {
		if LooksLikeSnapshot(entry.Name()) {
			return fmt.Errorf("this is a folder; name a file in it, such as %s, or several with a wildcard", words.Printable(entry.Name()))
		}
	}
	return errors.New("this is a folder, not a snapshot file")
}
