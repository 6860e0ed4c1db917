package route

import (
	"strconv"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// Exact is Routes that are split until each step reads the same for all objects of
// a route, apart from indices, keys and type arguments. It tells apart the closures
// and suspended calls of different functions, the values of an enum, fields of one
// name in different classes, and the roots of different isolates.
//
// Loops are still folded, so the objects of a route can differ in the loops that
// their paths go round. SamePath tells whether they do.
type Exact struct {
	*Routes
	// stepsLeft is scratch space of SamePath.
	stepsLeft []uint32
}

// Reader tells what references mean and what objects are called. A paths.Reader is one.
type Reader interface {
	LinkReader
	TitleReader
}

// NewExact starts an empty Exact. Close frees its memory early.
func NewExact(f *Forest, r Reader) *Exact {
	routes := newRoutes(f, r)
	routes.exact = &exactKeys{titles: NewTitles(f.Graph(), r), strings: map[string]TitleID{}, threads: []string{""}, threadNumbers: map[string]uint32{}}
	return &Exact{Routes: routes}
}

// exactKeys makes the keys of an Exact.
type exactKeys struct {
	titles *Titles
	// strings has one ID for the classes of string that go by one title. A wide
	// character changes a string's class, but not what it is to the program.
	strings map[string]TitleID
	// asString is, by ID, what a title counts as, once that is known.
	asString []TitleID

	threads       []string
	threadNumbers map[string]uint32
}

func (k *exactKeys) titleOf(o hs.ObjectID) TitleID {
	id := k.titles.Of(o)
	for len(k.asString) <= int(id) {
		next := TitleID(len(k.asString))
		if k.titles.Class(next).Kind == hs.KindString {
			text := k.titles.Text(next)
			if k.strings[text] == NoTitle {
				k.strings[text] = next
			}
			next = k.strings[text]
		}
		k.asString = append(k.asString, next)
	}
	return k.asString[id]
}

// keyOf is the key of a link whose owner has a route with the key from.
func (k *exactKeys) keyOf(from *Key, link hs.Link, target TitleID) Key {
	key := Key{kind: link.Kind, idle: link.Idle, unmarked: link.Unmarked, class: uint32(target), owner: from.class, name: link.Name, scope: link.Scope}
	if link.Thread != "" {
		if k.threadNumbers[link.Thread] == 0 {
			k.threadNumbers[link.Thread] = uint32(len(k.threads))
			k.threads = append(k.threads, link.Thread)
		}
		key.thread = k.threadNumbers[link.Thread]
	}
	return key
}

// KeyOfLink is the key of any link of a visible object, whatever it leads to.
func (s *Exact) KeyOfLink(owner hs.ObjectID, link hs.Link) Key {
	from := s.Of(owner)
	return s.exact.keyOf(&s.routes[from].key, link, NoTitle)
}

// Title is what all objects of a route are called.
func (s *Exact) Title(id ID) string { return s.exact.titles.Text(TitleID(s.routes[id].key.class)) }

// SignedTitle is Title with the name of the class, also where redaction leaves that out.
func (s *Exact) SignedTitle(id ID) string {
	o, whole := s.routes[id].Example, s.graph.Unredacted()
	if id > Rootless && whole.Class(o).Name != s.graph.Class(o).Name {
		return whole.Runtime().Title(o)
	}
	return s.Title(id)
}

// threadIdentity is ThreadIdentity in the graph whose labels the keys have.
func (s *Exact) threadIdentity(label string, sameRun bool) string {
	if s.keyReader == s.reader {
		return ThreadIdentity(s.graph, label, sameRun)
	}
	return ThreadIdentity(s.graph.Unredacted(), label, sameRun)
}

// Identity spells the last step of a route so that it can be found in another
// snapshot. Within one run an isolate goes by its id, which holds when others end.
// Between runs it goes by its number.
func (s *Exact) Identity(id ID, sameRun bool) string {
	key := s.routes[id].key
	if key.kind == hs.LinkLocal {
		key.scope = "" // who called does not make it another variable
	}
	if key.kind == hs.LinkField && s.graph.Capabilities().Signed != nil {
		key.name = s.signedKey(id).name
	}
	identity := key.kind.String() + " " + key.scope + "." + key.name + " " + s.SignedTitle(id)
	if key.idle {
		identity += " unused"
	}
	if thread := s.threadIdentity(s.exact.threads[key.thread], sameRun); thread != "" {
		identity += " in " + thread
	}
	return identity
}

// ThreadIdentity spells the Thread of a link as Identity does. It is "" for the first thread.
func ThreadIdentity(g *hs.Graph, label string, sameRun bool) string {
	thread := g.Capabilities().Thread
	if thread == nil || label == "" {
		return label
	}
	number, id := thread(label)
	switch {
	case number == 1:
		return ""
	case sameRun:
		return id
	}
	return strconv.Itoa(number)
}

// Signature is a short digest of all steps of a route, which is the same in every
// run of a program. It is not that of the same objects in a plain Routes.
func (s *Exact) Signature(id ID) string {
	return s.digest(id, func(id ID) string { return s.Identity(id, false) })
}
