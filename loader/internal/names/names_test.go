package names

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// smallMap maps column 2 of line 1 to main at line 3 of "my app.dart", and ends that at
// column 9. Line 3 starts with encode, at line 8 of the SDK's json.dart. Two calls are
// inlined, one from offset 10 to 16, and within it one from 12 to 14.
const smallMap = `{
  "version": 3,
  "sources": ["../lib/my%20app.dart", "org-dartlang-sdk:///lib/convert/json.dart"],
  "names": ["main", "encode", "Download"],
  "mappings": "A;EAEAA,O;;ACKAC;;AAAAA",
  "x_org_dartlang_dart2js": {"minified_names": {"global": "aI,2,eD,0", "instance": ""}, "frames": "UAEACECKACE,E;"}
}
`

const smallObfuscationMap = "[\n\"Download\",\"Ab\",\n\"_pending\",\"_cd\"\n]\n"

func readString(t *testing.T, text string) (*Map, error) {
	path := filepath.Join(t.TempDir(), "names.map")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Read(path)
}

// savings are the ways in which a map is changed on its way to the user.
var savings = map[string]func(string) string{
	"plain":  func(text string) string { return text },
	"BOM":    func(text string) string { return "\ufeff" + text },
	"CRLF":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"prefix": func(text string) string { return ")]}'\r\n" + text },
	"UTF-16": func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		return string(data)
	},
	"gzip": func(text string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte("\ufeff" + text))
		_ = w.Close()
		return packed.String()
	},
	"zstd": func(text string) string {
		w, _ := zstd.NewWriter(nil)
		return string(w.EncodeAll([]byte(text), nil))
	},
}

func TestMapsAsPeopleSaveThem(t *testing.T) {
	for name, save := range savings {
		t.Run(name, func(t *testing.T) {
			m, err := readString(t, save(smallMap))
			require.NoError(t, err)
			assert.Equal(t, JavaScript, m.Kind)
			assert.Equal(t, map[string]string{"aI": "Download", "eD": "main"}, m.Originals)

			m, err = readString(t, save(smallObfuscationMap))
			require.NoError(t, err)
			assert.Equal(t, Obfuscation, m.Kind)
			assert.Equal(t, map[string]string{"Ab": "Download", "_cd": "_pending"}, m.Originals)
		})
	}
}

// faults are files that are no maps, and what is said of each.
var faults = map[string]string{
	" \n":                                          "the file is empty",
	"(function dartProgram(){})()":                 "build with --source-maps",
	"\x00asm\x01\x00\x00\x00":                      "ends in .wasm.map",
	"\x7fELF\x02":                                  "--split-debug-info",
	"dartheap\x00":                                 "this is a heap snapshot",
	`{"snapshot":{"meta":{}},"nodes":[1]}`:         "this is a heap snapshot",
	"\n<!DOCTYPE html>":                            "this is HTML",
	"hello":                                        `it starts with "hello"`,
	`{"name":"app"}`:                               `it has no "mappings"`,
	`{"version":3,"sections":[{}]}`:                "section 1 of the source map",
	`{"version":2,"mappings":""}`:                  "has version 2",
	`{"version":3,"mappings":"g"}`:                 "the source map is damaged",
	smallMap[:100]:                                 "the source map is cut short",
	savings["gzip"](smallMap)[:60]:                 "the gzip data is cut short",
	strings.Replace(smallMap, "aI,2", "aI,3", 1):   `"aI" is to be name "3" of its 3`,
	strings.Replace(smallMap, "aI,2", "aI", 1):     "do not make pairs",
	strings.Replace(smallMap, `"main"`, `main`, 1): "the source map is damaged at byte",
	strings.Replace(smallMap, "UAEAC", "UKEAC", 1): "inlined calls cannot be read",
	strings.Replace(smallMap, "E,E;", "E,E", 1):    "inlined calls cannot be read",
	`[]`:            "the obfuscation map is empty",
	`["a","b","c"]`: "its 3 names do not make pairs",
	`[{"a":1}]`:     "no obfuscation map: it has an unexpected object",
	`["a","b`:       "the obfuscation map is cut short",
}

func TestFaultsNameTheirCause(t *testing.T) {
	for text, message := range faults {
		_, err := readString(t, text)
		assert.ErrorContains(t, err, "names.map: ", "%q", text)
		assert.ErrorContains(t, err, message, "%q", text)
	}
	_, err := Read(t.TempDir())
	assert.ErrorContains(t, err, "this is a folder")
	_, err = Read(filepath.Join(t.TempDir(), "missing.map"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

// spell is a place as "name file:line", or "" if there is none.
func spell(place Place, ok bool) string {
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s %s:%d", place.Name, filepath.ToSlash(place.Source.File()), place.Line)
}

func TestLocate(t *testing.T) {
	m, err := Parse(strings.NewReader(smallMap), "")
	require.NoError(t, err)
	for position, want := range map[[2]int]string{
		{1, 2}: "main lib/my app.dart:3",
		{1, 8}: "main lib/my app.dart:3",
		{3, 0}: "encode org-dartlang-sdk:///lib/convert/json.dart:8",
		// These have no source: before a mapping, after its end, on a line without any, and outside the file.
		{1, 1}: "", {1, 9}: "", {4, 0}: "", {-1, -1}: "", {6, 0}: "",
	} {
		assert.Equal(t, want, spell(m.Locate(position[0], position[1])), position)
	}
}

func TestAnIndexMapWithoutNames(t *testing.T) {
	m, err := Parse(strings.NewReader(`{"version":3,"sections":[
		{"offset":{"line":1,"column":0},"map":{"version":3,"sourceRoot":"src","sources":["a.ts"],"names":[],"mappings":"AAMA;AACA"}},
		{"offset":{"line":2,"column":10},"map":{"version":3,"sources":["b.ts"],"names":[],"mappings":"AAAA,IAEA;AACA"}}]}`), "")
	require.NoError(t, err)
	for position, want := range map[[2]int]string{
		{0, 5}: "", {1, 0}: " src/a.ts:7", {2, 9}: " src/a.ts:8", {2, 10}: " b.ts:1", {2, 14}: " b.ts:3", {3, 0}: " b.ts:4",
	} {
		assert.Equal(t, want, spell(m.Locate(position[0], position[1])), position)
	}
}

func TestAFileExistsOrIsGivenWithinItsProject(t *testing.T) {
	root := t.TempDir()
	present := filepath.Join(root, "present.ts")
	require.NoError(t, os.WriteFile(present, nil, 0o600))
	wanted := map[string]string{
		"../present.ts":                         present,
		"../../../lib/src/gone.dart":            "lib/src/gone.dart",
		"file:///builder/shop/lib/main.dart":    "lib/main.dart",
		"file:///builder/shop/lib/src/a.dart":   "lib/src/a.dart",
		"file:///builder/shared/lib/src/b.dart": "shared/lib/src/b.dart",
		"webpack://shop/./src/cart.ts":          "src/cart.ts",
		"https://shop.test/src/cart.ts":         "https://shop.test/src/cart.ts",
	}
	for _, source := range sourcesOf(&sourceMap{Sources: slices.Collect(maps.Keys(wanted))}, filepath.Join(root, "build")) {
		assert.Equal(t, wanted[source.URL], source.File())
	}
}

func TestInlined(t *testing.T) {
	m, err := Parse(strings.NewReader(smallMap), "")
	require.NoError(t, err)
	const outer, inner = "encode at lib/my app.dart:3", "Download at org-dartlang-sdk:///lib/convert/json.dart:8"
	for offset, want := range map[int][]string{
		-1: nil, 9: nil, 10: {outer}, 11: {outer}, 12: {outer, inner}, 14: {outer}, 16: nil, 1000: nil,
	} {
		var calls []string
		for _, inlined := range m.Inlined(offset) {
			calls = append(calls, inlined.Function+" at"+spell(inlined.Call, true))
		}
		assert.Equal(t, want, calls, offset)
	}
}

func FuzzParse(f *testing.F) {
	for _, save := range savings {
		f.Add([]byte(save(smallMap)))
		f.Add([]byte(save(smallObfuscationMap)))
	}
	for text := range faults {
		f.Add([]byte(text))
	}
	// This mapping is into a source that the map does not have.
	f.Add([]byte(strings.Replace(smallMap, "EAEAA", "EKEAA", 1)))
	f.Add([]byte(`{"version":3,"sources":["org-dartlang-sdk:///lib/core/a.dart","../lib/a.dart"],"names":["A.f"],"mappings":"CCAAA,YAAEA;KACAA,OAAIA"}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(bytes.NewReader(data), "build")
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		if build := m.Build([]byte("f(a){return a.b}\ng(){$.c=this.d}"), nil); build != nil {
			for _, use := range build.Uses {
				require.Less(t, use.File, len(build.Files))
			}
		}
		for i := range 64 {
			if place, ok := m.Locate(i/8, i%8); ok {
				require.NotPanics(t, func() { place.Source.File() })
			}
			for _, call := range m.Inlined(i) {
				require.Positive(t, call.Call.Line)
			}
		}
	})
}
