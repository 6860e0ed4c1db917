// Package wasm reads as much of a WebAssembly module as it takes to find the line of a call:
// where its functions lie, and which source map it names.
package wasm

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
)

// Module is a compiled program.
type Module struct {
	// SourceMapURL is "" if it names none.
	SourceMapURL string

	data []byte
	// imported counts the functions that come from outside. They are numbered first.
	imported int
	// functions is in the order of their numbers, and so of their places.
	functions []Function
}

// Function is the bytes of a module from Start up to End. V8 gives Start as its column.
type Function struct{ Start, End int }

const header = "\x00asm\x01\x00\x00\x00"

// The ids of the sections that are read.
const (
	customSection = 0
	importSection = 2
	codeSection   = 10
)

var errDamaged = errors.New("this is no whole WebAssembly module")

// Parse keeps data.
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
		case importSection:
			m.imported = section.countImportedFunctions()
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

// Calls lists the bytes at which a function seems to call the one that starts at callee. It looks
// for the instruction without decoding those before it, so the operand of another can pass for one.
func (m *Module) Calls(caller Function, callee int) (offsets []int) {
	const callInstruction = 0x10
	index, found := m.indexOf(callee)
	if !found {
		return nil
	}
	call := binary.AppendUvarint([]byte{callInstruction}, uint64(m.imported+index))
	for at := caller.Start; at < caller.End; at++ {
		if bytes.HasPrefix(m.data[at:caller.End], call) {
			offsets = append(offsets, at)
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
	for left := r.number(); left > 0 && !r.failed; left-- {
		body := r.vector()
		functions = append(functions, Function{Start: r.at - len(body), End: r.at})
	}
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

func (r *reader) countImportedFunctions() (functions int) {
	for left := r.number(); left > 0 && !r.failed; left-- {
		r.vector() // the name of the module
		r.vector() // the name within that
		switch r.number() {
		case importedFunction:
			functions++
			r.number() // its type
		case importedTable:
			r.skipValueType()
			r.skipLimits()
		case importedMemory:
			r.skipLimits()
		case importedGlobal:
			r.skipValueType()
			r.number() // whether it can change
		case importedTag:
			r.number() // its attribute
			r.number() // its type
		default:
			r.failed = true
		}
	}
	return functions
}

func (r *reader) skipValueType() {
	// These two are followed by the type that is referred to.
	const nullableReference, reference = 0x63, 0x64
	if code := r.number(); code == nullableReference || code == reference {
		r.number()
	}
}

func (r *reader) skipLimits() {
	const hasMaximum = 1
	flags := r.number()
	r.number() // the minimum
	if flags&hasMaximum != 0 {
		r.number()
	}
}
