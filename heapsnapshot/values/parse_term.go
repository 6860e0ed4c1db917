package values

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/heapsnapshot/lex"
	"github.com/heapsh/heapsh/heapsnapshot/words"
)

// maxSteps bounds a value such as .a.b.c, since each step gets a table of all classes.
const maxSteps = 64

var (
	plainField    = regexp.MustCompile(`^[\p{L}\p{N}_$#]+`)
	attributeName = regexp.MustCompile(`^[\p{L}_$][\p{L}\p{N}_$]*`)
)

// AttributeNames is Attributes as they are typed.
func AttributeNames() (names []string) {
	for _, attribute := range Attributes() {
		names = append(names, string(attribute))
	}
	return names
}

// maxTerms is the most columns of a table.
const maxTerms = 1000

// ParseTerms reads terms with commas between them, such as
// class,.items.length. A fault is a *lex.Error.
func ParseTerms(text string, offset int) (terms []Term, err error) {
	for at := 0; ; {
		if len(terms) == maxTerms {
			return nil, lex.Errorf(offset+at, "there are more values than the limit of %s", words.Number(maxTerms))
		}
		term, err := ParseTerm(text[at:], offset+at)
		if err != nil {
			return nil, err
		}
		terms = append(terms, term)
		at += len(term.Text)
		if at == len(text) {
			return terms, nil
		}
		if text[at] != ',' {
			return nil, lex.Errorf(offset+at, "the value %s is complete before %q", term.Text, text[at:])
		}
		at = lex.SkipBlanks(text, at+1)
	}
}

// ParseTerm reads the term that text starts with. offset is that of text in the line.
func ParseTerm(text string, offset int) (Term, error) {
	if !strings.HasPrefix(text, ".") && !strings.HasPrefix(text, "[") {
		return readAttribute(text, offset)
	}
	var term Term
	at := 0
	// A point by itself is the object, and one may stand before a first bracket.
	if text[0] == '.' && !plainField.MatchString(text[1:]) && !strings.HasPrefix(text, "..") {
		at = 1
	}
	for at < len(text) && (text[at] == '.' || text[at] == '[') {
		if len(term.Steps) == maxSteps {
			return term, lex.Errorf(offset+at, "a value has more steps than the limit of %d", maxSteps)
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

func readAttribute(text string, offset int) (Term, error) {
	name := attributeName.FindString(text)
	known := AttributeNames()
	switch {
	case name == "":
		return Term{}, lex.Errorf(offset, "a value is missing here: a field such as .name, or one of %s", strings.Join(known, ", "))
	case !slices.Contains(known, name):
		return Term{}, lex.Errorf(offset, "%q is no value: a field starts with a point, as in .%s, and the others are %s", name, name, strings.Join(known, ", "))
	case strings.HasPrefix(text[len(name):], ".") || strings.HasPrefix(text[len(name):], "["):
		return Term{}, lex.Errorf(offset, "nothing can follow %s; a field of that name is .%[1]s", name)
	}
	return Term{Text: name, Attribute: Attribute(name)}, nil
}

// readStep reads ".name" or "[key]".
func readStep(text string, offset int) (step Step, length int, err error) {
	if text[0] == '.' {
		name := plainField.FindString(text[1:])
		if name == "" {
			return step, 0, lex.Errorf(offset+1, `a field's name is missing after the point; write an unusual one as ["a b"]`)
		}
		return Step{Name: name}, 1 + len(name), nil
	}
	if len(text) > 1 && (text[1] == '"' || text[1] == '\'') {
		key, end := lex.ReadQuote(text, 1)
		if end < 0 || !strings.HasPrefix(text[end:], "]") {
			return step, 0, lex.Errorf(offset, `this key is never closed with %c]`, text[1])
		}
		return Step{Key: Datum{Kind: String, Text: key}}, end + 1, nil
	}
	key, _, closed := strings.Cut(text[1:], "]")
	if !closed {
		return step, 0, lex.Errorf(offset, `this "[" is never closed`)
	}
	step.Key, err = readKey(key, offset+1)
	return step, len(key) + len("[]"), err
}

// readKey reads a key that is not in quotes.
func readKey(text string, offset int) (Datum, error) {
	if datum, ok := readConstant(text); ok {
		return datum, nil
	}
	if number, ok := readNumber(text); ok {
		return number, nil
	}
	if plainField.FindString(text) != text || text == "" {
		return Datum{}, lex.Errorf(offset, `%q is no index or key, such as [0] or ["name"]`, text)
	}
	return Datum{Kind: Name, Text: text}, nil
}

// readConstant reads null, a boolean, or an object's id, which goes into Int.
func readConstant(text string) (_ Datum, ok bool) {
	switch text {
	case "null":
		return Datum{Kind: Null}, true
	case "undefined":
		return Datum{Kind: Null, Text: text}, true
	case "true":
		return Datum{Kind: Bool, Int: 1}, true
	case "false":
		return Datum{Kind: Bool}, true
	}
	digits, isID := strings.CutPrefix(text, "@")
	id, err := strconv.ParseUint(digits, 10, 32)
	return Datum{Kind: Reference, Int: int64(id)}, isID && err == nil
}

var hexadecimal = regexp.MustCompile(`^[-+]?0[xX][0-9a-fA-F]+$`)

// readNumber reads a number as a program writes it, or a size.
func readNumber(text string) (_ Datum, ok bool) {
	base := 10
	if hexadecimal.MatchString(text) {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); err == nil {
		return Datum{Kind: Int, Int: n}, true
	}
	isWord := text == "NaN" || strings.TrimPrefix(text, "-") == "Infinity"
	if f, err := strconv.ParseFloat(text, 64); err == nil && (isWord || lex.StartsAsNumber(strings.TrimPrefix(text, "-"))) {
		return numberDatum(f), true
	}
	unsigned, isNegative := strings.CutPrefix(text, "-")
	if fraction.MatchString(unsigned) {
		f, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(text), 64)
		return numberDatum(f), err == nil
	}
	n, err := lex.ParseSize(unsigned)
	if isNegative {
		n = -n
	}
	return Datum{Kind: Int, Int: n}, err == nil
}

// IsPlainField reports whether a field can follow a point as it is, with no quotes.
func IsPlainField(name string) bool { return plainField.FindString(name) == name }
