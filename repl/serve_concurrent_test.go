package repl

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type question struct {
	route      string
	parameters asking
}

// manyQuestions asks every route, and for more tables than a server keeps open.
func manyQuestions(book uint32) []question {
	object := asking{"id": id(book)}
	questions := []question{{"session", nil}, {"contents", nil}, {"members", object}, {"referrers", object}, {"why", object}}
	for _, view := range []string{"types", "tree", "dominators"} {
		for _, scope := range []string{"", "all", "added", "kept"} {
			listing := asking{"view": view, "scope": scope, "from": "a"}
			questions = append(questions,
				question{"rows", listing}, question{"rows", listing.with("filter", "Book")}, question{"find", listing.with("id", id(book))})
		}
	}
	return questions
}

func TestServeAnswersTheSameToManyAtOnce(t *testing.T) {
	before, _ := shelfHeap(1, 2)
	after, books := shelfHeap(2, 3, 4, 5)
	sources := []string{heapFile(t, "a", before), heapFile(t, "b", after)}
	for _, command := range []string{"serve", "serve --redact"} {
		calm, busy := startServing(t, command, sources...), startServing(t, command, sources...)
		questions := manyQuestions(books[3])
		var want []string
		for _, q := range questions {
			want = append(want, calm.body(q.route, q.parameters))
		}
		var asked sync.WaitGroup
		for range 3 {
			for i, q := range questions {
				asked.Go(func() {
					_, got := busy.send(busy.request(q.route, q.parameters))
					assert.Equal(t, want[i], got, "%s: %v", command, q)
				})
			}
		}
		asked.Wait()
	}
}

// A question either sees the session that the page knows, or is told that it has changed.
func TestServeWhileTheShellChangesTheSession(t *testing.T) {
	before, _ := shelfHeap(1, 2)
	after, books := shelfHeap(2, 3, 4, 5)
	earlier := heapFile(t, "a", before)
	s := startServing(t, "serve", earlier, heapFile(t, "b", after))
	for range 5 {
		s.refresh()
		var asked sync.WaitGroup
		for _, q := range manyQuestions(books[3]) {
			request := s.request(q.route, q.parameters)
			asked.Go(func() {
				status, body := s.send(request)
				assert.Contains(t, []int{http.StatusOK, http.StatusConflict}, status, "%v: %s", q, body)
			})
		}
		s.run("books = filter live Book")
		s.run("unload a")
		require.True(t, s.Load(t.Context(), earlier))
		s.run("use b")
		asked.Wait()
	}
}
