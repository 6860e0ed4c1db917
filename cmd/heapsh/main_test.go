package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/scripts, and the output in the docs")

// TestMain puts this test binary on the PATH as heapsh, and as the stand-ins.
func TestMain(m *testing.M) {
	_ = os.Unsetenv("GOGC") // It is meant for the tests; heapsh is to tune its own collector.
	testscript.Main(m, map[string]func(){"heapsh": main, "visit": visitMain, "flutter": flutterMain})
}

// TestScripts runs the program as a user would.
func TestScripts(t *testing.T) {
	params := scriptParams()
	params.Dir = heaptest.Testdata("scripts")
	params.UpdateScripts = *update
	testscript.Run(t, params)
}

// scriptParams gives scripts $TESTDATA, the testdata folder, and "status N heapsh …",
// which runs the program and checks its exact exit status.
func scriptParams() testscript.Params {
	return testscript.Params{
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", heaptest.Testdata())
			env.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": func(ts *testscript.TestScript, _ bool, args []string) {
			status := 0
			err := ts.Exec(args[1], args[2:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				status = exit.ExitCode()
			} else {
				ts.Check(err)
			}
			if strconv.Itoa(status) != args[0] {
				ts.Fatalf("exit status %d, want %s", status, args[0])
			}
		}},
	}
}
