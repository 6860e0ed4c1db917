package heapsnapshot

// Ownership is for a runtime in which nearly every object leads to all others: to its prototype,
// to the window, to the variables of its script. The nearest root then tells nothing, and this
// says where a path should come from.
type Ownership interface {
	// StandingOf judges a reference. It takes constant time.
	StandingOf(holder ObjectID, slot int) Standing
	// AsStatic is a static in place of the link from holder to target, if that lasts as long as the
	// program does, so that the way to it says nothing.
	AsStatic(holder, target ObjectID, link Link) (static Link, found bool)
}

// Standing is how well a reference explains why its target is alive.
type Standing uint8

// The standings.
const (
	// Deliberate references are the usual ones: the holder keeps the target for a purpose.
	Deliberate Standing = iota
	// OfHost references lead to what the host keeps in any case, such as the window, or
	// make up its structures, such as the document's tree.
	OfHost
	// Incidental references come with the holder, as that to its prototype does.
	Incidental
)
