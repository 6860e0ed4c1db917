package result

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Timeline is the result of timeline.
type Timeline struct {
	*watch.Timeline
	Spikes []watch.Account `json:"spikes"`
	// Folder has its snapshots.
	Folder string `json:"-"`
}

// NewTimeline is for a watch that is over, or was read from its folder.
func NewTimeline(t *watch.Timeline, folder string) *Timeline {
	return &Timeline{Timeline: t, Spikes: append([]watch.Account{}, t.Accounts()...), Folder: folder}
}

const (
	chartRows = 12
	// plainWidth is that of a chart where there is no terminal, and widest that on a large one.
	plainWidth, widest = 80, 160
	shownMarks         = 30
	shownSpikes        = 30
)

// clock spells a time since the start, such as "1:05.2".
func clock(millis int64) string {
	tenths := millis / 100
	if minutes := tenths / 600; minutes >= 60 {
		return fmt.Sprintf("%d:%02d:%02d", minutes/60, minutes%60, tenths/10%60)
	}
	return fmt.Sprintf("%d:%02d.%d", tenths/600, tenths/10%60, tenths%10)
}

// Clock spells a time as the timeline's text does.
func (*Timeline) Clock(millis int64) string { return clock(millis) }

// stop spells an upper bound on a time, so it rounds up.
func stop(millis int64) string {
	if millis < 999 {
		return fmt.Sprintf("%d ms", millis+1)
	}
	return fmt.Sprintf("%.1f s", float64(millis/100+1)/10)
}

// Table implements Tabular.
func (r *Timeline) Table() *render.Table {
	t := &render.Table{Columns: []render.Column{{Key: "ms"}, {Key: "used"}, {Key: "capacity"}, {Key: "external"}, {Key: "rss"}, {Key: "collections"}, {Key: "full_collections"}}}
	for _, p := range r.Points {
		t.Add(render.Number(p.Millis), render.Bytes(p.Used), render.Bytes(p.Capacity), render.Bytes(p.External), render.Bytes(p.RSS),
			render.Number(p.Collections), render.Number(p.FullCollections))
	}
	return t
}

// Draw implements Result.
func (r *Timeline) Draw(p *render.Page) {
	p.Wrap(render.Span{}, render.Strong.Of(fmt.Sprintf("%s, watched for %s from %s", capital(strings.TrimPrefix(subject(r.Runtime, r.Isolate), "the ")), clock(r.Millis), r.Time.UTC().Format(time.DateTime+" MST"))))
	if len(r.Points) == 0 {
		p.Text("The timeline has no samples.")
	} else {
		drawChart(p, r.Timeline, r.Millis, chartRows)
		drawLegend(p, "highest", r.Highest().Sample)
	}
	t := &render.Table{Headless: true, Columns: []render.Column{{}, {}, {Squeeze: render.CutEnd}}}
	type row struct {
		millis int64
		sign   render.Span
		text   string
	}
	var rows []row
	for _, shot := range r.Snapshots {
		rows = append(rows, row{shot.Millis, shotSign(shot), describeShot(shot.Snapshot, r.IsV8())})
	}
	rises := r.Rises()
	for _, rise := range rises[:min(len(rises), shownSpikes)] {
		rows = append(rows, row{rise.Millis, riseSign, rise.Text})
	}
	for i, mark := range r.Marks[:min(len(r.Marks), shownMarks)] {
		rows = append(rows, row{mark.Millis, markSign(i), mark.Text})
	}
	for _, warning := range r.Warnings {
		rows = append(rows, row{warning.Millis, render.Notice.Of("!"), warning.Text})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(a.millis, b.millis) })
	for _, row := range rows {
		t.Add(render.Figure(row.millis, clock(row.millis)).Styled(render.Faint), render.Cell{Span: row.sign}, render.Text(row.text))
	}
	p.Line()
	p.Table(t)
	if more := len(r.Marks) - shownMarks; more > 0 {
		p.Note("… and " + words.Count(int64(more), "more mark") + " (--format json lists all)")
	}
	if more := len(rises) - shownSpikes; more > 0 {
		p.Note("… and " + words.Count(int64(more), "more spike") + " (--format json lists all)")
	}
	p.Text(r.End())
}

// End says how the watch ended.
func (r *Timeline) End() string {
	if r.Message == "" {
		return "The timeline has no end: the watch still runs, or was killed."
	}
	return r.Message
}

// Highest is the first of WithPeaks at which all heaps together had most.
func (r *Timeline) Highest() (highest watch.Point) {
	for _, p := range r.WithPeaks() {
		if p.Level() > highest.Level() {
			highest = p
		}
	}
	return highest
}

// WithPeaks is the samples along with the moments between two of them that a snapshot or a
// spike has measured, where those are higher. Such a point has the other figures of the sample before.
func (r *Timeline) WithPeaks() []watch.Point {
	points := slices.Clone(r.Points)
	add := func(millis, level int64) {
		i := sort.Search(len(points), func(i int) bool { return points[i].Millis > millis })
		if i == 0 || level <= points[i-1].Level() {
			return
		}
		peak := points[i-1]
		peak.Millis = millis
		peak.Used = level - peak.External
		peak.Collections = 0
		peak.FullCollections = 0
		points = slices.Insert(points, i, peak)
	}
	for _, shot := range r.Snapshots {
		add(shot.Millis, shot.HeapBytes)
	}
	for _, spike := range r.Spikes {
		add(spike.HighMillis, spike.HighBytes+spike.OtherBytes)
	}
	return points
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

var riseSign = render.Accent.Of("↗")

// Rises tells of each spike at its start. Of a timeline that lists none, the chart shows all that is known.
func (r *Timeline) Rises() (rises []watch.Note) {
	if r.Runtime == "" {
		return nil
	}
	for _, spike := range r.Spikes {
		rises = append(rises, watch.Note{Millis: spike.LowMillis, Text: describeRise(spike)})
	}
	return rises
}

// describeRise names the function that had the largest part in it.
func describeRise(a watch.Account) string {
	text := fmt.Sprintf("up %s by %s", words.Bytes(a.Rise()), clock(a.HighMillis))
	if a.IsTurnover {
		text = fmt.Sprintf("collected, and at %s by %s", words.Bytes(a.HighBytes), clock(a.HighMillis))
	}
	if a.Heap != "" {
		text += ", isolate " + a.Heap
	}
	if len(a.Allocations) > 0 {
		top := a.Allocations[0]
		text += fmt.Sprintf(": %s in %s", percent(top.Share), top.Function)
		if top.Location != "" {
			text += ", " + path.Base(filepath.ToSlash(top.Location))
		}
	}
	return text
}

func describeShot(s watch.Snapshot, isV8 bool) string {
	file := s.File
	if file == "" {
		file = s.Name + " (not kept)"
	}
	// V8's own figure for its heap differs from the sum of the snapshot, which the verdict gives.
	size := " heap of " + words.Bytes(s.HeapBytes) + ","
	if isV8 {
		size = ""
	}
	return fmt.Sprintf("%s:%s stopped the app for at most %s", file, size, stop(s.StoppedMillis))
}

// shotSign is a capital for a snapshot that is on disk.
func shotSign(shot watch.Shot) render.Span {
	letter := "S"
	kind, _, _ := strings.Cut(shot.Name, "-")
	switch {
	case shot.OfSpike > 0 && kind != watch.Climb:
		letter = "P"
	case slices.Contains([]string{watch.Before, watch.Climb, watch.Peak, watch.After}, kind) && (kind == shot.Name || shot.Heap != "" || shot.OfSpike > 0):
		letter = strings.ToUpper(kind[:1])
	}
	if shot.File == "" {
		return render.Faint.Of(strings.ToLower(letter))
	}
	return render.Strong.Of(letter)
}

func markSign(index int) render.Span {
	const signs = "123456789abcdefghijklmnopqrstuvwxyz"
	if index >= len(signs) {
		return render.Notice.Of("+")
	}
	return render.Notice.Of(signs[index : index+1])
}

// drawChart spreads the first span milliseconds over the page. A column has the
// highest sample of its time, so that no spike is lost.
func drawChart(p *render.Page, t *watch.Timeline, span int64, rows int) {
	width := max(10, min(cmp.Or(p.Width, plainWidth), widest)-render.ChartMargin)
	column := func(millis int64) int { return int(min(millis*int64(width)/max(span, 1), int64(width-1))) }
	points := make([]watch.Point, width)
	seen := make([]bool, width)
	last := make([]watch.Point, width)
	for _, point := range t.Points {
		i := column(point.Millis)
		points[i] = point.Merge(points[i])
		last[i] = point
		seen[i] = true
	}
	chart := &render.Chart{Bars: make([]render.Bar, width), Rows: rows, Left: clock(0), Right: clock(span)}
	collections := make([]render.Span, width)
	shots := make([]render.Span, width)
	marks := make([]render.Span, width)
	for i := range column(t.Millis) + 1 {
		switch {
		case !seen[i] && i > 0:
			// Samples are left out while nothing changes.
			points[i] = last[i-1]
			last[i] = last[i-1]
		case points[i].FullCollections > 0:
			collections[i] = render.Plain.Of("▾")
		case points[i].Collections > 0:
			collections[i] = render.Faint.Of("·")
		}
		s := points[i].Sample
		chart.Bars[i] = render.Bar{Used: s.Used, External: s.External, Spare: max(0, s.Capacity-s.Used), Dot: s.RSS}
	}
	// Signs that fall together stand side by side, as far as there is room.
	place := func(signs []render.Span, millis int64, sign render.Span) {
		at := column(millis)
		if at == width-1 && signs[at].Text != "" && signs[at-1].Text == "" {
			signs[at-1] = signs[at]
		} else if at < width-1 && signs[at].Text != "" {
			at++
		}
		signs[at] = sign
	}
	for _, shot := range t.Snapshots {
		place(shots, shot.Millis, shotSign(shot))
	}
	for i, mark := range t.Marks {
		place(marks, mark.Millis, markSign(i))
	}
	chart.Strips = []render.Strip{{Title: "gc", Signs: collections}, {Title: "snapshots", Signs: shots}}
	if len(t.Marks) > 0 {
		chart.Strips = append(chart.Strips, render.Strip{Title: "marks", Signs: marks})
	}
	p.Chart(chart)
}

func drawLegend(p *render.Page, title string, s watch.Sample) {
	spans := []render.Span{
		render.Faint.Of(title + " "),
		render.UsedGlyph, render.Plain.Of(" used " + words.Bytes(s.Used) + "  "),
		render.SpareGlyph, render.Plain.Of(" capacity " + words.Bytes(s.Capacity) + "  "),
		render.ExternalGlyph, render.Plain.Of(" external " + words.Bytes(s.External)),
	}
	// A tab does not tell its RSS.
	if s.RSS > 0 {
		spans = append(spans, render.Plain.Of("  "), render.DotGlyph, render.Plain.Of(" RSS "+words.Bytes(s.RSS)))
	}
	p.Line(spans...)
}

// WatchView is the chart of a watch while it runs.
type WatchView struct {
	Timeline *watch.Timeline
	// Taking names the snapshot that is on its way, if any.
	Taking     string
	TakenBytes int64
	// Height is the terminal's.
	Height          int
	HasKeys, IsOver bool
}

// Draw implements Result.
func (v *WatchView) Draw(p *render.Page) {
	t := v.Timeline
	if len(t.Points) == 0 {
		return
	}
	// The axis doubles when it is full, so that the picture does not creep.
	span := int64(10_000)
	for span < t.Millis {
		span *= 2
	}
	title := "now"
	shown := t.Points[len(t.Points)-1]
	if v.IsOver {
		_, shown = t.Extremes()
		title = "highest"
		span = t.Millis
	}
	const otherLines = 8
	if rows := min(chartRows, v.Height-otherLines); rows >= 2 {
		p.Line()
		drawChart(p, t, span, rows)
	}
	drawLegend(p, title, shown.Sample)
	switch {
	case v.IsOver:
		p.Line()
	case v.Taking != "":
		p.Line(render.Notice.Of(clock(t.Millis) + "  taking the snapshot " + v.Taking + ": " + words.Bytes(v.TakenBytes)))
	case v.HasKeys:
		p.Line(render.Faint.Of(clock(t.Millis) + "  s takes a snapshot, m adds a mark, q ends the watch"))
	default:
		p.Line(render.Faint.Of(clock(t.Millis) + "  Ctrl-C ends the watch"))
	}
}
