package target

import (
	"context"
	"time"
)

// The bounds on the wait for calm at the end of a round.
const (
	// TransitionWait is several times what a page takes to slide away.
	TransitionWait = 2 * time.Second
	// ShortTimer is the longest delay of a timer that is waited for.
	ShortTimer = 3 * time.Second
	// BlindWait stands in for both where the program cannot be asked.
	BlindWait = time.Second
)

// Sleep waits for some time, and reports false if ctx has ended first.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// Calm is how the wait at the end of a round went.
type Calm struct {
	// Waited is how long the program was not calm, or was given to become so.
	Waited time.Duration
	// IsAnimating says that an animation was still running when the wait was over.
	IsAnimating bool
	// Place is the address of a tab, which may be data. It is only for comparing with that of another round.
	Place string
}

// Choose asks the user to pick one of several things, and returns its index.
type Choose func(question string, choices []string) (int, error)
