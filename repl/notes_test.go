package repl

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

func writeNoted(t *testing.T, path string, heap *heaptest.Heap, notes dart.Notes) string {
	data := heaptest.Read(t, writeHeap(t, path, heap))
	text, err := json.Marshal(notes)
	require.NoError(t, err)
	start := fmt.Sprintf(`{"heapsh_notes":1,"snapshot":{"bytes":%d,"crc32":%d},`, len(data), crc32.ChecksumIEEE(data))
	require.NoError(t, os.WriteFile(path+".notes", append([]byte(start), text[1:]...), 0o600))
	return path
}

// tracedRounds writes a heap for each of three rounds. A round adds twelve Rows to a cache: seven from parse(),
// two from copy(), one without a trace, and two with one hash.
func tracedRounds(t *testing.T) (files []string) {
	const file = "/app/lib/main.dart"
	call := func(function string, line int) dart.NotedCall {
		return dart.NotedCall{Function: function, Library: heaptest.AppLibrary, File: file, Line: line}
	}
	ofFlutter := dart.NotedCall{Function: "Element.build()", Library: "package:flutter/src/widgets/framework.dart", File: "/flutter/framework.dart", Line: 1}
	folder := t.TempDir()
	for rounds := range uint32(3) {
		heap := heaptest.New("1")
		parsed := dart.NotedSite{Class: "Row", Stack: []dart.NotedCall{ofFlutter, call("parse()", 20)}}
		copied := dart.NotedSite{Class: "Row", Stack: []dart.NotedCall{call("copy()", 30)}}
		var rows []hs.ObjectID
		for round := range rounds + 1 {
			first := 100 * (round + 1)
			for _, n := range []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10} {
				rows = append(rows, heap.Identify(heap.Object("Row", 50_000), first+n))
			}
			parsed.Hashes = append(parsed.Hashes, first, first+1, first+2, first+3, first+4, first+5, first+6, first+10)
			copied.Hashes = append(copied.Hashes, first+7, first+8)
		}
		heap.Static("cache", heap.Identify(heap.Object("Cache", 16, heaptest.F("rows", heap.List(rows...))), 1))
		heap.Static("title", heap.String("a title"))
		files = append(files, writeNoted(t, filepath.Join(folder, fmt.Sprintf("r%d.heapsnapshot", rounds+1)), heap, dart.Notes{
			Scripts: []dart.NotedScript{{Library: heaptest.AppLibrary, File: file, Declarations: []dart.NotedDeclaration{
				{Name: "Row", Line: 3}, {Name: "Cache", Line: 10}, {Name: "Cache.rows", Line: 11},
			}}},
			Traced: []string{"Row", "String"}, TracesLost: true,
			Sites: []dart.NotedSite{
				parsed, copied,
				{Class: "_OneByteString", Count: 8, Stack: []dart.NotedCall{call("parse()", 21)}},
				{Class: "_OneByteString", Count: 2},
			},
		}))
	}
	return files
}

func TestWhyTellsLinesAndAllocations(t *testing.T) {
	h := newHarness(t, Text, tracedRounds(t)[0])
	_, rest, _ := strings.Cut(h.run(`why filter live "Row"`), "\n")
	assert.Equal(t, `  declared at /app/lib/main.dart:3
  7 of 12 allocated in parse(), /app/lib/main.dart:20
  2 of 12 allocated in copy(), /app/lib/main.dart:30
  1 of 12 without a trace: made before the tracing began, or fallen out of the VM's buffer
  2 of 12 not joined to a trace: the identity hash is not unique
  1. static cache → Cache.rows → [*]
     rows is at /app/lib/main.dart:11
  That is the only hold: letting go frees 585.9 KiB.
`, rest)
	assert.Contains(t, h.run(`why filter live "_OneByteString"`), `
  not joined to a trace: strings and collections have no identity hash
  of all traced allocations of that class, 8 of 10 were in parse(), /app/lib/main.dart:21
`)
	assert.NotContains(t, h.run(`why filter live "Cache"`), "trace")
	assert.Contains(t, h.run(`examine -n 1 filter live "Row"`), "\n  declared at /app/lib/main.dart:3\n  allocated in parse(), /app/lib/main.dart:20\n")
}

func TestFindingsTellLinesAndAllocations(t *testing.T) {
	files := tracedRounds(t)
	suspects := newHarness(t, Text, files...).run("suspects")
	assert.Contains(t, suspects, "   culprit  Cache.rows\n   at       /app/lib/main.dart:11\n")
	assert.Contains(t, suspects, "   see      Row in /app/lib/main.dart:3\n")
	assert.Contains(t, suspects, "   traced   21 of 36 Row behind it allocated in parse(), /app/lib/main.dart:20\n")

	type found struct {
		Findings []struct {
			Location        string
			CulpritLocation string `json:"culprit_location"`
			Count           int64
			Allocated       paths.Allocated
		}
	}
	leaks := decode[found](newHarness(t, JSON, files...), "leaks r1 r2 r3").Findings
	require.Len(t, leaks, 1)
	assert.Equal(t, "/app/lib/main.dart:3", leaks[0].Location)
	assert.Equal(t, "/app/lib/main.dart:11", leaks[0].CulpritLocation)
	assert.Equal(t, paths.Allocated{
		Count: 36, NotRecorded: 3, Collided: 6, Lost: true,
		Sites: []paths.AllocationSite{
			{Function: "parse()", Location: "/app/lib/main.dart:20", Count: 21},
			{Function: "copy()", Location: "/app/lib/main.dart:30", Count: 6},
		},
	}, leaks[0].Allocated)
}

func TestNotesThatDoNotFitAreAWarning(t *testing.T) {
	files := tracedRounds(t)
	require.NoError(t, os.Rename(files[0]+".notes", files[1]+".notes"))
	h := newHarness(t, JSON)
	loaded := decode[struct {
		Snapshots []struct{ Name string }
		Warnings  []string
	}](h, "load '"+filepath.Join(filepath.Dir(files[0]), "*")+"'")
	assert.Len(t, loaded.Snapshots, 3)
	assert.Equal(t, []string{"ignored " + files[1] + ".notes: it belongs to another snapshot"}, loaded.Warnings)
}
