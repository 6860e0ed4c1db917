package repl_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/heapsh/heapsh/repl"
)

func ExampleSession() {
	ctx := context.Background()
	session := repl.New(repl.Config{Stdout: os.Stdout, Stderr: os.Stderr, Format: repl.JSON})
	defer session.Close()
	if session.Load(ctx, "../testdata/zoo/dart-3.12.heapsnapshot.gz") {
		session.Run(ctx, "example", strings.NewReader(`garbage = filter dead "Garbage"`))
	}
	fmt.Println("status", session.Status())
	// Output:
	// {"command":"eval","name":"garbage","count":1000,"bytes":16000,"warnings":[]}
	// status 0
}
