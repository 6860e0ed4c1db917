package mcp

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/result"
)

func (s *server) addTools(protocol *sdk.Server) {
	onlyReads := &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(false)}
	addTool(s, protocol, listApps, &sdk.Tool{
		Name:        "list_apps",
		Description: "Lists the running Dart and Flutter apps, by name and port, for take_round.",
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, OpenWorldHint: new(true)},
	})
	addTool(s, protocol, takeRound, &sdk.Tool{
		Name: "take_round",
		Description: "Ends one round of the suspect action in a running program: waits for transitions and short timers, collects the garbage, " +
			"and loads a snapshot, which pauses the program briefly. Call it once before any action too: only from then on does V8 tell which code runs.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
	})
	addTool(s, protocol, load, &sdk.Tool{
		Name:        "load",
		Description: "Loads heap snapshots from files, or captures one from a running program, which pauses it briefly. The last becomes current.",
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(true)},
	})
	addTool(s, protocol, findLeaks, &sdk.Tool{
		Name: "find_leaks",
		Description: "Finds leaks, the largest first, each with its culprit, a fix and a query for explain. " +
			"In several snapshots of one run it finds what keeps growing; in one, what has ended but is still alive, and waste. " +
			"The queries are for the last snapshot. To prove a fix, do not call this again, but verify_fix.",
		InputSchema: findLeaksSchema,
		Annotations: onlyReads,
	})
	addTool(s, protocol, verifyFix, &sdk.Tool{
		Name: "verify_fix",
		Description: "Holds new snapshots against an earlier answer. Each of its findings is fixed (its code ran and its objects went), " +
			"remains (at any size), or is unverified (nothing shows either). Other findings are new.",
		InputSchema: verifySchema,
		Annotations: onlyReads,
	})
	addTool(s, protocol, explain, &sdk.Tool{
		Name:        "explain",
		Description: "Lists every hold that keeps some objects alive, what letting go would free, and the fields of one of them.",
		Annotations: onlyReads,
	})
	addTool(s, protocol, compare, &sdk.Tool{
		Name:        "compare",
		Description: "What changed from one snapshot to another, also across runs, as before and after a fix.",
		Annotations: onlyReads,
	})
	addTool(s, protocol, run, &sdk.Tool{
		Name:        "run",
		Description: s.describeRun(),
		// A command that writes a file replaces what was there.
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(s.options.AllowWrite), OpenWorldHint: new(true)},
	})
	sdk.AddTool(protocol, &sdk.Tool{Name: "more", Description: "The next page of an answer that was cut.", Annotations: onlyReads}, s.more)
}

// addTool adds a tool whose work is to make requests of the engine.
func addTool[Arguments any](s *server, protocol *sdk.Server, work func(*call, Arguments) error, tool *sdk.Tool) {
	// The SDK wants any for an answer that has no one schema.
	sdk.AddTool(protocol, tool, func(ctx context.Context, request *sdk.CallToolRequest, arguments Arguments) (*sdk.CallToolResult, any, error) {
		c, end := s.begin(ctx, request, tool)
		defer end()
		if err := work(c, arguments); err != nil {
			return nil, nil, err
		}
		return c.answer(), nil, nil
	})
}

type loadArguments struct {
	Source  string `json:"source" jsonschema:"A file or archive, a path with wildcards such as dir/r*.heapsnapshot, or the URL of a Dart VM service or a V8 inspector"`
	Name    string `json:"name,omitempty" jsonschema:"The snapshot's name; by default that of its file"`
	Isolate string `json:"isolate,omitempty" jsonschema:"For a Dart VM; by default the main one"`
	Target  string `json:"target,omitempty" jsonschema:"For Chrome: a part of the tab's title or URL"`
	GC      bool   `json:"gc,omitempty" jsonschema:"For a URL: collect the garbage first"`
	Names   string `json:"names,omitempty" jsonschema:"The file of a source map or an obfuscation map, which restores the names of a release build"`
}

func load(c *call, arguments loadArguments) error {
	if arguments.Source == "" {
		return errors.New("source is empty; give a file or a URL")
	}
	c.doWords(arguments.words()...)
	return nil
}

func (arguments loadArguments) words() []string {
	words := []string{"load", arguments.Source}
	if arguments.Name != "" {
		words = append(words, "as", arguments.Name)
	}
	if arguments.Isolate != "" {
		words = append(words, "--isolate="+arguments.Isolate)
	}
	if arguments.Target != "" {
		words = append(words, "--target="+arguments.Target)
	}
	if arguments.Names != "" {
		words = append(words, "--names="+arguments.Names)
	}
	if arguments.GC {
		words = append(words, "--gc")
	}
	return words
}

func listApps(c *call, _ struct{}) error {
	c.doLine("apps")
	return nil
}

type roundArguments struct {
	Name    string `json:"name" jsonschema:"A new name for the snapshot, such as r1"`
	App     string `json:"app,omitempty" jsonschema:"A name or a port from list_apps, or the URL of a Dart VM service or a V8 inspector; by default the one app that is running"`
	Isolate string `json:"isolate,omitempty" jsonschema:"For a Dart VM; by default the main one"`
	Target  string `json:"target,omitempty" jsonschema:"For Chrome: a part of the tab's title or URL"`
	Names   string `json:"names,omitempty" jsonschema:"As for load"`
}

func takeRound(c *call, arguments roundArguments) error {
	// A snapshot whose name is taken would get another, and the agent would go on with the old one.
	if loaded, _ := c.engine.Snapshots(); arguments.Name == "" || slices.Contains(loaded, arguments.Name) {
		return errors.New("name is empty or taken; give each round's snapshot a new one")
	}
	loading := loadArguments{Source: arguments.App, Name: arguments.Name, Isolate: arguments.Isolate, Target: arguments.Target, Names: arguments.Names}
	c.doWords(append(loading.words(), "--round")...)
	return nil
}

type explainArguments struct {
	Object   string `json:"object" jsonschema:"An id such as @4254, a finding's query, or any expression, such as: filter live +Screen"`
	Snapshot string `json:"snapshot,omitempty" jsonschema:"The snapshot that the id or the query is from; by default the current one"`
}

var bareID = regexp.MustCompile(`^[0-9]+$`)

func explain(c *call, arguments explainArguments) error {
	objects := strings.TrimSpace(arguments.Object)
	if objects == "" {
		return errors.New("object is empty; give an id such as @4254, or a finding's query")
	}
	if bareID.MatchString(objects) {
		objects = "@" + objects
	}
	c.workOn(arguments.Snapshot, objects)
	response := c.doLine("why " + objects)
	if why, ok := response.Result.(*result.Why); ok && len(why.Groups) > 0 {
		c.snapshot = response.Snapshot // Another call may have changed the current one.
		c.doLine("examine " + why.Groups[0].Object.Ref())
	}
	return nil
}

type compareArguments struct {
	Before string `json:"before" jsonschema:"The name of a loaded snapshot"`
	After  string `json:"after" jsonschema:"The name of a later one"`
	By     string `json:"by,omitempty" jsonschema:"class (default), library, package, path (who holds the difference), tree or dominators"`
}

func compare(c *call, arguments compareArguments) error {
	words := []string{"diff", arguments.Before, arguments.After}
	if arguments.By != "" {
		words = append(words, "--by="+arguments.By)
	}
	c.doWords(words...)
	return nil
}

type runArguments struct {
	Command  string `json:"command" jsonschema:"One line, such as: dominators --mine"`
	Snapshot string `json:"snapshot,omitempty" jsonschema:"Work on this snapshot, not the current one"`
}

func run(c *call, arguments runArguments) error {
	command := strings.TrimSpace(arguments.Command)
	if len(query.Words(command)) == 0 {
		return errors.New("command is empty; the command help lists all others")
	}
	c.workOn(arguments.Snapshot, command)
	// In a line, a line break would be a blank, and make one command of two.
	if strings.ContainsAny(command, "\r\n") {
		c.do("", engine.Script{Name: "command", Text: strings.NewReader(command)})
		return nil
	}
	c.doLine(command)
	return nil
}
