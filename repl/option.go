package repl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heapsh/heapsh/query"
)

// option is one option of a command. Without a placeholder it is a switch.
type option struct {
	long, short string
	placeholder string
	help        string
	fallback    string
	choices     []string
	check       func(value string) error
}

// The placeholders that say how a value is read.
const (
	placeNumber = "N"
	placeSize   = "SIZE"
	placeFile   = "FILE"
)

func numberOption(long, short string, fallback int, help string) option {
	return option{long: long, short: short, placeholder: placeNumber, help: help, fallback: strconv.Itoa(fallback), check: func(value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < -1 {
			return fmt.Errorf("%q is no number; -1 means no limit", value)
		}
		return nil
	}}
}

func sizeOption(long, fallback, help string) option {
	return option{long: long, placeholder: placeSize, help: help, fallback: fallback, check: func(value string) error {
		_, err := query.ParseSize(value)
		return err
	}}
}

// choiceOption takes one of some words, by default the first.
func choiceOption(long, help string, choices ...string) option {
	return option{long: long, placeholder: strings.Join(choices, "|"), help: help, fallback: choices[0], choices: choices, check: func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%q is none of %s", value, strings.Join(choices, ", "))
		}
		return nil
	}}
}

func (o option) usage() string {
	usage := "--" + o.long
	if o.short != "" {
		usage = "-" + o.short + ", " + usage
	}
	return strings.TrimSpace(usage + " " + o.placeholder)
}

func (o option) meaning() string {
	if o.fallback == "" || o.fallback == "-1" {
		return o.help
	}
	return o.help + " (default " + o.fallback + ")"
}

var optionWord = regexp.MustCompile(`^--?[A-Za-z]`)

// takeOptions moves a command's options, wherever they stand, from c.words to
// c.options, and blanks them out of c.rest.
func (c *call) takeOptions() error {
	words, rest := c.words, []byte(c.rest)
	c.words, c.options = nil, map[string]query.Word{}
	for len(words) > 0 {
		word := words[0]
		if words = words[1:]; word.Quoted || !optionWord.MatchString(word.Text) {
			c.words = append(c.words, word)
			continue
		}
		end := word.End
		for at := word.Offset; at < word.End; {
			o, value, next, err := c.cutOption(word, at)
			if err != nil {
				return err
			}
			if at = next; o.placeholder != "" && value == nil {
				if len(words) == 0 {
					return query.Errorf(word.End, "--%s needs a value: %s", o.long, o.usage())
				}
				value, words, end = &words[0], words[1:], words[0].End
			}
			if c.options[o.long] = *cmp.Or(value, &word); o.check != nil {
				if err := o.check(value.Text); err != nil {
					return query.Errorf(value.Offset, "--%s: %v", o.long, err)
				}
			}
		}
		copy(rest[word.Offset:end], strings.Repeat(" ", end-word.Offset))
	}
	c.rest = string(rest)
	return nil
}

// cutOption reads the option at an offset within word, with the value that is
// attached to it, if any. Short switches can share a word, as in -cn5.
func (c *call) cutOption(word query.Word, at int) (found option, value *query.Word, next int, err error) {
	text := c.line[at:word.End]
	name, isLong := strings.CutPrefix(text, "--")
	if isLong = isLong && at == word.Offset; isLong {
		name, _, _ = strings.Cut(name, "=")
		next = at + len("--"+name)
	} else {
		if at == word.Offset {
			at++
		}
		name, next = c.line[at:at+1], at+1
	}
	i := slices.IndexFunc(c.command.options, func(o option) bool { return isLong && o.long == name || !isLong && o.short == name })
	if i < 0 {
		return found, nil, 0, c.unknownOption(word)
	}
	found = c.command.options[i]
	attached, hasEquals := strings.CutPrefix(c.line[next:word.End], "=")
	switch {
	case found.placeholder == "" && hasEquals:
		return found, nil, 0, query.Errorf(next, "--%s takes no value", found.long)
	case found.placeholder == "" || attached == "" && !hasEquals:
		return found, nil, next, nil
	}
	value = &query.Word{Offset: word.End - len(attached), End: word.End}
	if inner := query.Words(attached); len(inner) > 0 {
		value.Text = inner[0].Text
	}
	return found, value, word.End, nil
}

func (c *call) unknownOption(word query.Word) error {
	names := c.command.optionNames()
	name, _, _ := strings.Cut(word.Text, "=")
	hint := query.Suggest(name, names)
	if hint == "" && len(names) > 0 {
		hint = "; it has " + strings.Join(names, ", ")
	}
	return query.Errorf(word.Offset, "%s has no option %s%s", c.command.name, name, hint)
}

// text is the value of an option, or its default.
func (c *call) text(long string) string {
	if word, given := c.options[long]; given {
		return word.Text
	}
	for _, o := range c.command.options {
		if o.long == long {
			return o.fallback
		}
	}
	return ""
}

func (c *call) has(long string) bool {
	_, given := c.options[long]
	return given
}

// number and size cannot fail, because the values were checked when they were read.

func (c *call) number(long string) int {
	n, _ := strconv.Atoi(c.text(long))
	return n
}

func (c *call) size(long string) int64 {
	n, _ := query.ParseSize(c.text(long))
	return n
}
