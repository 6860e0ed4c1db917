package wasm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func section(id byte, content string) string { return string([]byte{id, byte(len(content))}) + content }

// smallModule imports a global, a memory and a function. Its second function calls its first, which so has the number 1.
var smallModule = header +
	section(importSection, "\x03"+"\x01m\x01g\x03\x63\x6f\x00"+"\x01m\x01h\x02\x01\x01\x02"+"\x01m\x01f\x00\x00") +
	section(codeSection, "\x02"+"\x02\x00\x0b"+"\x06\x00\x10\x00\x10\x01\x0b") +
	section(customSection, "\x10sourceMappingURL\x05a.map")

func TestACallIsFoundByItsNumber(t *testing.T) {
	m, err := Parse([]byte(smallModule))
	require.NoError(t, err)
	assert.Equal(t, "a.map", m.SourceMapURL)
	const first, second = 37, 40
	caller, found := m.FunctionAt(second)
	require.True(t, found)
	assert.Equal(t, []int{second + 3}, m.Calls(caller, first))
	assert.Empty(t, m.Calls(caller, second))
	assert.Empty(t, m.Calls(caller, first+1), "no function starts there")
}

// someTypes has a function, a group of three structs, and an array. The structs start with a fixed i32, an i32 that can change, and an i64.
var someTypes = "\x03" + "\x60\x01\x7f\x01\x63\x6f" +
	"\x4e\x03" + "\x50\x00\x5f\x02\x7f\x00\x7e\x01" + "\x4f\x01\x01\x5f\x01\x7f\x01" + "\x5f\x02\x7e\x00\x7f\x00" +
	"\x5e\x7f\x00"

func TestOnlyAFixedI32IsATag(t *testing.T) {
	m, err := Parse([]byte(header + section(typeSection, someTypes)))
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true, false, false, false}, m.StartsWithTag)

	m, err = Parse([]byte(header + section(typeSection, "\x02\x5f\x01\x7f\x00\x5d\x00")))
	require.NoError(t, err)
	assert.Empty(t, m.StartsWithTag, "one is of an unknown kind")
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(header + section(typeSection, someTypes)))
	for end := range len(smallModule) + 1 {
		f.Add([]byte(smallModule[:end]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			return
		}
		for _, function := range m.functions {
			require.LessOrEqual(t, function.End, len(data))
			for _, at := range m.Calls(function, m.functions[0].Start) {
				require.Less(t, at, function.End)
			}
		}
	})
}
