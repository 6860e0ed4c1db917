package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

const fakeToken = "Zq3-x_9TtWk"

// fakeVM commits the faults that a real VM cannot be made to commit on cue.
type fakeVM struct {
	url  string
	used atomic.Int64
	// gone makes it hang up on every call, and mute ignore it.
	gone, mute atomic.Bool
	snapshots  atomic.Int64
}

// fakeCall is a request for a snapshot.
type fakeCall struct {
	*fakeVM
	conn *websocket.Conn
	id   string
	// number counts from 1.
	number int64
}

func smallHeap() []byte {
	heap := heaptest.New("1")
	heap.Static("cache", heap.Buffer(300_000, false))
	return heap.Encode()
}

// startFakeVM answers a method with what answers has for it, which is JSON after the id.
func startFakeVM(t testing.TB, answers map[string]string, snapshot func(fakeCall)) *fakeVM {
	vm := &fakeVM{}
	vm.used.Store(1 << 20)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/"+fakeToken+"=/ws" {
			http.Error(w, "missing or invalid authentication code", http.StatusForbidden)
		} else if conn, err := websocket.Accept(w, r, nil); err == nil {
			vm.serve(t.Context(), conn, answers, snapshot)
			_ = conn.CloseNow()
		}
	}))
	t.Cleanup(server.Close)
	vm.url = server.URL + "/" + fakeToken + "=/"
	return vm
}

func (vm *fakeVM) serve(ctx context.Context, conn *websocket.Conn, answers map[string]string, snapshot func(fakeCall)) {
	for {
		var request struct{ ID, Method string }
		_, data, err := conn.Read(ctx)
		if err != nil || json.Unmarshal(data, &request) != nil || vm.gone.Load() {
			return
		}
		call := fakeCall{fakeVM: vm, conn: conn, id: request.ID}
		switch {
		case vm.mute.Load():
		case answers[request.Method] != "":
			call.reply(answers[request.Method])
		case request.Method == "getVM":
			call.reply(`"result":{"_currentRSS":9000000,"isolates":[{"id":"i1","name":"main","number":"1","isolateGroupId":"g"}]}`)
		case request.Method == "getIsolateGroupMemoryUsage":
			call.reply(fmt.Sprintf(`"result":{"heapUsage":%d,"heapCapacity":%[1]d}`, vm.used.Load()))
		case request.Method == "requestHeapSnapshot":
			call.number = vm.snapshots.Add(1)
			snapshot(call)
		default:
			call.reply(`"result":{"type":"Success"}`)
		}
	}
}

func (c fakeCall) reply(answer string) {
	_ = c.conn.Write(context.Background(), websocket.MessageText, fmt.Appendf(nil, `{"id":%q,%s}`, c.id, answer))
}

func (c fakeCall) chunk(isolate string, last bool, payload []byte) {
	event := fmt.Sprintf(`{"params":{"event":{"kind":"HeapSnapshot","isolate":{"id":%q},"last":%t}}}`, isolate, last)
	message := append(binary.LittleEndian.AppendUint32(nil, uint32(4+len(event))), event...)
	_ = c.conn.Write(context.Background(), websocket.MessageBinary, append(message, payload...))
}

func (c fakeCall) sendHalf() { c.chunk("i1", false, smallHeap()[:100]) }

func (c fakeCall) sendAll() {
	c.sendHalf()
	c.chunk("i1", true, smallHeap()[100:])
	c.reply(`"result":{"type":"Success"}`)
}

func (c fakeCall) dieHalfway() {
	c.sendHalf()
	c.gone.Store(true)
	_ = c.conn.CloseNow()
}
