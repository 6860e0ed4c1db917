package heapsnapshot

import "github.com/heapsh/heapsh/heapsnapshot/internal/sites"

// Declarations knows the lines of the program's code.
type Declarations interface {
	// LocateObject finds the class of o or, if it is a closure or a suspended call, its function.
	LocateObject(o ObjectID) sites.Location
	// LocateLink finds the field or variable that a link reads, or the function that has it.
	LocateLink(owner ObjectID, link Link) sites.Location
	// LocateName finds a class, or a function as a path spells it.
	LocateName(library, name string) sites.Location
}

// Declarations is those of the runtime, or a stand-in that finds nothing.
func (g *Graph) Declarations() Declarations {
	if g.capabilities.Declarations == nil {
		return noDeclarations{}
	}
	return g.capabilities.Declarations
}

type noDeclarations struct{}

func (noDeclarations) LocateObject(ObjectID) sites.Location     { return "" }
func (noDeclarations) LocateLink(ObjectID, Link) sites.Location { return "" }
func (noDeclarations) LocateName(string, string) sites.Location { return "" }

// Variable is the variable that a link reads. It has no Names if that is unknown.
func (g *Graph) Variable(link Link) sites.Variable {
	isVariable := link.Kind == LinkLocal || link.Kind == LinkCaptured
	if !isVariable || link.Index == 0 || g.capabilities.Variable == nil {
		return sites.Variable{}
	}
	return g.capabilities.Variable(link.Index)
}

// Traces is the traced allocations of a heap.
type Traces interface {
	// SiteOf is nil unless o is Joined.
	SiteOf(o ObjectID) (*sites.Site, sites.Join)
	// SitesOf is all sites of a class.
	SitesOf(class ClassID) []*sites.Site
	// HasLost reports whether older records fell out of the runtime's buffer.
	HasLost() bool
}

// Traces is nil if nothing was traced.
func (g *Graph) Traces() Traces {
	if g.capabilities.Traces == nil {
		return nil
	}
	return g.capabilities.Traces()
}
