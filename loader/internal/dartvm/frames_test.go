package dartvm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/heapsh/heapsh/loader/internal/target"
)

func sampled(name, library string) sampledFunction {
	return sampledFunction{Kind: "Dart", ResolvedURL: library, Function: declarationRef{Name: name, Owner: &declarationRef{URI: library}}}
}

func TestAnAllocationInDiscardedCodeIsNotItsCallers(t *testing.T) {
	functions := []sampledFunction{sampled("main", "file:///app/main.dart"), {Kind: "Collected"}, sampled("filled", "dart:core")}
	stackOf := new(VM).stacksOf(t.Context(), new(VM).main, functions)
	innermost := func(class target.Class, indices ...int) string {
		return notedFrames(stackOf(indices, class))[0].Function
	}
	item := target.Class{Name: "Item", Library: "file:///app/main.dart"}
	assert.Equal(t, "main()", innermost(item, 0))
	assert.Equal(t, "an unknown function below main()", innermost(item, 1, 0))
	assert.Equal(t, "an unknown function below main()", innermost(item, 2, 0))
	assert.Equal(t, "filled()", innermost(target.Class{Name: "_List", Library: "dart:core"}, 2, 0))
}

func TestTheEventLoopIsNoAuthor(t *testing.T) {
	stack := func(libraries ...string) (frames []target.Frame) {
		for _, library := range libraries {
			frames = append(frames, target.Frame{Library: library})
		}
		return frames
	}
	assert.True(t, isEventLoop(stack("dart:_compact_hash", "dart:isolate")))
	assert.False(t, isEventLoop(stack("dart:core", "dart:convert", "dart:async")))
	assert.False(t, isEventLoop(stack("dart:async", "package:shop/cart.dart")))
}

func TestTracesThatTheRingOverwroteAreNoticed(t *testing.T) {
	h := &tracedHeap{classes: map[int64]target.Class{7: {Name: "Item"}}, newest: map[string]int64{}}
	fetch := func(times ...int64) {
		var fetched []sample
		for _, micros := range times {
			fetched = append(fetched, sample{Timestamp: micros, ClassID: 7})
		}
		h.add("main", fetched, func([]int, target.Class) []target.Frame { return nil })
	}
	fetch(10, 20)
	fetch(20, 30)
	assert.Empty(t, h.gaps)
	fetch(50, 60)
	assert.Equal(t, []interval{{from: 30, to: 50}}, h.gaps)
	assert.Len(t, h.traces, 5)
}
