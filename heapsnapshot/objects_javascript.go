package heapsnapshot

// JSRole is what an object is to a programmer.
type JSRole uint8

// The roles.
const (
	JSOther JSRole = iota
	JSPromise
	// JSNode is one of the DOM, and JSNative anything else that the browser keeps.
	JSNode
	JSNative
	// JSFlatString has its own text, and a JSSlice shows a part of one.
	JSFlatString
	JSSlice
	JSTypedArray
)

// IsHosts reports whether such an object is the host's, as a DOM node is, and no script's.
func (r JSRole) IsHosts() bool { return r == JSNode || r == JSNative }

// JSFrame is an iframe's page.
type JSFrame struct {
	Document ObjectID
	// WasLeft says that the iframe is still there, and has gone on to another page.
	WasLeft bool
	// Hubs is the document and what else the frame's objects hang from.
	Hubs []ObjectID
}

// JSObjects is what the recognisers and the detectors for JavaScript ask of a heap.
type JSObjects interface {
	JavaScriptRole(o ObjectID) JSRole
	// DetachedNodes is the nodes that are in no document. The set must not be changed.
	DetachedNodes() Set
	// RemovedFrames lists the pages of iframes that have been removed, or have left them.
	RemovedFrames() []JSFrame
	// DocumentOf is the document of the removed frame that has made o, or None.
	DocumentOf(o ObjectID) ObjectID
	// Definitions is the classes, with their prototypes and methods. The set must not be changed.
	Definitions() Set
	// IsOfWasmModule reports whether o is one of V8's tables or records for a module of WebAssembly.
	IsOfWasmModule(o ObjectID) bool
	// IsCallbackRecord reports whether the browser keeps a script's function in objects of a class.
	IsCallbackRecord(class *Class) bool
	// IsBrowsersOwn reports whether o is one of the browser's objects that no script can see.
	IsBrowsersOwn(o ObjectID) bool
	// NodeName is like "<div>".
	NodeName(node ObjectID) string
	// SliceOf is the string that a JSSlice was cut from. Unless isMeasured, the file does not tell the slice's length.
	SliceOf(slice ObjectID) (whole ObjectID, isMeasured bool)
	// BufferLength is that of the buffer behind a JSTypedArray.
	BufferLength(array ObjectID) int64
	// MayBeWasmView reports whether WasmView can succeed for an object of a class.
	MayBeWasmView(class *Class) bool
	// WasmView is the array behind a typed list of dart2wasm, and how many bytes of that it shows.
	WasmView(o ObjectID) (array ObjectID, shownBytes int64, ok bool)
	// Reaction reports whether something waits for a JSPromise, and whether that only resolves another.
	Reaction(promise ObjectID) (isAwaited, resolvesAnother bool)
}
