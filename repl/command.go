package repl

import (
	"context"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// argument is a kind of argument. It says how one is checked and completed.
type argument uint8

const (
	argWord argument = iota
	argSource
	argFile
	argSnapshot
	argSet
	argTopic
	// The kinds from here on take the rest of the line, and need a snapshot.
	argPatterns
	argExpression
)

// command is one row of the table that drives dispatch, completion and help.
type command struct {
	name    string
	aliases []string
	// arguments is how the usage line shows args.
	arguments string
	summary   string
	details   string
	example   string
	options   []option

	// args is the kind of each argument. The first least are required, and the
	// last may be repeated if repeats is set. An expression that is left out is live.
	args    []argument
	least   int
	repeats bool
	// keywords is what an argWord can be completed to.
	keywords []string
	// needsSnapshot is implied by patterns and expressions.
	needsSnapshot bool
	// needsTree says that it will ask for the dominator tree.
	needsTree bool
	// classic marks the commands of the Dart SDK's tool. A set may hide any other.
	classic bool
	replay  replay
	run     func(c *call) (result.Result, error)
}

// replay is what save does with a command. By default it writes it as it was typed.
type replay uint8

const (
	// replayComment keeps a command from writing its files again.
	replayComment replay = iota + 1
	// replayNever is for commands that leave no trace, or make their own entries.
	replayNever
)

// section is the commands under one heading of the help.
type section struct {
	title    string
	commands []command
}

// sections is a function because help, which it lists, reads it in turn.
func sections() []section {
	return []section{
		{"Snapshots", snapshotCommands()},
		{"What is there", censusCommands()},
		{"Why it is alive", explainCommands()},
		{"What changed", compareCommands()},
		{"A live VM", liveCommands()},
		{"Pictures to share", shareCommands()},
		{"Sets and scripts", slices.Concat(setCommands(), scriptCommands())},
	}
}

func allCommands() (commands []command) {
	for _, section := range sections() {
		commands = append(commands, section.commands...)
	}
	return commands
}

func lookupCommand(name string) *command {
	for _, cmd := range allCommands() {
		if cmd.name == name || slices.Contains(cmd.aliases, name) {
			return &cmd
		}
	}
	return nil
}

func commandNames() (names []string) {
	for _, cmd := range allCommands() {
		names = append(append(names, cmd.name), cmd.aliases...)
	}
	return names
}

func (cmd *command) usage() string {
	usage := cmd.name
	if len(cmd.options) > 0 {
		usage += " [OPTION…]"
	}
	return strings.TrimSpace(usage + " " + cmd.arguments)
}

func (cmd *command) optionNames() (names []string) {
	for _, o := range cmd.options {
		names = append(names, "--"+o.long)
	}
	return names
}

// argAt is the kind of the argument at an index. ok is false past the last.
func (cmd *command) argAt(i int) (kind argument, ok bool) {
	last := len(cmd.args) - 1
	if last < 0 || i > last && !cmd.repeats && cmd.args[last] < argPatterns {
		return 0, false
	}
	return cmd.args[min(i, last)], true
}

// call is one use of a command.
type call struct {
	*Session
	ctx     context.Context
	command *command
	line    string
	// words is the arguments, up to any patterns or expression.
	words   []query.Word
	options map[string]query.Word
	// rest is line with all but the patterns or the expression blanked out, so
	// that an offset in one is the same in the other.
	rest string
	// expr and set are the expression and its value, if the command takes one.
	expr *query.Expr
	set  hs.Set
	// files is the words that were resolved as paths, for save to respell.
	files []fileWord
}

func (c *call) graph() *hs.Graph { return c.current.graph }

func (c *call) reader() paths.Reader { return c.readerOf(c.current) }

func (c *call) readerOf(s *snapshot) paths.Reader {
	return paths.Reader{Graph: s.graph, Raw: c.has("raw"), Redact: c.has("redact")}
}

// snapshotAt is the snapshot that an argument names.
func (c *call) snapshotAt(i int) (*snapshot, error) {
	found, err := c.snapshot(c.words[i].Text)
	if err != nil {
		return nil, query.Errorf(c.words[i].Offset, "%v", err)
	}
	return found, nil
}

func joinNames(names []string) string { return strings.Join(names, ", ") }
