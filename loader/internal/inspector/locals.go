package inspector

import (
	"cmp"
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// A pause is described by its innermost deepestCall calls, and their mostLocals largest values.
const deepestCall, mostLocals = 32, 5

//go:embed locals.js
var largeLocalsSource string

// pausedFrame is one call on the stack of a paused program.
type pausedFrame struct {
	Function string       `json:"functionName"`
	Start    codeLocation `json:"functionLocation"`
	At       codeLocation `json:"location"`
	Scopes   []struct {
		Type   string `json:"type"`
		Object struct {
			ID runtime.RemoteObjectID `json:"objectId"`
		} `json:"object"`
	} `json:"scopeChain"`
}

type codeLocation struct {
	Script cdp.ScriptID `json:"scriptId"`
	Line   int          `json:"lineNumber"`
	Column int          `json:"columnNumber"`
}

// largeLocal is what locals.js tells of one value.
type largeLocal struct {
	target.Local
	Scope     int  `json:"scope"`
	WasmClass *int `json:"wasm_class"`
}

// describePause tells what the program is doing, in the terms of its source. That takes
// a fraction of a second, however large the heap.
func (t *Target) describePause(ctx context.Context, paused []pausedFrame) target.Pause {
	paused = paused[:min(len(paused), deepestCall)]
	calls := make([]runtime.CallFrame, len(paused))
	for i, frame := range paused {
		stored, _ := t.parsedScripts.Load(frame.Start.Script)
		script, _ := stored.(parsedScript)
		calls[i] = runtime.CallFrame{FunctionName: frame.Function, URL: script.url, LineNumber: int64(frame.Start.Line), ColumnNumber: int64(frame.Start.Column)}
	}
	pause := target.Pause{Stack: []target.Frame{}, Locals: []target.Local{}}
	// firstFrame has, for each call, where its frames begin in the stack.
	firstFrame := make([]int, len(paused))
	for i, frame := range paused {
		site := callSite{caller: calls[i], at: position{frame.At.Line, frame.At.Column}, isExact: true}
		if i > 0 {
			site.callee = calls[i-1]
		}
		firstFrame[i] = len(pause.Stack)
		pause.Stack = append(pause.Stack, t.sources.framesAt(ctx, site, calls[i+1:])...)
	}
	for _, found := range t.findLargeLocals(ctx, paused) {
		local, isKnown := t.sources.inSourceTerms(found, calls[found.Call].URL)
		local.Call = min(firstFrame[found.Call], len(pause.Stack)-1)
		// A value is handed from call to call.
		isSame := func(other target.Local) bool { return other.Type == local.Type && other.Length == local.Length }
		if isKnown && !slices.ContainsFunc(pause.Locals, isSame) {
			pause.Locals = append(pause.Locals, local)
		}
	}
	slices.SortStableFunc(pause.Locals, func(a, b target.Local) int { return cmp.Compare(max(b.Bytes, b.Length), max(a.Bytes, a.Length)) })
	pause.Locals = pause.Locals[:min(len(pause.Locals), mostLocals)]
	return pause
}

// findLargeLocals sets each one's Call to an index into paused.
func (t *Target) findLargeLocals(ctx context.Context, paused []pausedFrame) []largeLocal {
	params := runtime.CallFunctionOnParams{FunctionDeclaration: largeLocalsSource, Silent: new(true), ReturnByValue: new(true)}
	var callOfScope []int
	for i, frame := range paused {
		for _, scope := range frame.Scopes {
			if scope.Type == "local" || scope.Type == "block" {
				params.ObjectID = scope.Object.ID
				params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: scope.Object.ID})
				callOfScope = append(callOfScope, i)
			}
		}
	}
	command := cdp.Command[runtime.CallFunctionOnParams, evaluation[[]largeLocal]]{Method: runtime.CommandCallFunctionOn}
	answer, _ := call(ctx, t.session, command, params) // The stack alone is worth having.
	locals := slices.DeleteFunc(answer.Result.Value, func(l largeLocal) bool { return l.Scope < 0 || l.Scope >= len(callOfScope) })
	for i := range locals {
		locals[i].Call = callOfScope[locals[i].Scope]
	}
	return locals
}

// wasmTypedList matches the names that dart2wasm has for Uint8List and its like.
var wasmTypedList = regexp.MustCompile(`^([UIF])(8|16|32|64)(Clamped)?List$`)

var elementTypes = map[string]string{"U": "Uint", "I": "Int", "F": "Float"}

// inSourceTerms gives a value the type that it has in Dart, if the code at a URL was compiled
// from that. An object of WebAssembly is known only if the source map calls it a typed list.
func (s *sources) inSourceTerms(found largeLocal, url string) (local target.Local, isKnown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	local = found.Local
	if found.WasmClass == nil {
		if script := s.scripts[url]; script != nil && script.isDart {
			local.Type = strings.Replace(local.Type, "Array", "List", 1)
		}
		return local, true
	}
	module := s.modules[url]
	if module == nil || module.sourceMap == nil {
		return local, false
	}
	name := wasmTypedList.FindStringSubmatch(module.sourceMap.Originals["Class"+strconv.Itoa(*found.WasmClass)])
	if name == nil {
		return local, false
	}
	bits, _ := strconv.ParseInt(name[2], 10, 64) // The pattern has only numbers there.
	local.Type = elementTypes[name[1]] + name[2] + name[3] + "List"
	local.Bytes = local.Length * bits / 8
	local.BufferBytes *= bits / 8
	local.HoldsBytes = bits == 8
	return local, true
}
