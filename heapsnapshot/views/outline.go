package views

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/parallel"
	"github.com/heapsh/heapsh/heapsnapshot/internal/route"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Outline makes the rows of the dominators, the tree and the types of one set. It works a
// row out when it is opened, and each leads on to single objects. Dominators and Tree are
// cuts of it. It is not safe for concurrent use.
//
// A row's Key is a letter and some numbers. It is the same in every Outline of the same
// set and options, so a caller can drop an Outline and go on with another.
type Outline struct {
	view *view
	set  hs.Set
	// inTrees is the set as the two trees take it: with Root only if it is the whole heap.
	inTrees hs.Set
	walker  *walker

	// The rest is made on first use.
	dominators *dominators
	topGroup   *group
	// labelled has the rows of groups, because a label takes a look at every member.
	labelled map[*group]Node
	headings []rootHeading
	types    []Type
	routes   *route.Exact
}

// The keys of the tops of the three views.
const (
	DominatorsKey = string(groupKey)
	TreeKey       = string(headingKey)
	TypesKey      = string(typeKey)
)

// What the letter of a key says of the row, and of the numbers after it.
const (
	groupKey     = 'g' // a group of dominators, by its place among its siblings at each level
	eachKey      = 'e' // the objects of such a group
	dominatorKey = 'd' // an object, with what it dominates
	unownedKey   = 'u' // the objects that lie in no group
	headingKey   = 'h' // a kind of root
	holderKey    = 'm' // an object, with what it keeps alive
	typeKey      = 't' // a class, by its place in Types
	objectKey    = 'o' // an object, with nothing below it
)

// NewOutline groups the dominators down to options.Depth at once. Its other limits are those of Cut.
func NewOutline(ctx context.Context, r paths.Reader, set hs.Set, options Options) (*Outline, error) {
	v, err := newView(ctx, r, options)
	if err != nil {
		return nil, err
	}
	inTrees, err := WithoutRoot(ctx, r.Graph, set)
	return &Outline{view: v, set: set, inTrees: inTrees, walker: v.newWalker(v.below), labelled: map[*group]Node{}}, err
}

// IsWhole reports whether its trees have all that is alive.
func (l *Outline) IsWhole() bool { return l.inTrees.Has(hs.Root) }

// begin readies the outline for a question about single objects.
func (l *Outline) begin(ctx context.Context) error {
	l.view.cancel = parallel.NewCancelCheck(ctx)
	return l.view.findPaths(ctx)
}

// Open returns a node with a page of the rows below a key for its children. Its Omitted
// counts those after the page.
func (l *Outline) Open(ctx context.Context, key string, page Page) (*Node, error) {
	if err := l.begin(ctx); err != nil {
		return nil, err
	}
	node, err := l.open(ctx, key, page)
	return node, cmp.Or(err, ctx.Err())
}

func (l *Outline) open(ctx context.Context, key string, page Page) (*Node, error) {
	letter, numbers := parseKey(key)
	switch letter {
	case groupKey, eachKey:
		return l.openGroup(ctx, numbers, letter == eachKey, page)
	case unownedKey:
		if _, err := l.groupAt(ctx, nil); err != nil {
			return nil, err
		}
		return l.List(ctx, l.dominators.unowned, page)
	case headingKey:
		return l.openHeading(ctx, numbers, page)
	case typeKey:
		return l.openType(ctx, numbers, page)
	}
	if len(numbers) != 1 || l.view.Graph.Lookup(uint32(numbers[0])) == hs.None {
		return nil, errNoSuchRow
	}
	o := l.view.Graph.Lookup(uint32(numbers[0]))
	switch letter {
	case dominatorKey:
		return l.openDominator(ctx, o, page)
	case holderKey:
		return l.openHolder(ctx, o, page)
	}
	return nil, errNoSuchRow
}

// Find returns the rows that lead to o in the view with the given key, from the top down.
// If the view hides o, they lead to the nearest row that has it. There may be none.
func (l *Outline) Find(ctx context.Context, view string, o hs.ObjectID) (rows []*Node, err error) {
	if err := l.begin(ctx); err != nil {
		return nil, err
	}
	switch view {
	case DominatorsKey:
		rows, err = l.findInDominators(ctx, o)
	case TreeKey:
		rows, err = l.findInTree(ctx, o)
	case TypesKey:
		rows, err = l.findInTypes(ctx, o)
	default:
		err = errNoSuchRow
	}
	return rows, cmp.Or(err, ctx.Err())
}

// Objects is those that a row of a group or of a type stands for.
func (l *Outline) Objects(ctx context.Context, key string) (hs.Set, error) {
	l.view.cancel = parallel.NewCancelCheck(ctx)
	letter, numbers := parseKey(key)
	if letter == typeKey {
		return l.objectsOfType(ctx, numbers)
	}
	if letter != groupKey {
		return hs.Set{}, errNoSuchRow
	}
	g, err := l.groupAt(ctx, numbers)
	if err != nil {
		return hs.Set{}, err
	}
	objects := l.view.Graph.NewSet()
	for m := range g.all {
		objects.Add(m.object)
	}
	return objects, nil
}

// List is Open for any objects. Each has the last step of its path for a label, and the bytes
// that it adds to a row of Types.
func (l *Outline) List(ctx context.Context, objects hs.Set, page Page) (*Node, error) {
	if err := l.begin(ctx); err != nil {
		return nil, err
	}
	keysOf := l.walker.sortKeys(ctx, page.Order)
	if page.Order == ByBytes {
		v := l.view.onAnotherCore(ctx)
		keysOf = oneByOne(func(o hs.ObjectID) sortKey { return sortKey{figure: v.creditedBytes(o, l.set)} })
	}
	return pageOf(ctx, objects.All(), page, keysOf, l.listedRow), ctx.Err()
}

func (l *Outline) listedRow(o hs.ObjectID) *Node {
	total := hs.Total{Count: 1, Bytes: l.view.creditedBytes(o, l.set)}
	node := l.view.describe(&Node{Total: total, Retained: l.view.tree.Retained(o), Key: l.view.rowKey(objectKey, o)}, o)
	if above := l.exactRoutes().Above(o); above != hs.None {
		node.Label = l.view.Label(above, l.routes.LinkTo(o), false)
	}
	if !l.view.preferred.IsLive(o) {
		node.Mark = MarkDead
	}
	return node
}

func (l *Outline) exactRoutes() *route.Exact {
	if l.routes == nil {
		l.routes = route.NewExact(l.view.preferred, l.view.Reader)
	}
	return l.routes
}

var errNoSuchRow = errors.New("there is no such row")

// parseKey returns the letter 0 for what is no key.
func parseKey(key string) (letter byte, numbers []int) {
	if key == "" {
		return 0, nil
	}
	for text := range strings.FieldsFuncSeq(key[1:], func(r rune) bool { return r == '.' }) {
		n, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return 0, nil
		}
		numbers = append(numbers, int(n))
	}
	return key[0], numbers
}

func spellKey(letter byte, numbers ...int) string {
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return string(letter) + strings.Join(texts, ".")
}

func (v *view) rowKey(letter byte, o hs.ObjectID) string {
	return spellKey(letter, int(v.Graph.PublicID(o)))
}

// places yields the numbers below n.
func places(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

// The way to an object has at most this many rows before a gap, and after it.
const (
	rowsBeforeGap = 40
	rowsAfterGap  = 10
)

// withGap puts a row between the start and the end of a way.
func withGap(start, end []*Node) []*Node {
	return slices.Concat(start, []*Node{{Mark: MarkGap, Key: MarkGap}}, end)
}
