package loader_test

import (
	"context"
	"fmt"
	"log"

	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/loader"
)

func ExampleLoad() {
	ctx := context.Background()
	snapshots, err := loader.Load(ctx, "../testdata/zoo/dart-3.12.heapsnapshot.gz", loader.Options{})
	if err != nil {
		log.Fatal(err)
	}
	graph := snapshots[0].Graph
	live, err := reach.Live(ctx, graph)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: %+v\n", snapshots[0].Name, graph.Total(live))
	// Output: dart-3.12: {Count:68841 Bytes:5875296}
}
