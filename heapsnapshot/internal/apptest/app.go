// Package apptest builds small heaps that are shaped like those of a Flutter app.
// Objects have the fields by which the framework's classes are known, and few others.
package apptest

import (
	"math/rand/v2"
	"testing"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
	"github.com/heapsh/heapsh/heapsnapshot/paths"
)

// Framework is the library of the framework's classes.
const Framework = "package:flutter/src/widgets/framework.dart"

// The sizes of the objects that App makes.
const (
	StateBytes   = 64
	ElementBytes = 96
	WidgetBytes  = 16
)

// F makes a field.
var F = heaptest.F

// App is a heap with a binding and a mounted root Element.
type App struct {
	*heaptest.Heap
	Binding, Root hs.ObjectID

	active, defunct hs.ObjectID
	// children has the list of each mounted Element's children.
	children  map[hs.ObjectID][]hs.ObjectID
	functions map[[3]string]hs.ObjectID
	// slots has every field, with the object that it belongs to for a target.
	slots   []heaptest.Field
	statics int64
}

// New starts an app. Those that New makes count as snapshots of one run.
func New() *App { return NewRun("1") }

// NewRun is New for another run.
func NewRun(run string) *App {
	a := &App{Heap: heaptest.New(run), children: map[hs.ObjectID][]hs.ObjectID{}, functions: map[[3]string]hs.ObjectID{}}
	a.active = a.enum("_ElementLifecycle", "active")
	a.defunct = a.enum("_ElementLifecycle", "defunct")
	a.Root = a.element(a.active, hs.None, a.In(Framework, "RootWidget", WidgetBytes))
	a.Binding = a.In(Framework, "WidgetsFlutterBinding", 64,
		F("_buildOwner", a.Null), F("_observers", a.List()), F("_transientCallbacks", a.Map()), F("_persistentCallbacks", a.List()),
		F("_rootElement", a.Root), F("_pointerToKind", a.Map()), F("_debugPrevious", a.Null))
	a.StaticOf(Framework, "WidgetsBinding", "_instance", a.Binding)
	return a
}

// Reader finishes the heap.
func (a *App) Reader(t testing.TB) paths.Reader {
	t.Helper()
	for parent, children := range a.children {
		a.Set(parent, "_children", a.List(children...))
	}
	return paths.Reader{Graph: a.Graph(t)}
}

// In adds an object of a class of some library.
func (a *App) In(library, class string, size int64, fields ...heaptest.Field) hs.ObjectID {
	var names []string
	var refs []hs.ObjectID
	for _, field := range fields {
		names = append(names, field.Name)
		refs = append(refs, field.Target)
	}
	o := a.Raw(class, library, size, names, refs...)
	for _, name := range names {
		a.slots = append(a.slots, F(name, o))
	}
	return o
}

// Object adds an object of one of the program's classes.
func (a *App) Object(class string, size int64, fields ...heaptest.Field) hs.ObjectID {
	return a.In(heaptest.AppLibrary, class, size, fields...)
}

// Scramble points n fields at random objects, as no program would.
func (a *App) Scramble(random *rand.Rand, n int) {
	for range n {
		slot := a.slots[random.IntN(len(a.slots))]
		a.Set(slot.Target, slot.Name, a.Null+hs.ObjectID(random.IntN(a.Len()-int(a.Null))))
	}
}

// enum adds a constant, which a static of the framework holds as the VM's tables would.
func (a *App) enum(class, name string) hs.ObjectID {
	return a.StaticOf(Framework, class, name, a.In(Framework, class, 16, F("_name", a.String(name))))
}

func (a *App) element(phase, parent, widget hs.ObjectID) hs.ObjectID {
	if parent == hs.None {
		parent = a.Null
	}
	return a.In(Framework, "StatefulElement", ElementBytes,
		F("_lifecycleState", phase), F("_parent", parent), F("_widget", widget), F("_state", a.Null), F("_children", a.Null))
}

// Mount adds an active Element that shows a widget.
func (a *App) Mount(parent, widget hs.ObjectID) hs.ObjectID {
	element := a.element(a.active, parent, widget)
	a.children[parent] = append(a.children[parent], element)
	return element
}

// Unmounted adds a defunct Element.
func (a *App) Unmounted() hs.ObjectID { return a.element(a.defunct, hs.None, a.Null) }

// Disposed adds a State of the program whose life is over, with one field of its own.
func (a *App) Disposed(class string, data hs.ObjectID) hs.ObjectID {
	return a.Object(class, StateBytes, F("_widget", a.Object("Page", WidgetBytes)), F("_element", a.Null), F("data", data))
}

// Mounted adds a State of the program that is in the tree.
func (a *App) Mounted(class string, data hs.ObjectID) hs.ObjectID {
	widget := a.Object("Page", WidgetBytes)
	element := a.Mount(a.Root, widget)
	state := a.Object(class, StateBytes, F("_widget", widget), F("_element", element), F("data", data))
	a.Set(element, "_state", state)
	return state
}

// Notifier adds a ChangeNotifier of the program.
func (a *App) Notifier(class string, listeners ...hs.ObjectID) hs.ObjectID {
	return a.Object(class, 48, F("_listeners", a.Array(listeners...)), F("_notificationCallStackDepth", a.Int(0)), F("_debugDisposed", a.Bool(false)))
}

// Image adds a ui.Image of so many pixels squared. pixels is what its clones share.
func (a *App) Image(side int64, pixels hs.ObjectID, isDisposed bool) hs.ObjectID {
	return a.In("dart:ui", "Image", 48, F("_image", pixels), F("_disposed", a.Bool(isDisposed)), F("width", a.Int(side)), F("height", a.Int(side)))
}

// Pixels adds the engine's side of an image.
func (a *App) Pixels() hs.ObjectID {
	return a.In("dart:ui", "_Image", 32, F("_disposed", a.Bool(false)))
}

// Repeat makes a list of n objects.
func Repeat(n int, next func(i int) hs.ObjectID) []hs.ObjectID {
	objects := make([]hs.ObjectID, n)
	for i := range objects {
		objects[i] = next(i)
	}
	return objects
}
