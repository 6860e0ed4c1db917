package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/values"
)

// maxSteps bounds a value such as .a.b.c, since each step gets a table of all classes.
const maxSteps = 64

var (
	fieldName     = regexp.MustCompile(`^[\p{L}\p{N}_$#]+`)
	attributeName = regexp.MustCompile(`^[\p{L}_$][\p{L}\p{N}_$]*`)
)

func attributeNames() (names []string) {
	for _, attribute := range values.Attributes() {
		names = append(names, string(attribute))
	}
	return names
}

// ParseValues reads a word of values with commas between them, such as
// class,.items.length. A fault is an *Error.
func ParseValues(word Word) (terms []values.Term, err error) {
	for at := 0; ; {
		term, err := readValue(word.Text[at:], word.Offset+at)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
		at += len(term.Text)
		if at == len(word.Text) {
			return terms, nil
		}
		if word.Text[at] != ',' {
			return nil, Errorf(word.Offset+at, "the value %s is complete before %q", term.Text, word.Text[at:])
		}
		at = skipBlanks(word.Text, at+1)
	}
}

// readValue reads the value that text starts with. offset is that of text in the line.
func readValue(text string, offset int) (values.Term, error) {
	if !strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "[") {
		return readAttribute(text, offset)
	}
	var term values.Term
	at := 0
	// A point by itself is the object, and one may stand before a first bracket.
	if text[0] == '.' && !fieldName.MatchString(text[1:]) && !strings.HasPrefix(text, "..") {
		at = 1
	}
	for at < len(text) && (text[at] == '.' || text[at] == '[') {
		if len(term.Steps) == maxSteps {
			return term, Errorf(offset+at, "a value has more steps than the limit of %d", maxSteps)
		}
		step, length, err := readStep(text[at:], offset+at)
		if err != nil {
			return term, err
		}
		term.Steps = append(term.Steps, step)
		at += length
	}
	term.Text = text[:at]
	return term, nil
}

func readAttribute(text string, offset int) (values.Term, error) {
	name := attributeName.FindString(text)
	known := attributeNames()
	switch {
	case name == "":
		return values.Term{}, Errorf(offset, "a value is missing here: a field such as .name, or one of %s", strings.Join(known, ", "))
	case !slices.Contains(known, name):
		return values.Term{}, Errorf(offset, "%q is no value: a field starts with a point, as in .%s, and the others are %s", name, name, strings.Join(known, ", "))
	case strings.HasPrefix(text[len(name):], ".") || strings.HasPrefix(text[len(name):], "["):
		return values.Term{}, Errorf(offset, "nothing can follow %s; a field of that name is .%[1]s", name)
	}
	return values.Term{Text: name, Attribute: values.Attribute(name)}, nil
}

// readStep reads ".name" or "[key]".
func readStep(text string, offset int) (step values.Step, length int, err error) {
	if text[0] == '.' {
		name := fieldName.FindString(text[1:])
		if name == "" {
			return step, 0, Errorf(offset+1, `a field's name is missing after the point; write an unusual one as ["a b"]`)
		}
		return values.Step{Name: name}, 1 + len(name), nil
	}
	if len(text) > 1 && (text[1] == '"' || text[1] == '\'') {
		key, end := readQuote(text, 1)
		if end < 0 || !strings.HasPrefix(text[end:], "]") {
			return step, 0, Errorf(offset, `this key is never closed with %c]`, text[1])
		}
		return values.Step{Key: values.Datum{Kind: values.String, Text: key}}, end + 1, nil
	}
	key, _, closed := strings.Cut(text[1:], "]")
	if !closed {
		return step, 0, Errorf(offset, `this "[" is never closed`)
	}
	step.Key, err = readKey(key, offset+1)
	return step, len(key) + len("[]"), err
}

// readKey reads a key that is not in quotes.
func readKey(text string, offset int) (values.Datum, error) {
	if datum, ok := readConstant(text); ok {
		return datum, nil
	}
	if number, ok := readNumber(text); ok {
		return number, nil
	}
	if fieldName.FindString(text) != text || text == "" {
		return values.Datum{}, Errorf(offset, `%q is no index or key, such as [0] or ["name"]`, text)
	}
	return values.Datum{Kind: values.Name, Text: text}, nil
}

// readConstant reads null, a boolean, or an object's id, which goes into Int.
func readConstant(text string) (_ values.Datum, ok bool) {
	switch text {
	case "null":
		return values.Datum{Kind: values.Null}, true
	case "undefined":
		return values.Datum{Kind: values.Null, Text: text}, true
	case "true":
		return values.Datum{Kind: values.Bool, Int: 1}, true
	case "false":
		return values.Datum{Kind: values.Bool}, true
	}
	digits, isID := strings.CutPrefix(text, "@")
	id, err := strconv.ParseUint(digits, 10, 32)
	return values.Datum{Kind: values.Reference, Int: int64(id)}, isID && err == nil
}

var hexadecimal = regexp.MustCompile(`^[-+]?0[xX][0-9a-fA-F]+$`)

// readNumber reads a number as a program writes it, or a size.
func readNumber(text string) (_ values.Datum, ok bool) {
	base := 10
	if hexadecimal.MatchString(text) {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return values.Datum{Kind: values.Int, Int: n}, true
	}
	isWord := text == "NaN" || strings.TrimPrefix(text, "-") == "Infinity"
	if f, err := strconv.ParseFloat(text, 64); err == nil && (isWord || startsAsNumber.MatchString(strings.TrimPrefix(text, "-"))) {
		return values.Number(f), true
	}
	unsigned, isNegative := strings.CutPrefix(text, "-")
	if fraction.MatchString(unsigned) {
		f, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(text), 64)
		return values.Number(f), err == nil
	}
	n, err := ParseSize(unsigned)
	if isNegative {
		n = -n
	}
	return values.Datum{Kind: values.Int, Int: n}, err == nil
}
