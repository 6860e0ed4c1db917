// Package compare tells what changed between snapshots.
package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/dominator"
	"github.com/heapsh/heapsh/heapsnapshot/internal/top"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/views"
)

// The groupings that a difference has beyond those of a census.
const (
	ByPath census.Grouping = "path"
	// ByTree is ByPath as a tree down from the roots, each row including those below.
	ByTree       census.Grouping = "tree"
	ByDominators census.Grouping = "dominators"
)

// Options shapes a Difference. A negative limit is none.
type Options struct {
	By census.Grouping
	// Garbage compares all objects, not only the live ones.
	Garbage bool
	Order   views.Order
	// Rows is the most rows, in a tree below each row. Depth is the most levels of a tree.
	Rows, Depth int
	// Only, if set, has the objects to compare: those of the earlier snapshot, then the later's.
	Only *[2]hs.Set
	// KeepObjects lets the rows answer Row.Objects, for which they keep much memory.
	KeepObjects bool
}

// Change is how some objects differ between two snapshots.
type Change struct {
	Before        hs.Total `json:"before"`
	After         hs.Total `json:"after"`
	CountDelta    int64    `json:"count_delta"`
	BytesDelta    int64    `json:"bytes_delta"`
	RetainedDelta int64    `json:"retained_bytes_delta"`
	// Added and Removed are nil between different runs, and along the dominator tree.
	Added   *hs.Total `json:"added,omitempty"`
	Removed *hs.Total `json:"removed,omitempty"`
}

func newChange(before, after hs.Total, retainedDelta int64) Change {
	return Change{Before: before, After: after, CountDelta: after.Count - before.Count, BytesDelta: after.Bytes - before.Bytes, RetainedDelta: retainedDelta}
}

func (c *Change) turnover() int64 {
	if c.Added == nil {
		return 0
	}
	return c.Added.Count + c.Removed.Count
}

func (c *Change) isNone() bool {
	return c.CountDelta == 0 && c.BytesDelta == 0 && c.RetainedDelta == 0 && c.turnover() == 0
}

// Row is one row of a Difference.
type Row struct {
	census.Key
	// Path is the whole path or, in a tree, the last step. Title is the type there.
	Path  string `json:"path,omitempty"`
	Title string `json:"title,omitempty"`
	// Steps is what Path spells, except along the dominator tree.
	Steps paths.Path `json:"-"`
	Change
	Level
	// Example is an object of the row in the later snapshot. If there is none, it is nil
	// or has only a Title.
	Example *views.Node `json:"-"`

	// describe fills in Path and Title, which are worth their cost only for rows that are shown.
	describe func(*Row)
	objects  func(ctx context.Context, side int) (hs.Set, error)
}

// Objects is those that a row stands for, in the earlier snapshot (0) or the later (1). It
// needs Options.KeepObjects, and is not safe for concurrent use.
func (r *Row) Objects(ctx context.Context, side int) (hs.Set, error) {
	if r.objects == nil {
		return hs.Set{}, errors.New("this difference has not kept its objects")
	}
	return r.objects(ctx, side)
}

// Level is the rows that changed, below a row or at the top.
type Level struct {
	Rows []*Row `json:"rows"`
	// OmittedRows changed too, by OmittedBytesDelta in all.
	OmittedRows       int   `json:"omitted_rows"`
	OmittedBytesDelta int64 `json:"omitted_bytes_delta"`
}

// Matching counts how the objects were paired.
type Matching struct {
	ByIdentity  int64 `json:"by_hash"`
	ByStructure int64 `json:"by_structure"`
	Unmatched   int64 `json:"unmatched"`
}

// Difference is what changed from one snapshot to another.
type Difference struct {
	By      census.Grouping `json:"by"`
	Garbage bool            `json:"garbage"`
	SameRun bool            `json:"same_run"`
	// Matching is nil between different runs.
	Matching *Matching `json:"matched,omitempty"`
	Change
	Level
}

// differ holds the two sides of a difference, the earlier first.
type differ struct {
	Options
	ctx     context.Context
	readers [2]paths.Reader
	// all is the objects that are compared, and unpaired those without a counterpart.
	all, unpaired [2]hs.Set
	sameRun       bool
}

// Diff compares two snapshots.
func Diff(ctx context.Context, before, after paths.Reader, options Options) (*Difference, error) {
	// They are needed below, and another core can find them while this one matches.
	go func() {
		_, _ = dominator.Of(ctx, before.Graph)
		_, _ = dominator.Of(ctx, after.Graph)
	}()
	pairing, err := match.Pair(ctx, before.Graph, after.Graph, options.Garbage)
	if err != nil {
		return nil, err
	}
	d := &differ{
		Options: options, ctx: ctx, readers: [2]paths.Reader{before, after}, sameRun: pairing.SameRun,
		unpaired: [2]hs.Set{pairing.Removed, pairing.Added},
	}
	var totals, unpaired [2]hs.Total
	var live [2]int64
	for i, r := range d.readers {
		if d.all[i], err = reach.Live(ctx, r.Graph); err != nil {
			return nil, err
		}
		live[i] = r.Graph.Total(d.all[i]).Bytes
		if options.Garbage {
			d.all[i] = r.Graph.Everything()
		}
		if options.Only != nil {
			d.all[i] = d.all[i].Intersect(options.Only[i])
			d.unpaired[i] = d.unpaired[i].Intersect(options.Only[i])
		}
		totals[i] = r.Graph.Total(d.all[i])
		unpaired[i] = r.Graph.Total(d.unpaired[i])
	}
	answer := &Difference{By: options.By, Garbage: options.Garbage, SameRun: pairing.SameRun, Change: d.change(totals, unpaired, live[1]-live[0])}
	if pairing.SameRun {
		answer.Matching = &Matching{pairing.ByIdentity, pairing.ByStructure, unpaired[0].Count + unpaired[1].Count}
	}
	switch options.By {
	case ByPath, ByTree:
		answer.Level, err = d.byPath()
	case ByDominators:
		answer.Level, err = d.byDominators()
	default:
		answer.Level, err = d.byType()
	}
	return answer, err
}

func (d *differ) change(totals, unpaired [2]hs.Total, retainedDelta int64) Change {
	change := newChange(totals[0], totals[1], retainedDelta)
	if d.sameRun {
		change.Removed = &unpaired[0]
		change.Added = &unpaired[1]
	}
	return change
}

// level keeps the rows that changed most, whichever way.
func (d *differ) level(rows []*Row, limit int) Level {
	size := func(n int64) int64 { return max(n, -n) }
	rows = slices.DeleteFunc(rows, func(row *Row) bool { return row.isNone() && len(row.Rows) == 0 })
	slices.SortStableFunc(rows, func(a, b *Row) int {
		bytes, retained := cmp.Compare(size(b.BytesDelta), size(a.BytesDelta)), cmp.Compare(size(b.RetainedDelta), size(a.RetainedDelta))
		var first int
		switch d.Order {
		case views.ByRetained:
			first = retained
		case views.ByCount:
			first = cmp.Compare(size(b.CountDelta), size(a.CountDelta))
		case views.ByName:
			first = a.Compare(b.Key)
		default:
		}
		return cmp.Or(first, bytes, retained, cmp.Compare(b.turnover(), a.turnover()), a.Compare(b.Key))
	})
	level := Level{Rows: append([]*Row{}, top.Cut(rows, limit)...)}
	for i, row := range rows {
		if i >= len(level.Rows) {
			level.OmittedRows++
			level.OmittedBytesDelta += row.BytesDelta
		} else if row.describe != nil {
			row.describe(row)
		}
		if row.Rows == nil {
			row.Rows = []*Row{}
		}
	}
	return level
}

func (d *differ) byType() (Level, error) {
	type sides struct {
		totals, unpaired [2]hs.Total
		retained         [2]int64
		later            *views.Node
	}
	byKey := map[census.Key]*sides{}
	for i, r := range d.readers {
		types, err := views.Types(d.ctx, r, d.all[i], d.By, views.Options{})
		if err != nil {
			return Level{}, err
		}
		for _, row := range types {
			byKey[row.Key] = cmp.Or(byKey[row.Key], &sides{})
			byKey[row.Key].totals[i] = row.Total
			byKey[row.Key].retained[i] = row.Retained
			byKey[row.Key].later = &views.Node{Title: row.Title}
			if i == 1 {
				byKey[row.Key].later = row.Node(r.Graph)
			}
		}
		unpaired, err := census.Count(d.ctx, r.Graph, d.unpaired[i], d.By, false)
		if err != nil {
			return Level{}, err
		}
		for _, row := range unpaired {
			byKey[row.Key].unpaired[i] = row.Total
		}
	}
	if d.KeepObjects && d.sameRun {
		// A new object is the better example: the old ones are not the change.
		added, err := views.Types(d.ctx, d.readers[1], d.unpaired[1], d.By, views.Options{})
		if err != nil {
			return Level{}, err
		}
		for _, row := range added {
			byKey[row.Key].later = row.Node(d.readers[1].Graph)
		}
	}
	var rows []*Row
	for key, s := range byKey {
		row := &Row{Key: key, Change: d.change(s.totals, s.unpaired, s.retained[1]-s.retained[0]), Example: s.later}
		if d.KeepObjects {
			row.objects = func(ctx context.Context, side int) (hs.Set, error) {
				return d.readers[side].Graph.SelectClasses(ctx, d.all[side], func(class *hs.Class) bool { return d.By.KeyOf(class) == key })
			}
		}
		rows = append(rows, row)
	}
	return d.level(rows, d.Rows), nil
}
