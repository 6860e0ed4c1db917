// Package vmservice speaks to the service of a running Dart VM: it lists
// isolates, reads their memory use and streams heap snapshots to disk. No error
// or name that it returns holds the service's token.
package vmservice

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/loader/internal/dial"
)

// Address is where a VM service listens. It prints without its token.
type Address struct {
	secure bool
	host   string
	// path is that of the websocket, and holds the token.
	path string
}

func (a Address) String() string { return a.host }

func (a Address) websocket() string {
	u := url.URL{Scheme: "ws", Host: a.host, Path: a.path}
	if a.secure {
		u.Scheme = "wss"
	}
	return u.String()
}

var innerURI = regexp.MustCompile(`[?&]uri=([^&#]+)`)

// IsURL reports whether text is meant as the address of a live program, and not as a file.
func IsURL(text string) bool { return dial.FindURL(text) != "" }

// ErrNoURL is for text that is no URL at all.
var ErrNoURL = errors.New("that is no URL of a Dart VM service; paste the one that dart run --observe or flutter run prints, like http://127.0.0.1:PORT/TOKEN=/, or name a file that has it")

// ParseAddress reads a URL as dart, flutter or DevTools print it, alone or in their sentence.
func ParseAddress(text string) (Address, error) {
	text = dial.FindURL(text)
	if inner := innerURI.FindStringSubmatch(text); inner != nil {
		text = inner[1]
		// A link that went through a browser or an IDE can be encoded twice.
		for range 2 {
			if decoded, err := url.PathUnescape(text); err == nil {
				text = decoded
			}
		}
	}
	text, _, _ = strings.Cut(text, "#")
	u, err := url.Parse(strings.TrimRight(text, ".,"))
	switch {
	case err != nil || u.Hostname() == "" || !IsURL(u.Scheme+"://"):
		return Address{}, ErrNoURL
	case strings.HasPrefix(u.Scheme, "sse") || strings.HasSuffix(u.Path, "/$debug"):
		return Address{}, errWeb
	case strings.Contains(u.Path, hiddenMark):
		return Address{}, errors.New("the token in this URL is hidden, as it is in the history; paste the URL again")
	}
	segments := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	if i := slices.IndexFunc(segments, func(s string) bool { return s == "ws" || s == "devtools" }); i >= 0 {
		segments = segments[:i]
	}
	return Address{secure: u.Scheme == "https" || u.Scheme == "wss", host: u.Host, path: "/" + strings.Join(append(segments, "ws"), "/")}, nil
}

// sameHost allows for the VM spelling the loopback address in its own way.
func (a Address) sameHost(b Address) bool {
	name := func(a Address) string { return (&url.URL{Host: a.host}).Hostname() }
	return dial.IsLoopback(a.host) && dial.IsLoopback(b.host) || strings.EqualFold(name(a), name(b))
}

const hiddenMark = "*"

// A token is eleven characters and "=". The first form finds it after any slash.
// The next two find, after a port, one that lost or gained a character when it was copied,
// and the id of Node's inspector. The last finds that of a browser or a tab.
var tokenForm = regexp.MustCompile(`(?i)(?:/|%2F|%252F)([\w-]{11})(?:=|%3D|%253D)(?:[^\w-]|$)` +
	`|(?::|%3A|%253A)[0-9]+(?:/|%2F|%252F)(?:([\w-]+)(?:=|%3D|%253D)|([\w-]{10,}))` +
	`|devtools(?:/|%2F)(?:page|browser)(?:/|%2F)([\w-]{10,})`)

// Hide replaces the tokens of the URLs in text with as many asterisks, so that
// columns stay where they are.
func Hide(text string) string { return HideFrom(text, text) }

// HideFrom hides, wherever they occur in text, the tokens of the URLs in source.
func HideFrom(source, text string) string {
	for _, match := range tokenForm.FindAllStringSubmatch(source, -1) {
		token := match[1] + match[2] + match[3] + match[4]
		stars := strings.Repeat(hiddenMark, len(token))
		// A very short one would also hit ordinary words.
		if len(token) < 6 {
			at := strings.LastIndex(match[0], token)
			stars = match[0][:at] + stars + match[0][at+len(token):]
			token = match[0]
		}
		text = strings.ReplaceAll(text, token, stars)
	}
	return text
}
