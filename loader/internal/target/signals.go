package target

import "sync"

// maxWaitingPosts is how many of the program's posts can wait their turn.
const maxWaitingPosts = 1024

// Signals is what a program tells without being asked.
type Signals struct {
	// Posts has what the program asks of the watch.
	Posts chan Post
	// AtEnd is raised when the program waits after its last line, and Exited when its main heap is gone.
	AtEnd, Exited Flag
}

// NewSignals has nothing raised yet.
func NewSignals() *Signals {
	return &Signals{Posts: make(chan Post, maxWaitingPosts), AtEnd: NewFlag(), Exited: NewFlag()}
}

// Post never blocks. It drops what finds no room.
func (s *Signals) Post(post Post) {
	select {
	case s.Posts <- post:
	default:
	}
}

// Post is a request of the program's.
type Post struct {
	Kind PostKind
	// Text is the label of a mark, or the name of a snapshot.
	Text string
	// HeapID says where the code runs that posted it.
	HeapID string
}

// PostKind is what a Post asks for.
type PostKind uint8

// The kinds of post.
const (
	Misspelled PostKind = iota
	Mark
	Snapshot
	RoundEnd
)

// Flag is something that happens once.
type Flag struct {
	// Raised is closed by Raise, which may be called again.
	Raised <-chan struct{}
	Raise  func()
}

// NewFlag has not been raised.
func NewFlag() Flag {
	raised := make(chan struct{})
	return Flag{Raised: raised, Raise: sync.OnceFunc(func() { close(raised) })}
}

// IsRaised does not wait.
func (f Flag) IsRaised() bool {
	select {
	case <-f.Raised:
		return true
	default:
		return false
	}
}
