package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func loadCommand() *command {
	return &command{
		name: "load", arguments: "SOURCE [as NAME]", args: []argument{argSource, argWord}, required: 1, repeats: true, keywords: []string{"as"},
		inSDKTool: true, effects: ChangesSession, moreEffects: loadEffects,
		// It makes its own entry, with a path that save can respell.
		notSaved: true,
		options:  []anyOption{forceOption.with("", "Try a snapshot that seems too large for the memory, or that a live V8 may not survive"), namesOption, rulesOption, isolateOption, targetOption, pauseOption, gcOption, roundOption, timeoutOption},
		summary:  "Loads a snapshot and makes it current",
		details: "SOURCE is a file: plain, gzip or zstd, a zip or tar of snapshots, or an export of Flutter DevTools. " +
			"Wildcards load several files, r2 before r10, and - is standard input. " +
			"Or it is the URL of a running Dart VM, Node process or Chrome tab, or a file with that URL, and a snapshot is taken.",
		example: "load testdata/export/unfixed-peak.heapsnapshot.zst as peak", run: runLoad,
	}
}

// urlOf is the URL that a word stands for: itself, or the one in the file that it
// names. It is "" for anything else. A file wins over a URL of the same spelling.
func (c *call) urlOf(source string) string {
	path := c.findFile(source)
	if exists(path) {
		return vmservice.URLInFile(path)
	}
	if vmservice.IsURL(source) {
		return source
	}
	return ""
}

func (c *call) loadsLive() bool { return roundOption.of(c) || c.urlOf(c.words[0].Text) != "" }

func loadEffects(c *call) Effects {
	if c.loadsLive() {
		return ReachesProgram
	}
	return 0
}

func runLoad(c *call) (result.Result, error) {
	from := origin{force: forceOption.of(c)}
	switch {
	case len(c.words) == 3 && c.words[1].Text == "as" && c.words[2].Text != "":
		from.name = c.words[2].Text
	case len(c.words) > 1:
		return nil, lex.Errorf(c.words[1].Offset, "write load SOURCE or load SOURCE as NAME; a path with blanks needs quotes")
	}
	// A bad map or rule is to show before a live program is stopped.
	if err := c.prepareLoad(&from); err != nil {
		return nil, err
	}
	source := c.words[0].Text
	if c.loadsLive() {
		return c.loadLive(&from)
	}
	for _, o := range []*optionSpec{isolateOption.spec(), targetOption.spec(), pauseOption.spec(), gcOption.spec(), timeoutOption.spec()} {
		if o.given(c) {
			return nil, o.errorf(c, "--%s is for the URL of a running VM, not for a file", o.long)
		}
	}
	if source == "-" && !exists(c.findFile(source)) {
		return c.loadStdin(&from)
	}
	paths, err := c.findFiles(source)
	if err != nil {
		return nil, err
	}
	all := &result.Loaded{}
	for _, path := range paths {
		one := from
		one.path = path
		one.nameIsPrefix = len(paths) > 1
		loaded, err := c.loadFile(c.ctx, &one)
		if err != nil {
			return nil, suggestFile(err, path)
		}
		all.LoadedSnapshot = loaded.LoadedSnapshot
		all.Snapshots = append(all.Snapshots, loaded.Snapshots...)
	}
	return all, nil
}

func (c *call) loadFile(ctx context.Context, from *origin) (*result.Loaded, error) {
	if from.rules == nil {
		if err := c.prepareLoad(from); err != nil {
			return nil, err
		}
	}
	from.info, _ = os.Stat(from.path)
	warned := len(c.response.Warnings)
	found, err := loader.Load(ctx, from.path, c.loaderOptions(filepath.Base(from.path), from))
	if err != nil {
		return nil, err
	}
	loaded := c.addSnapshots(found, from)
	for _, s := range c.session.snapshots[len(c.session.snapshots)-len(found):] {
		s.warnings = slices.Clone(c.response.Warnings[warned:])
	}
	return loaded, nil
}

func (c *call) loaderOptions(title string, from *origin) loader.Options {
	activity := "loading " + title
	options := loader.Options{
		Force:    from.force || c.engine.settings.Force,
		Rules:    from.rules.set,
		Warn:     c.warn,
		Progress: func(done, total int64) { c.request.Events.Progress(activity, done, total) },
	}
	// A folder that is missing is reported by the commands that show lines.
	if finder, err := c.sourceFinder(); err == nil {
		options.Sources = finder
	}
	if from.names != nil {
		options.Names = from.names.content
	}
	return options
}

// addSnapshots adds the snapshots of a file to the session, and the file to the
// journal. The last of them becomes current.
func (c *call) addSnapshots(found []loader.Snapshot, from *origin) *result.Loaded {
	loaded := &result.Loaded{}
	for _, one := range found {
		// A name from inside a file ends up in prompts and scripts.
		name := words.Printable(one.Name)
		if from.name != "" && (from.nameIsPrefix || len(found) > 1) {
			name = from.name + "-" + name
		} else if from.name != "" {
			name = from.name
		}
		added := c.session.add(name, c.shownGraph(one.Graph))
		added.file = from.info
		added.rules = from.rules
		added.markAhead()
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
	if from.names == nil && slices.ContainsFunc(found, func(one loader.Snapshot) bool { return one.Graph.Info().Minified }) {
		c.hint("this heap is of a minified Dart build; give its source map with --names to see the real names")
	}
	if found[0].Graph.Info().DebugWeb {
		c.warn("this heap is of a debug build of Dart, as flutter run makes it, and reads only as JavaScript; the checks for Dart need " + readableWebBuild)
	}
	c.tellOfWebBuild(found[0].Graph.Info().WebBuild, from.names != nil)
	if len(found) == 1 {
		from.name = loaded.Name
	}
	if absolute, err := filepath.Abs(from.path); err == nil {
		from.path = absolute
	}
	c.entries = append(c.entries, entry{load: from})
	return loaded
}
