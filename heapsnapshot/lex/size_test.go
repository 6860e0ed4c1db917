package lex_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
)

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"12": 12, "1kB": 1000, "1KB": 1000, "1k": 1024, "2mib": 2 << 20, "1.5G": 3 << 29, "3gb": 3e9} {
		got, err := lex.ParseSize(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}
