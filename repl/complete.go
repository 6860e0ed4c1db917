package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// mostCandidates keeps Tab from flooding the screen.
const mostCandidates = 40

// completer implements readline.AutoCompleter.
type completer struct{ *Session }

// Do returns the endings of the word before the cursor, and its length.
func (c completer) Do(line []rune, cursor int) (endings [][]rune, length int) {
	word, candidates := c.complete(string(line[:cursor]))
	width, height := c.out.stdout.size()
	for _, candidate := range fitCandidates(word, candidates, width, height) {
		endings = append(endings, []rune(candidate[len(word):]))
	}
	return endings, utf8.RuneCountInString(word)
}

// fitCandidates keeps those that complete word, and as many as readline can show.
func fitCandidates(word string, candidates []string, width, height int) []string {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(candidate string) bool {
		return candidate == "" || !strings.HasPrefix(candidate, word) || words.Printable(candidate) != candidate
	})
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)
	if len(candidates) == 1 && !strings.ContainsAny(candidates[0][len(candidates[0])-1:], `/\=:`) {
		return []string{candidates[0] + " "}
	}
	if len(candidates) <= 1 {
		return candidates
	}
	// The first and the last have the same common prefix as all of them.
	first, last := []rune(candidates[0]), []rune(candidates[len(candidates)-1])
	common := 0
	for common < min(len(first), len(last)) && first[common] == last[common] {
		common++
	}
	if prefix := string(first[:common]); prefix != word {
		return []string{prefix}
	}
	// readline panics on a list that has an entry wider than the terminal.
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool { return render.Width(candidate) >= width-2 })
	widest := 0
	for _, candidate := range candidates {
		widest = max(widest, render.Width(candidate))
	}
	if room := min(mostCandidates, max(2, (height-2)*((width-1)/(widest+2)))); len(candidates) > room {
		candidates = append(candidates[:room-1], candidates[len(candidates)-1])
	}
	// What is left must not look as if it had more in common, or readline would type that.
	if n := len(candidates); n == 1 || n > 1 && len(candidates[0]) > len(word) && strings.HasPrefix(candidates[n-1], candidates[0][:len(word)+1]) {
		return nil
	}
	return candidates
}

// complete returns the unfinished word at the end of line, and what it could be.
func (s *Session) complete(line string) (word string, candidates []string) {
	env := s.env()
	// The extra character makes the last word the unfinished one, even if it is empty.
	typed := query.Words(line + "_")
	last := typed[len(typed)-1]
	word = line[last.Offset:]
	cmd := lookupCommand(typed[0].Text)
	if _, hidden := env.Sets[typed[0].Text]; len(typed) == 1 || cmd == nil || hidden && !cmd.classic || query.IsAssignment(line) {
		word, candidates = env.Complete(line, s.snapshotNames())
		if word == strings.TrimSpace(line) {
			candidates = append(candidates, commandNames()...)
		}
		return word, candidates
	}

	var arguments []query.Word
	for i := 1; i < len(typed)-1; i++ {
		if !optionWord.MatchString(typed[i].Text) {
			arguments = append(arguments, typed[i])
		} else if o := cmd.optionNamed(typed[i].Text); o.placeholder != "" {
			if i++; i == len(typed)-1 {
				return completeValue(o, word)
			}
		}
	}
	if name, value, hasValue := strings.Cut(word, "="); strings.HasPrefix(word, "--") && hasValue {
		return completeValue(cmd.optionNamed(name), value)
	} else if strings.HasPrefix(word, "-") {
		return word, cmd.optionNames()
	}
	// An open quote has split a path into several words.
	if i := slices.IndexFunc(arguments, func(w query.Word) bool { return !w.Quoted && strings.IndexAny(w.Text, `"'`) == 0 }); i >= 0 {
		arguments, word = arguments[:i], line[arguments[i].Offset:]
	}
	kind, ok := cmd.argAt(len(arguments))
	switch {
	case !ok:
		return word, nil
	case kind == argExpression:
		start := last.Offset
		if tail := len(cmd.args) - 1; len(arguments) > tail {
			start = arguments[tail].Offset
		}
		return env.Complete(line[start:], s.snapshotNames())
	case kind == argPatterns:
		return env.CompletePattern(line)
	case kind == argSource || kind == argFile:
		return completePath(word, kind == argSource)
	case kind == argSnapshot:
		return word, s.snapshotNames()
	case kind == argSet && s.current != nil:
		return word, s.current.setNames()
	case kind == argTopic:
		return word, topicNames()
	}
	return word, cmd.keywords
}

func (cmd *command) optionNamed(word string) option {
	for _, o := range cmd.options {
		if word == "--"+o.long || word == "-"+o.short {
			return o
		}
	}
	return option{}
}

func completeValue(o option, word string) (string, []string) {
	if o.placeholder == placeFile || o.placeholder == "DIR" {
		return completePath(word, false)
	}
	return word, o.choices
}

// completePath completes the last element of a path: to folders and to files,
// all of them or only snapshots.
func completePath(path string, snapshots bool) (word string, candidates []string) {
	quote := ""
	if strings.IndexAny(path, `"'`) == 0 {
		quote, path = path[:1], path[1:]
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
