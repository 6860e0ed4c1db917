// Package jsonrpc makes calls over a websocket, and matches each reply to its call. The Dart VM's
// service and V8's inspector both work so, though neither keeps to JSON-RPC far enough for a
// library: one sends binary messages, and the other leaves out the version.
package jsonrpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// maxMessage is far above the chunks of a snapshot, and the profile of a large app.
const maxMessage = 128 << 20

// ErrPending says that no reply has come yet. The call can be awaited again.
var ErrPending = errors.New("no reply has come")

// Protocol is what differs between the services. R is a reply.
type Protocol[R any] struct {
	// Receive reads a message, on the one goroutine that does. It deals with an event itself, and
	// returns 0 for its id. Only a reply may keep data. An error ends the connection.
	Receive func(data []byte, isBinary bool) (reply R, id int64, err error)
	// Garbled is the error of a peer that does not keep to the protocol.
	Garbled error
}

// Conn is one websocket. It is safe for concurrent use.
type Conn[R any] struct {
	socket *websocket.Conn
	// writeTimeout is how long the peer may refuse to read.
	writeTimeout time.Duration

	mu      sync.Mutex
	lastID  int64
	pending map[int64]chan<- R
	// lastReply is when one last came.
	lastReply time.Time

	// closed is closed after cause is set.
	closed chan struct{}
	cause  error
}

// New takes over a socket. Listen must follow before the first call.
func New[R any](socket *websocket.Conn, writeTimeout time.Duration) *Conn[R] {
	socket.SetReadLimit(maxMessage)
	return &Conn[R]{socket: socket, writeTimeout: writeTimeout, pending: map[int64]chan<- R{}, closed: make(chan struct{})}
}

// Listen reads in the background until the connection ends.
func (c *Conn[R]) Listen(protocol Protocol[R]) {
	go func() {
		c.cause = c.read(protocol)
		c.HangUp()
		close(c.closed)
	}()
}

func (c *Conn[R]) read(protocol Protocol[R]) error {
	// One buffer serves all events, of which a snapshot has thousands.
	var message bytes.Buffer
	for {
		kind, body, err := c.socket.Reader(context.Background())
		message.Reset()
		if err == nil {
			_, err = message.ReadFrom(body)
		}
		if errors.Is(err, websocket.ErrMessageTooBig) {
			return fmt.Errorf("%w: a message has more than %d MiB", protocol.Garbled, maxMessage>>20)
		} else if err != nil {
			return target.ErrClosed
		}
		reply, id, err := protocol.Receive(message.Bytes(), kind == websocket.MessageBinary)
		if err != nil {
			return err
		}
		if id != 0 {
			message = bytes.Buffer{}
			c.deliver(id, reply)
		}
	}
}

func (c *Conn[R]) deliver(id int64, reply R) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastReply = time.Now()
	if waiting := c.pending[id]; waiting != nil {
		waiting <- reply
		delete(c.pending, id)
	}
}

// LastReply is when the peer last answered a call.
func (c *Conn[R]) LastReply() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastReply
}

// HangUp ends the connection, and does not wait for the reading to stop.
func (c *Conn[R]) HangUp() { _ = c.socket.CloseNow() }

// Closed is closed when the reading has stopped.
func (c *Conn[R]) Closed() <-chan struct{} { return c.closed }

// Err is why the connection has ended, or nil while it stands.
func (c *Conn[R]) Err() error {
	select {
	case <-c.closed:
		return c.cause
	default:
		return nil
	}
}

// Call is one that has been sent.
type Call[R any] struct {
	conn *Conn[R]
	// Reply gets it once.
	Reply <-chan R
}

// Send starts a call. request makes its message, which must have a JSON form, from its id.
func Send[R, M any](c *Conn[R], request func(id int64) M) Call[R] {
	reply := make(chan R, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.pending[id] = reply
	c.mu.Unlock()
	data, _ := json.Marshal(request(id))
	// A write that is cancelled closes the connection, so it must not use a caller's context.
	writing, cancel := context.WithTimeout(context.Background(), c.writeTimeout)
	defer cancel()
	if c.socket.Write(writing, websocket.MessageText, data) != nil {
		c.HangUp()
	}
	return Call[R]{conn: c, Reply: reply}
}

// Await gives ErrPending when its patience is over.
func (c Call[R]) Await(ctx context.Context, patience time.Duration) (reply R, err error) {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case reply = <-c.Reply:
		return reply, nil
	case <-c.conn.closed:
		if len(c.Reply) > 0 {
			return <-c.Reply, nil
		}
		return reply, c.conn.cause
	case <-timer.C:
		return reply, ErrPending
	case <-ctx.Done():
		return reply, ctx.Err()
	}
}
