package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
)

func (l *Outline) allTypes(ctx context.Context) ([]Type, error) {
	if l.types == nil {
		types, err := Types(ctx, l.view.Reader, l.set, census.ByClass, Options{App: l.view.App, Mine: l.view.Mine, Variables: l.view.Variables})
		if err != nil {
			return nil, err
		}
		l.types = types
	}
	return l.types, nil
}

func (l *Outline) openType(ctx context.Context, numbers []int, page Page) (*Node, error) {
	if len(numbers) > 0 {
		objects, err := l.objectsOfType(ctx, numbers)
		if err != nil {
			return nil, err
		}
		return l.List(ctx, objects, page)
	}
	types, err := l.allTypes(ctx)
	if err != nil {
		return nil, err
	}
	keyOf := func(place int) sortKey {
		t := types[place]
		return page.Order.keyOf(figures{Total: t.Total, retained: t.Retained, name: t.Title})
	}
	return pageOf(ctx, places(len(types)), page, oneByOne(keyOf), l.typeRow), nil
}

func (l *Outline) typeRow(place int) *Node {
	node := l.types[place].Node(l.view.Graph)
	node.Key = spellKey(typeKey, place)
	node.Opens = node.Class != Unowned
	return node
}

func (l *Outline) objectsOfType(ctx context.Context, numbers []int) (hs.Set, error) {
	types, err := l.allTypes(ctx)
	if err != nil {
		return hs.Set{}, err
	}
	if len(numbers) != 1 || numbers[0] >= len(types) {
		return hs.Set{}, errNoSuchRow
	}
	objects, err := l.view.Graph.SelectClasses(ctx, l.set, func(class *hs.Class) bool { return census.ByClass.KeyOf(class) == types[numbers[0]].Key })
	if err == nil && l.view.variables != nil && objects.First() != hs.None && l.view.hidesClass(l.view.Graph.ClassID(objects.First())) {
		return objects.Intersect(*l.view.variables), nil
	}
	return objects, err
}

func (l *Outline) findInTypes(ctx context.Context, o hs.ObjectID) ([]*Node, error) {
	types, err := l.allTypes(ctx)
	key := census.ByClass.KeyOf(l.view.Graph.Class(o))
	place := slices.IndexFunc(types, func(t Type) bool { return t.Key == key })
	if place < 0 || !l.set.Has(o) || l.view.hides(o) {
		return nil, err
	}
	return []*Node{l.typeRow(place), l.listedRow(o)}, nil
}
