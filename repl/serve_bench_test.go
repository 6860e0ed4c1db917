package repl

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

// tour clicks through a served heap, and keeps the slowest answer to each kind of click.
type tour struct {
	*served
	slowest map[string]time.Duration
}

func (t *tour) click(kind, route string, parameters asking) pageRow {
	start := time.Now()
	page := t.page(route, parameters)
	taken := time.Since(start)
	t.slowest[kind] = max(t.slowest[kind], taken)
	if testing.Verbose() && taken > 200*time.Millisecond {
		fmt.Println(taken.Round(time.Millisecond), route, parameters)
	}
	return page
}

// descend opens the first rows of a listing, and goes on below the first of each level.
// It returns the objects that it has passed.
func (t *tour) descend(listing asking) (objects []uint32) {
	const rowsAtTop, levels = 6, 4
	kind := "tab"
	if listing["app"] != "" {
		kind = "tab-without-built-ins"
	}
	top := t.click(kind, "rows", listing).Rows
	for _, row := range top[:min(len(top), rowsAtTop)] {
		for range levels {
			if row.ID != 0 {
				objects = append(objects, row.ID)
			}
			below := listing.with("key", row.Key)
			if row.Many {
				t.click("why-of-row", "why", below.with("id", id(row.ID)))
			}
			if !row.Opens {
				break
			}
			page := t.click("unfold", "rows", below)
			if page.Left > 0 {
				t.click("next-page", "rows", below.with("page", "1"))
				t.click("sort", "rows", below.with("sort", "name"))
				t.click("sort", "rows", below.with("sort", "own"))
				t.click("sort", "rows", below.with("reverse", "true"))
			}
			if len(page.Rows) == 0 {
				break
			}
			row = page.Rows[0]
		}
	}
	return objects
}

// commonestClass is the program's class that has most objects.
func (t *tour) commonestClass() string {
	rows := t.page("rows", asking{"view": "types", "filter": "app live", "sort": "count"}).Rows
	return rows[0].Title
}

func (t *tour) run() {
	views := []string{"dominators", "tree", "types"}
	var objects []uint32
	for _, view := range views {
		objects = append(objects, t.descend(asking{"view": view})...)
		t.descend(asking{"view": view, "app": "true"})
	}
	slices.Sort(objects)
	for _, o := range slices.Compact(objects) {
		for _, route := range []string{"members", "referrers", "why"} {
			t.click(route, route, asking{"id": id(o)})
		}
		for _, view := range views {
			t.click("show-in", "find", asking{"view": view, "id": id(o)})
		}
	}
	commonest := t.commonestClass()
	for _, view := range views {
		for _, filter := range []string{"String", "dfilter live >=1k"} {
			t.click("filter", "rows", asking{"view": view, "filter": filter})
		}
		t.click("filter-commonest", "rows", asking{"view": view, "filter": lex.Quote(commonest)})
	}
}

// BenchmarkClicks reports the slowest answer of serve to each kind of click, for the snapshot
// in $HEAPSH_BENCH or else the export's peak. The indexes exist, but each tour has a new
// server, which remembers no row. Of several tours, each figure is the median.
func BenchmarkClicks(b *testing.B) {
	s := startServing(b, "serve", cmp.Or(os.Getenv("HEAPSH_BENCH"), exportSnapshot("unfixed-peak")))
	s.run("one = sample (filter (closure statics) String)\nwhy one\nrefs one\ndominators")
	taken := map[string][]time.Duration{}
	for b.Loop() {
		s.run("serve --stop")
		s.start("serve")
		t := &tour{served: s, slowest: map[string]time.Duration{}}
		t.run()
		for kind, slowest := range t.slowest {
			taken[kind] = append(taken[kind], slowest)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(taken)) {
		slices.Sort(taken[kind])
		b.ReportMetric(taken[kind][len(taken[kind])/2].Seconds(), "s/"+kind)
	}
}
