package main

import (
	"context"
	"os"
	"slices"

	"github.com/heapsh/heapsh/repl"
)

// subcommand is a first argument that gives the others another meaning.
type subcommand struct {
	name string
	// options lists its long options, with their dashes, for completion.
	options []string
	run     func(ctx context.Context, args []string) int
}

func subcommands() []subcommand {
	return []subcommand{
		{name: "hunt", options: liveOptions("hunt"), run: liveRunner("hunt")},
		{name: "apps", options: liveOptions("apps"), run: liveRunner("apps")},
		{name: "capture", options: liveOptions("capture"), run: liveRunner("capture")},
		{name: "watch", options: liveOptions("watch"), run: liveRunner("watch")},
		{name: "timeline", options: liveOptions("timeline"), run: liveRunner("timeline")},
		{name: "serve", options: serveOptions(), run: runServe},
		{name: "mcp", options: mcpOptions(), run: runMCP},
	}
}

func liveOptions(command string) []string {
	return slices.Concat([]string{"--help"}, sessionOptions, repl.OptionNames(command))
}

func liveRunner(command string) func(context.Context, []string) int {
	return func(ctx context.Context, args []string) int { return runLive(ctx, command, args) }
}

// findSubcommand finds the one that the arguments start with.
func findSubcommand(args []string) (_ subcommand, found bool) {
	for _, sub := range subcommands() {
		if len(args) > 0 && args[0] == sub.name {
			return sub, true
		}
	}
	return subcommand{}, false
}

// isFile is false for a folder, which can be no source.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
