package views

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Examined is an object with its fields, elements, entries or captured variables.
type Examined struct {
	paths.Object
	// Location is the file and line of its class or function, if that is known.
	Location  string           `json:"location,omitempty"`
	Allocated *paths.Allocated `json:"allocated,omitempty"`

	ExternalBytes int64   `json:"external_bytes"`
	Dead          bool    `json:"dead"`
	Members       []Field `json:"members"`
	// OmittedMembers counts the elements and entries past the limit.
	OmittedMembers int `json:"omitted_members"`
}

// Field is one member of an object.
type Field struct {
	Name  string       `json:"name"`
	Value paths.Object `json:"value"`
	Weak  bool         `json:"weak,omitempty"`
}

// Examine lists all named members of o, and up to limit of its others.
func Examine(r paths.Reader, live hs.Set, o hs.ObjectID, limit int) Examined {
	examined := Examined{Object: r.Object(o), ExternalBytes: r.Graph.ExternalBytes(o), Dead: !live.Has(o), Members: []Field{}}
	examined.Location = r.Graph.Declarations().LocateObject(o)
	examined.Allocated = r.Allocated([]hs.ObjectID{o}, nil)
	unnamed := 0
	for m := range r.Members(o) {
		// A key shows as the name of its value.
		if !r.Raw && (!m.Kind.IsVisible() || m.Kind == hs.LinkKey) {
			continue
		}
		if m.Name == "" || m.Kind.IsRoot() {
			unnamed++
			if limit >= 0 && unnamed > limit {
				examined.OmittedMembers++
				continue
			}
		}
		examined.Members = append(examined.Members, Field{Name: r.ShortLabel(m.Link, false), Value: r.Object(m.Ref.Target()), Weak: m.Ref.IsWeak()})
	}
	return examined
}
