# What Node and the browser offer to JavaScript.
version: 1
language: javascript
rules:
  # They make no finding here, because the detector detached-dom knows how they hang together.
  - id: detached-node
    class:
      from: sdk
      name:
        - Detached <*>
        - Detached HTML*Element
        - Detached SVG*Element
        - Detached *Document
        - Detached DocumentFragment
        - Detached DocumentType
        - Detached ShadowRoot
        - Detached Text
        - Detached Comment
    ended: always
    noun: DOM node
    verb: detached
    report: never

  - id: writable-stream
    through: {from: sdk, name: WritableState}
    culprit: the Writable stream in {holder}
    without-holder: {identity: writable, culprit: a Writable stream}
    noun: write
    remark: queued in a Writable stream
    fix: When write() returns false, wait for the 'drain' event before you write again, or use stream.pipeline.

  - id: readable-stream
    through: {from: sdk, name: ReadableState}
    culprit: the Readable stream in {holder}
    without-holder: {identity: readable, culprit: a Readable stream}
    noun: chunk
    remark: buffered in a Readable stream
    fix: Read or resume the stream, and stop calling push() or write() once it returns false.

  # Node 20 lists each one that is in use. Node 26 keeps it in the context of the code that ran it.
  - id: listed-async-storage
    under: {field: storageList}
    culprit: Node's list of the AsyncLocalStorage objects in use
    made-by: AsyncLocalStorage
    fix: >-
      Share one AsyncLocalStorage, or call disable() on each when it is no longer needed.
      Until then Node keeps it, and gives each new promise and timer a slot for it.

  - id: async-storage-in-context
    through:
      - {from: sdk, name: AsyncContextFrame}
      - {from: sdk, name: AsyncLocalStorage}
    culprit: Node's asynchronous context
    made-by: AsyncLocalStorage
    fix: >-
      Share one AsyncLocalStorage, or call disable() on each when it is no longer needed.
      Until then the context of the code that ran it keeps it, and passes it on to each new promise and timer.

  - id: js-timer
    through: {from: sdk, name: [Timeout, DOMTimer, "blink::DOMTimer"]}
    not-through: {from: sdk, name: Timeout, if: ._destroyed==true}
    made-by: [setInterval, setTimeout]
    identity: timer
    culprit: a timer of setInterval or setTimeout
    noun: timer
    fix: Keep what setInterval or setTimeout returns, and pass it to clearInterval or clearTimeout {when}.

  - id: emitter-listener
    through:
      - field: _events
      - function: "*"
    noun: listener
    made-by: [on, once, addListener, prependListener]
    fix: Keep the listener that you pass to on(), and pass it to off() {when}.

  - id: animation-frame
    through: {from: sdk, name: V8FrameRequestCallback}
    made-by: requestAnimationFrame
    identity: animation-frame
    culprit: a callback of requestAnimationFrame
    noun: animation frame callback
    fix: Keep what requestAnimationFrame returns, and pass the latest to cancelAnimationFrame {when}.

  - id: browser-observer
    through: {from: sdk, name: [MutationObserver, ResizeObserver, IntersectionObserver, PerformanceObserver]}
    made-by: observe
    identity: observer
    culprit: the {class} that is still connected
    noun: observer
    fix: Call disconnect() on the {class} {when}. Until then, what it observes keeps it and its callback alive.

  - id: browser-connection
    through: {from: sdk, name: [BroadcastChannel, EventSource, RTCPeerConnection, WebSocket]}
    under: {from: sdk, name: Pending activities}
    identity: connection
    culprit: the {class} that is still open
    noun: open connection
    fix: Call close() on the {class} {when}. Until then the browser keeps it, with its listeners.

  - id: abort-listener
    through:
      - {from: sdk, name: [AbortController, AbortSignal]}
      - {from: sdk, name: [Listener, EventListener, V8EventListener]}
    culprit: the listeners of the signal in {holder}
    without-holder: {culprit: the listeners of a signal}
    noun: event listener
    fix: Keep the listener that you pass to addEventListener, and pass it to removeEventListener {when}. With the option once, it is removed only when the signal aborts.

  - id: event-handler
    through: {from: sdk, name: V8EventHandlerNonNull}
    culprit: an event handler of {holder}
    noun: event handler
    fix: Set the handler's property, such as onclick or onmessage, to null {when}.

  - id: browser-listener
    through: {from: sdk, name: [V8EventListener, "blink::RegisteredEventListener"]}
    culprit: the listeners of {holder}
    noun: event listener
    made-by: addEventListener
    fix: Keep the listener that you pass to addEventListener, and pass it to removeEventListener {when}. It must be the very same function, and each bind() or toJS makes another.

  - id: event-listener
    through: {from: sdk, name: [Listener, EventListener]}
    noun: event listener
    made-by: addEventListener
    fix: Keep the listener that you pass to addEventListener, and pass it to removeEventListener {when}.

  # What waits for a promise that has not settled.
  - id: promise-callback
    code: promise-callback

  # Unlike the other performance entries, these have no limit.
  - id: browser-user-timing
    through: {from: sdk, name: "blink::UserTiming"}
    fix: Marks and measures stay until they are cleared. Call performance.clearMarks() and clearMeasures() once they are read.

  - id: node-user-timing
    under: {field: [markEntryBuffer, measureEntryBuffer]}
    fix: Marks and measures stay until they are cleared. Call performance.clearMarks() and clearMeasures() once they are read.

  # Nodes that are in the document.
  - id: document-nodes
    code: document-nodes
