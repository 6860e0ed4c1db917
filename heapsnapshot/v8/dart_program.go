package v8

import (
	"cmp"
	"path"
	"slices"
	"strings"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/internal/dartweb"
)

// isOfDebugSDK reports whether a class is of the script in which the development compiler, which flutter run uses, has Dart's libraries.
func isOfDebugSDK(class hs.Class) bool {
	script, _, _ := strings.Cut(class.Library, "?")
	return path.Base(script) == "dart_sdk.js"
}

// dartNames is the user's or else the stamp's, or nil. Once they are found not to fit, they are forgotten.
func (m *interpreter) dartNames() *hs.Names {
	m.given = cmp.Or(m.options.Names, m.stamp.names())
	if m.given == nil {
		return nil
	}
	names, misfit := *m.given, m.given.Misfit
	names.Misfit = func(reason string) {
		m.given, m.isNumberless = nil, nil
		misfit(reason)
	}
	return &names
}

// readableProgram is the Dart program whose classes have their names. Of several in a page, it is the first.
func (m *interpreter) readableProgram() (_ dartweb.Program, found bool) {
	program := dartweb.Program{Sources: m.options.Sources, HasClassNumber: m.hasClassNumber}
	if m.given != nil {
		program.Build, program.WasmClasses, program.Misfit = m.given.Build, m.given.Wasm, m.given.Misfit
	}
	for _, one := range m.dartPrograms {
		if isMinified := m.isMinified(one); !isMinified || slices.Contains(m.restoredStatics, one.statics) {
			program.Scope, program.Statics, program.IsMinified = one.scope, one.statics, isMinified
			program.Globals = one.globals
			return program, true
		}
	}
	return program, len(m.dartPrograms) == 0 && m.hasDartWasm()
}
