package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/loader"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
)

// parseClassPattern finds a fault in the spelling before any program is started.
func parseClassPattern(text string) (string, error) {
	const lead = "filter live "
	_, err := query.Parse(lead+text, nil)
	if placed, ok := errors.AsType[*lex.Error](err); ok {
		return "", lex.Errorf(max(0, placed.Offset-len(lead)), "%s", placed.Message)
	}
	return text, err
}

// findTracedClasses runs beside the watch, so it must not touch the call's response.
func (c *call) findTracedClasses(ctx context.Context, snapshot string) (classes []watch.Class, err error) {
	found, err := loader.Load(ctx, snapshot, loader.Options{Force: c.engine.settings.Force})
	if err != nil {
		return nil, err
	}
	for _, pattern := range traceOption.all(c) {
		doubt := "check its spelling"
		env := &query.Env{Graph: found[0].Graph, Warn: func(message string) { doubt = message }}
		matches, err := env.Describe(ctx, pattern)
		if err != nil {
			return nil, errors.New(err.Error()) // its column is not one of the command's line
		}
		before := len(classes)
		for _, match := range matches {
			if match.Selected {
				classes = append(classes, watch.Class{Name: match.Class, Library: match.Library})
			}
		}
		if len(classes) == before {
			return nil, fmt.Errorf("the program has no class that %s selects; %s", pattern, doubt)
		}
	}
	return classes, nil
}
