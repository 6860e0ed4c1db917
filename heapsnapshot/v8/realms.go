package v8

import hs "github.com/heapsh/heapsh/heapsnapshot"

// A realm is a global object with its built-ins: that of a page, of a frame in it, or of Node.

// documentProperty is where Chrome's global object has its document.
const documentProperty = "<symbol Window#DocumentCachedAccessor>"

// realm has the objects that each of the others leads to. Node's has no document.
type realm struct {
	context, global, window, document hs.ObjectID
	// isRemoved says that it is that of a frame which is no longer in a page.
	isRemoved bool
}

func (r *runtime) listRealms() (realms []realm) {
	for _, context := range r.nativeContexts {
		found := realm{context: context, global: r.globalOf(context)}
		if proxy := r.internal(found.global, "global_proxy"); r.roles[proxy] == roleNative {
			found.window = proxy
			found.document = r.follow(found.global, edgeProperty, documentProperty)
			found.isRemoved = r.detached.Has(found.document)
		}
		realms = append(realms, found)
	}
	return realms
}

// globalOf is the global object of a realm, or None.
func (r *runtime) globalOf(nativeContext hs.ObjectID) hs.ObjectID {
	if global := r.internal(nativeContext, "global_object"); global != hs.None {
		return global
	}
	return r.internal(nativeContext, "extension")
}

// RemovedFrames implements heapsnapshot.JSObjects.
func (r *runtime) RemovedFrames() (frames []hs.JSFrame) {
	for _, realm := range r.listRealms() {
		if realm.isRemoved {
			frames = append(frames, r.host().frameOf(realm))
		}
	}
	return frames
}

// frameOf describes a removed realm. An iframe keeps its window from one page to the next.
func (h *host) frameOf(realm realm) hs.JSFrame {
	frame := hs.JSFrame{Document: realm.document, WasLeft: h.windows.Has(realm.window), Hubs: []hs.ObjectID{realm.document, realm.global, realm.context}}
	if !frame.WasLeft {
		frame.Hubs = append(frame.Hubs, realm.window)
	}
	return frame
}

// DocumentOf implements heapsnapshot.JSObjects. Each realm has an Object.prototype of its own.
func (r *runtime) DocumentOf(o hs.ObjectID) hs.ObjectID {
	documents := r.host().removedDocuments
	for range maxNesting {
		if o == hs.None || documents[o] != hs.None {
			break
		}
		o = r.follow(o, edgeProperty, "__proto__")
	}
	return documents[o]
}

// host is what the realms in use keep by themselves.
type host struct {
	// fixtures is their built-in globals, among them the windows and the documents.
	fixtures, windows, documents hs.Set
	// machinery is what the browser has behind those and no script can see, such as its frames and its layout.
	machinery hs.Set
	// removedDocuments has the document of each removed frame, by its hubs and by its Object.prototype.
	removedDocuments map[hs.ObjectID]hs.ObjectID
}

func (r *runtime) findHost() *host {
	g := r.g
	h := &host{fixtures: g.NewSet(), windows: g.NewSet(), documents: g.NewSet(), machinery: g.NewSet()}
	h.removedDocuments = map[hs.ObjectID]hs.ObjectID{}
	var pending []hs.ObjectID
	var removed []realm
	for _, realm := range r.listRealms() {
		if realm.isRemoved {
			removed = append(removed, realm)
			continue
		}
		for _, ref := range g.Refs(realm.global) {
			if r.builtins.Has(ref.Target()) {
				h.fixtures.Add(ref.Target())
			}
		}
		if realm.document != hs.None {
			h.windows.Add(realm.window)
			h.documents.Add(realm.document)
			pending = append(pending, realm.window, realm.document)
		}
	}
	for _, realm := range removed {
		for _, o := range append(h.frameOf(realm).Hubs, r.internal(realm.context, "initial_object_prototype")) {
			h.removedDocuments[o] = realm.document
		}
	}
	delete(h.removedDocuments, hs.None)
	h.fixtures.AddAll(h.windows.Union(h.documents))
	for i := 0; i < len(pending); i++ {
		for _, ref := range g.Refs(pending[i]) {
			if next := ref.Target(); ref.IsStrong() && !h.machinery.Has(next) && r.isUnseenNative(next) {
				h.machinery.Add(next)
				pending = append(pending, next)
			}
		}
	}
	return h
}

func (r role) isNative() bool { return r == roleNative || r == roleDOM || r == roleNativeStore }

// isUnseenNative reports whether o is an object of the browser's that no script has had. One that has had it has given it a shape.
func (r *runtime) isUnseenNative(o hs.ObjectID) bool {
	return r.roles[o] == roleNativeStore || r.roles[o] == roleNative && r.internal(o, "map") == hs.None
}

func (r *runtime) isAttached(o hs.ObjectID) bool { return r.roles[o] == roleDOM && !r.detached.Has(o) }

// StandingOf implements heapsnapshot.Ownership.
func (r *runtime) StandingOf(holder hs.ObjectID, slot int) hs.Standing {
	host, target := r.host(), r.g.Target(holder, slot)
	kind, name := r.edge(holder, slot)
	isBrowsers := kind != edgeProperty && r.roles[holder].isNative()
	switch {
	case host.fixtures.Has(target):
		return hs.OfHost
	case kind == edgeProperty && name == "__proto__":
		return hs.Incidental
	case isBrowsers && host.machinery.Has(target):
		return hs.OfHost
	case !r.isAttached(target):
		return hs.Deliberate
	case isBrowsers && (r.isAttached(holder) || r.g.Class(target).Name == "ShadowRoot"):
		return hs.OfHost
	}
	// A node is there because of its parent. A variable that has it would also get all its siblings.
	return hs.Incidental
}

// AsStatic implements heapsnapshot.Ownership.
func (r *runtime) AsStatic(holder, target hs.ObjectID, link hs.Link) (static hs.Link, found bool) {
	// A variable or a field in which the program has the window keeps its own name.
	isPrograms := link.App || link.Kind == hs.LinkField || link.Kind == hs.LinkCaptured
	switch host := r.host(); {
	case host.windows.Has(target) && !isPrograms:
		return hs.Link{Kind: hs.LinkStatic, OfWindow: true}, true
	case host.documents.Has(target) && !isPrograms:
		return hs.Link{Kind: hs.LinkStatic, OfWindow: true, Name: "document"}, true
	}
	return r.scriptVariable(holder, target, link)
}
