package heapsnapshot

import "time"

// Upkeep is the live objects that a runtime looks after by itself. They may be growing, but
// they are bounded, and the program has no way to release them. So they are no leak.
type Upkeep struct {
	// Room is storage that stays as large as it once had to be, such as the array of
	// a timer queue. What is stored there is still the program's.
	Room Set
	// Records are dropped by the runtime along with all that hangs from them: at a
	// limit, as a browser's performance entries are, or after the next collection.
	Records Set
	// ShortTimers is the timers that fire once, within Soon, and then hold nothing.
	ShortTimers Set
	// Renderer is the memory of the module that draws a Flutter web app, and Fonts is what keeps its fonts.
	// Unlike the others they have no bound, so they are set apart and not left out.
	Renderer, Fonts Set
}

// Soon is the time within which a timer must be due for its hold to count as passing.
const Soon = time.Minute
