package v8

// This file has what heapsnapshot.Program and JSObjects ask of V8's heap.

import (
	"math"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// Library implements heapsnapshot.Program.
func (r *runtime) Library(script string) hs.Library {
	switch {
	case !isAppScript(script):
		return hs.Library{IsSDK: true}
	case strings.Contains(strings.ReplaceAll(script, `\`, "/"), packagesFolder):
		return hs.Library{Package: packageOf(classKey{library: script}), IsDependency: true}
	}
	return hs.Library{}
}

// Code implements heapsnapshot.Program.
func (r *runtime) Code(o hs.ObjectID) (hs.Code, bool) {
	function := o
	if r.roles[o] == roleGenerator {
		function = r.internal(o, "function")
	}
	if r.roles[function] != roleClosure {
		return hs.Code{}, false
	}
	code := hs.Code{Title: r.Title(function), Member: r.g.Value(function).Text, Library: r.scriptName(function)}
	if function != o {
		code.Title = "suspended " + r.functionOf(o)
	}
	return code, true
}

// scriptName is the script that declares a function, or "" for a built-in one.
func (r *runtime) scriptName(function hs.ObjectID) string {
	name := r.g.Value(r.script(function)).Text
	name = strings.TrimPrefix(strings.TrimPrefix(name, "system / Script"), " / ")
	if r.isRedacted {
		return words.RedactedScript(name)
	}
	return name
}

// RootLibrary implements heapsnapshot.Program. The file does not say who made a global.
func (r *runtime) RootLibrary(holder hs.ObjectID, _ int) string {
	if function := r.scriptScopes().functionIn[holder]; function != hs.None {
		return r.scriptName(function)
	}
	return r.exports()[holder].script
}

// resolvesAnother reports whether a reaction calls the built-in function that resolves
// another promise. That has no name, no script, and the promise in its context.
func (r *runtime) resolvesAnother(reaction hs.ObjectID) bool {
	return slices.ContainsFunc(r.g.Refs(reaction), func(ref hs.Ref) bool {
		function := ref.Target()
		if r.roles[function] != roleClosure || r.scriptName(function) != "" {
			return false
		}
		return slices.ContainsFunc(r.g.Refs(r.internal(function, "context")), func(held hs.Ref) bool { return r.roles[held.Target()] == rolePromise })
	})
}

var javaScriptRoles = [...]hs.JSRole{
	rolePromise: hs.JSPromise, roleDOM: hs.JSNode, roleNative: hs.JSNative, roleNativeStore: hs.JSNative,
	roleString: hs.JSFlatString, roleSlice: hs.JSSlice, roleView: hs.JSTypedArray,
	// Any role is an index.
	math.MaxUint8: hs.JSOther,
}

// JavaScriptRole implements heapsnapshot.JSObjects.
func (r *runtime) JavaScriptRole(o hs.ObjectID) hs.JSRole { return javaScriptRoles[r.roles[o]] }

// DetachedNodes implements heapsnapshot.JSObjects.
func (r *runtime) DetachedNodes() hs.Set { return r.detached }

// NodeName implements heapsnapshot.JSObjects.
func (r *runtime) NodeName(node hs.ObjectID) string {
	return strings.TrimPrefix(r.g.Class(node).Name, detachedPrefix)
}

// SliceOf implements heapsnapshot.JSObjects.
func (r *runtime) SliceOf(slice hs.ObjectID) (whole hs.ObjectID, isMeasured bool) {
	return r.internal(slice, "parent"), !r.unmeasured.Has(slice)
}

// BufferLength implements heapsnapshot.JSObjects.
func (r *runtime) BufferLength(array hs.ObjectID) int64 {
	length, _ := r.Length(r.internal(array, "buffer"))
	return length
}

// Reaction implements heapsnapshot.JSObjects.
func (r *runtime) Reaction(promise hs.ObjectID) (isAwaited, resolvesAnother bool) {
	if r.roles[promise] != rolePromise {
		return false, false
	}
	reaction := r.internal(promise, "reactions_or_result")
	isAwaited = r.roles[reaction] == roleReaction
	return isAwaited, isAwaited && r.resolvesAnother(reaction)
}
