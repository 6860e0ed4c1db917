package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/query"
	"github.com/heapsh/heapsh/repl/internal/result"
)

//go:embed assets
var assets embed.FS

// page is what the template draws. The findings and the tiles are plain HTML, so
// that they show where scripts are not allowed.
type page struct {
	// Contents is nil in the page of a server, which fetches that part too.
	*Contents
	// Served says that the page has a server to ask, and Redact that this leaves out heap text.
	Served, Redact bool
	Policy         string
	Style          template.CSS
	// Script declares the page's classes, and Module starts it.
	Script, Module template.JS
	Data           *pageData
}

// Tile is that of the current snapshot.
func (p page) Tile() Tile {
	return p.Tiles[slices.IndexFunc(p.Tiles, func(tile Tile) bool { return tile.Current })]
}

// LeadsWithVerdict is false for a watch that may be of another program.
func (p page) LeadsWithVerdict() bool { return p.Verdict != nil && p.Watched == SameProgram }

// Ending is how the watch ended, as a sentence. That of a fault is an error's text.
func (p page) Ending() string {
	if p.Timeline.Ending == watch.EndedByFault {
		return "The watch ended in an error: " + p.Timeline.End() + "."
	}
	return p.Timeline.End()
}

// EndedBadly reports whether the watch or its program came to an end that nobody asked for, and that no snapshot has.
func (p page) EndedBadly() bool {
	ending := p.Timeline.Ending
	return ending == "" || ending == watch.EndedByFault || ending == watch.EndedByExit && p.Timeline.Kept(watch.After) == nil
}

// Height is a sentence for a verdict whose headlines, which are each about one rise of one heap, lack the timeline's height.
func (p page) Height() string {
	highest := p.Timeline.Highest()
	height := words.Bytes(highest.Level())
	if len(p.Verdict.Spikes) == 0 && p.Verdict.Climb == nil && words.Bytes(p.Verdict.HighBytes) == height ||
		slices.ContainsFunc(p.Verdict.Spikes, func(s result.SpikeAccount) bool { return !s.IsGarbage && words.Bytes(s.HighBytes) == height }) {
		return ""
	}
	return "All heaps together were highest at " + p.Timeline.Clock(highest.Millis) + ", with " + height + ", garbage included."
}

// Chart is nil without a timeline.
func (p page) Chart() *chart {
	if p.Timeline == nil {
		return nil
	}
	return newChart(p.Timeline, p.Current.Redact)
}

// Width is the sum of some sizes as a share of the largest heap, so that the tiles' gauges compare.
func (p page) Width(sizes ...int64) string {
	var sum, largest int64 = 0, 1
	for _, size := range sizes {
		sum += size
	}
	for _, tile := range p.Tiles {
		largest = max(largest, tile.Bytes+tile.DeadBytes)
	}
	return words.Percent(sum, largest)
}

// pageData is what the script of a report draws.
type pageData struct {
	Session Session  `json:"session"`
	Sheets  []*Sheet `json:"sheets"`
	Whys    []*Why   `json:"whys"`
	// Objects is by snapshot and id.
	Objects map[string]map[uint32]*object `json:"objects"`
}

// Session is what the script has to know before it asks for rows.
type Session struct {
	// Snapshot is the one that the page is about, and Pairs its comparisons.
	Snapshot string `json:"snapshot"`
	Pairs    []Pair `json:"pairs"`
	Packages
	// Current is the shell's snapshot, and Uses has for each name the command that makes it that.
	Current string            `json:"current"`
	Uses    map[string]string `json:"uses"`

	// The rest comes only from a server.
	Summary   string   `json:"summary,omitempty"`
	Snapshots []string `json:"snapshots,omitempty"`
	Sets      []string `json:"sets,omitempty"`
	// Version changes whenever a name may have come to mean something else.
	Version int `json:"version"`
	// Loads changes only when the snapshots do.
	Loads int `json:"loads,omitempty"`
}

// SetShell tells the script how to spell a command about any of the snapshots.
func (s *Session) SetShell(current string, snapshots []string) {
	s.Current = current
	s.Uses = map[string]string{}
	for _, name := range snapshots {
		s.Uses[name] = use(name)
	}
}

func use(snapshot string) string { return "use " + query.QuoteIfNeeded(snapshot) }

func texts(all []string) []text {
	converted := []text{}
	for _, one := range all {
		converted = append(converted, text(one))
	}
	return converted
}

var pageFunctions = template.FuncMap{
	"bytes":     words.Bytes,
	"number":    words.Number,
	"count":     words.Count,
	"change":    func(n int64) string { return words.Signed(n, words.Bytes) },
	"text":      func(s string) string { return text(s).String() },
	"long":      func(s string) string { return longText(s).String() },
	"nameOf":    result.NameOf,
	"allocated": result.WordAllocated,
	"trend":     func(n int64) string { return [...]string{"down", "", "up"}[cmp.Compare(n, 0)+1] },
}

var templates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("page.html").Funcs(pageFunctions).ParseFS(assets, "assets/*.html")
})

func renderReport(contents *Contents, layout *Layout, references References) ([]byte, error) {
	current := contents.Current
	data := &pageData{
		Session: Session{Snapshot: current.Name, Pairs: layout.pairs, Packages: current.Packages},
		Sheets:  layout.sheets, Whys: layout.usedWhys(), Objects: map[string]map[uint32]*object{},
	}
	data.Session.SetShell(contents.ShellsCurrent, slices.Collect(maps.Keys(references)))
	for snapshot, found := range references {
		data.Objects[snapshot] = layout.referenced(snapshot, found)
	}
	p := page{Contents: contents, Redact: current.Redact, Data: data}
	if err := p.addAssets("embedded.js"); err != nil {
		return nil, err
	}
	return p.render("page.html")
}

// ServedPage is the page without any of a heap, and the content security policy to send it with.
func ServedPage(redact bool) (html []byte, policy string, err error) {
	p := page{Served: true, Redact: redact}
	if err := p.addAssets("fetched.js"); err != nil {
		return nil, "", err
	}
	p.Policy += "; connect-src 'self'"
	html, err = p.render("page.html")
	return html, p.Policy, err
}

// ServedContents is the part of a ServedPage that shows some contents.
func ServedContents(contents *Contents) ([]byte, error) {
	return page{Contents: contents, Served: true, Redact: contents.Current.Redact}.render("contents")
}

// addAssets takes the script that is the source of the rows.
func (p *page) addAssets(source string) error {
	style, err := joinAssets("page.css", "timeline.css", "explorer.css", "object.css", "print.css")
	if err != nil {
		return err
	}
	script, err := joinAssets("common.js", "address.js", source, "grid.js", "grid_drawing.js", "why.js", "object.js", "controls.js", "explorer.js", "icicle.js", "timeline.js")
	if err != nil {
		return err
	}
	// A page that makes no request cannot import, so the modules become one with the script that uses them.
	module, err := joinAssets("trail.mjs", "theme.mjs", "print.mjs", "main.js")
	if err != nil {
		return err
	}
	p.Module = template.JS(module)
	p.Style = template.CSS(style)
	p.Script = template.JS(script)
	// The browser then refuses any other script, and every request.
	p.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src " + digest(style) + "; script-src " + digest(script) + " " + digest(module)
	return nil
}

func (p page) render(name string) ([]byte, error) {
	all, err := templates()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = all.ExecuteTemplate(&out, name, p)
	return out.Bytes(), err
}

func joinAssets(names ...string) (string, error) {
	var joined []byte
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", err
		}
		joined = append(append(joined, '\n'), content...)
	}
	// A browser drops the carriage returns of a Windows checkout before it takes the digest.
	return strings.ReplaceAll(string(joined), "\r", ""), nil
}

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
