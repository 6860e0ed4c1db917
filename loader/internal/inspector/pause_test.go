package inspector

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/target"
)

// A Node that is short of CPU answers what is queued before it pauses, and spends the pause on any evaluation among that.
func TestAPauseThatNodeSwallowedIsAskedForAgain(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		say := func(text string) { _ = conn.Write(r.Context(), websocket.MessageText, []byte(text)) }
		pauses := 0
		for request := (message{}); wsjson.Read(r.Context(), conn, &request) == nil; {
			say(fmt.Sprintf(`{"id":%d,"result":{}}`, request.ID))
			if request.Method != "Debugger.pause" {
				continue
			}
			if pauses++; pauses == 2 {
				say(`{"method":"Debugger.paused","params":{"callFrames":[{"functionName":"encode"}]}}`)
			}
		}
	}))
	defer server.Close()
	address, err := url.Parse(server.URL)
	require.NoError(t, err)
	entry := Entry{Type: "node", socket: url.URL{Scheme: "ws", Host: address.Host}}
	node, err := Open(t.Context(), entry, target.Options{Timeout: time.Minute, MayPause: true})
	require.NoError(t, err)
	defer func() { _ = node.Close() }()
	stack := node.pauser.hold(t.Context())
	require.Len(t, stack, 1)
	require.Equal(t, "encode", stack[0].Function)
}
