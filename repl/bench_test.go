package repl

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/query"
)

// BenchmarkWarm times single commands, once the indexes exist, on the snapshot in
// $HEAPSH_BENCH or else on the export's peak.
func BenchmarkWarm(b *testing.B) {
	path := os.Getenv("HEAPSH_BENCH")
	if path == "" {
		path = exportSnapshot("unfixed-peak")
	}
	h := newHarness(b, JSON, path)
	h.run("one = sample (filter (closure statics) String)\nwhy one\nsome = filter live Map")
	for _, line := range []string{
		"filter live String", "dfilter live <100", "dfilter live foo", "follow live", "users some", "stats live", "types", "tree", "dominators",
		"closure some", "closure statics", "retained some", "freed :data_", "why one", "refs one", "examine one", "suspects",
		"where live .parent!=null", "where live length>2", "where live .label~7$", "stats --by .topic live", "stats --by type live", "stats --by length --buckets live",
		"fields", "duplicates",
	} {
		b.Run(line, func(b *testing.B) {
			if query.LookupOperator(query.Words(line)[0].Text) != nil {
				line = "last = " + line
			}
			for b.Loop() {
				h.run(line)
			}
		})
	}
}

// BenchmarkShapes loads a heap of five million objects in each awkward shape, and
// runs every kind of command on it.
func BenchmarkShapes(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(heaptest.Shapes)) {
		b.Run(name, func(b *testing.B) {
			path := writeHeap(b, filepath.Join(b.TempDir(), "a"), heaptest.Shapes[name](5_000_000))
			h := newHarness(b, JSON, path, path)
			h.run("target = filter live Target")
			for _, line := range []string{
				"dominators", "types --app", "tree", "tree --app target", "refs --app target", "why target", "why live", "retainers target", "retainers live", "dstats live",
				"examine largest live", "stats uclosure target", "stats retained target", "fields", "duplicates", "suspects", "diff --by path a a-2", "leaks a a-2",
			} {
				b.Run(line, func(b *testing.B) {
					for b.Loop() {
						h.run(line)
					}
				})
			}
		})
	}
}
