package heapsnapshot

// Worker is a thread besides the main one that has statics of its own, and that lives for as
// long as it has an open port. In Dart that is an isolate.
type Worker struct {
	// Root is the object that its statics and its stack hang from.
	Root ObjectID
	// IsBusy says that it is known to be running code just now.
	IsBusy bool
	// Ports is those that keep it alive.
	Ports []Port
	// Timers is those that are pending.
	Timers []ObjectID
}

// Port is where a Worker receives messages. Whoever sends to it needs its Address.
type Port struct {
	Receiver, Address ObjectID
	// IsForEvents says that the runtime has opened it, to hear of timers, sockets and the like.
	IsForEvents bool
}
