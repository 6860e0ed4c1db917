package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/console"
	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// mostCandidates keeps Tab from flooding the screen.
const mostCandidates = 40

// completer implements readline.AutoCompleter.
type completer struct {
	engine *engine.Engine
	screen console.Stream
}

// Do returns the endings of the word before the cursor, and its length.
func (c completer) Do(line []rune, cursor int) (endings [][]rune, length int) {
	word, candidates := c.engine.Complete(string(line[:cursor]))
	width, height := c.screen.Size()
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
	// More follows a field, such as a comparator.
	isField := strings.HasPrefix(word, ".") && !strings.ContainsAny(word, `/\`)
	if len(candidates) == 1 && !isField && !strings.ContainsAny(candidates[0][len(candidates[0])-1:], `/\=:`) {
		return []string{candidates[0] + " "}
	}
	if len(candidates) <= 1 {
		return candidates
	}
	// The first and the last have the same common prefix as all of them.
	first := []rune(candidates[0])
	last := []rune(candidates[len(candidates)-1])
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
