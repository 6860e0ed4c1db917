package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

// These tests run the builds for other systems under an emulator, against the same
// golden files. HEAPSH_QEMU names qemu-aarch64-static, and HEAPSH_WINE64 Wine's loader.

// emulated is a folder with such a build, and a script called heapsh that starts it.
type emulated struct {
	t      *testing.T
	folder string
	isWine bool
}

func buildFor(t *testing.T, system, architecture string) emulated {
	e := emulated{t: t, folder: t.TempDir(), isWine: system == "windows"}
	e.run([]string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0"}, "go", "build", "-o", e.path("heapsh.exe"), ".")
	return e
}

func (e emulated) path(name string) string { return filepath.Join(e.folder, name) }

// run sends the output to a file: Wine's services would keep a pipe open.
func (e emulated) run(env []string, program string, args ...string) {
	e.t.Helper()
	log, err := os.Create(e.path("log"))
	require.NoError(e.t, err)
	defer func() { _ = log.Close() }()
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), env...)
	command.Stdout = log
	command.Stderr = log
	require.NoError(e.t, command.Run(), "%s", heaptest.Read(e.t, log.Name()))
}

func (e emulated) writeStarter(lines ...string) {
	script := "#!/bin/bash\n" + strings.Join(lines, "\n") + "\n"
	require.NoError(e.t, os.WriteFile(e.path("heapsh"), []byte(script), 0o700))
}

// runScripts runs the scripts in folders of testdata.
func (e emulated) runScripts(t *testing.T, folders ...string) {
	params := scriptParams()
	for _, folder := range folders {
		files, err := filepath.Glob(heaptest.Testdata(folder, "*.txtar"))
		require.NoError(t, err)
		params.Files = append(params.Files, files...)
	}
	// Under QEMU its many searches would take half a minute.
	params.Files = slices.DeleteFunc(params.Files, func(file string) bool { return !e.isWine && filepath.Base(file) == "baseline.txtar" })
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", e.folder+":"+env.Getenv("PATH"))
		return setup(env)
	}
	testscript.Run(t, params)
}

// checkBuild makes sure that it is not the native program that passes the tests.
func (e emulated) checkBuild(t *testing.T, platform string) {
	version := launch(t, e.folder, e.path("heapsh"), "--version").end(t, 0).stdout.String()
	require.Contains(t, version, platform)
}

// checkHistory types at the prompt of two shells, of which the second must know the first one's line.
func (e emulated) checkHistory(t *testing.T, file string, command ...string) {
	term := openTerminal(t, "", command...)
	term.expect("heapsh>")
	term.send("help unload\r")
	term.expect("Drops")
	term.expect("heapsh>")
	term.send("quit\r")
	e.awaitEnd(t, term)
	assert.Equal(t, "help unload\nquit\n", string(heaptest.Read(t, file)))

	term = openTerminal(t, "", command...)
	term.expect("heapsh>")
	term.send("\x1b[A")
	term.expect("quit")
	term.send("\r")
	e.awaitEnd(t, term)
}

// awaitEnd waits for a shell that was told to quit. About once in a hundred times, Wine 8 then
// kills a thread that holds one of Wine's own locks, and waits for that lock for ever.
func (e emulated) awaitEnd(t *testing.T, term *terminal) {
	giveUp := time.AfterFunc(30*time.Second, func() { _ = term.process.Process.Kill() })
	err := term.process.Wait()
	if hasHung := !giveUp.Stop(); hasHung && e.isWine {
		t.Log("Wine hung at the end of the shell")
		return
	}
	require.NoError(t, err)
}

func emulator(t *testing.T, name string) string {
	if testing.Short() {
		t.Skip("it builds for another system")
	}
	return heaptest.Tool(t, name)
}

func TestOnArm64(t *testing.T) {
	qemu := emulator(t, "qemu")
	t.Parallel()
	e := buildFor(t, "linux", "arm64")
	e.writeStarter(fmt.Sprintf(`exec %q %q "$@"`, qemu, e.path("heapsh.exe")))
	e.checkBuild(t, "linux/arm64")
	t.Run("history", func(t *testing.T) {
		e.checkHistory(t, e.path("heapsh.history"), "env", "HEAPSH_HISTORY="+e.path("heapsh.history"), e.path("heapsh"))
	})
	e.runScripts(t, "scripts")
}

// bcryptStandIn is the one function that Go's runtime needs and Wine 8 lacks. It
// forwards to RtlGenRandom, which takes the same arguments.
const bcryptStandIn = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func TestOnWindows(t *testing.T) {
	wine := emulator(t, "wine64")
	linker := emulator(t, "x86_64-w64-mingw32-ld")
	t.Parallel()
	e := buildFor(t, "windows", "amd64")
	env := []string{
		"WINEPREFIX=" + e.path("wine"), "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "DISPLAY=",
		"WINEDLLOVERRIDES=mscoree,mshtml=", // or Wine offers to download .NET and a browser
		"TMPDIR=" + e.folder,               // where the server's socket is; each script would have its own
	}
	server := filepath.Join(filepath.Dir(wine), "wineserver")
	require.NoError(t, os.Mkdir(e.path("wine"), 0o700))
	// One server for this prefix spares each command seconds of start-up.
	e.run(env, server, "--persistent=900")
	t.Cleanup(func() {
		e.run(env, server, "--kill")
		e.run(env, server, "--wait")
	})
	e.run(env, wine, "wineboot", "--init")
	require.NoError(t, os.WriteFile(e.path("bcrypt.def"), []byte(bcryptStandIn), 0o600))
	e.run(nil, linker, "--shared", "--entry=0", "-o", e.path("wine/drive_c/windows/system32/bcryptprimitives.dll"), e.path("bcrypt.def"))
	e.writeStarter(
		`args=()`,
		`for arg; do [[ $arg == /* ]] && arg=Z:${arg//\//\\}; args+=("$arg"); done`,
		// Debian's Wine has no preloader to reserve the addresses that Windows needs, so a random layout can take
		// them, and Wine then ends without a word. A container may forbid turning that off.
		`fixed=(setarch -R); "${fixed[@]}" true 2>/dev/null || fixed=()`,
		fmt.Sprintf(`exec "${fixed[@]}" env '%s' %q %q "${args[@]}"`, strings.Join(env, "' '"), wine, e.path("heapsh.exe")),
	)
	e.checkBuild(t, "windows/amd64")
	t.Run("history", func(t *testing.T) {
		users, err := filepath.Glob(e.path("wine/drive_c/users/*/AppData/Local"))
		require.NoError(t, err)
		require.Len(t, users, 1)
		e.checkHistory(t, filepath.Join(users[0], "heapsh", "history"), "env", "-u", "HEAPSH_HISTORY", "-u", "XDG_STATE_HOME", e.path("heapsh"))
	})
	e.runScripts(t, "scripts", "scripts/windows")
}
