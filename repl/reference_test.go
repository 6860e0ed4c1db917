package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/repl/internal/result"
)

// TestTheReferenceIsCurrent checks the parts of the docs that are generated from the help and from
// the types of the JSON. Each lies between two comments that name it, and -update rewrites it.
func TestTheReferenceIsCurrent(t *testing.T) {
	all := topics(t)
	for _, part := range []struct{ page, name, text string }{
		{"commands.md", "commands", commandReference(all)},
		{"language.md", "operators", operatorTable(all)},
		{"language.md", "patterns", subjectTable(all, "patterns", "Pattern")},
		{"language.md", "values", subjectTable(all, "values", "Value")},
		{"language.md", "conditions", subjectTable(all, "conditions", "Condition")},
		{"formats.md", "keys", keyReference(t, all)},
	} {
		path := filepath.Join("..", "docs", part.page)
		page, err := os.ReadFile(path)
		require.NoError(t, err)
		start, end := "<!-- generated:"+part.name+" -->\n", "<!-- /generated -->\n"
		before, rest, _ := strings.Cut(string(page), start)
		text, after, found := strings.Cut(rest, end)
		require.True(t, found, "%s has no place for the %s", part.page, part.name)
		if *update {
			require.NoError(t, os.WriteFile(path, []byte(before+start+part.text+end+after), 0o644))
		} else {
			assert.Equal(t, part.text, text, "%s is stale; run: go test ./repl -run Reference -update", part.page)
		}
	}
}

func isCommand(topic result.Topic) bool {
	return topic.Section != operatorSection && topic.Section != subjectSection
}

// commandReference lists the commands by section. An option that means the same to several is explained once, at the end.
func commandReference(all []result.Topic) string {
	uses := map[result.Term]int{}
	for _, topic := range all {
		for _, option := range topic.Terms {
			uses[option]++
		}
	}
	var out strings.Builder
	var shared []result.Term
	section := ""
	for _, topic := range all {
		if !isCommand(topic) {
			continue
		}
		if topic.Section != section {
			section = topic.Section
			fmt.Fprintf(&out, "\n## %s\n", section)
		}
		var own, named []string
		for _, option := range topic.Terms {
			if !isLimit(option) && uses[option] == 1 {
				own = append(own, optionItem(option))
				continue
			}
			named = append(named, strings.TrimSuffix(strings.Fields(option.Usage)[0], ","))
			if !isLimit(option) && !slices.Contains(shared, option) {
				shared = append(shared, option)
			}
		}
		fmt.Fprintf(&out, "\n**`%s`**: %s", strings.Replace(topic.Usage, " [OPTION…]", "", 1), summary(topic))
		if len(named) > 0 {
			fmt.Fprintf(&out, " Takes %s.", codeList(named))
		}
		out.WriteString("\n")
		if len(own) > 0 {
			out.WriteString("\n" + strings.Join(own, ""))
		}
	}
	out.WriteString("\n## Shared options\n\n")
	for _, option := range shared {
		out.WriteString(optionItem(option))
	}
	return out.String() + "\n"
}

// isLimit is true of -n and -d where they limit what is shown. The page's introduction explains those.
func isLimit(option result.Term) bool {
	return strings.HasPrefix(option.Meaning, "The most ") && (strings.HasPrefix(option.Usage, "-n,") || strings.HasPrefix(option.Usage, "-d,"))
}

func optionItem(option result.Term) string {
	return fmt.Sprintf("- `%s`: %s.\n", option.Usage, option.Meaning)
}

func summary(topic result.Topic) string {
	if len(topic.Aliases) == 0 {
		return topic.Summary + "."
	}
	return topic.Summary + ". Also " + codeList(topic.Aliases) + "."
}

func codeList(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }

func operatorTable(all []result.Topic) string {
	table := "| Expression | Value | Example |\n|---|---|---|\n"
	for _, topic := range all {
		if topic.Section == operatorSection {
			table += fmt.Sprintf("| `%s` | %s | `%s` |\n", topic.Usage, summary(topic), topic.Example)
		}
	}
	return table
}

func subjectTable(all []result.Topic, subject, heading string) string {
	table := "| " + heading + " | Meaning |\n|---|---|\n"
	for _, topic := range all {
		if topic.Name == subject {
			for _, term := range topic.Terms {
				table += fmt.Sprintf("| `%s` | %s |\n", term.Usage, strings.ReplaceAll(term.Meaning, "<", `\<`))
			}
		}
	}
	return table
}
