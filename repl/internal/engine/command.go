package engine

import (
	"slices"
	"strings"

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
	argRule
	argValues
	argPatterns
	argExpression
)

// takesRest reports whether the argument runs to the end of the line. Such an
// argument also needs a snapshot.
func (kind argument) takesRest() bool { return kind == argPatterns || kind == argExpression }

// expression is the arguments of a command that takes nothing else.
var expression = []argument{argExpression}

// command is one row of the table that drives dispatch, completion and help.
type command struct {
	name    string
	aliases []string
	// arguments is how the usage line shows args.
	arguments string
	summary   string
	details   string
	example   string
	options   []anyOption

	// args is the kind of each argument. An expression that is left out is live.
	args []argument
	// required counts the args that must be given, and repeats lets the last be repeated.
	required int
	repeats  bool
	// takesPair says that its expression is followed by a second one.
	takesPair bool
	// keywords is what an argWord can be completed to.
	keywords []string
	// needsSnapshot is implied by patterns and expressions.
	needsSnapshot bool
	// needsNoSnapshot, if set, tells the uses that do without one all the same.
	needsNoSnapshot func(c *call) bool
	// needsTree says that it will ask for the dominator tree.
	needsTree bool
	// inSDKTool marks the commands that the Dart SDK's tool has. A set may hide any other.
	inSDKTool bool

	// isCheck, if set, tells the uses that must not pass if their answer has a gap.
	isCheck func(c *call) bool
	// refuse, if set, fails a use that no request could allow. That is said before any refusal of its effects.
	refuse func(c *call) error
	// effects is what it always does, and moreEffects, if set, adds what depends on
	// its arguments. An assignment in its expression is accounted for.
	effects     Effects
	moreEffects func(c *call) Effects
	// notSaved keeps its line out of the script that save writes.
	notSaved bool
	run      func(c *call) (result.Result, error)
}

// section is the commands under one heading of the help.
type section struct {
	title    string
	commands []*command
}

// commandTable is all commands.
type commandTable struct {
	sections []section
	byName   map[string]*command
	// names has the aliases too, in the order of the help.
	names []string
	// These three also run without being named.
	eval, load, source *command
}

var table commandTable

// The table cannot be the variable's initial value, because help and source, which
// it lists, read it in turn.
func init() {
	table.sections = []section{
		{"Snapshots", snapshotCommands()},
		{"What is there", censusCommands()},
		{"Why it is alive", explainCommands()},
		{"What changed", compareCommands()},
		{"A live program", liveCommands()},
		{"Pictures to share", shareCommands()},
		{"Sets and scripts", slices.Concat(setCommands(), scriptCommands())},
	}
	table.byName = map[string]*command{}
	for _, section := range table.sections {
		for _, cmd := range section.commands {
			for _, name := range append([]string{cmd.name}, cmd.aliases...) {
				table.byName[name] = cmd
				table.names = append(table.names, name)
			}
		}
	}
	table.eval = table.lookup("eval")
	table.load = table.lookup("load")
	table.source = table.lookup("source")
}

// lookup is nil if there is no such command.
func (t *commandTable) lookup(name string) *command { return t.byName[name] }

// OptionNames lists the long options of a command, with their dashes.
func OptionNames(command string) []string {
	cmd := table.lookup(command)
	if cmd == nil {
		return nil
	}
	return cmd.optionNames()
}

func (cmd *command) optionNames() (names []string) {
	for _, o := range cmd.options {
		names = append(names, "--"+o.spec().long)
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

// argAt is the kind of the argument at an index. ok is false past the last.
func (cmd *command) argAt(i int) (kind argument, ok bool) {
	if i < len(cmd.args) {
		return cmd.args[i], true
	}
	if len(cmd.args) == 0 {
		return 0, false
	}
	last := cmd.args[len(cmd.args)-1]
	return last, cmd.repeats || last.takesRest()
}

// isAboutSnapshot reports whether the command cannot run without a snapshot.
func (cmd *command) isAboutSnapshot() bool {
	return cmd.needsSnapshot || slices.ContainsFunc(cmd.args, argument.takesRest)
}
