package inspector

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/heapsnapshot/rules"
	"github.com/heapsh/heapsh/loader/internal/names"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// position is a place in compiled code, counted from 0. In WebAssembly its column is a byte of the module.
type position struct{ line, column int }

func startOf(call runtime.CallFrame) position {
	return position{int(call.LineNumber), int(call.ColumnNumber)}
}

// callSite is a function, and the one that it called, if any.
type callSite struct {
	caller, callee runtime.CallFrame
	// at is where the call stands. A paused stack has that, but a profile only where functions start.
	at      position
	isExact bool
}

// calledName is the word before the parenthesis of the call.
func (c callSite) calledName() string {
	name := c.callee.FunctionName
	return name[strings.LastIndexByte(name, '.')+1:]
}

// framesOf translates a stack of a profile, whose innermost call comes first.
func (s *sources) framesOf(ctx context.Context, calls []runtime.CallFrame) (frames []target.Frame) {
	var callee runtime.CallFrame
	for i, call := range calls {
		frames = append(frames, s.framesAt(ctx, callSite{caller: call, callee: callee}, calls[i+1:])...)
		callee = call
	}
	return frames
}

// framesAt has several frames where a compiler has inlined calls, and none for the glue between
// JavaScript and WebAssembly. outer is the calls that led to the site.
func (s *sources) framesAt(ctx context.Context, site callSite, outer []runtime.CallFrame) []target.Frame {
	s.mu.Lock()
	defer s.mu.Unlock()
	if frames, known := s.frames[site]; known {
		return frames
	}
	start := site.caller
	frame := target.Frame{Function: functionName(start), File: fileOf(start.URL), Own: isOwn(start.URL)}
	if start.URL != "" {
		frame.Line = int(start.LineNumber) + 1
	}
	frames := []target.Frame{frame}
	switch {
	case isWasmEntry(start) || isWasmExit(start):
		frames = nil
	case isWasmCall(start):
		frames = s.moduleAt(ctx, start.URL).locate(site)
	case frame.Own:
		frames = s.scriptAt(ctx, start.URL).locate(frame, site, outer)
	case frame.IsDependency():
		frames = s.scriptAt(ctx, start.URL).locate(frame, site, outer)
		for i := range frames {
			frames[i].Own = false
		}
	}
	s.frames[site] = frames
	return frames
}

// isWasmGlue reports whether the innermost script on a stack is the one that dart2wasm writes to serve its module.
func (s *sources) isWasmGlue(ctx context.Context, calls []runtime.CallFrame) bool {
	innermost := slices.IndexFunc(calls, func(call runtime.CallFrame) bool { return call.URL != "" && !isWasmEntry(call) })
	if innermost < 0 || !isOwn(calls[innermost].URL) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.scriptAt(ctx, calls[innermost].URL).isWasmGlue
}

// bufferConstructor matches code that makes memory outside the heap.
var bufferConstructor = regexp.MustCompile(`\bnew (\w+\d+(Clamped)?Array|(Shared)?ArrayBuffer)\(|\bBuffer\.(alloc|from|concat)`)

// fillsBuffer reports whether a stack is at work on a buffer: in Node's own code for them, or in a
// function of the program's that makes one.
func (s *sources) fillsBuffer(ctx context.Context, calls []runtime.CallFrame) bool {
	for _, call := range calls {
		if call.URL == "node:buffer" || call.URL == "node:internal/buffer" {
			return true
		}
		if isOwn(call.URL) && !isWasmCall(call) {
			s.mu.Lock()
			defer s.mu.Unlock()
			return s.scriptAt(ctx, call.URL).makesBuffer(startOf(call))
		}
	}
	return false
}

func functionName(call runtime.CallFrame) string {
	switch name := call.FunctionName; {
	case strings.HasPrefix(name, "("):
		return name // V8's own work, such as "(V8 API)"
	case name != "":
		return name + "()"
	case call.LineNumber == 0 && call.ColumnNumber == 0:
		return "the top level"
	}
	return "an anonymous function"
}

func isOwn(location string) bool {
	for _, prefix := range []string{"node:", "chrome-extension:", "extensions::", "webpack/"} {
		if strings.HasPrefix(location, prefix) {
			return false
		}
	}
	location = strings.ReplaceAll(location, `\`, "/")
	return location != "" && !strings.Contains("/"+location, "/node_modules/") && rules.IsOwnSource("", "/"+location) && rules.IsOwnSource("", location)
}

// locate moves a frame from its function's first line to the call, and from there to the source.
func (s *script) locate(frame target.Frame, site callSite, outer []runtime.CallFrame) []target.Frame {
	start := startOf(site.caller)
	frame.Own = frame.Own && !s.isWasmGlue
	frame.Function = s.nameOf(site.caller, outer)
	callAt := s.findCall(start, site.calledName())
	if site.isExact {
		callAt = s.offsetOf(site.at)
	}
	var calls string
	if site.calledName() != "" {
		calls = s.calleeName(site)
	}
	if s.sourceMap == nil {
		if callAt >= 0 {
			frame.Line = s.positionOf(callAt).line + 1
			frame.Calls = calls
		}
		return []target.Frame{frame}
	}

	declared, isMapped := s.sourceMap.Locate(start.line, start.column)
	if !isMapped && !s.isDart {
		declared, isMapped = s.firstPlaceIn(start)
	}
	if !isMapped {
		// The compiler made it up.
		frame.Own = frame.Own && !s.isDart
		return []target.Frame{frame}
	}
	var called names.Place
	if at := s.positionOf(callAt); callAt >= 0 {
		called, isMapped = s.sourceMap.Locate(at.line, at.column)
	}
	if callAt < 0 || !isMapped {
		return []target.Frame{sourceFrame(frame.Function, declared, "")}
	}
	var frames []target.Frame
	for _, inlined := range slices.Backward(s.sourceMap.Inlined(callAt)) {
		frames = append(frames, sourceFrame(inlined.Function+"()", called, calls))
		calls = inlined.Function + "()"
		called = inlined.Call
	}
	return append(frames, sourceFrame(frame.Function, called, calls))
}

// firstPlaceIn is the source of the first mapped line in a function's body. A compiler can wrap
// the program's code in a function of its own, as TypeScript does with an async one.
func (s *script) firstPlaceIn(function position) (place names.Place, isMapped bool) {
	text, offset := s.functionAt(function)
	last := s.positionOf(offset + len(text)).line
	for line := function.line + 1; line < last && !isMapped; line++ {
		length := s.lines[line+1] - s.lines[line]
		place, isMapped = s.sourceMap.Locate(line, length-1)
	}
	return place, isMapped
}

func sourceFrame(function string, place names.Place, calls string) target.Frame {
	return target.Frame{Function: function, File: place.Source.File(), Line: place.Line, Calls: calls, Own: isOwn(place.Source.URL)}
}

// nameOf is a function's name in the source. One without a name goes by the caller that it is written in.
func (s *script) nameOf(function runtime.CallFrame, outer []runtime.CallFrame) string {
	if name := s.mappedName(function); name != "" {
		return name + "()"
	}
	if function.FunctionName == "" {
		for _, caller := range outer {
			if caller.FunctionName != "" && caller.URL == function.URL && s.encloses(startOf(caller), startOf(function)) {
				return "a closure in " + s.nameOf(caller, nil)
			}
		}
	}
	return functionName(function)
}

// mappedName is "" unless the source map has a name for a function.
func (s *script) mappedName(function runtime.CallFrame) string {
	if s.sourceMap == nil {
		return ""
	}
	at := startOf(function)
	// Other compilers name the identifier before the parameters, where Dart's name the function at those.
	if !s.isDart {
		offset := s.offsetOf(at)
		if offset < 0 || function.FunctionName == "" || !strings.HasSuffix(s.text[:offset], function.FunctionName) {
			return ""
		}
		at.column--
	}
	place, _ := s.sourceMap.Locate(at.line, at.column)
	return place.Name
}

// calleeName is the source's name for the function that a site calls.
func (s *script) calleeName(site callSite) string {
	name := site.calledName()
	if site.callee.URL == site.caller.URL {
		name = cmp.Or(s.mappedName(site.callee), name)
	}
	return name[strings.LastIndexByte(name, '.')+1:] + "()"
}
