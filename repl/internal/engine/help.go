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
