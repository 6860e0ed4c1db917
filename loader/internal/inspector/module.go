package inspector

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/names"
	"github.com/heapsh/heapsh/loader/internal/target"
	"github.com/heapsh/heapsh/loader/internal/wasm"
)

// isWasmEntry and isWasmExit tell the frames that V8 puts between JavaScript and WebAssembly.
func isWasmEntry(call runtime.CallFrame) bool {
	return strings.HasPrefix(call.FunctionName, "js-to-wasm")
}

func isWasmExit(call runtime.CallFrame) bool {
	return strings.HasPrefix(call.FunctionName, "wasm-to-js")
}

func isWasmCall(call runtime.CallFrame) bool {
	isOfModule := strings.HasPrefix(call.URL, "wasm:") || strings.HasSuffix(withoutQuery(call.URL), ".wasm")
	return isOfModule && !isWasmEntry(call)
}

// module is WebAssembly. It can lack its code, its source map, or both.
type module struct {
	code      *wasm.Module
	sourceMap *names.Map
}

// moduleAt is for a module whose functions are to be named.
func (s *sources) moduleAt(ctx context.Context, location string) *module {
	defer s.warnOfNoMap(location)
	return s.loadModule(ctx, location)
}

func (s *sources) loadModule(ctx context.Context, location string) *module {
	if known := s.modules[location]; known != nil {
		return known
	}
	m := &module{}
	s.modules[location] = m
	data, err := s.read(ctx, location)
	// One that was compiled from bytes has no URL to read. It is the user's, if they gave a map of one.
	isGiven := s.given != nil && (s.isGivenFor(location) || err != nil && strings.Contains(s.target.options.SourceMap, ".wasm.map"))
	if isGiven && err != nil {
		data, _ = os.ReadFile(strings.TrimSuffix(s.target.options.SourceMap, ".map"))
	}
	m.code, _ = wasm.Parse(data) // Without it, a frame has its function's first line.
	reference := ""
	if m.code != nil {
		reference = m.code.SourceMapURL
	}
	switch {
	case isGiven:
		m.sourceMap = s.given
	case reference != "" || strings.HasSuffix(withoutQuery(location), ".dart.wasm"):
		m.sourceMap, s.noMap[location] = s.readSourceMap(ctx, location, cmp.Or(reference, mapBeside(location)))
	}
	return m
}

// locate has two frames where the call is in a library's function that was inlined into the program's.
func (m *module) locate(site callSite) []target.Frame {
	start := startOf(site.caller).column
	declared, isMapped := m.firstPlace(start)
	if !isMapped {
		return []target.Frame{{Function: site.caller.FunctionName + "()", File: fileOf(site.caller.URL)}}
	}
	callAt := site.at.column
	if !site.isExact {
		callAt = m.findCall(site)
	}
	called, isMapped := m.sourceMap.Locate(0, callAt)
	if !isMapped {
		return []target.Frame{sourceFrame(declared.Name+"()", declared, "")}
	}
	var calls string
	if callee, isMapped := m.firstPlace(startOf(site.callee).column); isMapped && site.callee.URL == site.caller.URL {
		calls = callee.Name + "()"
	}
	frames := []target.Frame{sourceFrame(called.Name+"()", called, calls)}
	if frames[0].Own {
		return frames
	}
	// The map does not tell what was inlined where, so the nearest line of the program's own stands for the caller.
	inlined := called
	for at := callAt; at >= start; at-- {
		place, isMapped := m.sourceMap.Locate(0, at)
		if isMapped && isOwn(place.Source.URL) {
			return append(frames, sourceFrame(place.Name+"()", place, inlined.Name+"()"))
		}
		if isMapped {
			inlined = place
		}
	}
	return frames
}

// firstPlace is the first line that the function which starts at a byte has in the source.
func (m *module) firstPlace(start int) (names.Place, bool) {
	if m.sourceMap == nil {
		return names.Place{}, false
	}
	// The declarations of its locals come first, and are seldom longer than this.
	end := start + 32
	if m.code != nil {
		function, _ := m.code.FunctionAt(start)
		end = function.End
	}
	for at := start; at < end; at++ {
		if place, isMapped := m.sourceMap.Locate(0, at); isMapped {
			return place, true
		}
	}
	return names.Place{}, false
}

// findCall is the byte at which a site calls its callee. It is -1 unless all such calls are on one line.
func (m *module) findCall(site callSite) int {
	if m.code == nil || site.callee.URL != site.caller.URL {
		return -1
	}
	caller, _ := m.code.FunctionAt(startOf(site.caller).column)
	calls := m.code.Calls(caller, startOf(site.callee).column)
	if len(calls) == 0 {
		return -1
	}
	first, _ := m.sourceMap.Locate(0, calls[0])
	isElsewhere := func(at int) bool {
		place, _ := m.sourceMap.Locate(0, at)
		return place != first
	}
	if slices.ContainsFunc(calls, isElsewhere) {
		return -1
	}
	return calls[0]
}
