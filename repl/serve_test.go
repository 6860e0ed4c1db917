package repl

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/heaptest"
)

func TestServeRefusesStrangers(t *testing.T) {
	s := startServing(t, "serve", heapFile(t, "secret-name", plantedHeap(1)))
	assert.Equal(t, "127.0.0.1", s.url.Hostname())
	port := s.url.Port()
	withToken := func(token string) func(*http.Request) {
		return func(r *http.Request) { r.URL.RawQuery = strings.Replace(r.URL.RawQuery, s.url.RawQuery, token, 1) }
	}
	withHost := func(host string) func(*http.Request) { return func(r *http.Request) { r.Host = host } }
	withOrigin := func(origin string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Origin", origin) }
	}
	refused := map[string]func(*http.Request){
		"no token": withToken(""), "an empty token": withToken("token="), "half of the token": withToken(s.url.RawQuery[:20]),
		"a foreign host": withHost("example.test:" + port), "a host that starts alike": withHost("127.0.0.1.example.test:" + port),
		"a foreign origin": withOrigin("http://example.test"), "another port's origin": withOrigin("http://127.0.0.1:1"), "a file's origin": withOrigin("null"),
	}
	allowed := map[string]func(*http.Request){
		"its own origin": withOrigin("http://" + s.url.Host), "localhost": withHost("localhost:" + port), "a tunnel's port": withHost("localhost:9"),
	}
	for _, route := range []string{"", "session", "version", "contents", "rows", "find", "members", "referrers", "why"} {
		for name, spoil := range refused {
			request := s.request(route, asking{"view": "types", "id": "1"})
			spoil(request)
			status, body := s.send(request)
			assert.Equal(t, http.StatusForbidden, status, "/%s with %s", route, name)
			assert.NotContains(t, body, "secret-name")
		}
		for name, change := range allowed {
			request := s.request(route, asking{"view": "types", "id": "1"})
			change(request)
			status, body := s.send(request)
			assert.Equal(t, http.StatusOK, status, "/%s with %s: %s", route, name, body)
		}
		request := s.request(route, nil)
		request.Method = http.MethodPost
		status, _ := s.send(request)
		assert.Equal(t, http.StatusMethodNotAllowed, status)
	}

	response, err := http.DefaultClient.Do(s.request("", nil))
	require.NoError(t, err)
	defer response.Body.Close()
	policy := response.Header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'")
	assert.Contains(t, policy, "frame-ancestors 'none'")
	assert.NotContains(t, policy, "unsafe")
	assert.NotEqual(t, s.url.RawQuery, startServing(t, "serve").url.RawQuery, "each server has a token of its own")
}

func TestServeOnlyReads(t *testing.T) {
	s := startServing(t, "serve", heapFile(t, "a", plantedHeap(1)))
	t.Chdir(t.TempDir())
	for filter, message := range map[string]string{
		"kept2 = live":              "cannot name a set",
		"or (inner = live) dead":    "cannot name a set",
		"report out.html":           "report",
		"load a.heapsnapshot":       "load",
		"source script.heapsh":      "source",
		"unload a":                  "unload",
		"filter live (":             "(",
		"live\nreport out.html":     "",
		"where live .token=='a\x00": "",
	} {
		status, body := s.send(s.request("rows", asking{"view": "types", "filter": filter}))
		assert.Equal(t, http.StatusBadRequest, status, filter)
		assert.Contains(t, body, message, filter)
	}
	assert.NoFileExists(t, "out.html")
	version := s.session.Version
	s.refresh()
	assert.Equal(t, version, s.session.Version)
	assert.Empty(t, s.session.Sets)
}

func TestServeAnswersNonsenseWithAnError(t *testing.T) {
	s := startServing(t, "serve", heapFile(t, "a", plantedHeap(1)), heapFile(t, "b", plantedHeap(2)))
	nonsense := []asking{
		{"view": "nothing"}, {"snapshot": "nowhere"}, {"page": "-1"}, {"page": "99999999999"}, {"scope": "some", "from": "a"}, {"scope": "added", "from": "nowhere"},
	}
	for _, key := range []string{"?", "g99999", "g0.0.0.0.0.0.0.0.0.0.0.0", "d", "d0", "d4294967295", "h9", "h0.0", "t99999", "t-1", "m1.2", ".99999", ".0/none", "/added", "..."} {
		nonsense = append(nonsense, asking{"key": key}, asking{"key": key, "scope": "all", "from": "a"})
	}
	for _, parameters := range nonsense {
		if parameters["view"] == "" {
			parameters["view"] = "dominators"
		}
		status, body := s.send(s.request("rows", parameters))
		assert.Equal(t, http.StatusBadRequest, status, "%v: %s", parameters, body)
	}
	for _, route := range []string{"find", "members", "referrers", "why"} {
		status, body := s.send(s.request(route, asking{"view": "tree", "id": "4000000000"}))
		assert.Equal(t, http.StatusBadRequest, status, route)
		assert.Contains(t, body, "has no object")
	}
}

func TestServeFollowsTheShell(t *testing.T) {
	s := startServing(t, "serve")
	assert.Empty(t, s.session.Snapshot)
	require.True(t, s.Load(t.Context(), heapFile(t, "a", plantedHeap(1))))
	s.run("chosen = filter live Session")
	s.refresh()
	assert.Equal(t, []string{"chosen"}, s.session.Sets)
	chosen := asking{"view": "types", "filter": "chosen"}
	assert.EqualValues(t, 3, s.page("rows", chosen).Rows[0].Figures[2])

	s.run("chosen = sample chosen 2")
	status, _ := s.send(s.request("rows", chosen))
	assert.Equal(t, http.StatusConflict, status, "a page must not mix the rows of two meanings of a name")
	s.refresh()
	assert.EqualValues(t, 2, s.page("rows", chosen).Rows[0].Figures[2])

	assert.Contains(t, s.run("serve"), s.url.String(), "it goes on under the same URL")
	assert.False(t, s.Run(t.Context(), "test", strings.NewReader("serve --redact")))
	assert.Contains(t, s.stderr.String(), "serve --stop")
	assert.NotContains(t, s.read("save --force %s"), "serve")
	s.run("serve --stop")
	assert.False(t, s.IsServing())
}

func TestServeLeadsToEveryObject(t *testing.T) {
	for seed := range uint64(10) {
		h := heaptest.Random(seed, 150)
		s := startServing(t, "serve", heapFile(t, "a", h))
		var want []uint32
		for _, o := range h.Live(nil).Sorted() {
			if slices.Contains([]string{"A", "B", "C"}, h.ClassName(o)) {
				want = append(want, uint32(o))
			}
		}
		require.NotEmpty(t, want)
		some := want[max(0, len(want)-15):]
		for _, view := range []string{"dominators", "tree", "types"} {
			for _, app := range []string{"false", "true"} {
				listing := asking{"view": view, "app": app}
				rows := s.crawl(listing)
				assert.Equal(t, want, singleObjects(rows, "A", "B", "C"), "seed %d, %v", seed, listing)
				for _, o := range some {
					way := s.page("find", listing.with("id", id(o))).Rows
					require.NotEmpty(t, way, "@%d, seed %d, %v", o, seed, listing)
					assert.Equal(t, o, way[len(way)-1].ID, "seed %d, %v", seed, listing)
					s.checkWay(listing, way)
				}
			}
		}
		for _, o := range some {
			assert.Equal(t, h.Bytes(h.Dominated(hs.ObjectID(o))), s.page("members", asking{"id": id(o)}).Figures[0], "@%d, seed %d", o, seed)
		}
	}
}

// Without built-ins, Parents that are shared and Parents in a shared list make one row.
func TestServeFindsWhatLiesBelowAMixedRow(t *testing.T) {
	h := heaptest.New("run")
	var children []hs.ObjectID
	var shared []heaptest.Field
	for i := range 12 {
		children = append(children, h.Object("Child", 16))
		parent := h.Object("Parent", 16, heaptest.F("child", children[i]))
		if i%3 == 2 {
			parent = h.List(parent)
		}
		shared = append(shared, heaptest.F(fmt.Sprint("f", i), parent))
	}
	h.Static("left", h.Object("Holder", 16, shared...))
	h.Static("right", h.Object("Holder", 16, shared...))
	s := startServing(t, "serve", heapFile(t, "a", h))
	for _, child := range children {
		way := s.page("find", asking{"view": "dominators", "app": "true", "id": id(uint32(child))}).Rows
		assert.EqualValues(t, child, way[len(way)-1].ID)
	}
}

func TestWithoutBuiltInsALocalOfTheAppCounts(t *testing.T) {
	s := startServing(t, "serve", exportSnapshot("unfixed-peak"))
	for _, view := range []string{"dominators", "types"} {
		rows := s.page("rows", asking{"view": view, "app": "true"}).Rows
		// exportData has a view of a buffer of 8 MiB.
		i := slices.IndexFunc(rows, func(r pageRow) bool { return r.Title == "Uint8List view" })
		require.NotEqual(t, -1, i, view)
		assert.InDelta(t, 8<<20, rows[i].Figures[1], 1024, view)
	}
	assert.Contains(t, s.run("dominators --app -n -1"), "Uint8List view")
}

// checkWay asserts that each row of a way is among those below the one before.
func (s *served) checkWay(listing asking, way []pageRow) {
	s.Helper()
	above := ""
	for _, row := range way {
		if row.Mark == "gap" {
			return
		}
		isIt := func(other pageRow) bool { return other.Key == row.Key }
		assert.True(s, slices.ContainsFunc(s.allPages("rows", listing.with("key", above)), isIt), "%s is not below %q in %v", row.Key, above, listing)
		above = row.Key
	}
}

// crowdHeap has 350 Guests, the later the larger, which all refer to one Host.
func crowdHeap() (h *heaptest.Heap, host, list hs.ObjectID, guests []uint32) {
	h = heaptest.New("run")
	host = h.Object("Host", 16, heaptest.F("age", h.Int(42)), heaptest.F("isOpen", h.Bool(true)), heaptest.F("name", h.String("Ada")), heaptest.F("cook", h.Null))
	var elements []hs.ObjectID
	for i := range 350 {
		elements = append(elements, h.Object("Guest", int64(32+16*i), heaptest.F("host", host)))
		guests = append(guests, uint32(elements[i]))
	}
	return h, host, h.Static("guests", h.List(elements...)), guests
}

func TestServePagesInOrder(t *testing.T) {
	h, host, list, guests := crowdHeap()
	s := startServing(t, "serve", heapFile(t, "a", h))
	ids := func(rows []pageRow) (ids []uint32) {
		for _, row := range rows {
			ids = append(ids, row.ID)
		}
		return ids
	}
	largestFirst := slices.Clone(guests)
	slices.Reverse(largestFirst)
	for _, view := range []string{"dominators", "tree", "types"} {
		way := s.page("find", asking{"view": view, "id": id(guests[0])}).Rows
		above := asking{"view": view, "key": way[len(way)-2].Key}
		assert.Len(t, s.page("rows", above).Rows, 100, view)
		assert.Equal(t, largestFirst, ids(s.allPages("rows", above)), view)
		assert.Equal(t, guests, ids(s.allPages("rows", above.with("reverse", "true"))), view)
	}
	assert.Equal(t, guests, ids(s.allPages("members", asking{"id": id(uint32(list))})), "elements keep their order")
	assert.ElementsMatch(t, guests, ids(s.allPages("referrers", asking{"id": id(uint32(host))})))

	var fields []string
	for _, field := range s.page("members", asking{"id": id(uint32(host))}).Rows {
		fields = append(fields, field.Label+"="+field.Detail)
	}
	assert.Equal(t, []string{"age=42", "isOpen=true", `name="Ada"`, "cook=null"}, fields)
}

func TestServeFiltersByAnyExpression(t *testing.T) {
	h, host, _, guests := crowdHeap()
	ghost := h.Object("Ghost", 16)
	s := startServing(t, "serve", heapFile(t, "a", h))
	for filter, want := range map[string][]uint32{
		"Host": {uint32(host)}, "@" + id(guests[7]): guests[7:8], "where live .age==42": {uint32(host)}, "where (filter live Guest) bytes<64": guests[:2],
	} {
		assert.Equal(t, want, singleObjects(s.crawl(asking{"view": "types", "filter": filter}), "Host", "Guest"), filter)
		for _, view := range []string{"tree", "dominators"} {
			assert.Subset(t, singleObjects(s.crawl(asking{"view": view, "filter": filter}), "Host", "Guest"), want, "%s of %s", view, filter)
		}
	}
	assert.Equal(t, []uint32{uint32(ghost)}, singleObjects(s.crawl(asking{"view": "types", "filter": "dead"})[1:], "Ghost"))
	assert.Contains(t, s.body("rows", asking{"view": "tree", "filter": "filter dead Ghost"}), "1 dead object, and only Types has those")
	assert.Contains(t, s.body("rows", asking{"view": "types", "filter": "Geust"}), "Geust matches no class")
}

// shelfHeap has a large old Book, and the Books with the given numbers on a shelf.
func shelfHeap(numbers ...int) (h *heaptest.Heap, books map[int]uint32) {
	h = heaptest.New("run")
	h.Static("innocent", h.Identify(h.Object("Book", 1_000_000, heaptest.F("number", h.Int(0))), 1))
	books = map[int]uint32{}
	var shelved []hs.ObjectID
	for _, number := range numbers {
		book := h.Identify(h.Object("Book", 1024, heaptest.F("number", h.Int(int64(number)))), uint32(100+number))
		books[number] = uint32(book)
		shelved = append(shelved, book)
	}
	slots := slices.Concat(shelved, slices.Repeat([]hs.ObjectID{h.Null}, 8-len(shelved)))
	h.Static("library", h.Identify(h.Object("Library", 500_000, heaptest.F("shelf", h.Identify(h.Array(slots...), 3))), 2))
	return h, books
}

func TestServeLeadsToEveryChange(t *testing.T) {
	before, earlier := shelfHeap(1, 2)
	after, later := shelfHeap(2, 3, 4, 5)
	s := startServing(t, "serve", heapFile(t, "a", before), heapFile(t, "b", after))
	added := []uint32{later[3], later[4], later[5]}
	for _, view := range []string{"types", "tree", "dominators"} {
		listing := asking{"view": view, "scope": "all", "from": "a"}
		changed := map[string][]uint32{}
		for _, row := range s.crawl(listing) {
			if row.Title == "Book" && !row.Opens && len(row.Figures) > 0 {
				which := fmt.Sprintf("%+d in %s", row.Figures[2], row.Snapshot)
				changed[which] = append(changed[which], row.ID)
			}
		}
		assert.Equal(t, map[string][]uint32{"+1 in b": added, "-1 in a": {earlier[1]}}, changed, view)
		assert.Equal(t, added, singleObjects(s.crawl(listing.with("scope", "added")), "Book"), view)
		assert.Contains(t, singleObjects(s.crawl(listing.with("scope", "kept")), "Book"), later[2], view)
	}
	listing := asking{"view": "types", "scope": "all", "from": "a"}
	book := s.page("rows", listing).Rows[0]
	assert.Contains(t, added, book.ID, "the example of a type is one of its new objects")
	why := s.body("why", listing.with("key", book.Key))
	assert.Contains(t, why, "Library.shelf")
	assert.NotContains(t, why, "innocent")
	filtered := s.page("rows", listing.with("filter", "where live .number>=4")).Rows
	require.Len(t, filtered, 1)
	assert.EqualValues(t, 2, filtered[0].Figures[2])
}

func TestServeAppliesAFilterOnlyWhereItMeansTheSame(t *testing.T) {
	before, _ := shelfHeap(1, 2)
	after, later := shelfHeap(2, 3, 4)
	s := startServing(t, "serve", heapFile(t, "a", before), heapFile(t, "b", after))
	// As a pattern, the name would match a class of the other snapshot.
	s.run("Lib = where (filter live Book) .number>0")
	s.refresh()
	for _, filter := range []string{"Lib", fmt.Sprintf("or @%d @%d @%d", later[2], later[3], later[4])} {
		listing := asking{"view": "types", "scope": "all", "from": "a", "filter": filter}
		status, body := s.send(s.request("rows", listing))
		assert.Equal(t, http.StatusBadRequest, status, filter)
		assert.Contains(t, body, "cannot apply to a; choose Added objects (2 of them) or Left-over objects (1)")
		assert.Equal(t, []int64{2048, 2048, 2}, s.page("rows", listing.with("scope", "added")).Rows[0].Figures, filter)
		assert.Equal(t, []int64{1024, 1024, 1}, s.page("rows", listing.with("scope", "kept")).Rows[0].Figures, "no change is claimed for %s", filter)
		_, body = s.send(s.request("rows", asking{"view": "types", "snapshot": "a", "filter": filter, "filterOf": "b"}))
		assert.Contains(t, body, " of b, so it cannot apply to a")
	}
	assert.EqualValues(t, 3, s.page("rows", asking{"view": "types", "snapshot": "a", "filter": "Book", "filterOf": "b"}).Rows[0].Figures[2])
}

func TestServeTakesTheTitleOfARowAsAFilter(t *testing.T) {
	s := startServing(t, "serve", exportSnapshot("unfixed-peak"))
	for filter, title := range map[string]string{
		"ListQueue<Uint8List>": "ListQueue<Uint8List>", "Map<String, Download>": "Map<String, Download>", "Map<String,Download>": "Map<String, Download>",
		"Uint8List view": "Uint8List view", "closure in main()": "closure in main()",
	} {
		listing := asking{"view": "dominators", "filter": filter}
		rows := s.page("rows", listing).Rows
		require.Len(t, rows, 1, filter)
		assert.Equal(t, title, rows[0].Title)
		assert.NotContains(t, s.body("rows", listing), "notes", filter)
	}
}

func TestTheCommandOfAFindingNamesItsSnapshot(t *testing.T) {
	s := startServing(t, "serve", heapFile(t, "a", plantedHeap(1)), heapFile(t, "b", heaptest.New("run")))
	assert.Regexp(t, `use a\\nwhy @\d+\\nuse b`, s.body("contents", asking{"snapshot": "a"}))
}

func TestServeRedacts(t *testing.T) {
	sources := []string{heapFile(t, "a", plantedHeap(1)), heapFile(t, "b", plantedHeap(2))}
	everything := func(command string) string {
		s := startServing(t, command, sources...)
		s.run("timeline " + longTimeline(t, "SECRET-mark"))
		s.refresh()
		var all strings.Builder
		all.WriteString(s.body("", nil) + s.body("session", nil) + s.body("contents", nil))
		seen := map[uint32]bool{}
		for _, scope := range []string{"", "all", "added"} {
			for _, view := range []string{"types", "tree", "dominators"} {
				listing := asking{"view": view, "scope": scope, "from": "a"}
				// The first rows below each row are enough: the rest are 12,000 like strings.
				for rows := []pageRow{{Opens: true}}; len(rows) > 0; rows = rows[1:] {
					row := rows[0]
					fmt.Fprint(&all, row)
					if row.Opens {
						below := s.page("rows", listing.with("key", row.Key)).Rows
						rows = append(rows, below[:min(len(below), 8)]...)
					}
					if row.Many {
						all.WriteString(s.body("why", listing.with("key", row.Key)))
					}
					if row.ID != 0 && row.Snapshot != "a" && !seen[row.ID] {
						seen[row.ID] = true
						for _, route := range []string{"members", "referrers", "why", "find"} {
							all.WriteString(s.body(route, listing.with("id", id(row.ID))))
						}
					}
				}
			}
		}
		return all.String()
	}
	plain, redacted := everything("serve"), everything("serve --redact")
	for _, secret := range []string{"SECRET-giant", "SECRET-key", "SECRET-user", "SECRET-token", "SECRET-weak", "SECRET-mark", "4111111111111111"} {
		assert.True(t, strings.Contains(plain, secret), "without --redact, the page should show %s", secret)
	}
	s := startServing(t, "serve --redact", sources...)
	for _, filter := range []string{"dfilter live SECRET-token1", "where live .token~SECRET"} {
		_, body := s.send(s.request("rows", asking{"view": "types", "filter": filter}))
		assert.Regexp(t, "redaction hides|is left out here", body, filter)
		assert.NotContains(t, body, `"r":`, filter)
	}
	for _, secret := range []string{"SECRET", "41111111", "xxxxx", "12,12,12,12"} {
		assert.False(t, strings.Contains(redacted, secret), "the page shows %s", secret)
	}
}

func TestASampleOfARowHasItsLargest(t *testing.T) {
	h := heaptest.New("run")
	var small []hs.ObjectID
	for i := range 5000 {
		if i == 2 {
			h.Static("giant", h.Object("Note", 1_000_000))
		}
		small = append(small, h.Object("Note", 16))
	}
	h.Static("notes", h.List(small...))
	s := startServing(t, "serve", heapFile(t, "a", heaptest.New("run")), heapFile(t, "b", h))
	listing := asking{"view": "types", "filter": "Note"}
	row := s.page("rows", listing).Rows[0]
	for _, text := range []string{s.body("why", listing.with("key", row.Key).with("id", id(row.ID))), s.read("report %s")} {
		_, why, _ := strings.Cut(text, "5,001 ")
		_, why, _ = strings.Cut(why, "alive, from a sample of 1,000")
		first, rest, _ := strings.Cut(why, "999 have a path like")
		assert.True(t, rest != "" && strings.Contains(first, "static giant"), "%.1000s", why)
	}
}
