package route

import hs "github.com/heapsh/heapsh/heapsnapshot"

// TitleID numbers what objects are called in a group: a class, and a title without type
// arguments. A class alone is too coarse: all closures have one class, but each goes by its
// function, and so does a suspended call; the value of an enum goes by its name.
type TitleID uint32

// NoTitle is the title of no object.
const NoTitle TitleID = 0

// TitleReader spells titles. A paths.Reader is one.
type TitleReader interface {
	BareTitle(o hs.ObjectID) string
}

// Titles hands out IDs as objects are looked at. It is not safe for concurrent use.
type Titles struct {
	g      *hs.Graph
	reader TitleReader
	titles []title
	ids    map[title]TitleID
	// last has, by class, the title of the object that was looked at last.
	last []TitleID
	// isFixed says of a class that has been looked at that all its objects have one title.
	isFixed []bool
}

type title struct {
	class hs.ClassID
	text  string
}

// NewTitles starts an empty Titles.
func NewTitles(g *hs.Graph, r TitleReader) *Titles {
	classes := len(g.Classes())
	return &Titles{g: g, reader: r, titles: []title{NoTitle: {}}, ids: map[title]TitleID{}, last: make([]TitleID, classes), isFixed: make([]bool, classes)}
}

// Of is the title of o.
func (t *Titles) Of(o hs.ObjectID) TitleID {
	class := t.g.ClassID(o)
	last := t.last[class]
	if t.isFixed[class] {
		return last
	}
	if last == NoTitle {
		t.isFixed[class] = !t.varies(class)
	}
	key := title{class: class, text: t.reader.BareTitle(o)}
	if last != NoTitle && key.text == t.titles[last].text {
		return last
	}
	id, found := t.ids[key]
	if !found {
		id = TitleID(len(t.titles))
		t.ids[key] = id
		t.titles = append(t.titles, key)
	}
	t.last[class] = id
	return id
}

// OfClass is the title that all objects of o's class have. It is "" if they can differ, and for None.
func (t *Titles) OfClass(o hs.ObjectID) string {
	if o == hs.None || t.varies(t.g.ClassID(o)) {
		return ""
	}
	return t.Text(t.Of(o))
}

// SurelySameTitle is a quick test that two objects have one title, type arguments and all.
// If it fails, they still may.
func SurelySameTitle(g *hs.Graph, a, b hs.ObjectID) bool {
	titles := g.Capabilities().Titles
	return titles != nil && g.ClassID(a) == g.ClassID(b) && !titles.TitleVaries(g.ClassID(a)) && titles.ShareTypeArguments(a, b)
}

func (t *Titles) varies(class hs.ClassID) bool {
	if titles := t.g.Capabilities().Titles; titles != nil {
		return titles.TitleVaries(class)
	}
	// Strings, collections and buffers never do, and they are most of a heap.
	kind := t.g.Classes()[class].Kind
	return kind == hs.KindOther || kind == hs.KindScalar
}

// Text is a title in words.
func (t *Titles) Text(id TitleID) string { return t.titles[id].text }

// Class is the class that a title belongs to.
func (t *Titles) Class(id TitleID) *hs.Class { return &t.g.Classes()[t.titles[id].class] }
