package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/match"
	"github.com/heapsh/heapsh/heapsnapshot/reach"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func snapshotCommands() []*command {
	return []*command{
		{
			name: "load", arguments: "SOURCE [as NAME]", args: []argument{argSource, argWord}, required: 1, repeats: true, keywords: []string{"as"},
			inSDKTool: true, effects: ChangesSession, moreEffects: loadEffects,
			// loadFile makes its own entry, with a path that save can respell.
			notSaved: true,
			options:  []anyOption{isolateOption, gcOption, timeoutOption},
			summary:  "Loads a snapshot and makes it current",
			details: "SOURCE is a file: plain, gzip or zstd, or an export of Flutter DevTools. " +
				"Or it is the URL of a running VM, of which a snapshot is taken; the options are for that.",
			example: "load testdata/export/unfixed-peak.heapsnapshot.zst as peak", run: runLoad,
		},
		{name: "snapshots", summary: "Lists the loaded snapshots, each with its change from the one before", example: "snapshots", run: runSnapshots},
		{
			name: "use", arguments: "NAME", args: []argument{argSnapshot}, required: 1, effects: ChangesSession,
			summary: "Makes another snapshot current", details: "Each has its own named sets.", example: "use unfixed-before", run: runUse,
		},
		{
			name: "unload", arguments: "NAME", args: []argument{argSnapshot}, required: 1, effects: ChangesSession,
			summary: "Drops a snapshot and its named sets", example: "unload unfixed-before", run: runUnload,
		},
	}
}

// isURL lets a file win over a URL of the same spelling.
func (c *call) isURL(source string) bool {
	_, err := os.Stat(c.findFile(source))
	return err != nil && vmservice.IsURL(source)
}

func loadEffects(c *call) Effects {
	if c.isURL(c.words[0].Text) {
		return ReachesProgram
	}
	return 0
}

func runLoad(c *call) (result.Result, error) {
	var name string
	switch {
	case len(c.words) == 3 && c.words[1].Text == "as" && c.words[2].Text != "":
		name = c.words[2].Text
	case len(c.words) > 1:
		return nil, query.Errorf(c.words[1].Offset, "write load SOURCE or load SOURCE as NAME; a path with blanks needs quotes")
	}
	source := c.words[0].Text
	if c.isURL(source) {
		return c.loadLive(name)
	}
	for _, o := range []*optionSpec{isolateOption.spec(), gcOption.spec(), timeoutOption.spec()} {
		if o.given(c) {
			return nil, o.errorf(c, "--%s is for the URL of a running VM, not for a file", o.long)
		}
	}
	return c.loadFile(c.ctx, &origin{path: c.findFile(source), name: name})
}

// loadFile adds the snapshots of a file to the session, and the file to the journal.
// The last of them becomes current.
func (c *call) loadFile(ctx context.Context, from *origin) (*result.Loaded, error) {
	from.info, _ = os.Stat(from.path)
	activity := "loading " + filepath.Base(from.path)
	found, err := loader.Load(ctx, from.path, loader.Options{
		Warn:     c.warn,
		Progress: func(done, total int64) { c.request.Events.Progress(activity, done, total) },
	})
	if err != nil {
		return nil, err
	}
	loaded := &result.Loaded{}
	for _, one := range found {
		// A name from inside a file ends up in prompts and scripts.
		name := words.Printable(one.Name)
		if from.name != "" && len(found) > 1 {
			name = from.name + "-" + name
		} else if from.name != "" {
			name = from.name
		}
		added := c.session.add(name, one.Graph)
		c.choose(added)
		if added.name != name && from.name != "" {
			c.warn(name + " is taken, so this snapshot is named " + added.name)
		}
		loaded.LoadedSnapshot = result.LoadedSnapshot{Snapshot: added.identify(), Total: hs.Total{Count: int64(one.Graph.Len()), Bytes: one.Graph.TotalBytes()}}
		loaded.Snapshots = append(loaded.Snapshots, loaded.LoadedSnapshot)
	}
	if slices.ContainsFunc(found, func(one loader.Snapshot) bool { return one.Graph.Info().NoValues }) {
		c.warn("this export of DevTools has no strings, numbers, lengths or external sizes: lengths are derived where they can be, and labels are plainer")
	}
	if len(found) == 1 {
		from.name = loaded.Name
	}
	if absolute, err := filepath.Abs(from.path); err == nil {
		from.path = absolute
	}
	c.entries = append(c.entries, entry{load: from})
	return loaded, nil
}

func runUse(c *call) (result.Result, error) {
	chosen, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	c.choose(chosen)
	return &result.Current{Name: chosen.name}, nil
}

// runUnload leaves the graph to the requests that are still reading it.
func runUnload(c *call) (result.Result, error) {
	dropped, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	dropped.indexing.stop()
	left := slices.DeleteFunc(c.session.snapshots, func(s *snapshot) bool { return s == dropped })
	c.session.snapshots = left
	answer := &result.Current{Unloaded: dropped.name}
	if len(left) == 0 {
		c.choose(nil)
		return answer, nil
	}
	if c.session.current == dropped {
		c.choose(left[len(left)-1])
	}
	answer.Name = c.session.current.name
	return answer, nil
}

func runSnapshots(c *call) (result.Result, error) { return c.listSnapshots() }

func (c *call) listSnapshots() (*result.Snapshots, error) {
	answer := &result.Snapshots{Snapshots: []result.Listed{}}
	for i, s := range c.session.snapshots {
		live, err := reach.Live(c.ctx, s.graph)
		if err != nil {
			return nil, err
		}
		row := result.Listed{Snapshot: s.identify(), Current: s == c.current, Total: s.graph.Total(live)}
		if i > 0 {
			err := c.addChange(&row, answer.Snapshots[i-1], c.session.snapshots[i-1].graph, s.graph)
			if err != nil {
				return nil, err
			}
		}
		answer.Snapshots = append(answer.Snapshots, row)
	}
	return answer, nil
}

// addChange adds to a row what has changed since the row above, as far as that can be told.
func (c *call) addChange(row *result.Listed, above result.Listed, before, after *hs.Graph) error {
	if match.Comparable(before, after) != nil {
		row.Note = "another runtime"
		return nil
	}
	pairing, err := match.Pair(c.ctx, before, after, false)
	if err != nil {
		return err
	}
	row.BytesDelta = new(row.Bytes - above.Bytes)
	if !pairing.SameRun {
		row.Note = "another run"
		return nil
	}
	row.Added = new(after.Total(pairing.Added))
	row.Removed = new(before.Total(pairing.Removed))
	return nil
}
