package route

import (
	"fmt"
	"hash/fnv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Identity spells the last step of a route in a way that is the same in every
// run of a program.
func (s *Routes) Identity(id ID) string { return s.identity(s.routes[id].key) }

func (s *Routes) identity(key Key) string {
	class := &s.graph.Unredacted().Classes()[key.class]
	if key.kind == hs.LinkLocal {
		key.scope = "" // who called does not make it another variable
	}
	name := class.Name
	if class.Kind == hs.KindString {
		name = "String"
	}
	return key.kind.String() + " " + key.scope + "." + key.name + " " + name
}

// Signature is a short digest of the identities of all steps of a route.
func (s *Routes) Signature(id ID) string {
	return s.digest(id, func(id ID) string { return s.identity(s.signedKey(id)) })
}

func (s *Routes) digest(id ID, identity func(ID) string) string {
	digest := fnv.New32a()
	for ; id > Rootless; id = s.routes[id].Parent {
		_, _ = digest.Write([]byte(identity(id) + "\n"))
	}
	return fmt.Sprintf("%08x", digest.Sum32()+uint32(id))
}

// signedKey is the last step of a route as stored signatures have it.
func (s *Routes) signedKey(id ID) Key {
	route := &s.routes[id]
	hop := s.forest.HopTo(route.Example)
	if s.raw || hop.Holder == hs.None {
		return route.key
	}
	link := s.forest.Link(s.graph.SignedRuntime(), s.knownOwner(hop.Holder), hop)
	return plainKey(link, hs.ClassID(route.key.class))
}
