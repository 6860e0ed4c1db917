package target

import "sync"

// Launch is what it takes to start a program so that it waits for heapsh before its first line.
type Launch interface {
	// Flags go before the command's own arguments.
	Flags() []string
	// IsTool says that the command is no program, but starts one that it does not hold. Such a tool
	// may take any time to build it, and takes keys on its standard input.
	IsTool() bool
	// Hear gets each line that the program prints, and reports whether it came only of the flags.
	Hear(line string) bool
	// Ready is closed once URL is no longer "".
	Ready() <-chan struct{}
	URL() string
	// Close comes when the program has ended.
	Close()
}

// Announcement is a URL that becomes known. It is the part of a Launch that all share.
type Announcement struct {
	once  sync.Once
	known Flag
	url   string
}

// NewAnnouncement has no URL yet.
func NewAnnouncement() *Announcement { return &Announcement{known: NewFlag()} }

// Announce keeps the first URL that it is given.
func (a *Announcement) Announce(url string) {
	a.once.Do(func() {
		a.url = url
		a.known.Raise()
	})
}

// Ready implements Launch.
func (a *Announcement) Ready() <-chan struct{} { return a.known.Raised }

// URL implements Launch.
func (a *Announcement) URL() string {
	if !a.known.IsRaised() {
		return ""
	}
	return a.url
}
