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
)

const textMode = "copy it again in binary mode (in PowerShell, not through > or a pipe)"

const tooManyArchives = "it is an archive inside too many others; unpack those first"

// noSnapshot is the error for data that was never meant as a snapshot, as opposed
// to a damaged one. An archive may have such files beside its snapshots.
type noSnapshot struct{ error }

func (e noSnapshot) Unwrap() error { return e.error }

// foreignFormats are what people hand over in place of a snapshot.
var foreignFormats = []struct{ magic, verdict string }{
	{"version https://git-lfs", "this is a Git LFS pointer, not the snapshot itself; run git lfs pull"},
	{"PK\x03\x04", tooManyArchives},
	{"PK\x05\x06", "this is an empty zip archive"},
	{"\xfd7zXZ", "this is xz data; unpack it first (gzip and zstd are read directly)"},
	{"BZh", "this is bzip2 data; unpack it first (gzip and zstd are read directly)"},
	{"7z\xbc\xaf", "this is a 7-Zip archive; unpack it and load the snapshot inside"},
	{"JAVA PROFILE", "this is a Java or Android heap dump (hprof), not a Dart or V8 one"},
	{"\xff\xfed\x00a\x00r\x00t\x00", "this snapshot was converted to UTF-16 text, which destroys it; " + textMode},
	{"\xff\xfe", "this is UTF-16 text; if it was a snapshot, " + textMode},
	{"\xef\xbb\xbfdartheap", "this snapshot was saved as text, which destroys it; " + textMode},
	{"\x1f\xef\xbf\xbd", "this gzip file was converted to text, which destroys it; " + textMode},
	{"\x1f\xc2\x8b", "this gzip file was converted to text, which destroys it; " + textMode},
	{"ZGFydGhlYX", "this is a snapshot in base64; decode it first"},
	{"\x1f\x8b", "it is compressed too many times over"},
	{"\x28\xb5\x2f\xfd", "it is compressed too many times over"},
	{"<", "this is HTML or XML, not a heap snapshot; did a download save an error page?"},
}

func foreignError(head []byte) error {
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return errors.New(format.verdict)
		}
	}
	if isTar(head) {
		return errors.New(tooManyArchives)
	}
	start := head[:min(len(head), 24)]
	if utf8.Valid(head) && !bytes.ContainsRune(head, 0) {
		const verdict, advice = "this is text, not a heap snapshot", " (to run a script, use -f or source)"
		return words.QuotingFile(fmt.Errorf("%s: it starts with %q%s", verdict, start, advice), verdict+advice)
	}
	return words.QuotingFile(fmt.Errorf("this is no heap snapshot: at byte 0 it has %q", start), "this is no heap snapshot")
}

// explainDamage recognises what a transfer in text mode does to a snapshot. The
// class table at its start has plenty of line feeds and high bytes to show it.
func explainDamage(head []byte, err error) error {
	if _, ok := errors.AsType[*hs.FormatError](err); !ok {
		return err
	}
	feeds := bytes.Count(head, []byte("\n"))
	switch {
	case feeds > 2 && bytes.Count(head, []byte("\r\n")) == feeds:
		return fmt.Errorf("its line feeds were turned into CRLF by a text-mode transfer; %s (%w)", textMode, err)
	case len(head) == sniffSize && feeds == 0:
		return fmt.Errorf("%w; it has no line feeds, so a text-mode transfer may have replaced them", err)
	case bytes.Contains(head, []byte("\ufffd")), len(head) == sniffSize && utf8.Valid(bytes.TrimRight(head, "\xc2\xc3")):
		return fmt.Errorf("it was converted to UTF-8 by a text-mode transfer; %s (%w)", textMode, err)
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
