package engine

import (
	"os"
	"slices"
)

// namesStream reports whether any path that the command was given leads to a stream.
// It goes by the table, so that it covers every argument and option that takes a file.
func (c *call) namesStream() bool {
	var paths []string
	for i, word := range c.words {
		if kind, _ := c.command.argAt(i); kind == argFile || kind == argSource {
			paths = append(paths, word.Text)
		}
	}
	for _, o := range c.command.options {
		for typed := new(c.options[o.spec().long]); o.spec().isPath && typed != nil && typed.word != nil; typed = typed.earlier {
			paths = append(paths, typed.word.Text)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		toRead, _ := c.findFiles(path) // The command itself reports a path that leads nowhere.
		return isStream(outputPath(path)) || slices.ContainsFunc(toRead, isStream)
	})
}

// isStream is true for a pipe, a socket or a device, and for a file that standard input
// or output has been redirected to.
func isStream(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout}, func(stream *os.File) bool {
		streamInfo, err := stream.Stat()
		return err == nil && os.SameFile(info, streamInfo)
	})
}
