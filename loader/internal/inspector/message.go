package inspector

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/profiler"

	"github.com/heapsh/heapsh/loader/vmservice"
)

var errGarbled = errors.New("this is no working inspector")

// message is the reply to a call, or an event.
type message struct {
	// ID is 0 in an event.
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  *refusal        `json:"error"`

	Method string `json:"method"`
	// Params has what is needed of all events. A snapshot's chunks are most of all
	// that comes, and so are read only once.
	Params struct {
		Chunk string `json:"chunk"`
		// Session is that of a worker thread that has started, or of a tab that has gone.
		Session string `json:"sessionId"`
		// Reason is that of a pause.
		Reason string `json:"reason"`
		// Statistics is V8's count of the objects.
		Statistics []int64 `json:"statsUpdate"`
		// CallFrames is the stack of a pause.
		CallFrames []pausedFrame `json:"callFrames"`
		// ScriptID and URL are those of a script that the debugger tells of.
		ScriptID cdp.ScriptID `json:"scriptId"`
		URL      string       `json:"url"`
		// StartLine and Length are that script's too.
		StartLine int `json:"startLine"`
		Length    int `json:"length"`
		// Title and Profile are those of a CPU profile that the console has ended.
		Title   string            `json:"title"`
		Profile *profiler.Profile `json:"profile"`
	} `json:"params"`
}

// refusal is the error with which V8 answers a call. The connection still stands.
type refusal struct {
	Code    int64  `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%.200s (code %d)", vmservice.Hide(r.Message), r.Code)
}

func isRefusal(err error) bool {
	_, found := errors.AsType[*refusal](err)
	return found
}

func parseMessage(data []byte) (message, error) {
	var m message
	if err := json.Unmarshal(data, &m); err != nil {
		return m, fmt.Errorf("%w: a message is not what the protocol describes: %w", errGarbled, err)
	}
	return m, nil
}

// decode is the result of a reply.
func decode[R any](reply message, method string) (result R, err error) {
	if reply.Error != nil {
		return result, fmt.Errorf("the inspector refused %s: %w", method, reply.Error)
	}
	if err := json.Unmarshal(reply.Result, &result); err != nil {
		return result, fmt.Errorf("%w: its answer to %s is not what the protocol describes: %w", errGarbled, method, err)
	}
	return result, nil
}
