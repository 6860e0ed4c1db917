package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/loader/watch"
	"github.com/heapsh/heapsh/repl/internal/result"
)

// The chart's curves are drawn in these units, and stretched to the page.
const chartWidth, chartHeight = 1000, 200

// mostMoments bounds the marks, the snapshots and the rises that are listed.
const mostMoments = 40

// chart is a timeline, laid out for SVG.
type chart struct {
	// The curves are the data of paths.
	Used, External, Capacity, RSS, Collections string

	Levels, Times []tick
	Moments       []moment
	// Pruned counts the moments that are not listed.
	Pruned  int64
	Highest watch.Sample
	// Readings is what the script tells of the point under the pointer.
	Readings []reading
}

// reading is one point of a chart.
type reading struct {
	// At is its place, from 0 to 1.
	At       float64 `json:"at"`
	Time     string  `json:"time"`
	Used     int64   `json:"used"`
	External int64   `json:"external"`
	RSS      int64   `json:"rss"`
}

// ReadingsJSON is the Readings for an attribute.
func (c *chart) ReadingsJSON() (string, error) {
	spelled, err := json.Marshal(c.Readings)
	return string(spelled), err
}

// tick is a label on an axis.
type tick struct{ At, Label string }

// moment is a mark, a snapshot or the start of a rise.
type moment struct {
	At, Time   string
	Number     int
	IsSnapshot bool
	Text       string
	// Lift parts the signs of moments that are close together.
	Lift int

	millis int64
}

func newChart(t *result.Timeline, redact bool) *chart {
	span := max(t.Millis, 1)
	points := perColumn(t.WithPeaks(), t.Millis)
	var highest int64
	for _, p := range points {
		highest = max(highest, p.Level(), p.Capacity+p.External, p.RSS)
	}
	step := int64(1024)
	for step*5 < highest {
		step *= 2
	}
	top := (highest/step + 1) * step
	x := func(millis int64) float64 { return chartWidth * float64(millis) / float64(span) }
	// A watch leaves samples out while nothing changes, so each holds until the next.
	curve := func(bytes func(watch.Point) int64) string {
		var path strings.Builder
		for i, p := range points {
			y := chartHeight * (1 - float64(bytes(p))/float64(top))
			if i == 0 {
				fmt.Fprintf(&path, "M0 %.1f", y)
			} else {
				fmt.Fprintf(&path, "H%.1fV%.1f", x(p.Millis), y)
			}
		}
		return fmt.Sprintf("%sH%d", cmp.Or(path.String(), fmt.Sprintf("M0 %d", chartHeight)), chartWidth)
	}
	floor := fmt.Sprintf("V%dH0Z", chartHeight)
	c := &chart{
		Used:     curve(func(p watch.Point) int64 { return p.Used }) + floor,
		External: curve(watch.Point.Level) + floor,
		Capacity: curve(func(p watch.Point) int64 { return max(p.Capacity, p.Used) + p.External }) + floor,
		RSS:      curve(func(p watch.Point) int64 { return p.RSS }),
		Highest:  t.Highest().Sample,
	}
	for _, p := range points {
		const digits = 1e4
		at := math.Round(x(p.Millis)/chartWidth*digits) / digits
		c.Readings = append(c.Readings, reading{At: at, Time: t.Clock(p.Millis), Used: p.Used, External: p.External, RSS: p.RSS})
		if p.FullCollections > 0 {
			c.Collections += fmt.Sprintf("M%.1f %dv-8", x(p.Millis), chartHeight)
		}
	}
	for level := step; level < top; level += step {
		c.Levels = append(c.Levels, tick{fmt.Sprintf("%.1f", chartHeight*(1-float64(level)/float64(top))), strings.Replace(words.Bytes(level), ".0", "", 1)})
	}
	const quarters = 4
	for i := range int64(quarters + 1) {
		c.Times = append(c.Times, tick{words.Percent(i, quarters), t.Clock(span / quarters * i)})
	}
	c.addMoments(t, span, redact)
	return c
}

// perColumn keeps the highest point of each column, so that no spike is lost.
func perColumn(all []watch.Point, millis int64) (points []watch.Point) {
	stretch := millis/chartWidth + 1
	for _, p := range all {
		if last := len(points) - 1; last > 0 && points[last].Millis/stretch == p.Millis/stretch {
			points[last] = points[last].Merge(p)
		} else {
			points = append(points, p)
		}
	}
	return points
}

func (c *chart) addMoments(t *result.Timeline, span int64, redact bool) {
	for _, mark := range t.Marks[:min(len(t.Marks), mostMoments)] {
		if redact {
			mark.Text = "a mark" // the program chooses the text
		}
		c.Moments = append(c.Moments, moment{millis: mark.Millis, Text: mark.Text})
	}
	for _, shot := range t.Snapshots[max(0, len(t.Snapshots)-mostMoments):] {
		text := "Snapshot " + shot.Name + ", " + words.Bytes(shot.HeapBytes)
		if shot.File == "" {
			text += " (not kept)"
		}
		c.Moments = append(c.Moments, moment{millis: shot.Millis, Text: text, IsSnapshot: true})
	}
	rises := t.Rises()
	for _, rise := range rises[:min(len(rises), mostMoments)] {
		c.Moments = append(c.Moments, moment{millis: rise.Millis, Text: "A rise, " + rise.Text})
	}
	c.Pruned = int64(len(t.Marks) + len(t.Snapshots) + len(rises) - len(c.Moments))
	slices.SortStableFunc(c.Moments, func(a, b moment) int { return cmp.Compare(a.millis, b.millis) })
	const signHeight, lanes = 20, 3
	for i := range c.Moments {
		m := &c.Moments[i]
		m.Number = i + 1
		m.Time = t.Clock(m.millis)
		m.At = fmt.Sprintf("%.2f%%", 100*float64(m.millis)/float64(span))
		if i > 0 && m.millis-c.Moments[i-1].millis < span/30 {
			m.Lift = (c.Moments[i-1].Lift + signHeight) % (lanes * signHeight)
		}
	}
}
