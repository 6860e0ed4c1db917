package inspector

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"
	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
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
	// micros is its time by V8's clock, and at by this machine's.
	micros int64
	at     time.Time
	call   *profiledCall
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

// cpuProfiler keeps the recent ticks. V8 gives them only at the end of a profile, so it goes from one to the next.
type cpuProfiler struct {
	session *session
	isTab   bool

	mu    sync.Mutex
	ticks []tick
	// began is when the present profile was asked for.
	began time.Time
	clock v8Clock
}

func startCPUProfiler(s *session, isTab bool) *cpuProfiler {
	// A browser makes its classes at their first use, and the profiler knows only those that exist when it starts.
	if isTab {
		send(s, runtime.Evaluate, quietly("void Blob"))
	}
	s.tell("Profiler.enable")
	send(s, profiler.SetSamplingInterval, profiler.SetSamplingIntervalParams{Interval: tickInterval.Microseconds()})
	p := &cpuProfiler{session: s, isTab: isTab}
	p.start()
	return p
}

// pendingTicks is a profile that has been asked to end.
type pendingTicks struct {
	stop *pendingCall[profiler.StopResult]
	// asked is from the call that began it to the one that ended it.
	asked target.Span
}

// restart ends the profile and begins another. work asks something long of V8. Node may interrupt
// a script for that, which must not get the blame, so there it falls between the two profiles.
//
// A tab may run a click between two calls, and V8 lists all compiled code whenever its only profile
// starts, which takes a large web app 0.2 s. So there a profile of the console's bridges the gap.
// Node 20 can crash if it is asked for that while it ends.
func (p *cpuProfiler) restart(work func()) pendingTicks {
	if !p.isTab {
		ended := p.stop()
		work()
		p.start()
		return ended
	}
	callConsole(p.session, "profile")
	ended := p.stop()
	p.start()
	callConsole(p.session, "profileEnd")
	work()
	return ended
}

func (p *cpuProfiler) start() {
	p.began = time.Now()
	p.session.tell("Profiler.start")
}

func (p *cpuProfiler) stop() pendingTicks {
	asked := target.Span{From: p.began, To: time.Now()}
	return pendingTicks{stop: send(p.session, profiler.Stop, cdp.Empty{}), asked: asked}
}

// collect takes in a profile. There is none if the profiler was lost, as when a tab moves to another process.
func (p *cpuProfiler) collect(ctx context.Context, ended pendingTicks) {
	answer, err := ended.stop.awaitForever(ctx)
	if err != nil || answer.Profile == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clock.notBefore(answer.Profile.StartTime, ended.asked.From)
	p.clock.notBefore(answer.Profile.EndTime, ended.asked.To)
	p.clock.notAfter(answer.Profile.EndTime, time.Now())
	p.add(answer.Profile)
}

// add needs the lock. Profiles overlap, and a tick that both have counts once.
func (p *cpuProfiler) add(profile *profiler.Profile) {
	p.ticks = append(p.ticks, ticksOf(profile)...)
	slices.SortStableFunc(p.ticks, func(a, b tick) int { return cmp.Compare(a.micros, b.micros) })
	p.ticks = slices.CompactFunc(p.ticks, func(a, b tick) bool { return a.micros == b.micros })
	p.ticks = slices.Delete(p.ticks, 0, max(0, len(p.ticks)-maxTicks))
}

// onBridge takes in the profile that bridged a restart.
func (p *cpuProfiler) onBridge(profile *profiler.Profile) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.add(profile)
}

// recent has the ticks with their times by this machine's clock.
func (p *cpuProfiler) recent() []tick {
	p.mu.Lock()
	defer p.mu.Unlock()
	ticks := slices.Clone(p.ticks)
	for i := range ticks {
		ticks[i].at = p.clock.timeOf(float64(ticks[i].micros))
	}
	return ticks
}

// v8Clock relates V8's microseconds to this machine's time. V8 gets a call at once unless it is
// busy, whereas its answer is often late. So the clock goes by the call that waited least.
type v8Clock struct{ zero time.Time }

func (c *v8Clock) timeOf(micros float64) time.Time {
	return c.zero.Add(time.Duration(micros) * time.Microsecond)
}

func (c *v8Clock) notBefore(micros float64, moment time.Time) {
	if c.timeOf(micros).Before(moment) {
		c.set(micros, moment)
	}
}

// notAfter follows a machine whose clock runs faster than this one's.
func (c *v8Clock) notAfter(micros float64, moment time.Time) {
	if c.timeOf(micros).After(moment) {
		c.set(micros, moment)
	}
}

func (c *v8Clock) set(micros float64, moment time.Time) {
	c.zero = moment.Add(-time.Duration(micros) * time.Microsecond)
}

// bridgeTitle tells heapsh's profiles of the console from the page's own.
const bridgeTitle = "heapsh"

// callConsole calls a function that only a debugger's console has, unless the page has one of its own that would hide it.
func callConsole(s *session, function string) {
	params := quietly(`void ([profile, profileEnd].every((f) => typeof f === "function" && /native code/.test(f)) && ` + function + `("` + bridgeTitle + `"))`)
	params.IncludeCommandLineAPI = new(true)
	send(s, runtime.Evaluate, params)
}

// ticksOf lists the samples in which the program's code ran.
func ticksOf(profile *profiler.Profile) (ticks []tick) {
	calls, collector := callsOf(profile.Nodes)
	micros := int64(profile.StartTime)
	// V8 gives a collection no stack. It belongs to the code that ran just before.
	var running *profiledCall
	for i, id := range profile.Samples[:min(len(profile.Samples), len(profile.TimeDeltas))] {
		micros += profile.TimeDeltas[i]
		isCollecting := id == collector
		if !isCollecting {
			running = calls[id]
		}
		if running != nil {
			ticks = append(ticks, tick{micros: micros, call: running, isCollecting: isCollecting})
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
