package render

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// CSV writes a table with a header and exact numbers.
func CSV(t *Table) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	write := func(field func(column int) string) {
		var record []string
		for i, column := range t.Columns {
			if column.Key != "" {
				record = append(record, field(i))
			}
		}
		_ = w.Write(record) // a buffer cannot fail
	}
	write(func(i int) string { return t.Columns[i].Key })
	for _, row := range t.Rows {
		write(func(i int) string {
			if row[i].isNumber {
				return row[i].exact
			}
			return inert(words.Printable(row[i].Text))
		})
	}
	w.Flush()
	return out.Bytes()
}

// inert keeps a spreadsheet from taking text for a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimSpace(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

// JSON writes a struct as one line, with "command" for its first key.
func JSON[T any](command string, value T) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	line := fmt.Appendf(nil, `{"command":%q`, command)
	members := strings.TrimSpace(body.String())[1:]
	if members != "}" {
		line = append(line, ',')
	}
	// The encoder lets through some characters that steer a terminal.
	for _, r := range members {
		if text := string(r); r >= 0x7f && words.Printable(text) != text {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = append(line, text...)
		}
	}
	return append(line, '\n'), nil
}
