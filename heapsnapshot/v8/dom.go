package v8

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// domState is a node's detachedness, as the file numbers it.
type domState uint8

const (
	stateUnknown domState = iota
	stateAttached
	stateDetached
)

const detachedPrefix = "Detached "

var domNodes = []string{"Text", "Comment", "DocumentFragment", "ShadowRoot", "DocumentType", "Document", "HTMLDocument", "XMLDocument"}

// domName is the class of a DOM node: "<div>" for `<div id="a">`. An older Chrome
// calls that "HTMLDivElement", and says itself that it is detached.
func domName(name string) (class string, ok bool) {
	name = strings.TrimPrefix(name, detachedPrefix)
	if strings.HasPrefix(name, "<") {
		tag, _, _ := strings.Cut(strings.TrimSuffix(name, ">"), " ")
		return tag + ">", true
	}
	isElement := strings.HasSuffix(name, "Element") && (strings.HasPrefix(name, "HTML") || strings.HasPrefix(name, "SVG"))
	return name, isElement || slices.Contains(domNodes, name)
}

// markDetached moves detached DOM nodes to classes of their own. The file has the
// state only of nodes that a script has touched, and the others share their neighbours'.
func (m *interpreter) markDetached() {
	g := m.g
	m.detached = g.NewSet()
	var reached [stateDetached + 1][]hs.ObjectID
	for o := hs.Root; int(o) <= g.Len(); o++ {
		if m.roles[o] != roleDOM {
			continue
		}
		if bytes.HasPrefix(m.name(o), []byte(detachedPrefix)) {
			m.states[o] = stateDetached
		}
		reached[m.states[o]] = append(reached[m.states[o]], o)
	}
	for _, state := range []domState{stateAttached, stateDetached} {
		for i := 0; i < len(reached[state]); i++ {
			for _, ref := range g.Refs(reached[state][i]) {
				// Every node points to its document, whether it is in it or not.
				next := ref.Target()
				if ref.IsStrong() && m.roles[next] == roleDOM && m.states[next] == stateUnknown && !strings.HasSuffix(g.Class(next).Name, "Document") {
					m.states[next] = state
					reached[state] = append(reached[state], next)
				}
			}
		}
	}
	for _, o := range reached[stateDetached] {
		m.detached.Add(o)
		m.setClass(o, m.class(classKey{name: detachedPrefix + g.Class(o).Name, origin: hs.OriginSDK, role: roleDOM}))
	}
}

// flutterClasses are the elements that Flutter's engine puts into its page, whatever the
// build, and a class of the framework that a build with names has.
var flutterClasses = []string{"<flutter-view>", "<flt-glass-pane>", "StatefulElement"}

// hasFlutter is Info.FlutterWeb.
func (m *interpreter) hasFlutter() bool {
	return slices.ContainsFunc(m.g.Classes(), func(class hs.Class) bool { return slices.Contains(flutterClasses, class.Name) })
}

// commonTags are elements that a page can have had, though none is left in its heap.
const commonTags = `a article aside audio button canvas details dialog div footer form h1 h2 h3 h4 h5 h6 header iframe img input label
	li link main nav ol option p picture pre script section select span style svg table tbody td template textarea th thead tr ul video`

// possibleNodes lists the classes of DOM nodes that a heap can have. Only a page has any.
func (r *runtime) possibleNodes() (names []string) {
	for id, role := range r.classRoles {
		if role == roleDOM {
			names = append(names, strings.TrimPrefix(r.g.Classes()[id].Name, detachedPrefix))
		}
	}
	if len(names) > 0 {
		for tag := range strings.FieldsSeq(commonTags) {
			names = append(names, "<"+tag+">")
		}
	}
	return names
}

// IsBlob reports whether o is a Blob or a File of the browser's, whose bytes are in another process.
func (r *runtime) IsBlob(o hs.ObjectID) bool {
	class := r.g.Class(o)
	return r.roles[o] == roleNative && (class.Name == "Blob" || class.Name == "File")
}

// callbackRecord matches Chrome's names for those, such as V8EventListener, V8Function and V8MutationCallback.
var callbackRecord = regexp.MustCompile(`^V8(EventListener|EventHandlerNonNull|Function|\w+Callback)$`)

// IsCallbackRecord implements heapsnapshot.JSObjects.
func (r *runtime) IsCallbackRecord(class *hs.Class) bool {
	// A V8FrameCallback only wraps one.
	return class.Origin == hs.OriginSDK && class.Name != "V8FrameCallback" && callbackRecord.MatchString(class.Name)
}

// IsBrowsersOwn implements heapsnapshot.JSObjects. Node's own objects stand for handles that the program has opened.
func (r *runtime) IsBrowsersOwn(o hs.ObjectID) bool {
	class := r.g.Class(o)
	// Blink wraps each callback in an object such as a V8EventListener.
	isHidden := class.Origin == hs.OriginRuntime || strings.HasPrefix(class.Name, "V8")
	return r.roles[o].isNative() && isHidden && !strings.HasPrefix(class.Name, "Node / ")
}
