package watch

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heapsh/heapsh/loader/vmservice"
)

const (
	pollInterval = 100 * time.Millisecond
	// RSS costs several polls, so it is read rarely unless the heap has moved by rssStep.
	rssInterval = time.Second
	rssStep     = 32 << 20
	// maxWaitingEvents is how many of the program's events can wait their turn.
	maxWaitingEvents = 1024
)

// link is the watch's connection to the isolate. It outlasts a takeover by DDS.
type link struct {
	address    vmservice.Address
	timeout    time.Duration
	isolate    vmservice.Isolate
	client     atomic.Pointer[vmservice.Client]
	redialling sync.Mutex

	// posted has the program's own events, and paused its isolates that wait for a debugger.
	posted, paused chan vmservice.Event
	// exited is closed when the isolate is gone.
	exited      chan struct{}
	exitOnce    sync.Once
	collections collections

	// These belong to whoever calls sample.
	rss, rssCapacity int64
	rssTime          time.Time
}

func openLink(ctx context.Context, address vmservice.Address, options Options) (*link, error) {
	l := &link{
		address: address, timeout: options.Timeout, exited: make(chan struct{}), collections: collections{flooded: make(chan struct{}, 1)},
		posted: make(chan vmservice.Event, maxWaitingEvents), paused: make(chan vmservice.Event, maxWaitingEvents),
	}
	return l, l.connect(ctx, func(client *vmservice.Client) (err error) {
		if l.isolate, err = client.FindIsolate(ctx, options.Isolate); err != nil {
			return err
		}
		if len(options.Command) > 0 {
			if err := client.Bracket(ctx, l.isolate); err != nil {
				return err
			}
		}
		l.isolate, err = client.WithGroup(ctx, l.isolate)
		return err
	})
}

func (l *link) connect(ctx context.Context, prepare func(*vmservice.Client) error) error {
	var isCurrent atomic.Bool
	client, err := vmservice.Dial(ctx, l.address, vmservice.Options{Timeout: l.timeout, OnEvent: func(e vmservice.Event) {
		if isCurrent.Load() {
			l.hear(e)
		}
	}})
	if err != nil {
		return err
	}
	if err = prepare(client); err == nil {
		// DDS replays old events to a new listener. They are through before the next reply.
		err = client.Listen(ctx, "Extension", "GC")
	}
	if err == nil {
		isCurrent.Store(true)
		err = client.Listen(ctx, "Isolate", "Debug")
	}
	if err != nil {
		client.Close()
		return err
	}
	if old := l.client.Swap(client); old != nil {
		old.Close()
	}
	return nil
}

func (l *link) close() { l.client.Load().Close() }

func (l *link) hear(e vmservice.Event) {
	offer := func(queue chan<- vmservice.Event) {
		select {
		case queue <- e:
		default:
		}
	}
	switch {
	case e.Kind == "GC" && e.Isolate.ID == l.isolate.ID:
		// Every isolate of a group reports the group's collections, so one is enough.
		l.collections.hear(e, time.Now())
	case e.Kind == "Extension" && strings.HasPrefix(e.ExtensionKind, "heapsh."):
		offer(l.posted)
	case strings.HasPrefix(e.Kind, "Pause"):
		offer(l.paused)
	case e.Kind == "IsolateExit" && e.Isolate.ID == l.isolate.ID:
		l.noteExit()
	}
}

func (l *link) noteExit() { l.exitOnce.Do(func() { close(l.exited) }) }

func (l *link) hasExited() bool {
	select {
	case <-l.exited:
		return true
	default:
		return false
	}
}

// answers reports whether the VM is still there. When DDS attaches, the VM drops
// its clients and redirects them, so a lost connection is made anew.
func (l *link) answers(ctx context.Context) bool {
	l.redialling.Lock()
	defer l.redialling.Unlock()
	probe := func(client *vmservice.Client) error {
		_, err := client.Memory(ctx, l.isolate)
		return err
	}
	err := probe(l.client.Load())
	if errors.Is(err, vmservice.ErrClosed) {
		err = l.connect(ctx, probe)
	}
	return err == nil
}

func (l *link) sample(ctx context.Context) (Sample, error) {
	s, err := l.measure(ctx)
	if errors.Is(err, vmservice.ErrClosed) && l.answers(ctx) {
		return l.measure(ctx)
	}
	return s, err
}

func (l *link) measure(ctx context.Context) (Sample, error) {
	client := l.client.Load()
	memory, err := client.Memory(ctx, l.isolate)
	if err == nil && (time.Since(l.rssTime) >= rssInterval || distance(memory.Capacity, l.rssCapacity) >= rssStep) {
		l.rssTime, l.rssCapacity = time.Now(), memory.Capacity
		l.rss, err = client.RSS(ctx)
	}
	if err != nil {
		return Sample{}, err
	}
	s := sampleOf(memory, l.rss)
	s.Collections, s.FullCollections = l.collections.take()
	return s, nil
}

func sampleOf(memory vmservice.Memory, rss int64) Sample {
	figure := func(n int64) int64 { return min(max(n, 0), maxFigure) }
	return Sample{Used: figure(memory.Used), Capacity: figure(memory.Capacity), External: figure(memory.External), RSS: figure(rss)}
}

type reading struct {
	Sample
	err error
}

// poll sends a sample at every interval, until ctx ends.
func (l *link) poll(ctx context.Context, readings chan<- reading) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		s, err := l.sample(ctx)
		select {
		case readings <- reading{s, err}:
		case <-ctx.Done():
			return
		}
	}
}
