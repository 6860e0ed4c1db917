package repl

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/mcp"
)

// MCPConfig sets up ServeMCP.
type MCPConfig struct {
	// Sources are loaded before the first call. If one fails, nothing is served.
	Sources []string
	// AllowWrite lets the client run the commands that write files.
	AllowWrite bool
	// Version is the program's, as the client is told it.
	Version string
}

// ServeMCP speaks the Model Context Protocol on the process's standard input and
// output, until the client closes that or ctx ends. It writes nothing to Config.Stdout.
// The client has snapshots of its own, and gets none of their text without Config.WithText.
func (s *Session) ServeMCP(ctx context.Context, config MCPConfig) {
	options := mcp.Options{Version: config.Version, AllowWrite: config.AllowWrite}
	agents := engine.New(mcp.SettingsFor(s.settings))
	defer agents.Close()
	for _, source := range config.Sources {
		response := agents.Do(ctx, engine.Request{
			Input: engine.Source(source), Forbid: options.Forbidden(), Events: engine.Events{Warning: s.console.Warn},
		})
		if response.Error != nil {
			s.console.Fail(response.Command, response.Error)
			return
		}
		options.Warnings = append(options.Warnings, response.Warnings...)
	}
	if err := mcp.Serve(ctx, agents, &sdk.StdioTransport{}, options); err != nil {
		s.console.Fail("mcp", err)
	}
}
