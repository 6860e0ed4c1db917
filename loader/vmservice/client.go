package vmservice

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/heapsh/heapsh/loader/internal/jsonrpc"
	"github.com/heapsh/heapsh/loader/internal/target"
)

var errGarbled = errors.New("this is no working Dart VM service")

// Options sets up a Client. The zero value is fine.
type Options struct {
	// Timeout is how long the VM may be silent when it owes an answer, or 0 for the default.
	Timeout time.Duration
	// OnEvent hears the streams that Listen opened, on the goroutine that reads
	// replies. It must not block.
	OnEvent func(Event)
}

// Client is a connection to a VM. It is safe for concurrent use.
type Client struct {
	address Address
	timeout time.Duration
	conn    *jsonrpc.Conn[frame]
	subscriptions
}

// Dial connects to a VM, or to the development service that it redirects to on the same host.
func Dial(ctx context.Context, address Address, options Options) (*Client, error) {
	return open(ctx, address, cmp.Or(options.Timeout, target.DefaultTimeout), func(event Event, _ []byte) {
		if options.OnEvent != nil {
			options.OnEvent(event)
		}
	})
}

// open connects. onEvent must be done with the payload when it returns.
func open(ctx context.Context, address Address, timeout time.Duration, onEvent func(event Event, payload []byte)) (*Client, error) {
	socket, err := connect(ctx, address, timeout)
	if err != nil {
		return nil, err
	}
	conn := jsonrpc.New[frame](socket, timeout)
	conn.Listen(jsonrpc.Protocol[frame]{Garbled: errGarbled, Receive: func(data []byte, isBinary bool) (frame, int64, error) {
		f, err := parseFrame(data, isBinary)
		if err != nil {
			return f, 0, fmt.Errorf("%w: %w", errGarbled, err)
		}
		if f.event != nil {
			onEvent(*f.event, f.payload)
		}
		id, _ := strconv.ParseInt(f.id, 10, 64) // An event has none.
		return f, id, nil
	}})
	return &Client{address: address, timeout: timeout, conn: conn, subscriptions: subscriptions{turn: semaphore.NewWeighted(1)}}, nil
}

// Close ends the connection. No event is delivered after it returns.
func (c *Client) Close() {
	c.ignoreAll()
	c.conn.HangUp()
	<-c.conn.Closed()
}

// params has the parameters of all the methods that are called.
type params struct {
	Isolate     string `json:"isolateId,omitempty"`
	Group       string `json:"isolateGroupId,omitempty"`
	Stream      string `json:"streamId,omitempty"`
	GC          bool   `json:"gc,omitempty"`
	Name        string `json:"name,omitempty"`
	Value       string `json:"value,omitempty"`
	PauseOnExit bool   `json:"shouldPauseOnExit,omitempty"`
}

type request struct {
	Version string `json:"jsonrpc"`
	ID      string `json:"id"`
	Method  string `json:"method"`
	Params  any    `json:"params"`
}

// send starts a call.
func (c *Client) send(method string, p any) jsonrpc.Call[frame] {
	return jsonrpc.Send(c.conn, func(id int64) request { return request{"2.0", strconv.FormatInt(id, 10), method, p} })
}

// call returns the result of a method.
func call[T any](ctx context.Context, c *Client, method string, p params) (T, error) {
	var result T
	err := c.callInto(ctx, method, p, &result)
	return result, err
}

// callInto decodes the result of a method into what result points to.
func (c *Client) callInto(ctx context.Context, method string, p, result any) error {
	message := struct {
		Result any `json:"result"`
	}{result}
	f, err := c.send(method, p).Await(ctx, c.timeout)
	if errors.Is(err, jsonrpc.ErrPending) {
		return c.silent()
	} else if err != nil {
		return err
	}
	if err := f.failure(method); err != nil {
		return err
	}
	if err := json.Unmarshal(f.json, &message); err != nil {
		return fmt.Errorf("%w: its answer to %s is not what the protocol describes: %w", errGarbled, method, err)
	}
	return nil
}

// do calls a method whose result says nothing.
func (c *Client) do(ctx context.Context, method string, p params) error {
	_, err := call[struct{}](ctx, c, method, p)
	return err
}

func (c *Client) silent() error {
	return fmt.Errorf("%w: nothing came for %v. It may be suspended in the background or blocked in native code; bring it to the front, or allow more time with --timeout", target.ErrSilent, c.timeout)
}

func (f frame) failure(method string) error {
	switch {
	case f.gone:
		return target.ErrExited
	case f.err == nil:
		return nil
	case f.err.Code == codeServiceGone || f.err.Code == codeConnectionDisposed:
		return target.ErrClosed
	case f.err.Code == codeNoSuchMethod || f.err.Code == codeFeatureDisabled:
		return fmt.Errorf("this VM does not offer %s: %w. A web or release build has no heap to read; run a debug or profile build on a device or the desktop", method, f.err)
	}
	return fmt.Errorf("the VM refused %s: %w", method, f.err)
}
