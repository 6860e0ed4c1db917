package query_test

import (
	"context"
	"fmt"
	"log"

	"github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/query"
)

func exampleEnv(ctx context.Context) *query.Env {
	snapshots, err := loader.Load(ctx, "../testdata/export/unfixed-after.heapsnapshot.zst", loader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	return &query.Env{Graph: snapshots[0].Graph}
}

// Select objects, and ask why they are alive.
func ExampleEnv_Query() {
	ctx := context.Background()
	env := exampleEnv(ctx)
	giant, err := env.Query(ctx, "largest (filter live String)")
	if err != nil {
		log.Fatal(err)
	}
	answer, err := paths.Why(ctx, paths.Reader{Graph: env.Graph}, giant, paths.WhyOptions{Groups: 1, Holds: 5})
	if err != nil {
		log.Fatal(err)
	}
	for _, hold := range answer.Groups[0].Holds {
		fmt.Println(hold.Path)
	}
	// Output: static Exporter.pending → ["trace.json"] → Download.content
}

// Walk the graph from the objects that a query selects.
func ExampleEnv_Query_walk() {
	ctx := context.Background()
	env := exampleEnv(ctx)
	downloads, err := env.Query(ctx, `filter live "Download"`)
	if err != nil {
		log.Fatal(err)
	}
	for download := range downloads.All() {
		for member := range env.Graph.Members(download) {
			if value := env.Graph.Value(member.Ref.Target()); value.Type == heapsnapshot.ValueString {
				fmt.Printf("%s: %.15s\n", member.Name, value.Text)
			}
		}
	}
	// Output:
	// name: trace.json
	// content: {"traceBinary":
}
