package dartvm_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/internal/dartvm"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// notedProgram is testdata/programs/noted, running on a real VM.
type notedProgram struct {
	*dartvm.Describer
	client  *vmservice.Client
	t       *testing.T
	folder  string
	url     string
	isolate vmservice.Isolate
	output  *bufio.Scanner
	taken   int
}

func startNoted(t *testing.T, tool, mode string, flags ...string) *notedProgram {
	return startNotedIn(t, heaptest.Testdata("programs", "noted"), tool, mode, flags...)
}

func startNotedIn(t *testing.T, source, tool, mode string, flags ...string) *notedProgram {
	if testing.Short() {
		t.Skip("this test waits for a Dart VM")
	}
	p := &notedProgram{t: t, folder: t.TempDir()}
	flags = append(flags, "--enable-vm-service=0", "--packages="+filepath.Join(source, "packages.json"), filepath.Join(source, "main.dart"), mode, p.folder)
	run := exec.CommandContext(t.Context(), heaptest.Tool(t, tool), flags...)
	stdout, err := run.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, run.Start())
	t.Cleanup(func() { _ = run.Wait() })
	p.output = bufio.NewScanner(stdout)
	p.url = p.await(`http://\S+=/`)
	p.await("^ready$")

	address, err := vmservice.ParseAddress(p.url)
	require.NoError(t, err)
	client, err := vmservice.Dial(t.Context(), address, vmservice.Options{})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	p.isolate, err = client.FindIsolate(t.Context(), "")
	require.NoError(t, err)
	p.Describer = dartvm.NewDescriber(client)
	p.client = client
	return p
}

func (p *notedProgram) await(pattern string) string {
	for form := regexp.MustCompile(pattern); p.output.Scan(); {
		if found := form.FindString(p.output.Text()); found != "" {
			return found
		}
	}
	p.t.Fatalf("the program ended without printing %s", pattern)
	return ""
}

// order makes the file that the program waits for, and waits for its answer.
func (p *notedProgram) order(file, answer string) {
	require.NoError(p.t, os.WriteFile(filepath.Join(p.folder, file), nil, 0o600))
	p.await("^" + answer + "$")
}

func (p *notedProgram) snapshot(options target.CaptureOptions) string {
	p.taken++
	path := filepath.Join(p.folder, fmt.Sprint(p.taken, ".heapsnapshot"))
	_, err := p.Capture(p.t.Context(), p.isolate, path, options, nil)
	require.NoError(p.t, err)
	return path
}

func loadNoted(t *testing.T, path string) paths.Reader {
	found, err := loader.Load(t.Context(), path, loader.Options{Warn: func(message string) { t.Error(message) }})
	require.NoError(t, err)
	return paths.Reader{Graph: found[0].Graph}
}

// markedLine is the location of the line of the program that ends in "// @mark".
func markedLine(t *testing.T, mark string) string {
	for _, name := range []string{"main.dart", "lib/model.dart"} {
		file := heaptest.Testdata("programs", "noted", name)
		lines := strings.Split(string(heaptest.Read(t, file)), "\n")
		if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), "// @"+mark) }); i >= 0 {
			return fmt.Sprint(filepath.ToSlash(file), ":", i+1)
		}
	}
	t.Fatalf("no line is marked @%s", mark)
	return ""
}

// objectsCalled selects by title or, for one such as "List 77", also by length.
func objectsCalled(r paths.Reader, title string) hs.Set {
	set := r.Graph.NewSet()
	for o := range r.Graph.Everything().All() {
		if r.Graph.Class(o).Origin > hs.OriginSDK || !strings.HasPrefix(title, r.BareTitle(o)) {
			continue
		}
		if length, _ := r.Graph.Runtime().Length(o); title == r.BareTitle(o) || title == fmt.Sprint(r.BareTitle(o), " ", length) {
			set.Add(o)
		}
	}
	return set
}

func whyOf(t *testing.T, r paths.Reader, set hs.Set) []paths.Reason {
	why, err := paths.Why(t.Context(), r, set, paths.WhyOptions{Groups: -1, Holds: -1})
	require.NoError(t, err)
	require.NotEmpty(t, why.Groups)
	return why.Groups
}

// localsByValue has, for each value that a function's frame holds, the names that it got.
// A value reads as for objectsCalled.
func localsByValue(r paths.Reader, function string) map[string][]string {
	names := map[string][]string{}
	for m := range r.Members(hs.Root) {
		if m.Kind != hs.LinkLocal || m.Name != function {
			continue
		}
		value := r.BareTitle(m.Ref.Target())
		if length, certainty := r.Graph.Runtime().Length(m.Ref.Target()); certainty == hs.Exact {
			value += fmt.Sprint(" ", length)
		}
		name, _, _ := strings.Cut(r.Label(hs.Root, m.Link, false), " in ")
		if !slices.Contains(names[value], name) {
			names[value] = append(names[value], name)
		}
	}
	return names
}
