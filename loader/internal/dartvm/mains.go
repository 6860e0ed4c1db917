package dartvm

// This file picks among isolates that are all called main, as those of all of Android's engines are.

import (
	"context"
	"slices"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

// treeWait is how long an isolate gets to tell whether it has a widget tree.
const treeWait = 5 * time.Second

func (vm *VM) pickMain(ctx context.Context, client *vmservice.Client, several *vmservice.SeveralMains) (vmservice.Isolate, error) {
	mains := several.Isolates
	zones := &zones{client: client, outlivesProgram: vm.options.Started}
	withTree := slices.DeleteFunc(slices.Clone(mains), func(isolate vmservice.Isolate) bool { return !hasWidgetTree(ctx, zones, isolate) })
	if len(withTree) == 1 {
		return withTree[0], nil
	}
	var choices []string
	isOneHeap := true
	for i := range mains {
		var err error
		if mains[i], err = client.WithGroup(ctx, mains[i]); err != nil {
			return vmservice.Isolate{}, err
		}
		isOneHeap = isOneHeap && mains[i].Group == mains[0].Group
		choices = append(choices, "main ("+mains[i].Number+")")
	}
	switch {
	case isOneHeap:
		return mains[0], nil // Each gives the same snapshot.
	case vm.options.Choose == nil:
		return vmservice.Isolate{}, several
	}
	i, err := vm.options.Choose("Several isolates are called main, and each has its own heap. The oldest is listed first. Which one?", choices)
	if err != nil {
		return vmservice.Isolate{}, err
	}
	return mains[i], nil
}

// hasWidgetTree is false for an engine that runs in the background. That has a binding too, but never calls runApp.
func hasWidgetTree(ctx context.Context, zones *zones, isolate vmservice.Isolate) bool {
	ctx, cancel := context.WithTimeout(ctx, treeWait)
	defer cancel()
	zone, err := zones.open(ctx, isolate, "AlwaysAllocate")
	defer zone.release(ctx)
	if err != nil {
		return false
	}
	classes, err := zone.classes(ctx)
	if err != nil {
		return false
	}
	field, err := zone.findStatic(ctx, classes, bindingField)
	if err != nil {
		return false
	}
	binding, err := zone.readStatic(ctx, field)
	// The second is the name that the first had until Flutter 3.10.
	return err == nil && (binding.field("_rootElement").isObject() || binding.field("_renderViewElement").isObject())
}
