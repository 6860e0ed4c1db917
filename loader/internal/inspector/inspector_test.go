package inspector

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/heapprofiler"
	"github.com/chromedp/cdproto/runtime"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/heapsh/heapsh/loader/internal/names"
	"github.com/heapsh/heapsh/loader/internal/target"
)

const secret = "DAB7FB6187B554E10B0BD18821265734"

// fakeBrowser commits the faults that a real one cannot be made to commit on cue.
type fakeBrowser struct {
	address *url.URL
	mu      sync.Mutex
	methods []string
}

// startBrowser answers the request for a snapshot with some messages. "reply" stands for
// its reply, and "hang up" for that.
func startBrowser(t *testing.T, messages ...string) *fakeBrowser {
	b := &fakeBrowser{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/json/list" {
			// The host in the list is one that heapsh was not given.
			_, _ = fmt.Fprintf(w, `[{"id":%q,"type":"page","title":"Shop","url":"http://shop.test/cart#key=hush","webSocketDebuggerUrl":"ws://elsewhere.invalid/x"},
				{"id":"A","type":"page","title":"Shop admin","url":"about:blank"},{"id":"B","type":"service_worker","title":"Shop worker"}]`, secret)
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for b.answer(conn, messages) {
			continue
		}
	}))
	t.Cleanup(server.Close)
	b.address, _ = url.Parse(server.URL)
	return b
}

func (b *fakeBrowser) answer(conn *websocket.Conn, toSnapshot []string) bool {
	var request message
	_, data, err := conn.Read(context.Background())
	if err != nil || json.Unmarshal(data, &request) != nil {
		return false
	}
	b.mu.Lock()
	b.methods = append(b.methods, request.Method)
	b.mu.Unlock()
	answers := []string{"reply"}
	if request.Method == heapprofiler.CommandTakeHeapSnapshot {
		answers = toSnapshot
	}
	for _, text := range answers {
		if text == "reply" {
			text = fmt.Sprintf(`{"id":%d,"result":{}}`, request.ID)
		}
		if text == "hang up" || conn.Write(context.Background(), websocket.MessageText, []byte(text)) != nil {
			return false
		}
	}
	return true
}

func (b *fakeBrowser) capture(t *testing.T, options target.Options, limit int64) (folder string, err error) {
	entry, err := Find(t.Context(), b.address, "Shop")
	require.NoError(t, err)
	tab, err := Open(t.Context(), entry, options)
	require.NoError(t, err)
	defer func() { _ = tab.Close() }()
	folder = t.TempDir()
	_, err = tab.Capture(t.Context(), tab.Main(), filepath.Join(folder, "a"), target.CaptureOptions{MaxBytes: limit})
	return folder, err
}

const chunk = `{"method":"HeapProfiler.addHeapSnapshotChunk","params":{"chunk":"{\"snapshot\":"}}`

func TestPickingATarget(t *testing.T) {
	address := startBrowser(t).address
	for wanted, want := range map[string]string{"Shop": "Shop", "ADMIN": "Shop admin", "/cart": "Shop"} {
		entry, err := Find(t.Context(), address, wanted)
		require.NoError(t, err)
		assert.Equal(t, want, entry.Title)
		assert.Equal(t, address.Host, entry.socket.Host)
	}
	for wanted, want := range map[string]string{"": "pick one with --target", "sho": "give more of it", "worker": `no target has "worker"`} {
		_, err := Find(t.Context(), address, wanted)
		require.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, `"Shop" (http://shop.test/cart), "Shop admin" (about:blank)`)
		assert.NotContains(t, err.Error(), secret)
	}
	entry, err := Find(t.Context(), &url.URL{Scheme: "ws", Host: address.Host, Path: "/devtools/page/" + secret}, "")
	require.NoError(t, err)
	assert.Equal(t, "Shop", entry.Title)
}

func TestFaultsOfASnapshot(t *testing.T) {
	for want, messages := range map[string][]string{
		"ran out of memory":      {chunk, "hang up"},
		"the tab crashed":        {chunk, `{"method":"Inspector.targetCrashed"}`},
		"try again with --pause": {`{"method":"Inspector.targetCrashed"}`},
		"--pause":                {},
		"no working inspector":   {chunk, `{"id":"seven"}`},
		"an empty snapshot":      {"reply"},
		"larger than the room ":  {chunk, chunk, chunk, "reply"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			options := target.Options{Timeout: time.Minute}
			if len(messages) == 0 {
				options.Timeout = 200 * time.Millisecond
			}
			folder, err := startBrowser(t, messages...).capture(t, options, 30)
			require.ErrorContains(t, err, want)
			assert.NotContains(t, err.Error(), secret)
			left, _ := os.ReadDir(folder)
			assert.Empty(t, left)
		})
	}
}

func TestATabIsPausedOnlyOnRequest(t *testing.T) {
	for _, mayPause := range []bool{false, true} {
		b := startBrowser(t, chunk, "reply")
		_, err := b.capture(t, target.Options{Timeout: time.Minute, MayPause: mayPause}, 0)
		require.NoError(t, err)
		b.mu.Lock()
		if mayPause {
			assert.Contains(t, b.methods, "Debugger.pause")
		} else {
			assert.NotContains(t, fmt.Sprint(b.methods), "Debugger")
		}
		b.mu.Unlock()
	}
}

func TestACallIsFoundOnlyInItsFunction(t *testing.T) {
	s := newScript("function a(x) {\n  const s = '}'; // }\n  return pack(x);\n}\nconst b = (x) => pack(x);\nfunction c() { return 1; }\npack(0);\n")
	lineOfCall := func(line, column int) int {
		at := s.findCall(position{line, column}, "pack")
		if at < 0 {
			return -1
		}
		return s.positionOf(at).line
	}
	assert.Equal(t, []int{2, 4, -1, -1}, []int{lineOfCall(0, 10), lineOfCall(4, 10), lineOfCall(5, 10), lineOfCall(99, 0)})
}

func TestAWrappedFunctionHasThePlaceOfItsBody(t *testing.T) {
	s := newScript("wrap(function* () {\n  work();\n});\nfunction helper() {\n  step();\n}\n")
	var err error
	s.sourceMap, err = names.Parse(strings.NewReader(`{"version":3,"sources":["app.ts"],"names":[],"mappings":";EAMA"}`), "")
	require.NoError(t, err)
	locate := func(line, column int64) int {
		return s.locate(target.Frame{Line: -1}, callSite{caller: runtime.CallFrame{LineNumber: line, ColumnNumber: column}}, nil)[0].Line
	}
	assert.Equal(t, []int{7, -1}, []int{locate(0, 15), locate(3, 15)})
}

// FuzzMessage takes a message as each of the answers that are read, and as the script that a profile names.
func FuzzMessage(f *testing.F) {
	const source = "function a(x) {\n  return b(`${x}`); /* } */\n}\n"
	f.Add([]byte(chunk), source)
	f.Add([]byte(`{"id":1,"error":{"code":-32000,"message":"no"}}`), "")
	f.Add([]byte(`{"id":1,"result":{"usedSize":1e300,"totalSize":-1,"backingStorageSize":5}}`), "//")
	f.Add([]byte(`{"id":1,"result":{"profile":{"head":{"callFrame":{"functionName":"(root)"},"children":[null,{"selfSize":9,
		"callFrame":{"functionName":"a","url":"app.js","lineNumber":0,"columnNumber":10},"children":[{"selfSize":7,"callFrame":{"functionName":"b"}}]}]}}}}`), source)
	f.Fuzz(func(t *testing.T, data []byte, text string) {
		m, err := parseMessage(data)
		if err != nil {
			require.ErrorIs(t, err, errGarbled)
			return
		}
		if _, err := decode[runtime.GetHeapUsageResult](m, "usage"); err != nil && m.Error == nil {
			require.ErrorIs(t, err, errGarbled)
		}
		answer, err := decode[heapprofiler.StopSamplingResult](m, "profile")
		if err != nil || answer.Profile == nil {
			return
		}
		s := &sources{scripts: map[string]*script{}, modules: map[string]*module{}, frames: map[callSite][]target.Frame{}}
		var total int64
		walk(answer.Profile.Head, func(stack []*node) {
			last := stack[len(stack)-1]
			total += selfBytes(last)
			if last.CallFrame != nil {
				s.scripts[last.CallFrame.URL] = newScript(text)
				s.modules[last.CallFrame.URL] = &module{}
			}
		})
		for _, one := range allocationsIn([]*node{answer.Profile.Head}) {
			s.framesOf(t.Context(), one.calls)
			total -= one.bytes
		}
		assert.Zero(t, total, "each sampled byte is in one stack")
	})
}

// Node 20 crashes in about one of twelve sessions that end sooner.
func TestNodeHasAnsweredAllBeforeTheSessionEnds(t *testing.T) {
	b := startBrowser(t)
	entry := Entry{Type: "node", socket: url.URL{Scheme: "ws", Host: b.address.Host, Path: "/" + secret}}
	node, err := Open(t.Context(), entry, target.Options{Timeout: time.Minute})
	require.NoError(t, err)
	require.NoError(t, node.Close())
	assert.Equal(t, "Runtime.getIsolateId", b.methods[len(b.methods)-1])
	assert.False(t, node.session.LastReply().IsZero())
}
