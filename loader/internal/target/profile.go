package target

import (
	"regexp"
	"strings"
)

// Basis is what the samples of a Profile measure.
type Basis string

// The bases.
const (
	// Bytes are sampled allocations, and Objects traced ones.
	Bytes   Basis = "bytes"
	Objects Basis = "objects"
	// Time is samples of the CPU that caught the program allocating, or collecting garbage to make room.
	Time Basis = "time"
)

// Profile is stacks with what each stands for.
type Profile struct {
	Basis   Basis
	Samples []Sample
	// Incomplete says that some fell out of the runtime's buffer.
	Incomplete bool
	// LacksIsolate says that an isolate exited, and took its samples along.
	LacksIsolate bool
	// FirstSpan is the index of the earliest span that was looked at. Only Time sets it.
	FirstSpan int
	// MadeBlob says that the program was seen to make a Blob, whose bytes are in no heap.
	MadeBlob bool
}

// Sample is one stack.
type Sample struct {
	// Stack has the innermost call first.
	Stack []Frame
	// Amount is bytes, objects or ticks of the profiler.
	Amount int64
	// Span is the index of the span in which it was taken. Only Time sets it.
	Span int
}

// Frame is one call on a stack.
type Frame struct {
	// Function reads as in a path, such as "Exporter.save()".
	Function string `json:"function"`
	// File is a path where the runtime knows one, or else a URL.
	File string `json:"file,omitempty"`
	// Line is where the function calls Calls or, if that is "", where it starts. It is 0 if unknown.
	Line  int    `json:"line,omitempty"`
	Calls string `json:"calls,omitempty"`
	// Library is the URI of a Dart library.
	Library string `json:"library,omitempty"`
	// Own says that the function is the program's, not a dependency's or the runtime's.
	Own bool `json:"own,omitempty"`
}

// IsDependency is true of a function that is neither the program's nor the runtime's.
func (f Frame) IsDependency() bool {
	isRuntime := f.File == "" || strings.HasPrefix(f.Library, "dart:") || runtimeFile.MatchString(f.File)
	return !f.Own && !isRuntime
}

var (
	runtimeFile = regexp.MustCompile(`^(node|org-dartlang-sdk):`)
	identifier  = regexp.MustCompile(`^[\w$]+$`)
	className   = regexp.MustCompile(`^_?[A-Z]\w`)
)

// FindCall is the offset in a function's source of its call of callee. Profilers tell
// which function called which, but not from which line. It is -1 unless all calls of
// that name are on one line, so that the answer is no guess.
func FindCall(source, callee string) int {
	if !identifier.MatchString(callee) {
		return -1
	}
	after := `(?:<[^()\n]*>)?`
	if className.MatchString(callee) {
		after += `(?:\.\w+)?` // a named constructor
	}
	call := regexp.MustCompile(`(?:^|[^\w$])(` + regexp.QuoteMeta(callee) + `)` + after + `\(`)
	found := -1
	for _, match := range call.FindAllStringSubmatchIndex(source, -1) {
		at := match[2]
		lineSoFar := source[strings.LastIndexByte(source[:at], '\n')+1 : at]
		switch {
		case strings.HasPrefix(strings.TrimSpace(lineSoFar), "//"):
		case found < 0:
			found = at
		case strings.Contains(source[found:at], "\n"):
			return -1
		}
	}
	return found
}
