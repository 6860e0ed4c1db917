package names

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/loader/internal/wasm"
)

// moduleReader goes through the code of a module of dart2wasm. Its map names the function that an
// instruction was written in, even after inlining, but not the class. A constructor without a name is "".
type moduleReader struct {
	*hs.WebBuild
	module   *wasm.Module
	mappings []mapping
	// callees has the first function that one calls, for those that the compiler has made up.
	callees map[int]int
	// constructed has, for a line of a constructor, the number of the class that it helps to make, or several.
	constructed map[hs.WebPlace]int
	seenUses    map[hs.FieldUse]bool
}

const several = -1

func readModule(b *hs.WebBuild, mappings iter.Seq[mapping], compiled []byte) {
	module, err := wasm.Parse(compiled)
	if err != nil {
		return
	}
	b.Slots = module.Slots
	for number, startsWithTag := range module.StartsWithTag {
		if startsWithTag {
			b.Numbered = append(b.Numbered, number)
		}
	}
	b.Closures = map[int]hs.WebPlace{}
	b.Structs = map[int]hs.WebPlace{}
	b.RivalStructs = map[int]hs.WebPlace{}
	r := &moduleReader{
		WebBuild: b, module: module, mappings: slices.Collect(mappings),
		callees: map[int]int{}, constructed: map[hs.WebPlace]int{}, seenUses: map[hs.FieldUse]bool{},
	}
	for number, function := range module.Functions() {
		r.readFunction(number, function)
	}
	mapped := maps.Clone(b.Functions)
	for number, callee := range r.callees {
		if _, isMapped := mapped[number]; !isMapped && mapped[callee].Line > 0 {
			b.Functions[number] = mapped[callee]
		}
	}
	r.placeClasses()
}

func (r *moduleReader) readFunction(number int, function wasm.Function) {
	var place hs.WebPlace
	statics := staticFinder{moduleReader: r, unset: map[int][]int{}}
	var previous wasm.Instruction
	// class is the number of the one whose object is being made, or 0.
	class := 0
	for in := range r.module.Instructions(function) {
		for ; len(r.mappings) > 0 && r.mappings[0].column <= in.Offset; r.mappings = r.mappings[1:] {
			if r.mappings[0].column >= function.Start {
				place = r.mappings[0].place
			}
		}
		switch {
		case in.Op == wasm.I32Const && in.Operands[0] == 0 && previous.Op == wasm.I32Const:
			// An object starts with its class and a hash code of 0.
			class = previous.Operands[0]
		case (in.Op == wasm.Call || in.Op == wasm.ReturnCall) && r.callees[number] == 0:
			r.callees[number] = in.Operands[0]
		}
		if place.Line > 0 {
			r.noteFunction(number, place)
			r.noteConstructor(class, place)
			r.noteInstruction(in, place)
		}
		statics.note(in, previous, place)
		if in.Op == wasm.StructNew {
			class = 0
		}
		previous = in
	}
}

// noteFunction keeps the first place of a function that is not in the SDK, whose code is inlined everywhere.
func (r *moduleReader) noteFunction(number int, place hs.WebPlace) {
	if known, isKnown := r.Functions[number]; !isKnown || r.isInSDK(known) && !r.isInSDK(place) {
		r.Functions[number] = place
	}
}

func (r *moduleReader) isInSDK(place hs.WebPlace) bool {
	return strings.HasPrefix(r.Files[place.File].Library, "dart:")
}

func (r *moduleReader) noteConstructor(class int, place hs.WebPlace) {
	if class == 0 || place.Name != "" {
		return
	}
	place.Column = 1
	if other, isKnown := r.constructed[place]; isKnown && other != class {
		class = several
	}
	r.constructed[place] = class
}

func (r *moduleReader) noteInstruction(in wasm.Instruction, place hs.WebPlace) {
	nameless := place
	nameless.Name = ""
	switch global := r.module.Global(in.Operands[0]); in.Op {
	case wasm.StructGet, wasm.StructGetSigned, wasm.StructGetUnsigned, wasm.StructSet:
		if use := (hs.FieldUse{WebPlace: nameless, Field: "$field" + strconv.Itoa(in.Operands[1]), Struct: in.Operands[0]}); !r.seenUses[use] {
			r.seenUses[use] = true
			r.Uses = append(r.Uses, use)
		}
	case wasm.StructNew:
		r.noteStruct(in.Operands[0], place)
	case wasm.GlobalGet:
		if global.Slot >= 0 && global.HasFunction && r.Closures[global.Slot].Line == 0 {
			r.Closures[global.Slot] = place
		}
	default:
	}
}

// noteStruct keeps the first constructor that makes a type, and one more if both are the program's.
// A named one looks like any function that makes a scope for its closures, so it counts only until there is another.
func (r *moduleReader) noteStruct(structType int, place hs.WebPlace) {
	isInDoubt := func(place hs.WebPlace) bool { return place.Name != "" && !r.isInSDK(place) }
	switch known, isKnown := r.Structs[structType]; {
	case !isKnown, isInDoubt(known) && !isInDoubt(place):
		r.Structs[structType] = place
	case isInDoubt(place):
	case !r.isInSDK(known) && !r.isInSDK(place) && (known.File != place.File || known.Line != place.Line):
		r.RivalStructs[structType] = place
	}
}

// staticFinder follows one function. The initializer of a static, which is named after it, runs where
// that is found to be unset. It ends by setting it and giving its value.
type staticFinder struct {
	*moduleReader
	// unset has, by table, the entries that were looked at and not set since. Initializers nest.
	unset map[int][]int
	// lastSet is the static that was set last, at setAt and setSince instructions ago.
	lastSet  string
	setAt    hs.WebPlace
	setSince int
}

func (f *staticFinder) note(in, previous wasm.Instruction, place hs.WebPlace) {
	f.setSince++
	number := in.Operands[0]
	switch entries := f.unset[number]; {
	case in.Op == wasm.TableGet && previous.Op == wasm.I32Const:
		f.unset[number] = append(entries, previous.Operands[0])
	case in.Op == wasm.TableSet && len(entries) > 0:
		f.unset[number] = entries[:len(entries)-1]
		f.noteSet(strconv.Itoa(number)+":"+strconv.Itoa(entries[len(entries)-1]), place)
	case in.Op == wasm.GlobalSet && f.module.Global(number).Slot >= 0:
		f.noteSet(strconv.Itoa(f.module.Global(number).Slot), place)
	case in.Op == wasm.End && f.setSince == 2 && f.setAt.Line > 0 && (previous.Op == wasm.LocalGet || previous.Op == wasm.GlobalGet):
		f.Statics[f.lastSet] = f.setAt
	}
}

func (f *staticFinder) noteSet(static string, place hs.WebPlace) {
	f.lastSet, f.setAt, f.setSince = static, place, 0
	if f.Statics[static].Line == 0 {
		place.Name = ""
		f.Statics[static] = place
	}
}

// placeClasses puts each class into the file with the most lines that construct it and no other class.
// A line that serves several is a superclass's.
func (r *moduleReader) placeClasses() {
	lines := map[int][]hs.WebPlace{}
	for place, class := range r.constructed {
		lines[class] = append(lines[class], place)
	}
	delete(lines, several)
	for class, places := range lines {
		perFile := map[int]int{}
		for _, place := range places {
			perFile[place.File]++
		}
		r.Classes[strconv.Itoa(class)] = slices.MinFunc(places, func(a, b hs.WebPlace) int {
			return cmp.Or(perFile[b.File]-perFile[a.File], a.File-b.File, a.Line-b.Line)
		})
	}
}
