package render

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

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

// JSON writes one object on one line: the key "command", and then the members of
// each part, which must be a struct.
func JSON(command string, parts ...any) ([]byte, error) {
	line := fmt.Appendf(nil, `{"command":%q`, command)
	for _, part := range parts {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(part); err != nil {
			return nil, err
		}
		members := strings.TrimSuffix(strings.TrimPrefix(encoded.String(), "{"), "}\n")
		if members != "" {
			line = append(line, ',')
			line = appendPrintable(line, members)
		}
	}
	return append(line, "}\n"...), nil
}

// appendPrintable escapes the characters that steer a terminal, some of which the encoder lets through.
func appendPrintable(line []byte, encoded string) []byte {
	for _, r := range encoded {
		if r < 0x7f || words.Printable(string(r)) == string(r) {
			line = utf8.AppendRune(line, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			line = fmt.Appendf(line, `\u%04x`, unit)
		}
	}
	return line
}
