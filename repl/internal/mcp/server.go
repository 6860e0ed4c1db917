// Package mcp is the front end for coding agents: a server of the Model Context
// Protocol. Each tool spells a line of the language and hands it to the engine.
//
// Some clients show their model only the text of an answer, and others only its
// structure. So each of the two stands alone, is bounded, and says what it left out.
package mcp

import (
	"context"
	"errors"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/heapsh/heapsh/repl/internal/engine"
)

// Options sets up a server.
type Options struct {
	// Version is the program's.
	Version string
	// AllowWrite lets commands write files.
	AllowWrite bool
	// Warnings are those of loading the sources. The first answer passes them on.
	Warnings []string
}

// Forbidden is the effects that an agent may not have. It names those that are allowed,
// so that an effect which is added to the engine starts out forbidden.
func (o Options) Forbidden() engine.Effects {
	allowed := engine.ChangesSession | engine.ReachesProgram
	if o.AllowWrite {
		allowed |= engine.WritesFiles
	}
	return ^allowed
}

// SettingsFor makes the user's settings those of an engine that serves an agent. Its answers
// leave the machine, so they quote a heap only if the user has asked for that, and no other file.
func SettingsFor(user engine.Settings) engine.Settings {
	agent := user
	agent.Redact = user.Redact || !user.WithText
	agent.PinsRules = agent.Redact
	agent.HidesFiles = true
	return agent
}

type server struct {
	// ctx ends when the server is to stop, and ends all calls with it.
	ctx        context.Context
	engine     *engine.Engine
	options    Options
	archive    archive
	findingIDs findingIDs
	answers    answers
	// introduce runs for the first answer.
	introduce sync.Once
}

// Serve answers one client until that leaves or ctx ends.
func Serve(ctx context.Context, e *engine.Engine, transport sdk.Transport, options Options) error {
	s := &server{ctx: ctx, engine: e, options: options}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "heapsh", Version: options.Version}, &sdk.ServerOptions{
		Instructions: s.instructions(),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	protocol.AddReceivingMiddleware(boundRejections)
	s.addTools(protocol)
	e.IndexAhead()
	err := protocol.Run(ctx, transport)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// boundRejections is for the calls that reach no tool, because of their name or the
// form of their arguments. The SDK's message quotes those in full.
func boundRejections(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		reply, err := next(ctx, method, request)
		if err != nil && len(err.Error()) > longestLine {
			return nil, errors.New(clipMiddle(err.Error(), longestLine))
		}
		if called, ok := reply.(*sdk.CallToolResult); ok && called != nil && called.GetError() != nil {
			return rejection(called.GetError()), nil
		}
		return reply, err
	}
}
