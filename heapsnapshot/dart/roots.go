package dart

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
)

// isolate is what follows the static fields among an Isolate's references.
type isolate struct {
	name string
	// number counts from 1. port is "" if the file does not have it.
	number int
	port   string
	// first is as a rule the main isolate, whose statics are shown without its name.
	first bool
	// frames is the stack, innermost first.
	frames []frame
}

// frame covers the slots [first, end) of an Isolate.
type frame struct {
	first, end int
	function   string
	callers    string
	app        bool
}

// frameAt is the frame that a slot of the isolate lies in, or nil.
func (in *isolate) frameAt(slot int) *frame {
	i := sort.Search(len(in.frames), func(i int) bool { return in.frames[i].end > slot })
	if i == len(in.frames) || slot < in.frames[i].first {
		return nil
	}
	return &in.frames[i]
}

const vmHandle = "a handle of the VM"

// shownCallers is how many of the program's functions are named above a frame.
const shownCallers = 2

func (r *runtime) readIsolates(info *hs.Info, d *decoder) {
	r.isolates = map[hs.ObjectID]*isolate{}
	var found []hs.ObjectID
	for _, ref := range r.g.Refs(hs.Root) {
		if o := ref.Target(); r.role(o) == roleIsolate && r.isolates[o] == nil {
			found = append(found, o)
			r.isolates[o] = &isolate{frames: r.readFrames(o), number: len(found), port: r.g.Value(o).Text, first: len(found) == 1}
			// Its name is its port number, which is constant within a run.
			if port := r.isolates[o].port; port != "" {
				info.Run = append(info.Run, port)
			}
		}
	}
	r.nameIsolates(info.Name, nil)
	if len(found) > 0 {
		r.nameStatics(r.g.Class(found[0]).Fields, d.declarations)
	}
}

// Thread tells which isolate a link's Thread names: its place among those that are
// running, and its port, which stays the same when others end.
func (r *runtime) Thread(label string) (number int, id string) {
	for _, in := range r.isolates {
		if in.name == label {
			return in.number, cmp.Or(in.port, label)
		}
	}
	return 0, label
}

// readFrames finds the frames among an isolate's handles. A frame is its Code,
// its slots, the caller's ObjectPool and its Code again. Stray handles do not
// form the sequence "pool, Code, the Code that owns that pool".
func (r *runtime) readFrames(o hs.ObjectID) (frames []frame) {
	g := r.g
	slots := len(g.Refs(o))
	startsFrame := func(slot int) bool {
		pool := g.Target(o, slot-2)
		code := g.Target(o, slot)
		return r.role(code) == roleCode && r.role(g.Target(o, slot-1)) == roleCode &&
			r.role(pool) == roleObjectPool && g.Target(code, 0) == pool
	}
	for slot := len(g.Class(o).Fields) + 2; slot < slots; slot++ {
		if !startsFrame(slot) {
			continue
		}
		code := g.Target(o, slot)
		end := slot + 1
		for end < slots && g.Target(o, end) != code && !startsFrame(end+1) {
			end++
		}
		frames = append(frames, frame{first: slot + 1, end: end, function: r.codeName(code), app: r.codeNames(code).app})
		slot = end
	}
	nameCallers(frames)
	return frames
}

// Stacks is one of the Capabilities. Stubs of the VM, which belong to no function, are left out.
func (r *runtime) Stacks() (stacks []hs.Stack) {
	for _, o := range slices.Sorted(maps.Keys(r.isolates)) {
		stack := hs.Stack{Thread: r.isolates[o].name}
		for _, f := range r.isolates[o].frames {
			if name := r.codeNames(r.g.Target(o, f.first-1)).call; name != "" {
				stack.Frames = append(stack.Frames, hs.Frame{Function: name, App: f.app})
			}
		}
		if len(stack.Frames) > 0 {
			stacks = append(stacks, stack)
		}
	}
	return stacks
}

// nameCallers leaves out the SDK's frames, which a deep call has hundreds of.
func nameCallers(frames []frame) {
	var above []string
	for i := len(frames) - 1; i >= 0; i-- {
		f := &frames[i]
		if len(above) > 0 {
			f.callers = strings.Join(above, " ← ")
			if !frames[i+1].app {
				f.callers = "… ← " + f.callers
			}
		}
		if f.app && f.function != "" && (len(above) == 0 || above[0] != f.function) {
			above = append([]string{f.function}, above[:min(len(above), shownCallers-1)]...)
		}
	}
	for i := range frames {
		// A forwarder or a recursive call would only repeat the name.
		if f := &frames[i]; f.callers == f.function {
			f.callers = ""
		}
	}
}

// rootLink reads a reference of the root, of a slice of it, or of an isolate.
func (r *runtime) rootLink(holder hs.ObjectID, slot int) hs.Link {
	g := r.g
	target := g.Target(holder, slot)
	if target == hs.None || r.role(target) == roleSentinel {
		return unused
	}
	if in := r.isolates[holder]; in != nil {
		return r.isolateLink(holder, in, slot)
	}
	switch name := g.Value(holder).Text; name {
	case "object id zones", "debugger":
		return hs.Link{Kind: hs.LinkDebugger}
	case "api state":
		if r.isBareEntryPoint(target) {
			return hs.Link{Kind: hs.LinkTable, Name: "entry points of isolates"}
		}
		return hs.Link{Kind: hs.LinkHandle, Name: "a persistent handle of native code"}
	default:
		return hs.Link{Kind: hs.LinkTable, Name: name}
	}
}

func (r *runtime) isolateLink(holder hs.ObjectID, in *isolate, slot int) hs.Link {
	g := r.g
	if slot < len(g.Class(holder).Fields) {
		field := g.Fields()[g.FieldID(holder, slot)]
		link := hs.Link{Kind: hs.LinkStatic, Name: field.Name, Scope: field.Declarer, App: !r.isSDKStatic(slot)}
		if !in.first {
			link.Thread = in.name
		}
		return link
	}
	f := in.frameAt(slot)
	class := g.Class(g.Target(holder, slot))
	if r.unmarked && class.Origin != hs.OriginMetadata && class.Kind != hs.KindScalar {
		return hs.Link{Kind: hs.LinkLocal, Unmarked: true, Thread: in.name}
	}
	if f == nil {
		return hs.Link{Kind: hs.LinkHandle, Name: vmHandle, Thread: in.name}
	}
	if class.Origin == hs.OriginMetadata {
		return hs.Link{Kind: hs.LinkTable, Name: "running code"}
	}
	return hs.Link{Kind: hs.LinkLocal, Name: f.function, Scope: f.callers, App: f.app, Thread: in.name, Index: r.variableAt[place{holder, slot}]}
}
