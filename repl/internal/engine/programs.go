package engine

import (
	"context"
	"sync"

	"github.com/heapsh/heapsh/loader"
)

// programs keeps the connections to V8 between two snapshots. V8 numbers its objects anew
// for each connection, and then the snapshots could be compared only by their structure.
type programs struct {
	mu sync.Mutex
	// idle has those that no command is using.
	idle map[programKey]*loader.Program
}

type programKey struct {
	url     string
	options loader.ConnectOptions
}

func (p *programs) connect(ctx context.Context, key programKey, choose loader.Choose) (*loader.Program, error) {
	p.mu.Lock()
	kept := p.idle[key]
	delete(p.idle, key)
	p.mu.Unlock()
	if kept != nil && kept.IsConnected(ctx) {
		return kept, nil
	} else if kept != nil {
		kept.Close()
	}
	return loader.Connect(ctx, key.url, key.options, choose)
}

func (p *programs) release(key programKey, program *loader.Program) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if program.Runtime() == loader.Dart || p.idle[key] != nil {
		program.Close()
		return
	}
	if p.idle == nil {
		p.idle = map[programKey]*loader.Program{}
	}
	p.idle[key] = program
}

func (p *programs) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, program := range p.idle {
		program.Close()
	}
	clear(p.idle)
}
