package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/explorer"
	"github.com/heapsh/heapsh/repl/internal/report"
)

// routes is all that can be asked. Each only reads.
func routes(x *explorer.Explorer, page []byte) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write(page)
	})
	mux.Handle("GET /session", answer(func(ctx context.Context, q question) (*report.Session, error) {
		return x.Session(ctx, q.Snapshot)
	}))
	mux.Handle("GET /version", answer(func(context.Context, question) (int, error) { return x.Version(), nil }))
	mux.Handle("GET /contents", answer(func(ctx context.Context, q question) (string, error) {
		contents, err := x.Contents(ctx, q.viewpoint())
		if err != nil {
			return "", err
		}
		html, err := report.ServedContents(contents)
		return string(html), err
	}))
	mux.Handle("GET /rows", answer(func(ctx context.Context, q question) (*report.Sheet, error) {
		return x.Rows(ctx, q.Listing, q.key, q.page)
	}))
	mux.Handle("GET /find", answer(func(ctx context.Context, q question) (*report.Sheet, error) {
		return x.Find(ctx, q.Listing, q.id)
	}))
	mux.Handle("GET /members", answer(func(ctx context.Context, q question) (*report.Row, error) {
		return x.Members(ctx, q.viewpoint(), q.App, q.id, q.page)
	}))
	mux.Handle("GET /referrers", answer(func(ctx context.Context, q question) (*report.Row, error) {
		return x.Referrers(ctx, q.viewpoint(), q.id, q.page)
	}))
	mux.Handle("GET /why", answer(func(ctx context.Context, q question) (*report.Why, error) {
		if q.key != "" {
			return x.ExplainRow(ctx, q.Listing, q.key, q.id)
		}
		return x.Explain(ctx, q.viewpoint(), q.id)
	}))
	return mux
}

// question is the parameters of a request. Each route reads those that it needs.
type question struct {
	explorer.Listing
	key  string
	id   uint32
	page report.Page
}

func (q question) viewpoint() explorer.Viewpoint {
	return explorer.Viewpoint{Snapshot: q.Snapshot, Version: q.Version}
}

func readQuestion(values url.Values) (question, error) {
	var faults []error
	number := func(name string, bits int) uint64 {
		if !values.Has(name) {
			return 0
		}
		n, err := strconv.ParseUint(values.Get(name), 10, bits)
		if err != nil {
			faults = append(faults, fmt.Errorf("%q is no %s", words.Clip(values.Get(name), 40), name))
		}
		return n
	}
	// So many pages have room for every object of the largest heap.
	const pageBits = 26
	q := question{
		Listing: explorer.Listing{
			Subset: report.Subset{
				Snapshot: values.Get("snapshot"), From: values.Get("from"), Scope: report.Scope(values.Get("scope")), App: values.Get("app") == "true",
			},
			Version: int(number("version", 31)), View: report.View(values.Get("view")),
			Filter: values.Get("filter"), FilterOf: values.Get("filterOf"),
		},
		key: values.Get("key"), id: uint32(number("id", 32)),
		page: report.Page{Number: int(number("page", pageBits)), SortBy: report.Column(values.Get("sort")), Reverse: values.Get("reverse") == "true"},
	}
	return q, errors.Join(faults...)
}

// answer sends what a function returns as JSON, and its error as plain text.
func answer[T any](ask func(context.Context, question) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		q, err := readQuestion(r.URL.Query())
		if err != nil {
			fail(w, err)
			return
		}
		value, err := ask(r.Context(), q)
		if err != nil {
			fail(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		// It can only fail if the browser has gone.
		_ = json.NewEncoder(w).Encode(value)
	})
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadRequest
	if errors.Is(err, explorer.ErrSessionChanged) {
		status = http.StatusConflict
	}
	http.Error(w, words.Printable(err.Error()), status)
}
