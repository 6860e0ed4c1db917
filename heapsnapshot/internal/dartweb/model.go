package dartweb

// This file has what heapsnapshot.DartObjects asks, and the values among that.

import (
	"iter"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

var dartRoles = map[role]hs.DartRole{
	roleRecord: hs.DartRecord, roleClosure: hs.DartClosure, roleScope: hs.DartScope, roleSuspended: hs.DartSuspendedCall,
	roleFuture: hs.DartFuture, roleTimer: hs.DartTimer,
}

// DartRole implements heapsnapshot.DartObjects.
func (r *runtime) DartRole(id hs.ClassID) hs.DartRole {
	if c := r.classes[id]; c != nil {
		return dartRoles[c.role]
	}
	if id == r.nullClass && id != 0 {
		return hs.DartNull
	}
	return hs.DartOther
}

// HasField implements heapsnapshot.DartObjects.
func (r *runtime) HasField(id hs.ClassID, name string) bool {
	c := r.classes[id]
	return c != nil && c.allFields[name]
}

// Inherits implements heapsnapshot.DartObjects.
func (r *runtime) Inherits(id, base hs.ClassID) bool {
	c := r.classes[id]
	return c != nil && slices.Contains(c.lineage(), r.classes[base])
}

// Declaration implements heapsnapshot.DartObjects. The compilers drop and inline methods, so only the sources tell them all.
func (r *runtime) Declaration(id hs.ClassID) (d hs.DartDeclaration) {
	if c := r.classes[id]; c != nil {
		d.Methods, d.ListsMethods = c.methods, c.listsMethods
		for _, super := range c.supertypes {
			d.Supertypes = append(d.Supertypes, super.id)
		}
	}
	return d
}

// Subtypes is one of the Capabilities. Of dart2wasm's classes, only those are known that the sources or their fields tell.
func (r *runtime) Subtypes(name string) (classes []hs.ClassID, known bool) {
	for id, c := range r.classes {
		if name != "" && c.is(name) {
			classes = append(classes, hs.ClassID(id))
		}
	}
	if classes != nil {
		return classes, true
	}
	classes, known = r.compiled.Subtypes(name)
	return classes, known && (classes != nil || !r.isWasm)
}

// FunctionOf implements heapsnapshot.DartObjects.
func (r *runtime) FunctionOf(o hs.ObjectID) hs.ObjectID {
	if f := r.functions[o]; f != nil {
		return f.shared
	}
	return hs.None
}

// IsSuspended implements heapsnapshot.DartObjects. V8 takes a snapshot between tasks, when no call runs.
func (r *runtime) IsSuspended(hs.ObjectID) bool { return true }

// Receiver implements heapsnapshot.DartObjects.
func (r *runtime) Receiver(closure hs.ObjectID) hs.ObjectID {
	if r.roles[closure] != roleClosure || !r.isWasm && r.classOf(closure).name != tearOffClass {
		return hs.None
	}
	if receiver := r.receiverOf(closure); r.roles[receiver] != roleScope && r.roles[receiver] != roleStore && !r.isNull(receiver) {
		return receiver
	}
	return hs.None
}

// TimerHandle implements heapsnapshot.DartObjects. In dart2js the closure that the browser calls stands for the timer.
func (r *runtime) TimerHandle(timer hs.ObjectID) hs.ObjectID {
	if r.roles[timer] == roleTimer {
		for _, ref := range r.g.Refs(timer) {
			if r.classOf(ref.Target()).is("_TimerImpl") {
				return ref.Target()
			}
		}
	}
	return hs.None
}

// DeclaredClasses implements heapsnapshot.DartObjects.
func (r *runtime) DeclaredClasses() iter.Seq2[string, string] {
	return func(yield func(name, library string) bool) {
		for name, place := range r.build.Classes {
			if file := r.fileOf(place); file != nil && !yield(name, file.Library) {
				return
			}
		}
	}
}

// Omissions implements heapsnapshot.DartObjects.
func (r *runtime) Omissions() hs.DartOmissions { return hs.DartOmissions{} }

// Literal implements heapsnapshot.Values.
func (r *runtime) Literal(o hs.ObjectID) hs.Value {
	switch role := r.roles[o]; {
	case r.isNull(o):
		return hs.Value{Type: hs.ValueNull}
	case role == roleBoxed, role == roleNumber:
		return r.g.Value(r.unwrapped(o))
	case role == roleObject && r.classOf(o).isEnum:
		text := r.g.Value(r.unwrapped(r.g.Follow(o, "_name"))).Text
		return hs.Value{Type: hs.ValueName, Text: text, Truncated: text == ""}
	}
	return r.host.Values().Literal(o)
}

// Function implements heapsnapshot.Values.
func (r *runtime) Function(o hs.ObjectID) (name string, ok bool) {
	if f := r.functions[o]; f != nil {
		return strings.TrimPrefix(f.call, "a "), true
	}
	return r.host.Values().Function(o)
}

// HasNamedMembers implements heapsnapshot.Values.
func (r *runtime) HasNamedMembers(id hs.ClassID) bool {
	return r.DartRole(id) == hs.DartClosure || r.host.Values().HasNamedMembers(r.hostClasses[id])
}

// SharedCode implements heapsnapshot.Values.
func (r *runtime) SharedCode(closure hs.ObjectID) hs.ObjectID {
	if r.roles[closure] == roleClosure {
		return r.FunctionOf(closure)
	}
	return r.host.Values().SharedCode(closure)
}

// OmittedNames implements heapsnapshot.Values.
func (r *runtime) OmittedNames(o hs.ObjectID) []string {
	names, c := slices.Clone(r.host.Values().OmittedNames(o)), r.classOf(o)
	for i := 0; c != nil && i < len(names); i++ {
		if f := c.fieldByKey(names[i]); f != nil && f.name != "" {
			names[i] = f.name
		}
	}
	return names
}

// OmitsContents implements heapsnapshot.Values.
func (r *runtime) OmitsContents(o hs.ObjectID) bool { return r.host.Values().OmitsContents(o) }

// Contents implements heapsnapshot.Values.
func (r *runtime) Contents(o hs.ObjectID, scratch *hs.Scratch) hs.Contents {
	return r.host.Values().Contents(o, scratch)
}

// Isolates implements heapsnapshot.Values.
func (r *runtime) Isolates() map[hs.ObjectID]string { return r.host.Values().Isolates() }

// SlotBytes implements heapsnapshot.Values.
func (r *runtime) SlotBytes() int64 { return r.host.Values().SlotBytes() }
