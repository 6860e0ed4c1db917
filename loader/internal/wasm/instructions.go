package wasm

import "iter"

// Op is the code of an instruction. One with a prefix has that in its upper byte.
type Op int

// The instructions that heapsh looks for.
const (
	End               Op = 0x0B
	LocalGet          Op = 0x20
	Call              Op = 0x10
	ReturnCall        Op = 0x12
	GlobalGet         Op = 0x23
	GlobalSet         Op = 0x24
	TableGet          Op = 0x25
	TableSet          Op = 0x26
	I32Const          Op = 0x41
	StructNew         Op = 0xFB00
	StructGet         Op = 0xFB02
	StructGetSigned   Op = 0xFB03
	StructGetUnsigned Op = 0xFB04
	StructSet         Op = 0xFB05

	refFunc Op = 0xD2
)

// Instruction is one of a function.
type Instruction struct {
	Offset int
	Op     Op
	// Operands is its first two numbers, read without a sign.
	Operands [2]int
}

// Instructions yields those of a function, up to the first that Dart's compiler seldom uses, such as one for vectors.
func (m *Module) Instructions(f Function) iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		r := &reader{data: m.data[:f.End], at: f.Start}
		r.repeat(func() {
			r.number() // how many locals have this type
			r.skipValueType()
		})
		for r.at < f.End {
			if instruction := r.instruction(); r.failed || !yield(instruction) {
				return
			}
		}
	}
}

// prefixed has, for a prefix and each code after it, how many numbers follow.
var prefixed = map[Op][]uint64{
	0xFB: {1, 1, 2, 2, 2, 2, 1, 1, 2, 2, 2, 1, 1, 1, 1, 0, 1, 2, 2, 2, 1, 1, 1, 1, 4, 4, 0, 0, 0, 0, 0},
	0xFC: {0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1},
}

func (r *reader) instruction() Instruction {
	in := Instruction{Offset: r.at}
	r.skip(1)
	if r.failed {
		return in
	}
	in.Op = Op(r.data[in.Offset])
	var numbers uint64
	switch op := in.Op; {
	case op == 0xFB || op == 0xFC:
		code := r.number()
		if r.failed = r.failed || code >= uint64(len(prefixed[op])); !r.failed {
			in.Op = op<<8 | Op(code)
			numbers = prefixed[op][code]
		}
	case op > 0xFC, op == 0x1F: // vectors, atomics and try_table
		r.failed = true
	case op >= 0x02 && op <= 0x04, op == 0x06: // the start of a block
		r.skipValueType()
	case op == 0x0E: // br_table
		numbers = r.number() + 1
	case op == 0x1C: // select
		r.repeat(func() { r.skipValueType() })
	case op == 0x42: // i64.const, whose sign can take it past what number reads
		for r.skip(1); !r.failed && r.data[r.at-1] >= 0x80; {
			r.skip(1)
		}
	case op == 0x43: // f32.const
		r.skip(4)
	case op == 0x44: // f64.const
		r.skip(8)
	case op == 0x11, op == 0x13, op >= 0x28 && op <= 0x3E: // indirect calls, loads and stores
		numbers = 2
	case op >= 0x07 && op <= 0x09, op == 0x18, // exceptions
		op == 0x0C, op == 0x0D, op == 0xD5, op == 0xD6, // branches
		op == Call, op == ReturnCall, op == 0x14, op == 0x15,
		op >= 0x20 && op <= 0x26, op == 0x3F, op == 0x40, // variables, tables and the size of memory
		op == I32Const, op == 0xD0, op == refFunc:
		numbers = 1
	}
	for i := uint64(0); i < numbers && !r.failed; i++ {
		if n := r.number(); i < uint64(len(in.Operands)) {
			in.Operands[i] = int(n)
		}
	}
	return in
}
