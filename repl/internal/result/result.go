// Package result holds what commands return. A result is plain data whose fields
// are its JSON, and it knows how to lay itself out on a page.
package result

import (
	hs "github.com/heapsh/heapsh/heapsnapshot"
	"github.com/heapsh/heapsh/heapsnapshot/words"
	"github.com/heapsh/heapsh/repl/internal/render"
)

// Result is the answer of one command.
type Result interface {
	Draw(p *render.Page)
}

// Tabular is a result that has a form in CSV.
type Tabular interface {
	Table() *render.Table
}

// Check is a result that can fail a build.
type Check interface {
	Failed() bool
}

// Failure is the JSON of a command that ended in an error.
type Failure struct {
	Error string `json:"error"`
	// Column counts characters from 1. It is left out if the error is at no one place.
	Column int `json:"column,omitempty"`
}

// JSON is the object that stands for a command's Result or Failure, with its warnings.
func JSON(command string, answer any, warnings []string) ([]byte, error) {
	// A timeline's key of that name has the warnings of its watch, each with its time.
	// The command gives none of its own.
	if _, isTimeline := answer.(*Timeline); isTimeline {
		return render.JSON(command, answer)
	}
	return render.JSON(command, answer, struct {
		Warnings []string `json:"warnings"`
	}{append([]string{}, warnings...)})
}

// Nothing is the result of a command that has nothing to say.
type Nothing struct{}

// Draw implements Result.
func (Nothing) Draw(*render.Page) {}

// Written is the result of a command that writes files.
type Written struct {
	File string `json:"file"`
	// Summary says what the file holds.
	Summary string `json:"summary"`
	// Beside lists other files that were written along with it.
	Beside []string `json:"beside,omitempty"`
}

// Draw implements Result.
func (r *Written) Draw(p *render.Page) {
	p.Text("Wrote " + r.File + ": " + r.Summary + ".")
	for _, file := range r.Beside {
		p.Text("Wrote " + file + " beside it.")
	}
}

const emptySet = "No objects: the set is empty."

// amount is like "1,200 objects, 3.5 MiB".
func amount(t hs.Total) string { return words.Count(t.Count, "object") + ", " + words.Bytes(t.Bytes) }

// Omitted is the rows that a limit left out.
type Omitted struct {
	Rows int64 `json:"rows"`
	hs.Total
}

func (o Omitted) note(p *render.Page, noun string) {
	if o.Rows > 0 {
		p.Note("… and " + words.Count(o.Rows, "more "+noun) + ": " + amount(o.Total) + " (-n -1 shows all)")
	}
}

// Cut keeps the first limit rows, or all if it is negative, and sums up the rest.
func Cut[T any](rows []T, limit int, total func(T) hs.Total) (kept []T, all hs.Total, omitted Omitted) {
	for i, row := range rows {
		all = all.Plus(total(row))
		if limit >= 0 && i >= limit {
			omitted = Omitted{Rows: omitted.Rows + 1, Total: omitted.Plus(total(row))}
		}
	}
	return rows[:len(rows)-int(omitted.Rows)], all, omitted
}

// Omit is what is left of all, which takes so many rows, beside the rows that are shown.
func Omit[T any](all hs.Total, rows int64, shown []T, total func(T) hs.Total) Omitted {
	for _, row := range shown {
		all = all.Minus(total(row))
	}
	return Omitted{Rows: rows - int64(len(shown)), Total: all}
}

// Partial is a table that a limit may have cut.
type Partial interface {
	OmittedRows() int64
}

// Remainder is embedded in the results that have a limit on their rows.
type Remainder struct {
	Omitted Omitted `json:"omitted"`
}

// OmittedRows implements Partial.
func (r Remainder) OmittedRows() int64 { return r.Omitted.Rows }
