package engine

// This file finds the program that a command is about.

import (
	"cmp"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/vmservice"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func appsCommand() *command {
	return &command{
		name: "apps", effects: ReachesProgram, notSaved: true,
		summary: "Lists the running Dart and Flutter apps",
		details: "It asks your own Dart Tooling Daemons, and scans no port. hunt, capture and watch take the name or the port of one in place of a URL. " +
			"It also runs without the shell, as heapsh apps.",
		example: "apps", run: runApps,
	}
}

func runApps(c *call) (result.Result, error) {
	apps, silent := loader.Apps(c.ctx)
	if silent > 0 && c.ctx.Err() == nil {
		c.warn(words.Count(int64(silent), "Dart Tooling Daemon") + " did not answer, so apps may be missing")
	}
	return &result.Apps{Apps: append([]loader.App{}, apps...)}, c.ctx.Err()
}

// findURL is that of the program which the first argument names: by its URL, by a file with
// that, or as apps lists it. Without an argument it is that of the app that is running.
func (c *call) findURL() (string, error) {
	var source string
	if len(c.words) > 0 {
		source = c.words[0].Text
	}
	if url := cmp.Or(vmservice.URLInFile(c.findFile(source)), source); vmservice.IsURL(url) {
		return url, nil
	}
	app, err := loader.FindApp(c.ctx, source, c.chooser())
	if err != nil {
		return "", err
	}
	c.request.Events.Found(app.String())
	return app.URL, nil
}

// chooser lets the user pick one of several apps or isolates. It is nil if the front end cannot ask.
func (c *call) chooser() loader.Choose {
	if c.request.Events.Choose == nil {
		return nil
	}
	return func(question string, choices []string) (int, error) {
		return c.request.Events.Choose(c.ctx, question, choices)
	}
}
