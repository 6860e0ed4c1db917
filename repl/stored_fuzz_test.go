package repl

// These targets are for the files that heapsh reads beside a snapshot. Any of them may be damaged or edited.

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// growingShelf is three snapshots of a run with one leak, named a, b and c.
func growingShelf(t testing.TB) (files []string) {
	for i, name := range []string{"a", "b", "c"} {
		h, _ := shelfHeap([]int{1, 2, 3, 4, 5, 6}[:2*i+2]...)
		files = append(files, heapFile(t, name, h))
	}
	return files
}

// checks are the commands that read a baseline or a list of signatures.
var checks = []string{"leaks --min 1kB %s a b c", "suspects %s"}

// answerOrRefuse runs a line that may fail, but must then say why.
func answerOrRefuse(t *testing.T, h *harness, line string) {
	h.stdout.Reset()
	h.stderr.Reset()
	if h.Run(t.Context(), "test", strings.NewReader(line)) {
		require.NotEmpty(t, h.stdout.String(), line)
	} else {
		require.Contains(t, h.stderr.String(), "error: ", line)
	}
}

// fuzzOption gives each check a file, as the value of an option.
func fuzzOption(f *testing.F, files []string, option string) {
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "stored")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		h := newHarness(t, Text, files...)
		for _, check := range checks {
			answerOrRefuse(t, h, strings.Replace(check, "%s", option+" "+query.QuoteIfNeeded(path), 1))
		}
	})
}

func FuzzBaseline(f *testing.F) {
	files := growingShelf(f)
	own := newHarness(f, JSON, files...)
	require.NotEmpty(f, decode[result.Findings](own, "leaks --min 1kB a b c").Findings)
	f.Add(own.run("leaks --min 1kB a b c"))
	f.Add(own.run("suspects"))
	// The findings of another program have to be searched for.
	f.Add(newHarness(f, JSON, heaptest.Testdata("shop", "shop.heapsnapshot.zst")).run("suspects"))
	f.Add(`{"command":"hunt","version":1,"findings":[{"signature":"leak-00000000"}],"unverified":[{"signature":"leak-00000000-2","witness":{"form":"more"}}]}`)
	fuzzOption(f, files, "--baseline")
}

func FuzzAcceptedSignatures(f *testing.F) {
	files := growingShelf(f)
	f.Add(newHarness(f, Text, files...).run("leaks --min 1kB a b c"))
	f.Add("leak-137e3f28  # the cart\r\naccumulation-7e47a550-2\n\ufeffgarbage\n")
	fuzzOption(f, files, "--accept")
}

// The timeline is what a hunt's or a watch's folder has besides snapshots, a script and a baseline.
func FuzzTimelineOfAFolder(f *testing.F) {
	const start = `{"event":"start","ms":0,"version":1,"isolate":"main","runtime":"node","spike_bytes":100`
	const samples = `{"event":"sample","ms":0,"used":10}` + "\n" + `{"event":"sample","ms":900,"used":500}` + "\n"
	f.Add(start + `,"hunt":true}` + "\n" + samples +
		`{"event":"snapshot","ms":901,"name":"a","file":"a.heapsnapshot","heap_bytes":500}` + "\n" + `{"event":"end","ms":902,"ending":"rounds"}` + "\n")
	f.Add(start + "}\n" + samples +
		`{"event":"spike","ms":900,"spike":{"number":1,"low_ms":0,"low_bytes":10,"high_ms":900,"high_bytes":500,"in_one_call":true}}` + "\n" +
		`{"event":"pause","ms":900,"pause":{"of_spike":1,"stack":[{"function":"f()"}],"locals":[{"name":"x","call":0,"length":9,"bytes":400}]}}` + "\n" +
		`{"event":"profile","ms":901,"profile":{"of_spike":1,"basis":"bytes","frames":[{"function":"f()","own":true}],"stacks":[{"calls":[0],"amount":400}]}}` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "timeline.jsonl")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		for _, format := range []Format{Text, JSON} {
			answerOrRefuse(t, newHarness(t, format), "timeline "+query.QuoteIfNeeded(path))
		}
	})
}

// An edit of the source may cost a finding its line, but changes no finding.
func FuzzEditedSource(f *testing.F) {
	f.Add(string(heaptest.Read(f, heaptest.Testdata("shop", "lib", "main.dart"))))
	folder := f.TempDir()
	require.NoError(f, os.Mkdir(filepath.Join(folder, "lib"), 0o700))
	h := newHarnessWith(f, Config{Format: JSON, SourceFolders: []string{folder}}, heaptest.Testdata("shop", "shop.heapsnapshot.zst"))
	signatures := func(t testing.TB) (all []string) {
		h.t = t
		for _, finding := range decode[result.Findings](h, "suspects").Findings {
			all = append(all, finding.Signature)
		}
		return all
	}
	want := signatures(f)
	require.NotEmpty(f, want)
	f.Fuzz(func(t *testing.T, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "lib", "main.dart"), []byte(text), 0o600))
		require.Equal(t, want, signatures(t))
	})
}
