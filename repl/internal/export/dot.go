package export

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/views"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

const dotHeader = `digraph retainers {
  graph [label=%s, labelloc=t, fontname="Helvetica", fontsize=13, pad=0.3, nodesep=0.4];
  node [shape=box, style="rounded,filled", fillcolor="#f4f5f7", color="#9aa3af", fontname="Helvetica", fontsize=11, margin="0.15,0.08"];
  edge [color="#9aa3af", fontname="Helvetica", fontsize=10];
`

// Dot writes a diagram in the language of Graphviz, with the roots at the top.
func Dot(ctx context.Context, w io.Writer, diagram *views.Diagram, title string) error {
	heading := []string{title}
	if rest := diagram.Omitted; rest.Count > 0 {
		heading = append(heading, "Not drawn: "+words.Count(rest.Count, "more object")+" of the set, "+words.Bytes(rest.Bytes))
	}
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	_, _ = fmt.Fprintf(out, dotHeader, quote(heading...))
	for i, box := range diagram.Boxes {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		_, _ = fmt.Fprintf(out, "  n%d [label=%s%s];\n", i, quote(boxLines(box)...), boxStyle(box))
	}
	for _, arrow := range diagram.Arrows {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		style := ""
		if arrow.Main {
			style = `, color="#1f2937", penwidth=1.6, weight=4`
		}
		_, _ = fmt.Fprintf(out, "  n%d -> n%d [label=%s%s];\n", arrow.From, arrow.To, quote(" "+arrow.Label), style)
	}
	_, _ = out.WriteString("}\n")
	return out.Flush()
}

func boxLines(box *views.Box) []string {
	if box.Label != "" {
		return []string{box.Label}
	}
	lines := []string{fmt.Sprintf("%s @%d", box.Title, box.ID)}
	if box.Detail != "" {
		lines = append(lines, box.Detail)
	}
	if box.Mark == views.MarkDead {
		lines = append(lines, "garbage")
	} else {
		lines = append(lines, "retains "+words.Bytes(box.Retained))
	}
	if box.Count > 1 {
		lines = append(lines, "one of "+words.Number(box.Count)+" held alike, "+words.Bytes(box.Bytes)+" in all")
	}
	if box.Undrawn > 0 {
		lines = append(lines, words.Count(int64(box.Undrawn), "more reference")+" not drawn")
	}
	return lines
}

func boxStyle(box *views.Box) string {
	var style string
	switch {
	case box.Label != "":
		style = `, style=filled, fillcolor="#dbeafe", color="#3b82f6"`
	case box.Asked:
		style = `, fillcolor="#ffe8cc", color="#d9730d", penwidth=2`
	}
	if box.Mark == views.MarkDead {
		style += `, style="rounded,filled,dashed"`
	}
	return style
}

// Graphviz reads escapes such as \N, and entities such as &lt;, even between quotes.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\ufffe", `\\ufffe`, "\uffff", `\\uffff`)

// quote makes a label that shows each line as it is.
func quote(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = dotEscapes.Replace(printable(line))
	}
	return `"` + strings.Join(escaped, `\n`) + `"`
}
