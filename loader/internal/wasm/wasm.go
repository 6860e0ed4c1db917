// Package wasm reads as much of a WebAssembly module as it takes to follow its source map:
// where its functions lie, what they do with fields and globals, and which map it names.
package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
)

// Module is a compiled program.
type Module struct {
	// SourceMapURL is "" if it names none.
	SourceMapURL string

	// Slots counts the globals that have one.
	Slots int
	// StartsWithTag says of each type whether it is a struct whose first field is an i32 that never changes.
	StartsWithTag []bool

	data []byte
	// imported counts the functions that come from outside. They are numbered first.
	imported int
	// functions is in the order of their numbers, and so of their places.
	functions []Function
	globals   []Global
}

// Global is a variable of the module, or one that it imports.
type Global struct {
	// Slot is its place among the references that V8 keeps for the module, or -1 if it is not there.
	Slot int
	// HasFunction says that its first value is made of a function.
	HasFunction bool
}

// Function is the bytes of a module from Start up to End. V8 gives Start as its column.
type Function struct{ Start, End int }

const header = "\x00asm\x01\x00\x00\x00"

// The ids of the sections that are read.
const (
	customSection = 0
	typeSection   = 1
	importSection = 2
	globalSection = 6
	codeSection   = 10
)

var errDamaged = errors.New("this is no whole WebAssembly module")

// Parse reads the sections of a module. The result refers to data, and does not copy it.
func Parse(data []byte) (*Module, error) {
	if !bytes.HasPrefix(data, []byte(header)) {
		return nil, errDamaged
	}
	m := &Module{data: data}
	r := &reader{data: data, at: len(header)}
	for r.at < len(data) && !r.failed {
		id := r.number()
		size := r.number()
		start := r.at
		r.skip(size)
		section := &reader{data: data[:r.at], at: start}
		switch id {
		case customSection:
			if string(section.vector()) == "sourceMappingURL" {
				m.SourceMapURL = string(section.vector())
			}
		case typeSection:
			m.StartsWithTag = readTypes(*section)
		case importSection:
			section.repeat(func() { m.readImport(section) })
		case globalSection:
			section.repeat(func() { m.readGlobal(section) })
		case codeSection:
			m.functions = section.functions()
		}
		r.failed = r.failed || section.failed
	}
	if r.failed {
		return nil, errDamaged
	}
	return m, nil
}

// Functions yields those that have their code in the module, with their numbers.
func (m *Module) Functions() iter.Seq2[int, Function] {
	return func(yield func(int, Function) bool) {
		for i, f := range m.functions {
			if !yield(m.imported+i, f) {
				return
			}
		}
	}
}

// Global looks up the number that an instruction has.
func (m *Module) Global(number int) Global {
	if number < 0 || number >= len(m.globals) {
		return Global{Slot: -1}
	}
	return m.globals[number]
}

// FunctionAt finds the function that starts at a byte.
func (m *Module) FunctionAt(start int) (Function, bool) {
	if index, found := m.indexOf(start); found {
		return m.functions[index], true
	}
	return Function{}, false
}

func (m *Module) indexOf(start int) (int, bool) {
	return slices.BinarySearchFunc(m.functions, start, func(f Function, start int) int { return f.Start - start })
}

// Calls lists the bytes at which a function calls the one that starts at callee.
func (m *Module) Calls(caller Function, callee int) (offsets []int) {
	index, found := m.indexOf(callee)
	for instruction := range m.Instructions(caller) {
		if found && instruction.Op == Call && instruction.Operands[0] == m.imported+index {
			offsets = append(offsets, instruction.Offset)
		}
	}
	return offsets
}

// reader gives zeros once it has failed.
type reader struct {
	data   []byte
	at     int
	failed bool
}

// number reads a LEB128 number. Any byte below 128 is one too.
func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 || r.failed {
		r.failed = true
		return 0
	}
	r.at += size
	return n
}

func (r *reader) skip(size uint64) {
	if size > uint64(len(r.data)-r.at) {
		r.failed = true
		return
	}
	r.at += int(size)
}

// vector reads bytes that follow their count.
func (r *reader) vector() []byte {
	size := r.number()
	start := r.at
	r.skip(size)
	return r.data[start:r.at]
}

func (r *reader) functions() (functions []Function) {
	r.repeat(func() {
		body := r.vector()
		functions = append(functions, Function{Start: r.at - len(body), End: r.at})
	})
	return functions
}

// The kinds of import.
const (
	importedFunction = iota
	importedTable
	importedMemory
	importedGlobal
	importedTag
)

func (m *Module) readImport(r *reader) {
	r.vector() // the name of the module
	r.vector() // the name within that
	switch r.number() {
	case importedFunction:
		m.imported++
		r.number() // its type
	case importedTable:
		r.skipValueType()
		r.skipLimits()
	case importedMemory:
		r.skipLimits()
	case importedGlobal:
		isReference := r.skipValueType()
		// One that can change stays with whoever exports it.
		isFixed := r.number() == 0
		m.addGlobal(isReference && isFixed, false)
	case importedTag:
		r.number() // its attribute
		r.number() // its type
	default:
		r.failed = true
	}
}

func (m *Module) readGlobal(r *reader) {
	isReference := r.skipValueType()
	r.number() // whether it can change
	hasFunction := false
	for op := r.instruction().Op; op != End && !r.failed; op = r.instruction().Op {
		hasFunction = hasFunction || op == refFunc
	}
	m.addGlobal(isReference, hasFunction)
}

func (m *Module) addGlobal(hasSlot, hasFunction bool) {
	global := Global{Slot: -1, HasFunction: hasFunction}
	if hasSlot {
		global.Slot = m.Slots
		m.Slots++
	}
	m.globals = append(m.globals, global)
}

func (r *reader) skipValueType() (isReference bool) {
	// These two are followed by the type that is referred to.
	const nullableReference, reference = 0x63, 0x64
	const lastReference = 0x74
	code := r.number()
	if code == nullableReference || code == reference {
		r.number()
	}
	return code <= lastReference
}

func (r *reader) skipLimits() {
	const hasMaximum = 1
	flags := r.number()
	r.number() // the minimum
	if flags&hasMaximum != 0 {
		r.number()
	}
}
