package watch

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// CauseKind is a mistake that a stack can show.
type CauseKind string

// The kinds of cause.
const (
	// BytesAsJSON is a list of bytes that is being written as JSON, a number for each.
	BytesAsJSON CauseKind = "bytes-as-json"
	// ListAsJSON is a long list of plain values that is being written as JSON. Samples do not show which list.
	ListAsJSON CauseKind = "list-as-json"
)

// Cause is why the heap rose, as the stack tells it without any snapshot.
type Cause struct {
	Kind CauseKind `json:"kind"`
	// List is nil for ListAsJSON. Base64Bytes is what its text would then take.
	List        *Local `json:"list,omitempty"`
	Base64Bytes int64  `json:"base64_bytes,omitempty"`
}

func (t *Timeline) causeOf(a Account) *Cause {
	if a.Pause != nil {
		if list := bytesAsJSONIn(a.Pause.Pause, a.Rise()); list != nil {
			return &Cause{Kind: BytesAsJSON, List: list, Base64Bytes: int64(base64.StdEncoding.EncodedLen(int(list.Length)))}
		}
		// The list that is being written has been seen, and it is not of bytes.
		if slices.ContainsFunc(a.Pause.Locals, func(l Local) bool { return !l.HoldsBytes && isWritingList(a.Pause.Stack[l.Call:]) }) {
			return nil
		}
	}
	if len(a.Allocations) > 0 && t.shareOfListWriting(a.Allocations[0].Basis, a.numbers) >= leastCauseShare {
		return &Cause{Kind: ListAsJSON}
	}
	return nil
}

// leastCauseShare leaves room for the joining of the text at the end, and for other work.
const leastCauseShare = 0.6

// mostGrowthPerByte is above what spelling one byte takes: some 45 bytes, in a tab's rope.
const mostGrowthPerByte = 200

// bytesAsJSONIn is the list of bytes that a JSON encoder was paused in, if that can explain a rise. It is else nil.
func bytesAsJSONIn(pause target.Pause, rise int64) *Local {
	for _, local := range pause.Locals {
		if local.HoldsBytes && local.Length*mostGrowthPerByte >= rise && isWritingList(pause.Stack[local.Call:]) {
			return &local
		}
	}
	return nil
}

func (t *Timeline) shareOfListWriting(basis Basis, spikes []int) float64 {
	var all, writing float64
	for _, p := range t.profilesOf(basis, spikes) {
		for _, stack := range p.Stacks {
			all += float64(p.weight(stack))
			if isWritingList(p.framesOf(stack)) {
				writing += float64(p.weight(stack))
			}
		}
	}
	return writing / max(1, all)
}

// isWritingList reports whether a stack is in Dart's JSON encoder, at an element of a list that is no map or string.
func isWritingList(stack []Frame) bool {
	for _, frame := range stack {
		if frame.Own {
			return false
		}
		if !strings.HasSuffix(strings.ReplaceAll(frame.File, `\`, "/"), "/convert/json.dart") {
			continue
		}
		switch frame.Function[strings.LastIndexByte(frame.Function, '.')+1:] {
		case "writeList()":
			return true
		case "writeMap()", "writeStringContent()":
			return false
		}
	}
	return false
}
