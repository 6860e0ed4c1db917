package vmservice

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/heapsnapshot/dart"
	"github.com/heapsh/heapsh/loader/internal/target"
)

// fakeDDS takes its time over a streamCancel, and counts what would deadlock the real one.
type fakeDDS struct {
	cancelling, collisions, openStreams atomic.Int64
	isStuck                             bool
}

func (d *fakeDDS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	for err == nil {
		var request struct{ ID, Method string }
		var data []byte
		if _, data, err = conn.Read(r.Context()); err != nil || json.Unmarshal(data, &request) != nil {
			return
		}
		switch request.Method {
		case "streamListen":
			if d.isStuck {
				continue
			}
			d.collisions.Add(d.cancelling.Load())
			d.openStreams.Add(1)
		case "streamCancel":
			d.cancelling.Add(1)
			time.Sleep(5 * time.Millisecond)
			d.openStreams.Add(-1)
			d.cancelling.Add(-1)
		case "requestHeapSnapshot":
			const event = `{"params":{"event":{"kind":"HeapSnapshot","isolate":{"id":"i1"},"last":true}}}`
			_ = conn.Write(r.Context(), websocket.MessageBinary, append(binary.LittleEndian.AppendUint32(nil, uint32(4+len(event))), event+dart.Magic...))
		}
		err = conn.Write(r.Context(), websocket.MessageText, fmt.Appendf(nil, `{"id":%q,"result":{}}`, request.ID))
	}
}

func (d *fakeDDS) dial(t *testing.T, timeout time.Duration) *Client {
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	address, err := ParseAddress(server.URL + "/token=/")
	require.NoError(t, err)
	client, err := Dial(t.Context(), address, Options{Timeout: timeout})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func TestNoSubscriptionMeetsACancellation(t *testing.T) {
	var dds fakeDDS
	client := dds.dial(t, time.Minute)
	capturing, stop := context.WithCancel(t.Context())
	var throttle sync.WaitGroup
	throttle.Go(func() {
		for capturing.Err() == nil {
			assert.NoError(t, client.Listen(t.Context(), "GC"))
			assert.NoError(t, client.Ignore(t.Context(), "GC"))
		}
	})
	for range 5 {
		_, err := client.Capture(t.Context(), Isolate{ID: "i1"}, filepath.Join(t.TempDir(), "a"), target.CaptureOptions{})
		assert.NoError(t, err)
	}
	stop()
	throttle.Wait()
	require.NoError(t, client.Listen(t.Context(), "Service"))
	client.Close()
	assert.Zero(t, dds.collisions.Load())
	assert.Zero(t, dds.openStreams.Load(), "DDS would cancel them at a time that nobody knows")
}

func TestADeadlockedServiceIsNotTakenForASuspendedApp(t *testing.T) {
	client := (&fakeDDS{isStuck: true}).dial(t, time.Second)
	_, err := client.Capture(t.Context(), Isolate{ID: "i1"}, filepath.Join(t.TempDir(), "a"), target.CaptureOptions{})
	assert.ErrorIs(t, err, errStuck)
}
