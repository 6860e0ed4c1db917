package repl

import (
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func snapshotCommands() []command {
	return []command{
		{
			name: "load", arguments: "SOURCE [as NAME]", args: []argument{argSource, argWord}, least: 1, repeats: true, keywords: []string{"as"},
			classic: true, replay: replayNever, options: []option{isolateOption, gcOption, timeoutOption},
			summary: "Loads a snapshot and makes it current",
			details: "SOURCE is a file: plain, gzip or zstd, or an export of Flutter DevTools. " +
				"Or it is the URL of a running VM, of which a snapshot is taken; the options are for that.",
			example: "load testdata/export/unfixed-peak.heapsnapshot.zst as peak", run: runLoad,
		},
		{name: "snapshots", summary: "Lists the loaded snapshots, each with its change from the one before", example: "snapshots", run: runSnapshots},
		{
			name: "use", arguments: "NAME", args: []argument{argSnapshot}, least: 1,
			summary: "Makes another snapshot current", details: "Each has its own named sets.", example: "use unfixed-before", run: runUse,
		},
		{
			name: "unload", arguments: "NAME", args: []argument{argSnapshot}, least: 1,
			summary: "Drops a snapshot and its named sets", example: "unload unfixed-before", run: runUnload,
		},
	}
}

func runLoad(c *call) (result.Result, error) {
	var name string
	if n := len(c.words); n == 3 && c.words[1].Text == "as" && c.words[2].Text != "" {
		name = c.words[2].Text
	} else if n > 1 {
		return nil, query.Errorf(c.words[1].Offset, "write load SOURCE or load SOURCE as NAME; a path with blanks needs quotes")
	}
	path := c.findFile(c.words[0].Text)
	if _, err := os.Stat(path); err != nil && vmservice.IsURL(c.words[0].Text) {
		return c.loadLive(name)
	}
	for _, o := range c.command.options {
		if c.has(o.long) {
			return nil, query.Errorf(c.options[o.long].Offset, "--%s is for the URL of a running VM, not for a file", o.long)
		}
	}
	return c.loadFile(&origin{path: path, name: name})
}

// loadFile adds the snapshots of a file to the session, and the file to the journal.
func (c *call) loadFile(from *origin) (*result.Loaded, error) {
	from.info, _ = os.Stat(from.path)
	found, err := loader.Load(c.ctx, from.path, loader.Options{
		Warn:     c.out.warn,
		Progress: func(done, total int64) { c.out.status.progress("loading "+filepath.Base(from.path), done, total) },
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
		added := c.add(name, one.Graph)
		if added.name != name && from.name != "" {
			c.out.warn(name + " is taken, so this snapshot is named " + added.name)
		}
		loaded.LoadedSnapshot = result.LoadedSnapshot{Snapshot: added.identify(), Total: hs.Total{Count: int64(one.Graph.Len()), Bytes: one.Graph.TotalBytes()}}
		loaded.Snapshots = append(loaded.Snapshots, loaded.LoadedSnapshot)
	}
	if slices.ContainsFunc(found, func(one loader.Snapshot) bool { return one.Graph.Info().NoValues }) {
		c.out.warn("this export of DevTools has no strings, numbers, lengths or external sizes: lengths are derived where they can be, and labels are plainer")
	}
	if len(found) == 1 {
		from.name = c.current.name
	}
	if absolute, err := filepath.Abs(from.path); err == nil {
		from.path = absolute
	}
	c.journal = append(c.journal, entry{load: from})
	return loaded, nil
}

func (s *snapshot) identify() result.Snapshot {
	return result.Snapshot{Name: s.name, Runtime: s.graph.Info().Runtime}
}

func runUse(c *call) (result.Result, error) {
	chosen, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	c.current = chosen
	return &result.Current{Name: chosen.name}, nil
}

func runUnload(c *call) (result.Result, error) {
	dropped, err := c.snapshotAt(0)
	if err != nil {
		return nil, err
	}
	dropped.stopWarming()
	c.snapshots = slices.DeleteFunc(c.snapshots, func(s *snapshot) bool { return s == dropped })
	if c.current == dropped {
		if c.current = nil; len(c.snapshots) > 0 {
			c.current = c.snapshots[len(c.snapshots)-1]
		}
	}
	answer := &result.Current{Unloaded: dropped.name}
	if c.current != nil {
		answer.Name = c.current.name
	}
	return answer, nil
}

const summaryPackages = 6

func (c *call) summarize(s *snapshot) (*result.Summary, error) {
	summary, err := census.Summarize(c.ctx, s.graph, summaryPackages)
	return &result.Summary{Snapshot: s.identify(), Isolate: s.graph.Info().Name, Summary: summary}, err
}
