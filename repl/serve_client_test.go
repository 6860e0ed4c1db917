package repl

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// served is a session that serves, with a client that asks as the page does.
type served struct {
	*sharer
	url     *url.URL
	session struct {
		Snapshot string
		Version  int
		Sets     []string
	}
}

func startServing(t testing.TB, command string, sources ...string) *served {
	s := &served{sharer: newSharer(t, sources...)}
	s.start(command)
	return s
}

func (s *served) start(command string) {
	var err error
	s.url, err = url.Parse(decode[struct{ URL string }](s.harness, command).URL)
	require.NoError(s, err)
	s.refresh()
}

func (s *served) refresh() {
	s.session.Snapshot = ""
	require.NoError(s, json.Unmarshal([]byte(s.body("session", nil)), &s.session))
}

// asking is the parameters of a request, beyond the token and the session's.
type asking map[string]string

func (a asking) with(name, value string) asking {
	changed := maps.Clone(a)
	changed[name] = value
	return changed
}

func (s *served) request(route string, parameters asking) *http.Request {
	values := s.url.Query()
	values.Set("snapshot", s.session.Snapshot)
	values.Set("version", strconv.Itoa(s.session.Version))
	for name, value := range parameters {
		values.Set(name, value)
	}
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "http://"+s.url.Host+"/"+route+"?"+values.Encode(), nil)
	require.NoError(s, err)
	return request
}

func (s *served) send(request *http.Request) (status int, body string) {
	response, err := http.DefaultClient.Do(request)
	require.NoError(s, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	return response.StatusCode, string(content)
}

func (s *served) body(route string, parameters asking) string {
	s.Helper()
	status, body := s.send(s.request(route, parameters))
	require.Equal(s, http.StatusOK, status, "%s %v: %s", route, parameters, body)
	return body
}

func (s *served) decodeBody(route string, parameters asking, into any) {
	s.Helper()
	require.NoError(s, json.Unmarshal([]byte(s.body(route, parameters)), into))
}

// pageRow is a row as the page gets it.
type pageRow struct {
	Label     string    `json:"l"`
	Title     string    `json:"t"`
	Detail    string    `json:"d"`
	Mark      string    `json:"m"`
	ID        uint32    `json:"i"`
	Snapshot  string    `json:"s"`
	Figures   []int64   `json:"f"`
	Rows      []pageRow `json:"r"`
	Left      int       `json:"x"`
	LeftBytes int64     `json:"b"`
	Many      bool      `json:"n"`
	Key       string    `json:"k"`
	Opens     bool      `json:"o"`
}

// page is one page of the rows of any route that has some.
func (s *served) page(route string, parameters asking) pageRow {
	s.Helper()
	var answer struct {
		pageRow
		Top *pageRow
	}
	require.NoError(s, json.Unmarshal([]byte(s.body(route, parameters)), &answer))
	if answer.Top != nil {
		return *answer.Top
	}
	return answer.pageRow
}

// allPages checks on the way that each page counts the rest rightly.
func (s *served) allPages(route string, parameters asking) (rows []pageRow) {
	s.Helper()
	for number, left := 0, 0; number == 0 || left > 0; number++ {
		page := s.page(route, parameters.with("page", strconv.Itoa(number)))
		if number > 0 {
			require.Equal(s, left, len(page.Rows)+page.Left, "%s %v", route, parameters)
		}
		rows = append(rows, page.Rows...)
		left = page.Left
	}
	return rows
}

// crawl opens every row of a listing, each once, and returns them all.
func (s *served) crawl(listing asking) []pageRow {
	rows := s.allPages("rows", listing)
	opened := map[string]bool{}
	for i := 0; i < len(rows); i++ {
		if row := rows[i]; row.Opens && !opened[row.Key] {
			opened[row.Key] = true
			rows = append(rows, s.allPages("rows", listing.with("key", row.Key))...)
		}
	}
	return rows
}

func id(n uint32) string { return strconv.Itoa(int(n)) }

// singleObjects is the ids of the rows that stand for one object of a class.
func singleObjects(rows []pageRow, classes ...string) (ids []uint32) {
	for _, row := range rows {
		if !row.Many && slices.Contains(classes, row.Title) {
			ids = append(ids, row.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
