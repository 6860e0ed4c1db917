package repl

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func TestEndedObjectsOfTheSDKAndNamesAsInTheSource(t *testing.T) {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	path := filepath.Join(t.TempDir(), "heap")
	heaptest.RunDart(t, "programs/ended.dart", path)
	h := newHarness(t, JSON, path)
	h.run("over = follow (filter live Isolate) :ended[A-Z] :fired[A-Z]\nopen = follow (filter live Isolate) :busy[A-Z]")
	require.EqualValues(t, 8, h.total("over").Count)
	require.EqualValues(t, 7, h.total("open").Count)
	assert.Zero(t, h.total("minus over ended").Count)
	assert.Zero(t, h.total("and open ended").Count)
	assert.Empty(t, h.shown("suspects"), "they lie about in any program")

	text := newHarness(t, Text, path)
	assert.Contains(t, text.run("examine follow (filter live Isolate) :ofMixin"), "tear-off Feed.refresh()")
	assert.Contains(t, text.run("examine follow (filter live Isolate) :ofExtension"), "closure in Shouting.shouter()")
}

// packagesHeap is that of a program with one object of a class of each of four packages.
func packagesHeap(t *testing.T) string {
	if testing.Short() {
		t.Skip("runs Dart")
	}
	folder := t.TempDir()
	for name, text := range map[string]string{
		"app/lib/main.dart": `import 'dart:developer';
			import 'package:design/design.dart';
			import 'package:flutter/widgets.dart';
			import 'package:fetched/fetched.dart';
			class App {}
			final kept = [App(), Design(), Widget(), Fetched()];
			void main() { kept.length; NativeRuntime.writeHeapSnapshotToFile('heap'); }`,
		"design/lib/design.dart":                           "class Design {}",
		"sdk/flutter/lib/widgets.dart":                     "class Widget {}",
		"cache/hosted/host/fetched-1.0.0/lib/fetched.dart": "class Fetched {}",
		"packages.json": `{"configVersion": 2, "packages": [
			{"name": "app", "rootUri": "app/lib/"}, {"name": "design", "rootUri": "design/lib/"},
			{"name": "flutter", "rootUri": "sdk/flutter/lib/"}, {"name": "fetched", "rootUri": "cache/hosted/host/fetched-1.0.0/lib/"}]}`,
	} {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, "dart"), "--packages=packages.json", "package:app/main.dart")
	run.Dir = folder
	output, err := run.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return filepath.Join(folder, "heap")
}

func TestWhoseCodeIsMine(t *testing.T) {
	heap := packagesHeap(t)
	classes := func(expression string, packages ...string) (names []string) {
		h := newHarnessWith(t, Config{Format: JSON, Packages: packages}, heap)
		for _, row := range decode[result.Stats](h, "stats "+expression).Rows {
			names = append(names, row.Class)
		}
		return names
	}
	assert.ElementsMatch(t, []string{"App", "Design", "Widget", "Fetched"}, classes("app live"))
	assert.ElementsMatch(t, []string{"App", "Design"}, classes("mine live"))
	assert.ElementsMatch(t, []string{"App", "Fetched"}, classes("mine live", "app", "package:fetched/"))

	h := newHarnessWith(t, Config{Format: JSON, Packages: []string{"ap"}}, heap)
	assert.Len(t, decode[struct{ Warnings []string }](h, "stats mine live").Warnings, 1, "a misspelled package")
}
