package dartvm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// sampledFunction is one that a profile refers to.
type sampledFunction struct {
	// Kind is one of those below, or else it is a stub or native code.
	Kind        string         `json:"kind"`
	ResolvedURL string         `json:"resolvedUrl"`
	Function    declarationRef `json:"function"`
}

const dartKind, collectedKind = "Dart", "Collected"

// frames turns the functions of profiles into frames. It is safe for concurrent use.
type frames struct {
	mu sync.Mutex
	// sources is by a script's id, in the units that positions count. It is nil where the VM has none.
	sources map[string][]uint16
}

// stackReader translates the stacks of one profile. Equal ones share their frames.
// allocated is the class that the innermost call made an object of, if any.
type stackReader func(indices []int, allocated target.Class) []target.Frame

// discardedCode stands for optimised code that was collected before its samples were fetched.
const discardedCode = "code that the VM has since discarded"

// callee is what a function calls. Its name is the word before the parenthesis in the source.
type callee struct{ name, spelled string }

func (vm *VM) stacksOf(ctx context.Context, isolate vmservice.Isolate, functions []sampledFunction) stackReader {
	type call struct {
		caller int
		callee callee
	}
	frameOf := map[call]target.Frame{}
	placedOf := map[call]target.Frame{}
	stackOf := map[string][]target.Frame{}
	return func(indices []int, allocated target.Class) []target.Frame {
		key := fmt.Sprint(indices, allocated)
		if stack, known := stackOf[key]; known {
			return stack
		}
		var stack []target.Frame
		// calls has the call that each frame of the stack stands for.
		var calls []call
		called := callee{allocated.Name, allocated.Name + "()"}
		for _, index := range indices {
			if index < 0 || index >= len(functions) {
				continue
			}
			if functions[index].Kind == collectedKind || len(stack) == 0 && cannotMake(&functions[index], allocated) {
				called = callee{spelled: discardedCode}
				continue
			}
			if functions[index].Kind != dartKind {
				continue
			}
			function := &functions[index].Function
			c := call{index, called}
			if _, known := frameOf[c]; !known {
				frameOf[c] = declaredFrame(&functions[index], called)
			}
			// The compiler makes some functions up, such as the one that a tear-off calls first.
			frame := frameOf[c]
			if len(stack) == 0 || !function.Implicit || frame.Function != stack[len(stack)-1].Function {
				stack = append(stack, frame)
				calls = append(calls, c)
			}
			called = callee{function.nameInCall(), frame.Function}
		}
		for _, i := range worthPlacing(stack) {
			c := calls[i]
			if _, known := placedOf[c]; !known {
				placedOf[c] = vm.placeCall(ctx, isolate, stack[i], &functions[c.caller].Function, c.callee)
			}
			stack[i] = placedOf[c]
		}
		stackOf[key] = stack
		return stack
	}
}

// cannotMake finds a frame that the VM has taken for newer code at the same address: the
// SDK knows none of the program's classes.
func cannotMake(f *sampledFunction, class target.Class) bool {
	return class.Library != "" && !strings.HasPrefix(class.Library, "dart:") && strings.HasPrefix(f.Function.libraryURI(), "dart:")
}

// worthPlacing lists the frames whose source is worth fetching: the program's own or, if
// there are none, the innermost of a dependency.
func worthPlacing(stack []target.Frame) (indices []int) {
	for i, frame := range stack {
		if frame.Own {
			indices = append(indices, i)
		}
	}
	if dependency := slices.IndexFunc(stack, target.Frame.IsDependency); len(indices) == 0 && dependency >= 0 {
		return []int{dependency}
	}
	return indices
}

// declaredFrame has the function's first line.
func declaredFrame(caller *sampledFunction, called callee) target.Frame {
	function := &caller.Function
	frame := target.Frame{
		Function: function.call(), Library: function.libraryURI(), Line: function.Location.Line,
		File: words.FilePath(cmp.Or(caller.ResolvedURL, function.Location.Script.URI)),
	}
	// A constructor that the compiler made up is where its class is.
	if frame.Line == 0 && function.Owner != nil {
		frame.Line = function.Owner.Location.Line
	}
	if called.spelled == discardedCode {
		frame.Calls = discardedCode
	}
	frame.Own = frame.File != "" && rules.IsOwnSource(frame.Library, frame.File)
	return frame
}

// placeCall moves a frame to the line of its call, if the source leaves no doubt of that.
func (vm *VM) placeCall(ctx context.Context, isolate vmservice.Isolate, frame target.Frame, function *declarationRef, called callee) target.Frame {
	if frame.Line == 0 {
		return frame
	}
	text, line := bodyOf(vm.sourceOf(ctx, isolate, function.Location.Script), function.Location)
	// What comes before the parameters is the function's own name.
	parameters := max(0, strings.IndexByte(text, '('))
	if at := target.FindCall(text[parameters:], called.name); at >= 0 {
		line += strings.Count(text[:parameters+at], "\n")
		frame.Calls = called.spelled
	}
	frame.Line = cmp.Or(line, frame.Line)
	return frame
}

// nameInCall is the word before the parenthesis where a function is called.
func (r *declarationRef) nameInCall() string {
	name := strings.TrimSuffix(r.Name, ".")
	return name[strings.LastIndexByte(name, '.')+1:]
}

// bodyOf is a function's text without the annotations above it, and the first line
// of that. It is empty if the source does not fit the location.
func bodyOf(source []uint16, function sourceLocation) (text string, line int) {
	if function.Start < 0 || function.Start > function.End || function.End > len(source) {
		return "", 0
	}
	// A VM that counts its positions in another way would else give a wrong line.
	before := string(utf16.Decode(source[:function.Start]))
	if strings.Count(before, "\n")+1 != function.Line {
		return "", 0
	}
	text = string(utf16.Decode(source[function.Start:min(function.End+1, len(source))]))
	annotations := annotationLines.FindString(text)
	return text[len(annotations):], function.Line + strings.Count(annotations, "\n")
}

var annotationLines = regexp.MustCompile(`^(\s*@[\w.]+(\(.*\))?[ \t\r]*\n)*`)

func (vm *VM) sourceOf(ctx context.Context, isolate vmservice.Isolate, script scriptRef) []uint16 {
	f := &vm.frames
	f.mu.Lock()
	defer f.mu.Unlock()
	if source, known := f.sources[script.ID]; known {
		return source
	}
	question := struct {
		Isolate string `json:"isolateId"`
		Object  string `json:"objectId"`
	}{isolate.ID, script.ID}
	var answer struct {
		Source string `json:"source"`
	}
	// Without the source, a frame has its function's first line.
	_ = vm.client.Load().Call(ctx, "getObject", question, &answer)
	if f.sources == nil {
		f.sources = map[string][]uint16{}
	}
	f.sources[script.ID] = utf16.Encode([]rune(answer.Source))
	return f.sources[script.ID]
}
