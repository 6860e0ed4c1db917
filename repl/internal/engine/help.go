package engine

import (
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

const (
	operatorSection = "Expressions (E)"
	subjectSection  = "Subjects"
)

var subjects = []result.Topic{
	{
		Name: "@id", Section: operatorSection, Usage: "@123", Summary: "The object with that id, as the views show it", Example: "examine @1",
	},
	{
		Name: "patterns", Aliases: []string{"pattern", "String", "List", "Map", "Set", "Bytes"}, Section: subjectSection, Usage: "PATTERN…",
		Summary: "How to name classes and fields",
		Details: "Patterns run to the closing parenthesis or the end of the line. One class pattern must match, if there is any, and so must one field pattern.",
		Terms: []result.Term{
			{Usage: "Foo", Meaning: "A regular expression, found anywhere in the class's name or its library's URI"},
			{Usage: `"Foo"`, Meaning: "Exactly that class"},
			{Usage: "'^Foo bar'", Meaning: "A regular expression with blanks or a leading anchor"},
			{Usage: "package:app/", Meaning: "A library"},
			{Usage: "Foo:bar, :bar", Meaning: "A field or a static"},
			{Usage: "^Foo", Meaning: "Anything but that; it wins over the other patterns"},
			{Usage: "String, List, Map, Set, Bytes", Meaning: "All of the runtime's classes of that kind"},
		},
		Example: "stats filter live dart:core ^String",
	},
	{
		Name: "conditions", Aliases: []string{"condition", "bounds", "bound", "sizes"}, Section: subjectSection, Usage: "CONDITION…, BOUND…",
		Summary: "How to test lengths, text and sizes",
		Details: "kB, MB and GB are powers of 1,000; KiB, MiB, GiB and the bare k, M and G are powers of 1,024.",
		Terms: []result.Term{
			{Usage: "==0, <100, >=1k", Meaning: "dfilter: the number of characters, elements or entries"},
			{Usage: `foo, "foo", ^foo`, Meaning: "dfilter: a regular expression or a literal that is, or is not, found in the text"},
			{Usage: "bytes>=1MB, .count>100", Meaning: "where: a value, one of == != < <= > >=, and a literal; see help values"},
			{Usage: `.next==null, .state==closed, .name=="a b"`, Meaning: "where: null, true, false, an enum's name, or text"},
			{Usage: "._state&4", Meaning: "where: an integer with any of these bits set"},
			{Usage: `.name~'^on', .name~"a.b"`, Meaning: "where: a regular expression or a literal that is found in the text"},
			{Usage: "count==0, bytes<50MB", Meaning: "assert: the count, bytes or retained bytes of the whole set"},
		},
		Example: "dstats dfilter live >=100 ^dart:",
	},
	{
		Name: "values", Aliases: []string{"value"}, Section: subjectSection, Usage: "VALUE",
		Summary: "What where, select and --by can read off an object",
		Terms: []result.Term{
			{Usage: `.owner.id, .items[0], .args["ts"]`, Meaning: "A field, element, entry or captured variable, and so on from there"},
			{Usage: "bytes, retained, length, id", Meaning: "As the views show them"},
			{Usage: "class, library, package", Meaning: "As stats shows them"},
			{Usage: "type", Meaning: "The type with its arguments, such as List<int>"},
			{Usage: "function", Meaning: "A closure's or a suspended call's function"},
			{Usage: "isolate", Meaning: "The isolate whose roots alone reach it, or shared"},
			{Usage: ".items.length, .owner.class", Meaning: "The same of the object that a path leads to, unless it has a field of that name"},
			{Usage: ".", Meaning: "The object itself, such as a string's text"},
		},
		Example: "stats --by length --buckets filter live List",
	},
}

// topics is all that help knows, in the order of the manual.
func topics() (all []result.Topic) {
	for _, section := range table.sections {
		for _, cmd := range section.commands {
			topic := result.Topic{
				Name: cmd.name, Section: section.title, Aliases: cmd.aliases, Usage: cmd.usage(),
				Summary: cmd.summary, Details: cmd.details, Example: cmd.example,
			}
			for _, o := range cmd.options {
				topic.Terms = append(topic.Terms, result.Term{Usage: o.spec().usage(), Meaning: o.spec().meaning()})
			}
			all = append(all, topic)
		}
	}
	for _, op := range query.Operators() {
		all = append(all, result.Topic{Name: op.Name, Section: operatorSection, Aliases: op.Aliases, Usage: op.Usage(), Summary: op.Summary, Example: op.Example})
	}
	return append(all, subjects...)
}

// Vocabulary is the help on the commands that do not always have a forbidden effect,
// and on the operators.
func Vocabulary(forbid Effects) (commands, operators []result.Topic) {
	for _, topic := range topics() {
		switch cmd := table.lookup(topic.Name); {
		case topic.Section == operatorSection:
			operators = append(operators, topic)
		case cmd != nil && cmd.effects&forbid == 0:
			commands = append(commands, topic)
		}
	}
	return commands, operators
}

func topicNames() (names []string) {
	for _, topic := range topics() {
		names = append(append(names, topic.Name), topic.Aliases...)
	}
	return names
}

func runHelp(c *call) (result.Result, error) {
	if len(c.words) == 0 {
		return &result.Help{Topics: topics(), Overview: true}, nil
	}
	word := c.words[0]
	for _, topic := range topics() {
		if topic.Name == word.Text || slices.Contains(topic.Aliases, word.Text) || topic.Name[0] == '@' && strings.HasPrefix(word.Text, "@") {
			return &result.Help{Topics: []result.Topic{topic}}, nil
		}
	}
	return nil, lex.Errorf(word.Offset, "there is no help on %q%s", word.Text, lex.Suggest(word.Text, topicNames()))
}
