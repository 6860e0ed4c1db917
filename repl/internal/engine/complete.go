package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/query"
)

// Complete returns the unfinished word at the end of line, and what it could be.
// Not all candidates start with the word.
func (e *Engine) Complete(line string) (word string, candidates []string) {
	s := e.session()
	env := s.env(s.current)
	// The extra character makes the last word the unfinished one, even if it is empty.
	typed := query.Words(line + "_")
	_, isSet := env.Sets[typed[0].Text]
	cmd := commandNamed(typed[0].Text, line, isSet)
	if cmd != nil && len(typed) > 1 {
		return s.completeCommand(cmd, line, typed[1:])
	}
	word, candidates = env.Complete(line, s.snapshotNames())
	if word == strings.TrimSpace(line) {
		candidates = append(candidates, table.names...)
	}
	return word, candidates
}

// completeCommand takes the words after the command's name, of which the last is unfinished.
func (s *session) completeCommand(cmd *command, line string, typed []query.Word) (word string, candidates []string) {
	last := len(typed) - 1
	word = line[typed[last].Offset:]
	var arguments []query.Word
	for i := 0; i < last; i++ {
		if !query.IsOption(typed[i].Text) {
			arguments = append(arguments, typed[i])
			continue
		}
		o := cmd.optionNamed(typed[i].Text)
		if o == nil || o.spec().isSwitch() {
			continue
		}
		i++ // The next word is its value.
		if i == last && o.spec().isValue {
			return s.completeValues(cmd, word, line, arguments)
		}
		if i == last {
			return completeValue(o, word)
		}
	}
	name, value, hasValue := strings.Cut(word, "=")
	if o := cmd.optionNamed(name); hasValue && o != nil && o.spec().isValue {
		return s.completeValues(cmd, value, line, arguments)
	}
	if strings.HasPrefix(word, "--") && hasValue {
		return completeValue(cmd.optionNamed(name), value)
	}
	if strings.HasPrefix(word, "-") {
		return word, cmd.optionNames()
	}
	// An open quote has split a path into several words.
	if i := slices.IndexFunc(arguments, func(w query.Word) bool { return !w.Quoted && startsWithQuote(w.Text) }); i >= 0 {
		word = line[arguments[i].Offset:]
		arguments = arguments[:i]
	}
	kind, ok := cmd.argAt(len(arguments))
	switch {
	case !ok:
		return word, nil
	case kind == argExpression:
		start := typed[last].Offset
		if first := len(cmd.args) - 1; len(arguments) > first {
			start = arguments[first].Offset
		}
		text := line[start:]
		if cmd.takesPair {
			text = "or " + text // which takes one expression after another too
		}
		return s.env(s.current).Complete(text, s.snapshotNames())
	case kind == argValues:
		return s.completeValues(cmd, word, line, nil)
	case kind == argPatterns:
		return s.env(s.current).CompletePattern(line)
	case kind == argSource || kind == argFile:
		return completePath(word, kind == argSource)
	case kind == argSnapshot:
		return word, s.snapshotNames()
	case kind == argSet && s.current != nil:
		return word, s.current.setNames()
	case kind == argRule:
		return word, s.ruleIDs()
	case kind == argTopic:
		return word, topicNames()
	}
	return word, cmd.keywords
}

func startsWithQuote(text string) bool { return strings.IndexAny(text, `"'`) == 0 }

// completeValue completes an option's value to a path, or to its choices. o is nil if there is no such option.
func completeValue(o anyOption, word string) (string, []string) {
	switch {
	case o == nil:
		return word, nil
	case o.spec().isPath:
		return completePath(word, false)
	}
	return word, o.spec().choices
}

// completePath completes the last element of a path: to folders and to files,
// all of them or only snapshots.
func completePath(path string, snapshots bool) (word string, candidates []string) {
	quote := ""
	if startsWithQuote(path) {
		quote = path[:1]
		path = path[1:]
	}
	folder, word := filepath.Split(path)
	listed := filepath.Clean(expandHome(folder))
	entries, _ := os.ReadDir(listed)
	for _, entry := range entries {
		name := entry.Name()
		// Stat, unlike the entry, looks through a link.
		info, err := os.Stat(filepath.Join(listed, name))
		switch {
		case err != nil, name[0] == '.' && word == "":
		case info.IsDir():
			candidates = append(candidates, name+"/")
		case !snapshots || loader.LooksLikeSnapshot(name):
			candidates = append(candidates, name+quote)
		}
	}
	return word, candidates
}
