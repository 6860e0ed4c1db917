package inspector

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/chromedp/cdproto/cdp"

	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/internal/jsonrpc"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// session is one websocket to an inspector. When it hangs up, V8 undoes all that it has set up, a pause included.
type session struct {
	*jsonrpc.Conn[message]
	timeout time.Duration
	// id is set if the socket is a browser's, and stands for the tab in each call.
	id string
}

func connect(ctx context.Context, entry Entry, timeout time.Duration) (*session, error) {
	if attached := entry.attachment; attached != nil {
		return &session{Conn: jsonrpc.New[message](attached.conn, timeout), timeout: timeout, id: attached.sessionID}, nil
	}
	conn, response, err := dial.Socket(ctx, entry.socket.String())
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		return nil, staleID(entry.socket.Host)
	default:
		// The library's error quotes the URL.
		return nil, fmt.Errorf("%s let no websocket connect; check that the program still runs, and that the port is its inspector's", entry.socket.Host)
	}
	return &session{Conn: jsonrpc.New[message](conn, timeout), timeout: timeout}, nil
}

// listen starts to read. It comes before the first call. onEvent runs on the goroutine that reads replies.
func (s *session) listen(onEvent func(message)) {
	s.Listen(jsonrpc.Protocol[message]{Garbled: errGarbled, Receive: func(data []byte, _ bool) (message, int64, error) {
		m, err := parseMessage(data)
		switch {
		case err != nil || m.Method == "":
			return m, m.ID, err
		case m.Method == "Inspector.targetCrashed":
			// The browser keeps the socket of a crashed tab open.
			return m, 0, fmt.Errorf("%w (the tab crashed)", target.ErrClosed)
		case m.Method == "Target.detachedFromTarget" && s.id != "" && m.Params.Session == s.id:
			return m, 0, fmt.Errorf("%w (the tab was closed)", target.ErrClosed)
		}
		onEvent(m)
		return m, 0, nil
	}})
}

func (s *session) isClosed() bool { return s.Err() != nil }

// pendingCall is a call that has been sent.
type pendingCall[R any] struct {
	session *session
	method  string
	call    jsonrpc.Call[message]
}

type request[P any] struct {
	ID      int64  `json:"id"`
	Method  string `json:"method"`
	Params  P      `json:"params"`
	Session string `json:"sessionId,omitempty"`
}

// send starts a call. V8 takes calls in the order in which they were sent.
func send[P, R any](s *session, command cdp.Command[P, R], params P) *pendingCall[R] {
	call := jsonrpc.Send(s.Conn, func(id int64) request[P] { return request[P]{id, command.Method, params, s.id} })
	return &pendingCall[R]{session: s, method: command.Method, call: call}
}

// await gives ErrBusy when its patience is over. The call can then be awaited again.
func (c *pendingCall[R]) await(ctx context.Context, patience time.Duration) (result R, err error) {
	reply, err := c.call.Await(ctx, patience)
	if errors.Is(err, jsonrpc.ErrPending) {
		return result, c.session.busy()
	} else if err != nil {
		return result, err
	}
	return decode[R](reply, c.method)
}

// awaitForever is await for what may come after a synchronous call of any length.
func (c *pendingCall[R]) awaitForever(ctx context.Context) (R, error) {
	for {
		if result, err := c.await(ctx, time.Hour); !errors.Is(err, target.ErrBusy) {
			return result, err
		}
	}
}

func (s *session) busy() error {
	return fmt.Errorf("%w: nothing came for %v. Allow more time with --timeout; --pause stops a busy loop for the snapshot, "+
		"if it is given before the loop starts. Start Node with --inspect, not --inspect-brk", target.ErrBusy, s.timeout)
}

func call[P, R any](ctx context.Context, s *session, command cdp.Command[P, R], params P) (R, error) {
	return send(s, command, params).await(ctx, s.timeout)
}

// plain is a method that takes and returns nothing of interest.
func plain(method string) cdp.Command[cdp.Empty, cdp.Empty] {
	return cdp.Command[cdp.Empty, cdp.Empty]{Method: method}
}

// ping is a method that changes nothing. Its reply shows that V8 is through with all earlier calls.
const ping = "Runtime.getIsolateId"

// do calls a plain method.
func (s *session) do(ctx context.Context, method string) error {
	_, err := call(ctx, s, plain(method), cdp.Empty{})
	return err
}

// tell sends a plain method, and does not wait for it.
func (s *session) tell(method string) { send(s, plain(method), cdp.Empty{}) }
