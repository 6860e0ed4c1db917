package views

import (
	"context"
	"slices"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/census"
)

func (l *Outline) allTypes(ctx context.Context) ([]Type, error) {
	if l.types == nil {
		types, err := l.view.types(ctx, l.set, census.ByClass)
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
	node.Opens = true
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
	v, row := l.view, types[numbers[0]]
	if row.holder != nil {
		isHolder := func(o hs.ObjectID) bool {
			return !l.set.Has(o) && census.ByClass.KeyOf(v.Graph.Class(o)) == *row.holder
		}
		return v.hiddenBelow(l.set, isHolder), ctx.Err()
	}
	if row.Class == Unowned {
		hidden, err := v.Graph.Select(ctx, l.set, v.hides)
		if err != nil {
			return hs.Set{}, err
		}
		return hidden.Minus(v.hiddenBelow(l.set, func(hs.ObjectID) bool { return true })), ctx.Err()
	}
	objects, err := v.Graph.SelectClasses(ctx, l.set, func(class *hs.Class) bool { return census.ByClass.KeyOf(class) == row.Key })
	if err == nil && v.adopted != nil && objects.First() != hs.None && v.hidesClass(v.Graph.ClassID(objects.First())) {
		return objects.Intersect(*v.adopted), nil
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
