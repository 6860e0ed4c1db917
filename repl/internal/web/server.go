// Package web is the front end for a browser. It serves the page of a report, whose
// script then asks for rows as they are opened.
package web

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/heapsh/heapsh/repl/internal/engine"
	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/report"
)

type server struct {
	http  *http.Server
	port  int
	token string
}

// Start listens on a port of the loopback address or, for 0, on a free one.
func Start(x *explorer.Explorer, port int) (engine.Server, error) {
	page, policy, err := report.ServedPage(x.Redacts())
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; without --port, a free one is taken", err)
	}
	s := &server{port: listener.Addr().(*net.TCPAddr).Port, token: rand.Text()}
	s.http = &http.Server{
		Handler:           s.guard(policy, routes(x, page)),
		ReadHeaderTimeout: 10 * time.Second,
		// A line from here would land in the middle of the prompt.
		ErrorLog: log.New(io.Discard, "", 0),
	}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

func (s *server) URL() string { return fmt.Sprintf("http://127.0.0.1:%d/?token=%s", s.port, s.token) }

func (s *server) Port() int { return s.port }

// Close also cancels the requests that are running.
func (s *server) Close() { _ = s.http.Close() }

// guard lets only the server's own page through.
func (s *server) guard(policy string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		if refusal := s.refusal(r); refusal != "" {
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refusal is "" for a request that may pass. http.CrossOriginProtection is of no use
// here: it lets every GET through, and reading is just what has to be guarded.
func (s *server) refusal(r *http.Request) string {
	// A site can make its own name point at this machine, but the Host then gives it
	// away. The port is free, because a tunnel may forward another.
	host := (&url.URL{Host: r.Host}).Hostname()
	if !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
		return "heapsh answers only to 127.0.0.1 and localhost."
	}
	if slices.ContainsFunc(r.Header.Values("Origin"), func(origin string) bool { return origin != "http://"+r.Host }) {
		return "heapsh answers only its own page."
	}
	if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1 {
		return "The token is missing or wrong. Open the whole URL that heapsh printed; each start has a new one."
	}
	return ""
}
