package names

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const wanted = "give the build's source map (main.dart.js.map, main.dart.wasm.map) or the file that --save-obfuscation-map wrote"

// foreignFormats are what people hand over in place of a map.
var foreignFormats = []struct{ magic, verdict string }{
	{"\x00asm", "this is the WebAssembly module itself; give its source map, which ends in .wasm.map"},
	{"\x7fELF", "this is a library or a file of --split-debug-info; give the file that --save-obfuscation-map wrote"},
	{"dartheap", "this is a heap snapshot; " + wanted},
	{"<", "this is HTML or XML; did a download save an error page, or the app's own page?"},
}

// foreignError says what a file is that is not JSON.
func foreignError(text []byte) error {
	start := bytes.TrimSpace(text)
	if len(start) == 0 {
		return errors.New("the file is empty")
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(start, []byte(format.magic)) {
			return errors.New(format.verdict)
		}
	}
	if bytes.Contains(text, []byte("function dartProgram()")) {
		return errors.New("this is the compiled JavaScript; build with --source-maps, and give the file that ends in .js.map")
	}
	quoting := fmt.Errorf("this is no map of names: it starts with %q; %s", start[:min(len(start), 24)], wanted)
	return words.QuotingFile(quoting, "this is no map of names; "+wanted)
}

// jsonError words a fault in the JSON of a file that was taken for the given kind of map.
func jsonError(kind string, text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if syntax.Offset >= int64(len(text)) {
			return fmt.Errorf("the %s is cut short: its JSON ends after %d bytes", kind, len(text))
		}
		damaged := fmt.Sprintf("the %s is damaged at byte %d", kind, syntax.Offset)
		return words.QuotingFile(fmt.Errorf("%s: %w", damaged, err), damaged)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("this JSON is no %s: it has an unexpected %s at byte %d; %s", kind, wrong.Value, wrong.Offset, wanted)
	}
	return err
}
