package inspector

// A browser that is debugged through chrome://inspect/#remote-debugging lists no tabs, and has only
// its own socket. Its user must allow each connection, so one serves to find a tab and to talk to it.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/heapsh/heapsh/loader/internal/dial"
)

const browserPath = "/devtools/browser"

// ErrUnlisted is an ErrNoInspector at an address where FindInBrowser may still succeed.
var ErrUnlisted = fmt.Errorf("%w, unless it is a browser that lists nothing", ErrNoInspector)

// attachment is a tab's session within a connection to its browser.
type attachment struct {
	conn      *websocket.Conn
	sessionID string
}

// FindInBrowser is Find through a browser's own socket. It waits for the user to allow that.
// Unless it fails, the entry must go to Open or be released.
func FindInBrowser(ctx context.Context, address *url.URL, wanted string) (_ Entry, err error) {
	socket := url.URL{Scheme: "ws", Host: address.Host, Path: browserPath}
	if strings.HasPrefix(address.Path, browserPath) {
		socket.Path = address.Path
	}
	if isSecure(address) {
		socket.Scheme = "wss"
	}
	conn, response, err := dial.Socket(ctx, socket.String())
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Entry{}, fmt.Errorf("%s did not let heapsh connect in time. If it is Chrome, click Allow when it asks; --timeout gives you longer", address.Host)
	case response != nil && response.StatusCode == http.StatusForbidden && isBrowserRefusal(response):
		return Entry{}, fmt.Errorf("the browser at %s has not allowed the connection; try again, and click Allow when it asks", address.Host)
	default:
		return Entry{}, ErrNoInspector
	}
	defer func() {
		if err != nil {
			_ = conn.CloseNow()
		}
	}()
	conn.SetReadLimit(maxListBytes)
	entry, err := chooseTab(ctx, conn, wanted)
	if err != nil {
		return Entry{}, err
	}
	sessionID, err := attachTo(ctx, conn, entry.ID)
	entry.socket = socket
	entry.attachment = &attachment{conn, sessionID}
	return entry, err
}

// isBrowserRefusal tells Chrome's answer from that of a Dart VM, which refuses a wrong token with the same status.
func isBrowserRefusal(response *http.Response) bool {
	text, _ := io.ReadAll(response.Body) // The library has kept only its start.
	return strings.HasPrefix(string(text), "Connection rejected")
}

// Release hangs up the connection of an entry that is not going to be opened.
func (e Entry) Release() {
	if e.attachment != nil {
		_ = e.attachment.conn.CloseNow()
	}
}

func chooseTab(ctx context.Context, conn *websocket.Conn, wanted string) (Entry, error) {
	type targets struct {
		Infos []struct {
			Entry
			TargetID string `json:"targetId"`
		} `json:"targetInfos"`
	}
	listed, err := askBrowser[targets](ctx, conn, request[struct{}]{ID: 1, Method: "Target.getTargets"})
	if err != nil {
		return Entry{}, errors.Join(ErrNoInspector, ctx.Err())
	}
	var entries []Entry
	for _, info := range listed.Infos {
		info.ID = info.TargetID
		entries = append(entries, info.Entry)
	}
	// The page on which the user has just turned debugging on is none of theirs.
	return choose(slices.DeleteFunc(entries, func(e Entry) bool { return !e.isProgram() || strings.HasPrefix(e.URL, "chrome://") }), wanted)
}

func attachTo(ctx context.Context, conn *websocket.Conn, tab string) (sessionID string, _ error) {
	type params struct {
		TargetID string `json:"targetId"`
		Flatten  bool   `json:"flatten"`
	}
	type attached struct {
		SessionID string `json:"sessionId"`
	}
	answer, err := askBrowser[attached](ctx, conn, request[params]{ID: 2, Method: "Target.attachToTarget", Params: params{tab, true}})
	return answer.SessionID, err
}

// askBrowser makes one call, before anything else reads the connection.
func askBrowser[R, P any](ctx context.Context, conn *websocket.Conn, question request[P]) (result R, _ error) {
	if err := wsjson.Write(ctx, conn, question); err != nil {
		return result, errGarbled
	}
	for {
		var reply message
		if err := wsjson.Read(ctx, conn, &reply); err != nil {
			return result, errGarbled
		}
		if reply.ID == question.ID {
			return decode[R](reply, question.Method)
		}
	}
}
