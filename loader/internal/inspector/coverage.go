package inspector

// This file learns which of the program's statements run in a round, which a snapshot of V8 does
// not tell. A baseline needs that to tell a fix from a run that never came by.
//
// While V8 counts, it keeps each function's feedback alive. So it counts only between two
// snapshots. It then forgets the blocks of the functions that it has compiled, and from their
// second round on counts only their calls.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"

	v8 "github.com/heapsh/heapsh/heapsnapshot/v8"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const (
	// A larger script is a bundle, or compiled from another language.
	largestCovered = 2 << 20
	// mostStatements bounds what is added to each snapshot. The largest scripts are left out for it.
	mostStatements = 100_000
)

// coverage belongs to whoever calls Capture.
type coverage struct {
	isOn bool
	// scripts is nil until a round has ended.
	scripts map[cdp.ScriptID]*coveredScript
}

type coverageSettings struct {
	CallCount bool `json:"callCount"`
	Detailed  bool `json:"detailed"`
}

var startCoverage = cdp.Command[coverageSettings, cdp.Empty]{Method: "Profiler.startPreciseCoverage"}

func (c *coverage) begin(ctx context.Context, s *session) error {
	s.tell("Profiler.enable")
	_, err := call(ctx, s, startCoverage, coverageSettings{CallCount: true, Detailed: true})
	c.isOn = err == nil
	// A hunt is worth having without it.
	if isRefusal(err) {
		return nil
	}
	return err
}

// end adds the counts of a round. list reads the program's scripts that are not known yet.
func (c *coverage) end(ctx context.Context, s *session, list func(context.Context, map[cdp.ScriptID]*coveredScript) error) error {
	if !c.isOn {
		return nil
	}
	c.isOn = false
	taken, err := call(ctx, s, profiler.TakePreciseCoverage, cdp.Empty{})
	s.tell("Profiler.stopPreciseCoverage")
	s.tell("Profiler.disable")
	if err != nil {
		return err
	}
	isNew := func(script *profiler.ScriptCoverage) bool {
		return script != nil && isOwnScript(script.URL) && c.scripts[script.ScriptID] == nil
	}
	if c.scripts == nil || slices.ContainsFunc(taken.Result, isNew) {
		if c.scripts == nil {
			c.scripts = map[cdp.ScriptID]*coveredScript{}
		}
		if err := list(ctx, c.scripts); err != nil {
			return err
		}
	}
	for _, script := range taken.Result {
		if script != nil && c.scripts[script.ScriptID] != nil {
			c.scripts[script.ScriptID].add(script.Functions)
		}
	}
	return nil
}

func isOwnScript(url string) bool {
	isForeign := func(prefix string) bool { return strings.HasPrefix(url, prefix) }
	return url != "" && !strings.Contains(url, "node_modules") && !slices.ContainsFunc([]string{"node:", "wasm:", "extensions::", "chrome-extension:"}, isForeign)
}

// ran is for the stamp of a snapshot. It is nil if no round has been counted.
func (c *coverage) ran() []v8.RanFunction {
	if c.scripts == nil {
		return nil
	}
	bySize := slices.SortedFunc(maps.Values(c.scripts), func(a, b *coveredScript) int {
		return cmp.Or(cmp.Compare(len(a.statements), len(b.statements)), cmp.Compare(a.url, b.url))
	})
	functions := []v8.RanFunction{}
	room := mostStatements
	for _, script := range bySize {
		if room -= len(script.statements); room < 0 {
			break
		}
		functions = append(functions, script.functions()...)
	}
	return functions
}

type scriptSource struct {
	Text string `json:"scriptSource"`
}

type scriptQuestion struct {
	ID cdp.ScriptID `json:"scriptId"`
}

var getScriptSource = cdp.Command[scriptQuestion, scriptSource]{Method: "Debugger.getScriptSource"}

// listScripts has the debugger on for a moment, since only that tells of the scripts in which nothing has run.
func (t *Target) listScripts(ctx context.Context, known map[cdp.ScriptID]*coveredScript) error {
	enabled := send(t.session, plain("Debugger.enable"), cdp.Empty{})
	send(t.session, setBreakpointsActive, breakpoints{Active: false})
	defer t.session.tell("Debugger.disable")
	if _, err := enabled.await(ctx, t.session.timeout); err != nil {
		return err
	}
	asked := map[*coveredScript]*pendingCall[scriptSource]{}
	for key, value := range t.parsedScripts.Range {
		id, parsed := key.(cdp.ScriptID), value.(parsedScript)
		if known[id] != nil || !isOwnScript(parsed.url) {
			continue
		}
		known[id] = &coveredScript{url: words.RedactedScript(parsed.url), firstLine: parsed.startLine + 1}
		if parsed.length <= largestCovered {
			asked[known[id]] = send(t.session, getScriptSource, scriptQuestion{id})
		}
	}
	for script, question := range asked {
		source, err := question.await(ctx, t.session.timeout)
		// V8 refuses if the script has been collected.
		if err != nil && !isRefusal(err) {
			return err
		}
		script.split(source.Text)
	}
	return nil
}

// parsedScript is what the debugger tells of a script.
type parsedScript struct {
	url string
	// startLine is not 0 for one in the middle of a page.
	startLine, length int
}
