//go:build unix

package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestAVMIsFoundAsPeopleNameIt(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	url := startFakeVM(t, nil, fakeCall.sendAll).url
	require.NoError(t, os.WriteFile(filepath.Join(folder, "dart.json"), []byte(`{"uri":"`+url+`"}`), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "flutter.txt"), []byte(strings.Replace(url, "http", "ws", 1)+"ws"), 0o600))
	for _, source := range []string{"dart.json", "flutter.txt", "\x1b[34m" + url + "\x1b[0m"} {
		const check = "assert count==1 filter statics Bytes"
		for _, args := range [][]string{
			{source, "-c", check},
			{"-c", "load " + source, "-c", check},
			{"capture", source, "-o", "a.heapsnapshot"},
			{"watch", source, "--out", "w", "--force", "--for", "10ms"},
		} {
			p := launch(t, folder, "heapsh", args...).end(t, 0)
			assert.NotContains(t, p.stdout.String()+p.stderr.String(), fakeToken)
		}
	}
}

func TestAVerdictTellsOfNativeMemory(t *testing.T) {
	t.Parallel()
	vm := startFakeVM(t, nil, func(c fakeCall) {
		// The header has the isolate's name, two sizes, and then the external size.
		const before = "main\x00\x00"
		declared := binary.AppendUvarint([]byte(before), uint64(c.number)*(40<<20))
		c.chunk("i1", true, bytes.Replace(smallHeap(), []byte(before+"\x00"), declared, 1))
		c.reply(`"result":{"type":"Success"}`)
	})
	p := launch(t, t.TempDir(), "heapsh", "watch", vm.url, "--out", ".", "--for", "10ms").end(t, 0)
	assert.Contains(t, p.stdout.String(), "Another 80.0 MiB was native memory on no object (+40.0 MiB since the start).")
}

func TestCtrlCWhileStandardInputIsSilent(t *testing.T) {
	t.Parallel()
	p := launch(t, t.TempDir(), "heapsh", "-c", "help quit", "-c", "load -")
	p.stdout.await(t, "quit", 1)
	require.NoError(t, p.Process.Signal(os.Interrupt))
	p.end(t, 130)
}

func TestUnderALimitOnAddresses(t *testing.T) {
	needAddressLimit(t)
	t.Parallel()
	// A header with no flags, name, sizes or classes, which announces 100 million objects and then ends.
	header := append([]byte(dart.Magic), 0, 0, 0, 0, 0, 0, 0)
	header = binary.AppendUvarint(header, 100_000_000)
	limited := func(args ...string) *process {
		// The C library would reserve 64 MB for each thread, of which a busy machine starts more.
		script := []string{"-c", `ulimit -v 1700000; export MALLOC_ARENA_MAX=1; exec heapsh "$@"`, "sh", heaptest.Testdata("zoo", "dart-3.12.heapsnapshot.gz")}
		p := launch(t, t.TempDir(), heaptest.Tool(t, "sh"), append(script, args...)...)
		_, _ = p.stdin.Write(header)
		require.NoError(t, p.stdin.Close())
		return p
	}
	limited("-c", "suspects", "-c", "dominators").end(t, 0)

	p := limited("--keep-going", "-c", "load -", "-c", `filter dead "Garbage"`).end(t, 2)
	assert.Regexp(t, `^[^\n]*100,000,000 objects[^\n]*--force tries anyway\n$`, p.stderr.String())
	assert.Contains(t, p.stdout.String(), "1,000 objects", "what was loaded stays loaded")

	for _, args := range [][]string{{"-c", "load --force -"}, {"--force", "-c", "load -"}} {
		stderr := limited(args...).end(t, 2).stderr.String()
		assert.NotContains(t, stderr, "tries anyway")
		assert.Contains(t, stderr, "cut short")
	}
}

func TestAMapOfNamesAppliesToALiveVM(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	vm := startFakeVM(t, nil, fakeCall.sendAll)
	p := launch(t, folder, "heapsh", "--names", "map.json", vm.url, "-c", "snapshots").end(t, 2)
	assert.Contains(t, p.stderr.String(), "map.json")
	assert.Zero(t, vm.snapshots.Load(), "a missing map is to show before the app is stopped")

	require.NoError(t, os.WriteFile(filepath.Join(folder, "map.json"), []byte(`["Book","Ab"]`), 0o600))
	p = launch(t, folder, "heapsh", "-c", "load --names map.json "+vm.url+" as app", "-c", "save hunt.heapsh").end(t, 0)
	assert.Contains(t, p.stderr.String(), "this heap is not obfuscated")
	assert.Contains(t, string(heaptest.Read(t, filepath.Join(folder, "hunt.heapsh"))), "load --names map.json hunt-app.heapsnapshot as app")
}
