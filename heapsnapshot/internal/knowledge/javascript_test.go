package knowledge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
)

type script = heaptest.V8File

func inScript(says string, build func(f *script, isCase bool) []int) example {
	return example{says: says, build: func(t *testing.T, isCase bool) (*hs.Graph, path) {
		f := heaptest.NewV8File()
		nodes := build(f, isCase)
		f.Static("service", nodes[0])
		g, err := v8.Decode(t.Context(), strings.NewReader(f.String()), hs.DecodeOptions{})
		require.NoError(t, err)
		var objects path
		for _, node := range nodes {
			objects = append(objects, g.Lookup(uint32(2*node+1)))
		}
		return g, objects
	}}
}

// chain adds a holder and then objects of some classes, each of which holds the next.
func chain(f *script, kind string, classes ...string) []int {
	nodes := []int{f.Add("object", "Object", 16)}
	for i, class := range classes {
		nodes = append(nodes, f.Link(nodes[i], "property", "next", f.Add(kind, class, 32)))
	}
	return nodes
}

// passing is a path through one class, and for the near miss through another.
func passing(says, inCase, inMiss string) example {
	return inScript(says, func(f *script, isCase bool) []int { return chain(f, "object", pick(isCase, inCase, inMiss)) })
}

var javaScriptExamples = map[string]example{
	"detached-node": inScript("ended DOM node", func(f *script, isCase bool) []int {
		node := f.Add("native", `<div id="a">`, 64)
		f.Nodes[node].Detachedness = pick(isCase, 2, 1)
		return []int{node}
	}),
	"writable-stream": passing("the Writable stream in HOLDER", "WritableState", "Writable"),
	"readable-stream": passing("the Readable stream in HOLDER", "ReadableState", "Readable"),
	"event-listener":  passing("pass it to removeEventListener WHEN.", "Listener", "Listeners"),
	"listed-async-storage": inScript("gives each new promise and timer a slot", func(f *script, isCase bool) []int {
		scope := f.Add("object", "Object", 32)
		return []int{scope, f.Link(scope, "property", pick(isCase, "storageList", "hooks"), f.Add("object", "Array", 32))}
	}),
	"async-storage-in-context": inScript("the context of the code that ran it", func(f *script, isCase bool) []int {
		return chain(f, "object", "AsyncContextFrame", pick(isCase, "AsyncLocalStorage", "Object"))
	}),
	"js-timer": inScript("clearInterval or clearTimeout WHEN", func(f *script, isCase bool) []int {
		nodes := chain(f, "object", "Timeout")
		f.Link(nodes[1], "property", "_destroyed", f.Add("hidden", pick(isCase, "false", "true"), 0))
		return nodes
	}),
	"emitter-listener": inScript("pass it to off() WHEN", func(f *script, isCase bool) []int {
		emitter := f.Add("object", "EventEmitter", 32)
		events := f.Link(emitter, "property", "_events", f.Add("object", "Object", 32))
		return []int{emitter, events, f.Link(events, "property", "data", f.Add(pick(isCase, "closure", "object"), "onData", 32))}
	}),
	"abort-listener": inScript("the listeners of the signal in HOLDER", func(f *script, isCase bool) []int {
		return chain(f, "object", pick(isCase, "AbortSignal", "EventTarget"), "Listener")
	}),
	"promise-callback": inScript("the reactions of the Promise in HOLDER", func(f *script, isCase bool) []int {
		nodes := chain(f, "object", "Promise")
		callback := f.Add("closure", "then", 32)
		reaction := f.Add("hidden", "system / PromiseReaction", 48)
		f.Link(reaction, "internal", "fulfill_handler", callback)
		// A promise that has settled holds its result in the same place.
		f.Link(nodes[1], "internal", "reactions_or_result", pick(isCase, reaction, callback))
		return append(nodes, callback)
	}),
	"browser-user-timing": inScript("performance.clearMarks()", func(f *script, isCase bool) []int {
		return chain(f, "native", "Performance", pick(isCase, "blink::UserTiming", "blink::ResourceTiming"))
	}),
	"node-user-timing": inScript("performance.clearMarks()", func(f *script, isCase bool) []int {
		scope := f.Add("object", "Object", 32)
		return []int{scope, f.Link(scope, "property", pick(isCase, "markEntryBuffer", "resourceTimingBuffer"), f.Add("object", "Array", 32))}
	}),
	"document-nodes": inScript("They are in the document", func(f *script, isCase bool) []int {
		nodes := chain(f, "native", "<li>")
		f.Nodes[nodes[1]].Detachedness = pick(isCase, 1, 2)
		return nodes
	}),
	"animation-frame":  passing("pass the latest to cancelAnimationFrame WHEN.", "V8FrameRequestCallback", "V8IdleRequestCallback"),
	"browser-observer": passing("Call disconnect() on the ResizeObserver WHEN.", "ResizeObserver", "ResizeObserverEntry"),
	"event-handler":    passing("an event handler of HOLDER", "V8EventHandlerNonNull", "V8Function"),
	"browser-listener": passing("the listeners of HOLDER", "V8EventListener", "V8Function"),
	"browser-connection": inScript("Call close() on the WebSocket WHEN.", func(f *script, isCase bool) []int {
		return chain(f, "native", pick(isCase, "Pending activities", "Navigator"), "WebSocket")
	}),
}
