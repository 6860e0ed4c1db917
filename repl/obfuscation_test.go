package repl

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// The SDK's runtime for AOT builds cannot write a snapshot. So these tests are simulated:
// they apply the real obfuscation map of a program to a real heap of it in JIT mode.

// compileShop builds testdata/shop, with some more code in its main library, and returns the obfuscation map.
func compileShop(t *testing.T, more string) (pairs []string) {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, os.DirFS(heaptest.Testdata("shop"))))
	source := filepath.Join(folder, "lib", "main.dart")
	require.NoError(t, os.WriteFile(source, append(heaptest.Read(t, source), more...), 0o600))
	const packages = `{"configVersion": 2, "packages": [{"name": "shop", "rootUri": "lib/"}, {"name": "flutter", "rootUri": "flutter/"}]}`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "packages.json"), []byte(packages), 0o600))
	compile := exec.CommandContext(t.Context(), heaptest.Tool(t, "dart"), "compile", "aot-snapshot", "--packages=packages.json", "-o", "shop.aot",
		"--extra-gen-snapshot-options=--obfuscate", "--extra-gen-snapshot-options=--save-obfuscation-map=map.json", "lib/main.dart")
	compile.Dir = folder
	output, err := compile.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, json.Unmarshal(heaptest.Read(t, filepath.Join(folder, "map.json")), &pairs))
	return pairs
}

// obfuscator rewrites the names in a snapshot.
type obfuscator struct {
	in, out []byte
	// pairs is the map. A JIT heap also has what an AOT build drops, and that is added under made-up names.
	pairs   []string
	renames map[string]string
}

func obfuscate(snapshot []byte, pairs []string) (obfuscated []byte, allPairs []string) {
	o := &obfuscator{in: snapshot, pairs: slices.Clone(pairs), renames: map[string]string{"": ""}}
	for pair := range slices.Chunk(pairs, 2) {
		original, _, _ := strings.Cut(pair[0], "@")
		o.renames[original], _, _ = strings.Cut(pair[1], "@")
	}
	o.copyBytes(uint64(len("dartheap")))
	o.number()
	o.text(keep)
	for range 3 {
		o.number()
	}
	o.objects(o.classes())
	return append(o.out, o.in...), o.pairs
}

func keep(name string) string { return name }

func (o *obfuscator) rename(name string) string {
	if _, known := o.renames[name]; !known {
		o.renames[name] = fmt.Sprint("zz", len(o.pairs))
		o.pairs = append(o.pairs, name, o.renames[name])
	}
	return o.renames[name]
}

func (o *obfuscator) renameLibrary(uri string) string {
	if strings.HasPrefix(uri, "dart:") {
		return uri
	}
	return o.rename(uri)
}

var partOfName = regexp.MustCompile(`(get|set|dyn|init):|<anonymous closure>|[A-Za-z_$][\w$]*`)

func (o *obfuscator) renameParts(name string) string {
	if strings.ContainsAny(name, "&|#") && !strings.ContainsAny(name, "<.") {
		return o.rename(name)
	}
	return partOfName.ReplaceAllStringFunc(name, func(part string) string {
		if strings.ContainsAny(part, ":<") || part == "dynamic" || part == "void" {
			return part
		}
		return o.rename(part)
	})
}

func (o *obfuscator) classes() (names []string) {
	for range o.number() {
		o.number()
		name := o.take()
		libraryName := o.take()
		library := o.take()
		names = append(names, library+name)
		renameField := o.rename
		if library != "" {
			name = o.rename(name)
		} else if name != "Isolate" {
			renameField = keep
		}
		o.put(name)
		o.put(libraryName)
		o.put(o.renameLibrary(library))
		o.text(keep)
		for range o.number() {
			o.number()
			o.number()
			o.text(renameField)
			o.text(keep)
		}
	}
	return names
}

func (o *obfuscator) objects(classes []string) {
	renames := map[string]func(string) string{
		"Class": o.renameParts, "Function": o.renameParts, "Field": o.renameParts, "Code": o.renameParts,
		"TypeArguments": o.renameParts, "Library": o.renameLibrary, "Script": o.renameLibrary,
	}
	o.number()
	for range o.number() {
		class := classes[o.number()-1]
		o.number()
		const boolean, integer, double, latin1, utf16, length, name = 2, 3, 4, 5, 6, 7, 8
		switch tag := o.number(); tag {
		case boolean, integer, length:
			o.number()
		case double:
			o.copyBytes(8)
		case latin1, utf16:
			o.number()
			o.copyBytes(o.number() * (tag - latin1 + 1))
		case name:
			if rename := renames[class]; rename != nil {
				o.text(rename)
			} else {
				o.text(keep)
			}
		}
		for range o.number() {
			o.number()
		}
	}
}

func (o *obfuscator) number() uint64 {
	size := slices.IndexFunc(o.in, func(b byte) bool { return b < 0x80 }) + 1
	n, _ := binary.Uvarint(o.in)
	o.copyBytes(uint64(size))
	return n
}

func (o *obfuscator) copyBytes(n uint64) {
	o.out = append(o.out, o.in[:n]...)
	o.in = o.in[n:]
}

func (o *obfuscator) take() string {
	length, size := binary.Uvarint(o.in)
	text := string(o.in[size:][:length])
	o.in = o.in[size+len(text):]
	return text
}

func (o *obfuscator) put(text string) {
	o.out = append(binary.AppendUvarint(o.out, uint64(len(text))), text...)
}

func (o *obfuscator) text(change func(string) string) { o.put(change(o.take())) }

func writeMap(t *testing.T, pairs []string) string {
	path := filepath.Join(t.TempDir(), "map.json")
	text, err := json.Marshal(pairs)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

func TestASimulatedObfuscatedHeapGivesThePlainAnswers(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	t.Parallel()
	pairs := compileShop(t, "")
	otherPairs := compileShop(t, "@pragma('vm:entry-point')\nclass Coupon { final discount = Duration(days: 1); }\n")
	heaps := []string{heaptest.Testdata("shop", "shop.heapsnapshot.zst")}
	if shared := os.Getenv("HEAPSH_SHARED"); shared != "" {
		heaps = append(heaps, filepath.Join(shared, "flutter", "leaky-profile-3.heapsnapshot.zst"))
	}
	for _, plain := range heaps {
		data, allPairs := obfuscate(heaptest.Read(t, plain), pairs)
		heap := filepath.Join(t.TempDir(), strings.TrimSuffix(filepath.Base(plain), ".zst"))
		require.NoError(t, os.WriteFile(heap, data, 0o600))
		require.Contains(t, newHarness(t, Text, heap).stderr.String(), "this heap is obfuscated")
		newHarness(t, Text, heap).expect(StatusError, "--names", "suspects --fail --min 1GB", "assert count==0 ended", "assert count==0 filter live CartModel")

		want := newHarness(t, Text, plain)
		got := newHarnessWith(t, Config{Names: writeMap(t, allPairs), Strict: true}, heap)
		for _, line := range []string{
			"suspects -n -1", "stats -n -1 ended", "stats -n -1 mine live", "stats -n -1 --by type live", "stats -n -1 filter live +State",
			"why filter live _ProductPageState", "dominators", "fields",
		} {
			assert.Equal(t, want.run(line), got.run(line), line)
		}

		wrongPairs := slices.Concat(otherPairs, allPairs[len(pairs):])
		// Flutter's libraries are not in the shop's map, so the other build's has to have them one place off too.
		if i := slices.Index(wrongPairs, "package:flutter/src/widgets/framework.dart"); i >= 0 {
			wrongPairs[i] = "package:flutter/src/widgets/gesture_detector.dart"
		}
		other := newHarnessWith(t, Config{Names: writeMap(t, wrongPairs)}, heap)
		assert.Contains(t, other.stderr.String(), "were not used: it is of another build")
		assert.NotContains(t, other.run("stats -n -1 live"), "_ProductPageState")
		assert.Contains(t, newHarnessWith(t, Config{Names: writeMap(t, pairs)}, plain).stderr.String(), "this heap is not obfuscated")
	}
}
