package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/result"
)

//go:embed assets
var assets embed.FS

// page is what the template draws. The verdict and the tiles are plain HTML, so
// that they show where scripts are not allowed.
type page struct {
	*Contents
	// Tile is that of the current snapshot.
	Tile   Tile
	Policy string
	Style  template.CSS
	Script template.JS
	Data   pageData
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

// pageData is what the script draws.
type pageData struct {
	Sheets      []*sheet           `json:"sheets"`
	Comparisons []*comparison      `json:"comparisons,omitempty"`
	Objects     map[uint32]*object `json:"objects"`
	// BuiltIn is the packages of the language's own library.
	BuiltIn []text `json:"builtIn"`
}

func texts(all []string) []text {
	converted := []text{}
	for _, one := range all {
		converted = append(converted, text(one))
	}
	return converted
}

// findingList is the findings of one command: the first in the open, the next folded away.
type findingList struct {
	*result.Findings
	Open, Folded []result.Finding
	Pruned       int64
}

const (
	openFindings = 6
	mostFindings = 50
)

func listFindings(found *result.Findings) findingList {
	all := result.Unfolded(found.Findings)
	open := min(len(all), openFindings)
	shown := min(len(all), mostFindings)
	return findingList{Findings: found, Open: all[:open], Folded: all[open:shown], Pruned: int64(len(all) - shown)}
}

var pageFunctions = template.FuncMap{
	"bytes":    words.Bytes,
	"number":   words.Number,
	"count":    words.Count,
	"change":   func(n int64) string { return words.Signed(n, words.Bytes) },
	"findings": listFindings,
	"text":     func(s string) string { return text(s).String() },
	"unfolded": result.Unfolded,
	"trend":    func(n int64) string { return [...]string{"down", "", "up"}[cmp.Compare(n, 0)+1] },
}

func renderPage(contents *Contents, layout *Layout, references References) ([]byte, error) {
	templates, err := template.New("page.html").Funcs(pageFunctions).ParseFS(assets, "assets/*.html")
	if err != nil {
		return nil, err
	}
	style, err := joinAssets("page.css", "timeline.css", "explorer.css")
	if err != nil {
		return nil, err
	}
	script, err := joinAssets("common.js", "grid.js", "references.js", "explorer.js", "icicle.js", "main.js")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = templates.Execute(&out, page{
		Contents: contents, Tile: contents.Tiles[slices.IndexFunc(contents.Tiles, func(tile Tile) bool { return tile.Current })],
		// The browser then refuses any other script, and every request.
		Policy: "default-src 'none'; img-src data:; style-src " + digest(style) + "; script-src " + digest(script),
		Style:  template.CSS(style), Script: template.JS(script),
		Data: pageData{Sheets: layout.sheets, Comparisons: layout.comparisons, Objects: layout.referenced(references), BuiltIn: texts(contents.BuiltInPackages)},
	})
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
