// Package inspector is the target for V8: a Node process or a Chrome tab, reached through
// the DevTools protocol. No error or name that it returns holds a target's id, which gives
// full control of the program.
package inspector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/internal/dial"
	"github.com/heapsh/heapsh/loader/vmservice"
)

// ErrNoInspector says that something else answers at an address.
var ErrNoInspector = errors.New("no inspector answers there")

// maxListBytes is far more than a browser with hundreds of tabs lists.
const maxListBytes = 8 << 20

// socketPath matches the path of one target's websocket: Node's, or a tab's.
var socketPath = regexp.MustCompile(`^/(?:([0-9a-fA-F-]{20,})|devtools/page/([\w-]+))/?$`)

// Entry is one program that an inspector offers.
type Entry struct {
	ID    string `json:"id"`
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`

	// socket is on the host that the user gave, whatever host the inspector believes it has.
	socket url.URL
	// attachment is set if the tab is reached through its browser's socket.
	attachment *attachment
}

// isProgram is false of a browser's workers, extensions and tools.
func (e Entry) isProgram() bool {
	return (e.Type == "node" || e.isTab()) && !strings.HasPrefix(e.URL, "devtools://")
}

func (e Entry) isTab() bool { return e.Type == "page" }

func (e Entry) name() string {
	if e.Title == "" {
		return "untitled"
	}
	title := e.Title
	// A page without a title has its URL for one.
	if strings.Contains(e.URL, withoutQuery(title)) {
		title = withoutQuery(title)
	}
	return words.Clip(vmservice.Hide(title), 80)
}

func (e Entry) describe() string {
	return fmt.Sprintf("%q (%s)", e.name(), words.Clip(vmservice.Hide(withoutQuery(e.URL)), 80))
}

// withoutQuery also drops the fragment. Either can hold a secret of the page's.
func withoutQuery(location string) string {
	if end := strings.IndexAny(location, "?#"); end >= 0 {
		return location[:end]
	}
	return location
}

// Find asks what runs at an address, and picks the program that the address or wanted names.
func Find(ctx context.Context, address *url.URL, wanted string) (Entry, error) {
	entries, err := list(ctx, address)
	named := socketPath.FindStringSubmatch(address.Path)
	switch {
	case named != nil && errors.Is(err, ErrNoInspector):
		// Node keeps the list to itself under --inspect-publish-uid=stderr.
		entries = []Entry{{ID: named[1], Type: "node", Title: "node"}}
		if named[2] != "" {
			entries = []Entry{{ID: named[2], Type: "page"}}
		}
	case err != nil:
		return Entry{}, err
	case named != nil:
		entries = slices.DeleteFunc(entries, func(e Entry) bool { return !strings.EqualFold(e.ID, named[1]+named[2]) })
		if len(entries) == 0 {
			return Entry{}, staleID(address.Host)
		}
	}
	entry, err := choose(entries, wanted)
	entry.socket = url.URL{Scheme: "ws", Host: address.Host, Path: "/" + entry.ID}
	if entry.isTab() {
		entry.socket.Path = "/devtools/page/" + entry.ID
	}
	if isSecure(address) {
		entry.socket.Scheme = "wss"
	}
	return entry, err
}

func staleID(host string) error {
	return fmt.Errorf("%s has no program with the id in the URL; it changes with every run, so copy the URL again, or give only http://%[1]s", host)
}

func isSecure(address *url.URL) bool { return address.Scheme == "https" || address.Scheme == "wss" }

// list has the Node processes and the tabs, but not a browser's workers and extensions.
func list(ctx context.Context, address *url.URL) ([]Entry, error) {
	location := url.URL{Scheme: "http", Host: address.Host, Path: "/json/list"}
	if isSecure(address) {
		location.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, ErrNoInspector
	}
	response, err := dial.Direct.Do(request)
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" && ctx.Err() == nil {
		return nil, fmt.Errorf("cannot connect to %s (%w); check that the program still runs, Node with --inspect and Chrome with "+
			"--remote-debugging-port and --user-data-dir. Of a Dart app, a release build has no VM service", address.Host, network.Err)
	} else if err != nil {
		return nil, errors.Join(ErrNoInspector, ctx.Err())
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxListBytes)) // what is cut short is no list
	if strings.HasPrefix(string(body), "Host header is specified") {
		return nil, fmt.Errorf("%s is a browser that answers only to its IP address or to localhost; put that into the URL", address.Host)
	}
	if response.StatusCode == http.StatusNotFound && (strings.Trim(address.Path, "/") == "" || strings.HasPrefix(address.Path, browserPath)) {
		return nil, ErrUnlisted
	}
	var entries []Entry
	if response.StatusCode != http.StatusOK || json.Unmarshal(body, &entries) != nil {
		return nil, errors.Join(ErrNoInspector, ctx.Err())
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return !e.isProgram() }), nil
}

// choose prefers a title or URL that equals wanted to those that only contain it.
func choose(entries []Entry, wanted string) (Entry, error) {
	if len(entries) == 0 {
		return Entry{}, errors.New("the inspector offers no tab and no Node process; open the page first")
	}
	var equal, containing []Entry
	for _, e := range entries {
		if wanted != "" && (e.Title == wanted || e.URL == wanted) {
			equal = append(equal, e)
		}
		if strings.Contains(strings.ToLower(e.Title+"\n"+e.URL), strings.ToLower(wanted)) {
			containing = append(containing, e)
		}
	}
	switch {
	case len(equal) == 1:
		return equal[0], nil
	case len(containing) == 1:
		return containing[0], nil
	case len(containing) == 0:
		return Entry{}, listingError(fmt.Sprintf("no target has %q in its title or URL", wanted), "; there are: ", entries)
	case wanted == "":
		return Entry{}, listingError(fmt.Sprintf("there are %d targets, so pick one with --target and a part of its title or URL", len(entries)), ": ", entries)
	}
	return Entry{}, listingError(fmt.Sprintf("%d targets have %q in their title or URL, so give more of it, or close the others", len(containing), wanted), ": ", containing)
}

// listingError ends a complaint with the titles and addresses of tabs, which are the user's data.
func listingError(complaint, separator string, entries []Entry) error {
	return &words.QuotingError{
		Err: errors.New(complaint + separator + describeAll(entries)), Quotes: words.QuotesProgram,
		Unquoted: complaint + "; the titles and addresses are left out here, so ask the user",
	}
}

func describeAll(entries []Entry) string {
	const most = 30
	var described []string
	for _, e := range entries[:min(len(entries), most)] {
		described = append(described, e.describe())
	}
	if len(entries) > most {
		described = append(described, fmt.Sprintf("and %d more", len(entries)-most))
	}
	return strings.Join(described, ", ")
}
