package engine

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/heapsh/heapsh/query"
)

// fileWord is a word of a command that names a file.
type fileWord struct {
	query.Word
	absolute string
}

func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~")
	if home, err := os.UserHomeDir(); found && err == nil && (rest == "" || rest[0] == '/' || rest[0] == '\\') {
		return home + rest
	}
	return path
}

// findFile resolves a path to read. In a script it is tried beside the script
// first. Backslashes are tried as separators, for scripts written on Windows.
func (c *call) findFile(path string) string {
	scripts := c.request.scripts
	var candidates []string
	for _, spelling := range []string{expandHome(path), expandHome(strings.ReplaceAll(path, `\`, "/"))} {
		if len(scripts) > 0 && !filepath.IsAbs(spelling) {
			candidates = append(candidates, filepath.Join(filepath.Dir(scripts[len(scripts)-1]), spelling))
		}
		candidates = append(candidates, spelling)
	}
	for _, candidate := range candidates {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return expandHome(path)
}

// input resolves a word that names a file to read.
func (c *call) input(word query.Word) string {
	path := c.findFile(word.Text)
	if absolute, err := filepath.Abs(path); err == nil {
		c.files = append(c.files, fileWord{word, absolute})
	}
	return path
}

// outputPath resolves the path of a file to write. It is relative to the working
// folder, also in a script.
func outputPath(path string) string { return expandHome(path) }
