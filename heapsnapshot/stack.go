package heapsnapshot

// Stack is the calls that one thread was in when the snapshot was taken.
type Stack struct {
	Thread string `json:"thread"`
	// Frames has the innermost call first.
	Frames []Frame `json:"frames"`
}

// Frame is one call.
type Frame struct {
	Function string `json:"function"`
	// App says that the function is the program's, not the SDK's.
	App bool `json:"app"`
}

// Stacks lists the threads that were running. It is empty if all were idle, or
// if the runtime's snapshots do not tell.
func (g *Graph) Stacks() []Stack {
	if g.capabilities.Stacks == nil {
		return nil
	}
	return g.capabilities.Stacks()
}
