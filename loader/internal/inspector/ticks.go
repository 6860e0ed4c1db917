package inspector

import (
	"context"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
	"github.com/chromedp/cdproto/runtime"
)

// This file runs V8's CPU profiler. It sees what the samples of allocations miss: the frames
// of WebAssembly, and code that fills buffers outside the heap.

const (
	tickInterval = 4 * time.Millisecond
	// maxTicks is about two minutes of a program that never rests.
	maxTicks = 30_000
)

// tick is one sample of the CPU.
type tick struct {
	at   time.Time
	call *profiledCall
	// isCollecting says that V8 was collecting garbage, which the call had made it do.
	isCollecting bool
}

// profiledCall is the innermost call of a stack.
type profiledCall struct {
	frame  runtime.CallFrame
	caller *profiledCall
}

// stack has the innermost call first.
func (c *profiledCall) stack() (calls []runtime.CallFrame) {
	for ; c != nil; c = c.caller {
		calls = append(calls, c.frame)
	}
	return calls
}

func startTicks(s *session, isTab bool) {
	// A browser makes its classes at their first use, and the profiler knows only those that exist when it starts.
	if isTab {
		send(s, runtime.Evaluate, quietly("void Blob"))
	}
	s.tell("Profiler.enable")
	send(s, profiler.SetSamplingInterval, profiler.SetSamplingIntervalParams{Interval: tickInterval.Microseconds()})
	s.tell("Profiler.start")
}

// restartTicks asks for the profile so far, and begins another. V8 lists all compiled code
// whenever its only profile starts, which takes a large web app 0.2 s. So in a tab a profile of
// the console's bridges the gap. Node 20 can crash if it is asked for that while it ends.
func restartTicks(s *session, isTab bool) *pendingCall[profiler.StopResult] {
	if isTab {
		callConsole(s, "profile")
		defer callConsole(s, "profileEnd")
	}
	stop := send(s, profiler.Stop, cdp.Empty{})
	s.tell("Profiler.start")
	return stop
}

// callConsole calls a function that only a debugger's console has, unless the page has one of its own that would hide it.
func callConsole(s *session, function string) {
	params := quietly(`void ([profile, profileEnd].every((f) => typeof f === "function" && /native code/.test(f)) && ` + function + `("heapsh"))`)
	params.IncludeCommandLineAPI = new(true)
	send(s, runtime.Evaluate, params)
}

// awaitTicks has none if the profiler was lost, as when a tab moves to another process.
func awaitTicks(ctx context.Context, stop *pendingCall[profiler.StopResult], ended time.Time) []tick {
	answer, err := stop.awaitForever(ctx)
	if err != nil || answer.Profile == nil {
		return nil
	}
	return ticksOf(answer.Profile, ended)
}

// ticksOf lists the samples in which the program's code ran, by this machine's clock.
func ticksOf(profile *profiler.Profile, ended time.Time) (ticks []tick) {
	calls, collector := callsOf(profile.Nodes)
	micros := int64(profile.StartTime - profile.EndTime)
	// V8 gives a collection no stack. It belongs to the code that ran just before.
	var running *profiledCall
	for i, id := range profile.Samples[:min(len(profile.Samples), len(profile.TimeDeltas))] {
		micros += profile.TimeDeltas[i]
		isCollecting := id == collector
		if !isCollecting {
			running = calls[id]
		}
		if running != nil {
			ticks = append(ticks, tick{at: ended.Add(time.Duration(micros) * time.Microsecond), call: running, isCollecting: isCollecting})
		}
	}
	return ticks
}

// callsOf is by the id of a node. It leaves out V8's own, such as "(idle)", and tells which is the collector.
func callsOf(nodes []*profiler.ProfileNode) (calls map[int64]*profiledCall, collector int64) {
	calls = map[int64]*profiledCall{}
	callers := map[int64]*profiledCall{}
	// A node is listed before its children.
	for _, n := range nodes {
		if n == nil || n.CallFrame == nil {
			continue
		}
		if n.CallFrame.FunctionName == "(garbage collector)" {
			collector = n.ID
		}
		if slices.Contains(profilerNodes, n.CallFrame.FunctionName) {
			continue
		}
		call := &profiledCall{frame: *n.CallFrame, caller: callers[n.ID]}
		calls[n.ID] = call
		for _, child := range n.Children {
			callers[child] = call
		}
	}
	return calls, collector
}

// profilerNodes are those that stand for no call.
var profilerNodes = []string{"(root)", "(idle)", "(program)", "(garbage collector)"}
