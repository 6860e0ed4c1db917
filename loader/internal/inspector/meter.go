package inspector

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"

	"github.com/heapsh/heapsh/loader/internal/target"
)

const (
	// tabPatience is how long a tab may take to answer before it counts as busy.
	tabPatience = 50 * time.Millisecond
	// RSS is read rarely, unless the heap has grown by rssStep.
	rssInterval = time.Second
	rssStep     = 8 << 20
)

// meter measures the memory. It belongs to whoever calls Sample.
type meter struct {
	session *session
	pauser  *pauser
	isTab   bool

	// unanswered is a measurement that waits behind a synchronous call.
	unanswered *pendingCall[runtime.GetHeapUsageResult]
	asked      time.Time
	// waited is how long the last measurement took to come. It is empty while one is unanswered.
	waited    target.Span
	latest    target.Usage
	process   processMemory
	processAt time.Time
}

// processMemory is what Node's process.memoryUsage returns.
type processMemory struct {
	RSS      int64 `json:"rss"`
	External int64 `json:"external"`
}

// prepare waits for a tab's first full measurement. One from the middle of a script would lack
// the external memory, which would then seem to come all at once.
func (m *meter) prepare(ctx context.Context) error {
	if !m.isTab {
		return nil
	}
	m.session.tell("Performance.enable")
	heap, err := call(ctx, m.session, runtime.GetHeapUsage, cdp.Empty{})
	m.latest = usageOf(heap)
	return err
}

func (m *meter) measure(ctx context.Context) (_ target.Usage, rss int64, _ error) {
	m.waited = target.Span{}
	if m.unanswered == nil {
		m.asked = time.Now()
		m.unanswered = send(m.session, runtime.GetHeapUsage, cdp.Empty{})
	}
	patience := m.session.timeout
	if m.isTab {
		patience = tabPatience
	}
	heap, err := m.unanswered.await(ctx, patience)
	switch {
	case errors.Is(err, target.ErrBusy) && m.isTab:
		err = m.measureBusyTab(ctx)
		return m.latest, 0, err
	case err != nil:
		return target.Usage{}, 0, err
	}
	m.unanswered = nil
	m.waited = target.Span{From: m.asked, To: time.Now()}
	hasGrown := int64(heap.TotalSize)-m.latest.Capacity >= rssStep
	m.latest = usageOf(heap)
	if !m.isTab && !m.pauser.isAwaited() && (lacksExternal(heap) || hasGrown || time.Since(m.processAt) >= rssInterval) {
		m.processAt = time.Now()
		if process, ok := askProcess(ctx, m.session); ok {
			m.process = process
		}
	}
	if lacksExternal(heap) {
		m.latest.External = m.process.External
	}
	return m.latest, m.process.RSS, nil
}

// measureBusyTab uses the one call that a tab answers in the middle of a script. It does
// not tell the external memory, which so stays as it was.
func (m *meter) measureBusyTab(ctx context.Context) error {
	answer, err := call(ctx, m.session, performance.GetMetrics, cdp.Empty{})
	for _, metric := range answer.Metrics {
		switch {
		case metric == nil:
		case metric.Name == "JSHeapUsedSize":
			m.latest.Used = int64(metric.Value)
		case metric.Name == "JSHeapTotalSize":
			m.latest.Capacity = int64(metric.Value)
		}
	}
	if isRefusal(err) {
		return nil
	}
	return err
}

// measureOnce leaves the meter alone, so any goroutine may call it.
func (t *Target) measureOnce(ctx context.Context) (target.Usage, error) {
	heap, err := call(ctx, t.session, runtime.GetHeapUsage, cdp.Empty{})
	usage := usageOf(heap)
	if err == nil && lacksExternal(heap) && !t.entry.isTab() {
		process, _ := askProcess(ctx, t.session)
		usage.External = process.External
	}
	return usage, err
}

func usageOf(heap runtime.GetHeapUsageResult) target.Usage {
	return target.Usage{Used: int64(heap.UsedSize), Capacity: int64(heap.TotalSize), External: int64(heap.BackingStorageSize + heap.EmbedderHeapUsedSize)}
}

// lacksExternal is true of Node 20, where a spike of buffers would else go unseen.
func lacksExternal(heap runtime.GetHeapUsageResult) bool { return heap.BackingStorageSize == 0 }

func askProcess(ctx context.Context, s *session) (memory processMemory, ok bool) {
	memory, err := evaluate[processMemory](ctx, s, "process.memoryUsage()")
	return memory, err == nil && memory.RSS > 0
}
